"""The components of a link's grid, and how they link."""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_without_allocation
from knotgym.grid.crossings import crossing_sign
from knotgym.grid.moves import COLUMNS, ROWS, Grid, O, Rows, X, ends, grid_of

Labels = NDArray[np.int32]


@jit_without_allocation
def label_components(grid: Grid, size: int, component_of: Labels) -> int:
    """Number each row's component, in the order of their first rows, and return how many there are."""
    for row in range(size):
        component_of[row] = -1
    count = 0
    for first in range(size):
        row, is_new = first, component_of[first] < 0
        while component_of[row] < 0:
            component_of[row] = count
            row = grid[COLUMNS, O, grid[ROWS, X, row]]
        count += is_new
    return count


@jit
def count_components(rows: Rows) -> int:
    size = rows.shape[1]
    return label_components(grid_of(rows), size, np.empty(size, np.int32))


@jit_without_allocation
def is_linked(grid: Grid, size: int, component_of: Labels, component: int, sums: Labels) -> bool:
    """Whether a component has a linking number other than 0 with another. `sums` is scratch, [components]."""
    for other in range(len(sums)):
        sums[other] = 0
    for row in range(size):
        if component_of[row] == component:
            x, o = ends(grid, ROWS, row)
            for column in range(min(x, o) + 1, max(x, o)):
                start, stop = ends(grid, COLUMNS, column)
                if min(start, stop) < row < max(start, stop):
                    sums[component_of[start]] += crossing_sign(x, o, start, stop)
    sums[component] = 0
    linked = False
    for total in sums:
        linked |= total != 0
    return linked


@jit_without_allocation
def has_linking(grid: Grid, size: int, component_of: Labels, sums: Labels) -> bool:
    """Whether any two components have a linking number other than 0. The last two are scratch, [size]."""
    count = label_components(grid, size, component_of)
    for component in range(count - 1):
        if is_linked(grid, size, component_of, component, sums[:count]):
            return True
    return False
