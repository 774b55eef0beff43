"""KnotInfo's unknot and 12,965 prime knots of up to 13 crossings: minimal grids, and what is known of them.

The data is that of C. Livingston and A. H. Moore, knotinfo.org. `scripts/build_table.py` rebuilds the file.
The searches read none of the ranges.
"""

import functools
from importlib import resources
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

FILE = "data/knotinfo.npz"


class KnotInfo(NamedTuple):
    """In KnotInfo's order, so that the first 250 are those of KNOT_NAMES. The arrays are read-only."""

    names: NDArray[np.str_]
    crossing_numbers: NDArray[np.int8]
    arc_indices: NDArray[np.int8]
    grids: NDArray[np.int8]  # [knot, 2, 15], padded with -1, with the chirality of KnotInfo's PD codes
    unknotting_numbers: NDArray[np.int8]  # [knot, (lower bound, upper bound)]
    slice_genera: NDArray[np.int8]  # the same, for the smooth slice genus


@functools.cache
def load_knotinfo() -> KnotInfo:
    with resources.files("knotgym").joinpath(FILE).open("rb") as file, np.load(file) as archive:
        table = KnotInfo(*(archive[name] for name in KnotInfo._fields))
    for array in table:
        array.flags.writeable = False
    return table
