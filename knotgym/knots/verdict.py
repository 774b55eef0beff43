"""What a final diagram proves. The certificate checker relies on this, so it knows nothing of the search."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.grid.determinant import fingerprint
from knotgym.grid.jit import jit
from knotgym.grid.moves import COLUMNS, ROWS, Rows, load, new_grid
from knotgym.grid.symmetry import SYMMETRIES, is_mirroring, load_image
from knotgym.knots.table import KNOT_NAMES, table_rows

# The table's knots that equal their mirror images, according to KnotInfo: with either orientation, and all.
FULLY_AMPHICHIRAL = {
    *("0_1", "4_1", "6_3", "8_3", "8_9", "8_12", "8_18"),
    *("10_17", "10_33", "10_37", "10_43", "10_45", "10_99", "10_123"),
}
AMPHICHIRAL = FULLY_AMPHICHIRAL | {"8_17", "10_79", "10_81", "10_88", "10_109", "10_115", "10_118"}
AS_IN_TABLE, MIRRORED = 1, 2


class Verdict(NamedTuple):
    """None claims nothing."""

    is_unknot: bool | None
    name: str | None
    mirrored: bool | None


UNKNOT = Verdict(True, "0_1", None)


@jit
def find_images(rows: Rows, original: Rows) -> int:
    """Which of AS_IN_TABLE and MIRRORED, as bits, a symmetry and translation of `original` give `rows` as."""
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
                found |= MIRRORED if is_mirroring(symmetry) else AS_IN_TABLE
    return found


def table_verdict(rows: NDArray[np.int32], knot: int, is_chiral: bool) -> Verdict | None:
    """The verdict on a diagram that is an image of a table knot's; None if it is not."""
    images, name = find_images(rows, table_rows(knot)), KNOT_NAMES[knot]
    if not images:
        return None
    return Verdict(knot == 0, name, images == MIRRORED if is_chiral and name not in AMPHICHIRAL else None)


def fingerprint_of(rows: NDArray[np.int32]) -> int:
    """`fingerprint`, by whichever axis is cheap enough."""
    size = rows.shape[1]
    grid = new_grid(size)
    load(grid, rows, size)
    return fingerprint(grid, size) or fingerprint(grid[[COLUMNS, ROWS]], size)


@functools.cache
def table_fingerprints() -> NDArray[np.int64]:
    return np.array([fingerprint_of(table_rows(knot)) for knot in range(len(KNOT_NAMES))], np.int64)
