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
_DECIMAL_COMMA = re.compile(r"[+-]?(?![1-9][0-9]{0,2},[0-9]{3}$)[0-9]+,[0-9]+(e[+-]?[0-9]+)?", re.IGNORECASE)
_SWAP_MARKS = str.maketrans(",.", ".,")
_LARGEST_NUMBER = 1e30  # float32 ends soon after


def _rows(path: str, code_column: str | None, column: str) -> Iterator[tuple[int, NDArray[np.int32], str]]:
    """Each knot's line, its starting grid and its cell in `column`."""
    cells = dict(read_columns(path, [column], spaced=True))
    for entry in read_codes(path, code_column):
        if entry.line not in cells:  # the reader of codes found no header, and took this line for a code
            raise ValueError(f"{path} has no column of codes: call it code, or give --column")
        try:
            if not (cell := cells[entry.line][0].strip()):
                raise ValueError(f"the column {column} is empty")
            yield (
                entry.line,
                start_rows(entry.read()),
                unicodedata.normalize("NFC", cell.replace("\N{MINUS SIGN}", "-")),
            )
        except ValueError as error:
            raise ValueError(f"{path}, line {entry.line}: {error}") from None


def read_labelled(path: str, code_column: str | None, column: str) -> tuple[Grids, list[str]]:
    grids, labels, spellings = [], [], Spellings(path)
    for line, rows, cell in _rows(path, code_column, column):
        grids.append(rows)
        labels.append(spellings.check(cell, line))
    return grids, labels


def read_numbered(path: str, code_column: str | None, column: str) -> tuple[Grids, list[float]]:
    """The column has decimal commas if some cell can be read in no other way."""
    lines, grids, cells = zip(*_rows(path, code_column, column), strict=True)
    texts = [unicodedata.normalize("NFKC", cell) for cell in cells]
    has_commas = any(_DECIMAL_COMMA.fullmatch(text) for text in texts)
    numbers = []
    for line, text in zip(lines, texts, strict=True):
        plain = text.translate(_SWAP_MARKS) if has_commas else text
        if not _NUMBER.fullmatch(plain) or abs(float(plain)) > _LARGEST_NUMBER:
            raise ValueError(
                f"{path}, line {line}: {text[:40]!r} in the column {column} is not a plain number such as "
                f"-1234{',' if has_commas else '.'}5, up to {_LARGEST_NUMBER:g}: rewrite or delete it"
            )
        numbers.append(float(plain))
    return list(grids), numbers
