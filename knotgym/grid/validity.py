"""Whether arrays from outside are a knot diagram. Kernels check no bounds, so they may see nothing else."""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit
from knotgym.grid.moves import MIN_SIZE, PADDING, O, Rows, X

_VALID, _TOO_SMALL, _OUT_OF_RANGE, _REPEATED, _SHARED_CELL, _LINK = range(6)


class LinkError(ValueError):
    """A link stands where a knot was expected."""


@jit
def _find_fault(rows: Rows, size: int, links: bool, row_of: NDArray[np.int32]) -> tuple[int, int, int]:
    """The first fault, its marker and its row (for a link, the number of components)."""
    if size < MIN_SIZE:
        return _TOO_SMALL, 0, 0
    row_of[:, :size] = -1
    for marker in range(2):
        for row in range(size):
            column = rows[marker, row]
            if not 0 <= column < size:
                return _OUT_OF_RANGE, marker, row
            if row_of[marker, column] >= 0:
                return _REPEATED, marker, row
            row_of[marker, column] = row
    for row in range(size):
        if rows[X, row] == rows[O, row]:
            return _SHARED_CELL, 0, row
    components = 0
    for first in range(size):
        column = rows[X, first]
        components += row_of[O, column] >= 0
        while row_of[O, column] >= 0:
            row, row_of[O, column] = row_of[O, column], -1
            column = rows[X, row]
    return (_VALID if components == 1 or links else _LINK), 0, components


@jit
def _measure(diagrams: Rows, links: bool, sizes: NDArray[np.int32]) -> int:
    """Fill in the sizes, up to the first faulty diagram; return its index, or -1."""
    row_of = np.empty((2, diagrams.shape[2]), np.int32)
    for index, rows in enumerate(diagrams):
        size = rows.shape[1]
        while size and rows[X, size - 1] == PADDING and rows[O, size - 1] == PADDING:
            size -= 1
        sizes[index] = size
        if _find_fault(rows, size, links, row_of)[0] != _VALID:
            return index
    return -1


def check_grid(rows: Rows, first: int = 0, links: bool = False) -> int:
    """The number of components of `rows` [2, size]; a ValueError unless it is a knot or, if asked, a link.

    The message counts lines from `first`.
    """
    size = rows.shape[1]
    fault, marker, row = _find_fault(rows, size, bool(links), np.empty((2, size), np.int32))
    if fault == _TOO_SMALL:
        raise ValueError(f"a diagram has at least {MIN_SIZE} rows, not {size}")
    if fault == _SHARED_CELL:
        raise ValueError(f"X and O share a cell in row {row + first}")
    if fault == _LINK:
        raise LinkError(f"the diagram is a link of {row} components, not a knot")
    if fault != _VALID:
        raise ValueError(
            f"{'XO'[marker]} is not a permutation of {first} to {size - 1 + first}: column "
            f"{int(rows[marker, row]) + first} {'is repeated' if fault == _REPEATED else 'is out of range'} "
            f"in row {row + first}"
        )
    return row


def checked_sizes(diagrams: Rows, links: bool = False) -> NDArray[np.int32]:
    """The sizes of padded `diagrams` [count, 2, width]; a ValueError unless all pass `check_grid`."""
    if diagrams.ndim != 3 or diagrams.shape[1] != 2 or diagrams.dtype.kind != "i":
        raise ValueError(
            f"diagrams must be signed integers [count, 2, width], not {diagrams.dtype} {list(diagrams.shape)}"
        )
    sizes = np.empty(len(diagrams), np.int32)
    faulty = _measure(diagrams, bool(links), sizes)
    if faulty >= 0:
        try:
            check_grid(diagrams[faulty, :, : sizes[faulty]], links=links)
        except ValueError as error:
            raise type(error)(f"diagram {faulty}: {error}") from None
    return sizes
