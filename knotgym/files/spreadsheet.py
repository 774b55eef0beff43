"""The one reader of CSV files as spreadsheets save them. It streams, and keeps line numbers."""

import csv
import io
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from knotgym.codes.text import MAX_CHARACTERS

MAX_LINE = MAX_CHARACTERS
MAX_TITLE_LINES = 50  # how far down the header may stand
_DELIMITERS = ",;\t|"


class Header(NamedTuple):
    columns: list[str]  # each as `column_key` spells it
    delimiter: str


class Record(NamedTuple):
    line: int
    cells: list[str]
    fault: str | None = None  # why the row could not be split into cells


@contextmanager
def open_lines(path: str | Path, errors: str = "strict", longest: int = MAX_LINE) -> Iterator[Iterator[str]]:
    """The lines of a Unicode file, or of standard input for "-". One over `longest` is cut just past it."""

    def lines(file: io.TextIOWrapper) -> Iterator[str]:
        while line := file.readline(longest + 1):
            yield line
            while len(line) > longest and not line.endswith("\n"):
                line = file.readline(longest + 1)

    source: Any = nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb")  # noqa: SIM115
    with source as binary:
        file = io.TextIOWrapper(binary, json.detect_encoding(binary.peek(4)), errors)
        try:
            yield lines(file)
        except UnicodeDecodeError:
            raise ValueError(f"{path} is not Unicode text: save it as UTF-8") from None
        finally:
            file.detach()  # leaves standard input open


def column_key(name: str) -> str:
    """One spelling for "PD Notation", " pd_notation" and "PD-notation"."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def as_header(line: str, wanted: Callable[[list[str]], bool]) -> Header | None:
    """`line` as a header, if some delimiter splits it into columns that are `wanted`."""
    if len(line) > csv.field_size_limit():
        return None
    headers = [
        Header([column_key(cell) for cell in next(_reader([line], delimiter, strict=False), [])], delimiter)
        for delimiter in _DELIMITERS
    ]
    accepted = [header for header in headers if wanted(header.columns)]
    return max(accepted, key=lambda header: len(header.columns), default=None)


def _reader(lines: Iterable[str], delimiter: str, strict: bool, spaced: bool = True) -> Any:
    return csv.reader(lines, delimiter=delimiter, strict=strict, skipinitialspace=spaced)


def read_records(lines: Iterable[str], header: Header, header_line: int, spaced: bool) -> Iterator[Record]:
    """The rows that are not empty, from the `lines` after a header. `spaced` drops spaces before a cell."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    reader = _reader(lines, header.delimiter, strict=True, spaced=spaced)
    while True:
        line = header_line + reader.line_num + 1
        try:
            cells = next(reader, None)
        except csv.Error as error:
            last = header_line + reader.line_num
            span = "" if last == line else f" from here to line {last}"
            yield Record(line, [], f"not valid CSV{span}: check its quotation marks ({error})")
            continue
        if cells is None:
            return
        if any(cell.strip() for cell in cells):
            yield Record(line, cells)


def fitted(cells: list[str], header: Header) -> list[str]:
    """One cell for each column. Extra cells mean that an unquoted delimiter has shifted the row."""
    width = len(header.columns)
    if any(cell.strip() for cell in cells[width:]):
        raise ValueError(
            f"the row has {len(cells)} cells, but the header has {width}: "
            f"put quotation marks round a cell that holds {header.delimiter!r}"
        )
    return (cells + [""] * width)[:width]


def read_columns(
    path: str | Path, names: Sequence[str], spaced: bool = False
) -> Iterator[tuple[int, list[str]]]:
    """Each row's line number and its cells in the columns `names`, exactly as written.

    Case and spacing in the header, title lines above it, empty rows and the delimiter do not matter.
    A missing column or a malformed row raises a ValueError. `spaced` drops the spaces before a cell,
    so that quotation marks typed after a delimiter and a space still quote it.
    """
    keys = [column_key(name) for name in names]
    with open_lines(path) as lines:
        for number, text in enumerate(islice(lines, MAX_TITLE_LINES), 1):
            if header := as_header(text, lambda columns: set(keys) <= set(columns)):
                records = read_records(lines, header, number, spaced)
                break
        else:
            raise ValueError(f"{path} has no header with the columns {', '.join(names)}")
        for name, key in zip(names, keys, strict=True):
            if header.columns.count(key) > 1:
                raise ValueError(f"{path} has more than one column called {name}")
        places = [header.columns.index(key) for key in keys]
        for line, cells, fault in records:
            try:
                if fault:
                    raise ValueError(fault)
                cells = fitted(cells, header)
            except ValueError as error:
                raise ValueError(f"{path}, line {line}: {error}") from None
            yield line, [cells[place] for place in places]
