"""The writhe, and the numbers of the Legendrian link whose front is the grid turned 45° anticlockwise."""

import numpy as np

from knotgym.compiled.jit import jit
from knotgym.grid.moves import COLUMNS, ROWS, O, Rows, X, ends, grid_of


@jit
def writhe(rows: Rows) -> int:
    """Sweep down the rows. A Fenwick tree sums the directions of the columns under way."""
    size, total = rows.shape[1], 0
    tree = np.zeros(size + 1, np.int64)
    for row in range(size):
        x, o = np.int64(rows[X, row]), np.int64(rows[O, row])
        for column, change in ((x, 1), (o, -1)):
            before = column + (column < max(x, o))
            while before:
                total, before = total + change * tree[before], before & (before - 1)
        for column, change in ((x, 1), (o, -1)):
            node = column + 1
            while node <= size:
                tree[node] += change
                node += node & -node
    return total


@jit
def _cusps(rows: Rows) -> tuple[int, int]:
    """How many of the north-west and south-east corners the link runs down through, and how many up."""
    grid, down, up = grid_of(rows), 0, 0
    for row in range(rows.shape[1]):
        for marker in (X, O):
            column, other = grid[ROWS, marker, row], grid[ROWS, 1 - marker, row]
            is_north = max(ends(grid, COLUMNS, column)) > row
            if is_north == (column < other):
                down, up = down + (is_north == (marker == X)), up + (is_north != (marker == X))
    return down, up


def thurston_bennequin(rows: Rows) -> int:
    return writhe(rows) - sum(_cusps(rows)) // 2


def rotation_number(rows: Rows) -> int:
    down, up = _cusps(rows)
    return (down - up) // 2
