"""Other diagrams of the same knots, for test-time augmentation."""

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit
from knotgym.grid.moves import Rows, load, new_grid, store
from knotgym.grid.scramble import exchange_randomly
from knotgym.grid.symmetry import load_random_image


@jit
def advance(
    diagrams: Rows,
    sizes: NDArray[np.int32],
    moves: int,
    external: bool,
    symmetry: bool,
    streams: NDArray[np.uint64],
) -> None:
    """Turn padded diagrams [count, 2, width] into their next views, in place. A symmetry may mirror them."""
    grid = new_grid(diagrams.shape[2])
    for index, rows in enumerate(diagrams):
        size = sizes[index]
        if symmetry:
            streams[index] = load_random_image(grid, rows, size, streams[index])
        else:
            load(grid, rows, size)
        streams[index] = exchange_randomly(grid, size, moves, external, streams[index], None)
        store(grid, size, rows)
