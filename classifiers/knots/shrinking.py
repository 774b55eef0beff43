"""Smaller diagrams of the same knots, by Dynnikov's moves alone. No invariant or table guides the search."""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit
from knotgym.compiled.rng import next_below
from knotgym.grid.moves import MIN_SIZE, PADDING, Grid, Rows, load, new_grid, store
from knotgym.search.settle import PATIENCE, settle, trail_to_settle
from knotgym.search.slides import USED, Trail, stabilise_anywhere, sweep_from_anywhere

KICKS = 8  # about one scramble in 40,000 of the paper's knots needs more
_MOST_EXTRA_LINES, _SWEEPS = 3, 5


@jit
def _kick(grid: Grid, size: int, best_size: int, stream: np.uint64, trail: Trail) -> tuple[int, np.uint64]:
    """Stabilise to a little above the best size, and sweep so that the new lines do not just merge again."""
    stream, extra = next_below(stream, _MOST_EXTRA_LINES)
    while size <= best_size + extra:
        stream = stabilise_anywhere(grid, size, stream, trail)
        size += 1
    for turn in range(_SWEEPS):
        stream = sweep_from_anywhere(grid, size, turn % 2, stream, trail)
    return size, stream


@jit
def _shrink_all(diagrams: Rows, sizes: NDArray[np.int32], kicks: int, streams: NDArray[np.uint64]) -> None:
    capacity = diagrams.shape[2] + _MOST_EXTRA_LINES
    grid, trail = new_grid(capacity), trail_to_settle(capacity)
    for index, rows in enumerate(diagrams):
        size, stream, failures = int(sizes[index]), streams[index], 0
        load(grid, rows, size)
        while sizes[index] > MIN_SIZE and failures <= kicks:
            trail.tally[USED] = 0
            if failures:
                size, stream = _kick(grid, size, sizes[index], stream, trail)
            size, stream = settle(grid, size, False, PATIENCE, stream, trail)
            failures += 1
            if size < sizes[index]:
                sizes[index], failures = size, 0
                store(grid, size, rows)


def shrink(
    diagrams: Rows, streams: NDArray[np.uint64], kicks: int = KICKS
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """The smallest diagram met, padded, and its size, for each of `diagrams` [count, 2, width].

    A search ends when so many kicks in a row have brought nothing.
    """
    smaller = np.array(diagrams, np.int32, order="C")
    sizes = (smaller[:, 0] != PADDING).sum(1, dtype=np.int32)
    _shrink_all(smaller, sizes, kicks, streams)
    return smaller, sizes
