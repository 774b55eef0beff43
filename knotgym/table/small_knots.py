"""Minimal diagrams of the unknot and the 249 prime knots of up to 10 crossings.

Names, order, grids and chirality are KnotInfo's (C. Livingston and A. H. Moore, knotinfo.org).
`scripts/build_table.py` rebuilds the file.
"""

import json
from importlib import resources

import numpy as np
from numpy.typing import NDArray

from knotgym.grid.moves import PADDING

_KNOTS = json.loads(resources.files("knotgym").joinpath("data/knots.json").read_bytes())["knots"]

KNOT_NAMES: tuple[str, ...] = tuple(_KNOTS)
PAPER_CLASSES = 36  # the knots of up to 8 crossings come first
ARC_INDICES = np.array([len(x) for x, _ in _KNOTS.values()], np.int32)
TABLE = np.full((len(_KNOTS), 2, ARC_INDICES.max()), PADDING, np.int32)
for _rows, _size, _knot in zip(TABLE, ARC_INDICES, _KNOTS.values(), strict=True):
    _rows[:, :_size] = _knot

# The table's knots that equal their mirror images, according to KnotInfo.
AMPHICHIRAL = {
    *("0_1", "4_1", "6_3", "8_3", "8_9", "8_12", "8_17", "8_18", "10_17", "10_33", "10_37", "10_43"),
    *("10_45", "10_79", "10_81", "10_88", "10_99", "10_109", "10_115", "10_118", "10_123"),
}


def table_rows(index: int) -> NDArray[np.int32]:
    return TABLE[index, :, : ARC_INDICES[index]].copy()
