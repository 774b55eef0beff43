"""The one reader of CSV files as spreadsheets save them. It streams, and keeps line numbers."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib.util import find_spec, module_from_spec
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from knotgym.codes.text import MAX_CHARACTERS
from knotgym.files.text import read_lines

MAX_TITLE_LINES = 50  # how far down the header may stand
_LONGEST_HEADER = 200_000

# A code can be longer than csv lets a cell be. A second instance of its parser has a limit of its own.
_csv: Any = module_from_spec(find_spec("_csv"))  # type: ignore[arg-type]
_csv.__spec__.loader.exec_module(_csv)
_csv.field_size_limit(MAX_CHARACTERS)

Cells = list[str]
Columns = tuple[str, ...]  # each name as `column_key` spells it


class Header(NamedTuple):
    line: int
    columns: Columns
    delimiter: str


def column_key(name: str) -> str:
    """One spelling for "PD Notation", " pd_notation" and "PD-notation"."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def as_header(line: int, text: str, wanted: Callable[[Columns], object]) -> Header | None:
    """A line as a header, if some delimiter splits it into columns that are `wanted`."""
    headers = []
    for delimiter in ",;\t|" if len(text) < _LONGEST_HEADER else "":
        cells: Cells = next(_csv.reader([text], delimiter=delimiter, skipinitialspace=True), [])
        if wanted(columns := tuple(map(column_key, cells))):
            headers.append(Header(line, columns, delimiter))
    return max(headers, key=lambda header: len(header.columns), default=None)


def read_rows(
    lines: Iterable[str], header: Header, spaced: bool, mend: Callable[[Cells], Cells] = list
) -> Iterator[tuple[int, Cells | ValueError]]:
    """Each row after a header that `mend` leaves anything of: its line, and its cells or its fault."""
    reader = _csv.reader(lines, delimiter=header.delimiter, strict=True, skipinitialspace=spaced)
    width = len(header.columns)
    while True:
        line = header.line + reader.line_num + 1
        try:
            cells = mend(next(reader))
        except StopIteration:
            return
        except _csv.Error as error:
            last = header.line + reader.line_num
            span = "" if last == line else f" from here to line {last}"
            yield line, ValueError(f"not valid CSV{span}: check its quotation marks ({error})")
            continue
        if "".join(cells[width:]).strip():
            advice = f"put quotation marks round a cell that holds {header.delimiter!r}"
            yield line, ValueError(f"the row has {len(cells)} cells, but the header has {width}: {advice}")
        elif "".join(cells).strip():
            yield line, (cells + [""] * width)[:width]


def read_columns(path: str | Path, names: Sequence[str], spaced: bool = False) -> Iterator[tuple[int, Cells]]:
    """Each row's line number and its cells in the columns `names`, exactly as written.

    Case and spacing in the header, title lines above it, empty rows and the delimiter do not matter.
    A missing column or a malformed row raises a ValueError. `spaced` drops the spaces before a cell,
    so that quotation marks typed after a delimiter and a space still quote it.
    """
    keys, lines = list(map(column_key, names)), read_lines(path, MAX_CHARACTERS)
    opening = enumerate(islice(lines, MAX_TITLE_LINES), 1)
    header = next(filter(None, (as_header(*line, set(keys).issubset) for line in opening)), None)
    if header is None:
        raise ValueError(f"{path} has no header with the columns {', '.join(names)}")
    for name, key in zip(names, keys, strict=True):
        if header.columns.count(key) > 1:
            raise ValueError(f"{path} has more than one column called {name}")
    places = list(map(header.columns.index, keys))
    for line, cells in read_rows(lines, header, spaced):
        if isinstance(cells, ValueError):
            raise ValueError(f"{path}, line {line}: {cells}")
        yield line, [cells[place] for place in places]
