"""A grid's crossings: their signs, and counts of them that need no list."""

import numpy as np

from knotgym.compiled.jit import jit, jit_inline
from knotgym.grid.moves import COLUMNS, ROWS, Grid, O, Rows, X, ends


@jit_inline
def crossing_sign(x: int, o: int, start: int, stop: int) -> int:
    """Where a row, with its X and O in these columns, passes under a column that runs between these rows."""
    return 1 if (o < x) == (start < stop) else -1


@jit
def count_crossings(rows: Rows) -> int:
    """Sweep down the rows, with the columns that are under way in a Fenwick tree."""
    size = rows.shape[1]
    tree, under_way = np.zeros(size + 1, np.int32), np.zeros(size, np.int32)
    crossings = 0
    for row in range(size):
        left, right = min(rows[X, row], rows[O, row]), max(rows[X, row], rows[O, row])
        for bound, sign in ((np.int64(right), 1), (np.int64(left + 1), -1)):
            while bound:
                crossings += sign * tree[bound]
                bound &= bound - 1
        for column in (left, right):
            under_way[column] ^= 1
            node = column + 1
            while node <= size:
                tree[node] += 2 * under_way[column] - 1
                node += node & -node
    return crossings


@jit_inline
def tb_difference(grid: Grid, size: int) -> int:
    """Twice the gap between the Thurston–Bennequin numbers of a small grid and its mirror image.

    All minimal grids of a knot share it, since they maximise both numbers (Dynnikov and Prasolov).
    """
    total = 0
    for row in range(size):
        x, o = ends(grid, ROWS, row)
        for column in range(min(x, o), max(x, o) + 1):
            start, stop = ends(grid, COLUMNS, column)
            if min(start, stop) <= row <= max(start, stop):
                is_corner = column in (x, o)
                total += (1 if is_corner else 4) * crossing_sign(x, o, start, stop)
    return abs(total)
