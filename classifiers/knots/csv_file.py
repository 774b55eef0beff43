"""Users' knots with their labels or numbers, from a CSV file."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from classifiers.labels import Spellings
from knotgym.files.code_files import read_codes
from knotgym.files.spreadsheet import read_columns
from knotgym.knots.starts import start_rows

Grids = list[NDArray[np.int32]]

_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?", re.IGNORECASE)
_LARGEST_NUMBER = 1e30  # float32 ends soon after


def _rows(path: str, code_column: str | None, column: str) -> Iterator[tuple[int, NDArray[np.int32], str]]:
    """Each knot's line, its starting grid and its cell in `column`."""
    cells = dict(read_columns(path, [column], spaced=True))
    for entry in read_codes(path, code_column):
        try:
            if not (cell := "".join(cells.get(entry.line, ())).strip()):
                raise ValueError(f"the column {column} is empty")
            yield entry.line, start_rows(entry.read()), unicodedata.normalize("NFC", cell)
        except ValueError as error:
            raise ValueError(f"{path}, line {entry.line}: {error}") from None


def read_labelled(path: str, code_column: str | None, column: str) -> tuple[Grids, list[str]]:
    grids, labels, spellings = [], [], Spellings(path)
    for line, rows, cell in _rows(path, code_column, column):
        grids.append(rows)
        labels.append(spellings.check(cell.replace("\N{MINUS SIGN}", "-"), line))
    return grids, labels


def read_numbered(path: str, code_column: str | None, column: str) -> tuple[Grids, list[float]]:
    grids, numbers = [], []
    for line, rows, cell in _rows(path, code_column, column):
        text = cell.replace("\N{MINUS SIGN}", "-")
        if not _NUMBER.fullmatch(text) or abs(float(text)) > _LARGEST_NUMBER:
            raise ValueError(
                f"{path}, line {line}: {cell[:40]!r} in the column {column} is not a plain number such as "
                f"-1234.5, of up to {_LARGEST_NUMBER:g}: rewrite it, or delete the row"
            )
        grids.append(rows)
        numbers.append(float(text))
    return grids, numbers
