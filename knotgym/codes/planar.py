"""A grid's crossings, and its PD code."""

import numpy as np
from numpy.typing import NDArray

from knotgym.grid.jit import jit
from knotgym.grid.moves import COLUMNS, ROWS, O, Rows, X, ends, load, new_grid


@jit
def grid_to_pd(rows: Rows) -> NDArray[np.int64]:
    """The PD code [crossings, 4]: labels from 1 along the knot, anticlockwise from the incoming under-strand."""
    size = rows.shape[1]
    grid = new_grid(size)
    load(grid, rows, size)
    passes = []
    row = 0
    for _ in range(size):
        for axis in (ROWS, COLUMNS):
            line = row if axis == ROWS else grid[ROWS, X, row]
            x, o = ends(grid, axis, line)
            start, stop = (o, x) if axis == ROWS else (x, o)
            step = 1 if stop > start else -1
            for across in range(start + step, stop, step):
                a, b = ends(grid, 1 - axis, across)
                if min(a, b) < line < max(a, b):
                    cell = line * size + across if axis == ROWS else across * size + line
                    passes.append((2 * cell + axis, step))
        row = grid[COLUMNS, O, grid[ROWS, X, row]]
    order = np.argsort(np.array([key for key, _ in passes]))
    pd = np.empty((len(passes) // 2, 4), np.int64)
    for crossing in range(len(pd)):
        under, over = order[2 * crossing], order[2 * crossing + 1]
        pd[crossing, 0], pd[crossing, 2] = under + 1, (under + 1) % len(passes) + 1
        over_in = 3 if passes[under][1] == passes[over][1] else 1
        pd[crossing, over_in], pd[crossing, 4 - over_in] = over + 1, (over + 1) % len(passes) + 1
    return pd[np.argsort(pd[:, 0])]
