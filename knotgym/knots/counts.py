"""Counts of a grid that are no invariants, and yet can give its knot away."""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.grid.crossings import count_crossings
from knotgym.grid.moves import (
    COLUMNS,
    ROWS,
    Grid,
    O,
    Rows,
    X,
    can_exchange,
    ends,
    following,
    grid_of,
    is_short,
)
from knotgym.invariants.legendrian import writhe

Counts = NDArray[np.int64]

KINDS = 4  # of corner, and of stabilisation
TURNING, WRITHE, CROSSINGS, LENGTH, SHORT_EDGES, EXCHANGES, COUNTS = range(KINDS, KINDS + 7)


@jit_inline
def kind_at(marker: int, corner: int) -> int:
    """`corner` is 2 * south + east. An O's kind is that of an X at the opposite corner."""
    return corner if marker == X else 3 - corner


@jit_inline
def count_corners(grid: Grid, size: int, counts: Counts) -> None:
    """Write how many corners are of each kind, and the quarter turns that the knot makes in all."""
    counts[: TURNING + 1] = 0
    for row in range(size):
        for marker in (X, O):
            column = grid[ROWS, marker, row]
            south, east = row > grid[COLUMNS, 1 - marker, column], column > grid[ROWS, 1 - marker, row]
            counts[kind_at(marker, 2 * south + east)] += 1
            counts[TURNING] += 1 if (south == east) == (marker == X) else -1


@jit
def counts_of(rows: Rows) -> Counts:
    """Corners of each kind, then the counts named above. They fix the Legendrian numbers too."""
    grid, size, counts = grid_of(rows), rows.shape[1], np.zeros(COUNTS, np.int64)
    count_corners(grid, size, counts)
    counts[CROSSINGS], counts[WRITHE] = count_crossings(rows), writhe(rows)
    for axis in range(2):
        for line in range(size):
            x, o = ends(grid, axis, line)
            counts[LENGTH] += abs(x - o)
            counts[SHORT_EDGES] += is_short(grid, size, axis, line, True)
            counts[EXCHANGES] += can_exchange(grid, axis, line, following(line, size), False)
    return counts
