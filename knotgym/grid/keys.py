"""A hash of a grid that translations keep."""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline
from knotgym.compiled.rng import next_bits
from knotgym.grid.moves import ROWS, Grid, X, ends, following, wrap

Codes = NDArray[np.int64]


@jit_inline
def _least_rotation(twice: Codes, size: int) -> int:
    """Where the least rotation starts, of a sequence that is given twice over. It takes linear time."""
    first, second, matched = 0, 1, 0
    while second < size and matched < size:
        here, there = twice[np.uintp(first + matched)], twice[np.uintp(second + matched)]
        if here == there:
            matched += 1
        elif here < there:
            second, matched = second + matched + 1, 0
        else:
            first = max(first + matched + 1, second)
            second, matched = first + 1, 0
    return first


@jit
def translation_keys(grids: Grid, sizes: NDArray[np.int32]) -> NDArray[np.uint64]:
    """For `grids` [count, 2, 2, capacity].

    The steps from each row's X to its O and to the next X fix a grid, but for where the torus is cut.
    """
    keys, codes = np.empty(len(sizes), np.uint64), np.empty(2 * grids.shape[3], np.int64)
    for index in range(len(sizes)):
        grid, size = grids[index], sizes[index]
        for row in range(size):
            x, o = ends(grid, ROWS, row)
            next_x = ends(grid, ROWS, following(row, size))[X]
            to_o, to_next = np.int64(wrap(o - x, size)), wrap(next_x - x, size)
            codes[row] = codes[np.uintp(size + row)] = to_o << 32 | to_next
        first, key = _least_rotation(codes, size), np.uint64(0)
        for row in range(size):
            # Each term depends on its place, and on no other term, so that they are mixed in parallel.
            key += next_bits(np.uint64(codes[np.uintp(first + row)] | row << 16))[1]
        keys[index] = key
    return keys
