"""The symmetries of a grid: the square's eight, with or without X and O swapped, then any translation."""

import numpy as np

from knotgym.compiled.jit import jit
from knotgym.compiled.rng import next_below
from knotgym.grid.moves import COLUMNS, ROWS, Grid, Rows, new_grid, place, translate

# A symmetry is a sum of these bits. Each flip mirrors the knot; the other two keep its type.
FLIP_ROWS, FLIP_COLUMNS, TRANSPOSE, SWAP_MARKERS = 1, 2, 4, 8
SYMMETRIES = 16
UNMIRRORED, MIRRORED = 1, 2


@jit
def is_mirroring(symmetry: int) -> bool:
    return bool(symmetry & FLIP_ROWS) != bool(symmetry & FLIP_COLUMNS)


@jit
def load_image(grid: Grid, rows: Rows, size: int, symmetry: int) -> None:
    """Load the image of `rows` under a symmetry."""
    axis = COLUMNS if symmetry & TRANSPOSE else ROWS
    for marker in range(2):
        for row in range(size):
            line = size - 1 - row if symmetry & FLIP_ROWS else row
            position = size - 1 - rows[marker, row] if symmetry & FLIP_COLUMNS else rows[marker, row]
            place(grid, axis, 1 - marker if symmetry & SWAP_MARKERS else marker, line, position)


@jit
def load_random_image(grid: Grid, rows: Rows, size: int, stream: np.uint64) -> np.uint64:
    """Load `rows` under a uniform symmetry and translation, and return the advanced stream."""
    stream, symmetry = next_below(stream, SYMMETRIES)
    load_image(grid, rows, size, symmetry)
    for axis in range(2):
        stream, shift = next_below(stream, size)
        translate(grid, size, axis, shift)
    return stream


@jit
def find_images(rows: Rows, original: Rows) -> int:
    """Which of UNMIRRORED and MIRRORED, as bits, a symmetry and translation of `original` give `rows` as."""
    size, found = rows.shape[1], 0
    if size != original.shape[1]:
        return found
    image = new_grid(size)
    for symmetry in range(SYMMETRIES):
        load_image(image, original, size, symmetry)
        for down in range(size):
            across, matched = rows[0, 0] - image[ROWS, 0, down], 0
            while matched < 2 * size:
                marker, row = matched % 2, matched // 2
                if (image[ROWS, marker, (row + down) % size] + across) % size != rows[marker, row]:
                    break
                matched += 1
            if matched == 2 * size:
                found |= MIRRORED if is_mirroring(symmetry) else UNMIRRORED
    return found
