"""What a command's CODE argument stands for: one code, a file of codes, or a data set."""

import os
import re
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

from knotgym.cli.options import Input
from knotgym.files.code_files import Entry, read_codes
from knotgym.knots.dataset import load_dataset

_FILE_NAME = re.compile(r"/|\.[a-z]{2,5}$", re.IGNORECASE)


def is_file(source: Input) -> bool:
    # Path.exists would raise on a code that is longer than a file name may be.
    return source.code == "-" or os.path.exists(source.code) or bool(_FILE_NAME.search(source.code))  # noqa: PTH110


def is_typed_live(source: Input) -> bool:
    return source.code == "-" and sys.stdin.isatty()


def entries(source: Input) -> Iterator[Entry]:
    if not is_file(source):
        yield Entry(1, None, source.code, source.kind)
    elif source.code.endswith(".npz"):
        grids, labels, names, _ = load_dataset(source.code)
        for number, (rows, label) in enumerate(zip(grids, labels, strict=True), 1):
            yield Entry(number, names[label], rows.tolist(), "grid")
    else:
        if is_typed_live(source):
            print("Type one code on each line, and end with Ctrl-D.", file=sys.stderr)
        yield from read_codes(source.code, source.column, source.kind)


def only_code(source: Input) -> Any:
    found = list(islice(entries(source), 2))
    if len(found) != 1:
        raise ValueError(f"this command takes one code, but the input has {'more' if found else 'none'}")
    return found[0].read().labelled()
