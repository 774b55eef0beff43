"""What a command's CODE argument stands for: one code, a file of codes, or a data set."""

import os
import re
import sys
from collections.abc import Iterator

from knotgym.cli.options import Input
from knotgym.codes.curves.polygon import LOOKS_OPEN, OpenChainError
from knotgym.codes.drawn_code import DrawnCode
from knotgym.codes.text import MissingKindError
from knotgym.files.code_files import Entry, read_codes
from knotgym.files.text import OnPause
from knotgym.grid.validity import LinkError
from knotgym.knots.dataset import load_dataset
from knotgym.knots.reading import read_knot

_FILE_NAME = re.compile(r"/|\.[a-z]{2,5}$", re.IGNORECASE)


def is_file(source: Input) -> bool:
    # Path.exists would raise on a code that is longer than a file name may be.
    return source.code == "-" or os.path.exists(source.code) or bool(_FILE_NAME.search(source.code))  # noqa: PTH110


def is_typed_live(source: Input) -> bool:
    return source.code == "-" and sys.stdin.isatty()


def entries(source: Input, on_pause: OnPause = None) -> Iterator[Entry]:
    if not is_file(source):
        yield Entry(1, None, source.code, source.kind)
    elif source.code.endswith(".npz"):
        grids, labels, names, _ = load_dataset(source.code)
        if not len(grids):
            raise ValueError(f"{source.code} holds no code")
        for number, (rows, label) in enumerate(zip(grids, labels, strict=True), 1):
            yield Entry(number, names[label], rows.tolist(), "grid")
    else:
        if is_typed_live(source):
            print("Type one code on each line, and end with Ctrl-D.", file=sys.stderr)
        yield from read_codes(source.code, source.column, source.kind, on_pause)


def draw_entry(entry: Entry, links: bool | None, closed: bool) -> DrawnCode:
    """A refusal names the option that mends it. `links` is None for a command that takes only knots."""
    try:
        code = entry.read()
        return read_knot(
            code._replace(extra=closed) if code.kind == "curve" else code.labelled(), bool(links)
        )
    except OpenChainError:
        raise ValueError(
            f"{LOOKS_OPEN}: give --closed to join them, or use `knotgym closures` for an open chain. "
            "In a text file, an empty line ends a curve"
        ) from None
    except MissingKindError as error:
        raise ValueError(
            f"{error}; or give --kind {', '.join(error.kinds[:-1])} or {error.kinds[-1]}"
        ) from None
    except LinkError as error:
        raise ValueError(error if links is None else f"{error}; to read a link, give --links") from None
