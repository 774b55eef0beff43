"""KnotInfo's unknot and 12,965 prime knots of up to 13 crossings: minimal grids, and what is known of them.

The data is that of C. Livingston and A. H. Moore, knotinfo.org. `scripts/build_table.py` rebuilds the file.
The searches read none of the ranges. Stored certificates start from the grids, which never change.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.table.archive import load_arrays

FILE = "data/knotinfo.npz"
# How a knot stands to its mirror image: it differs, it is the same if it turns back, or the same as it runs.
CHIRAL, SAME_IF_REVERSED, SAME = range(3)


class KnotInfo(NamedTuple):
    """In KnotInfo's order, so that the first 250 are those of KNOT_NAMES. The arrays are read-only."""

    names: NDArray[np.str_]
    crossing_numbers: NDArray[np.int8]
    arc_indices: NDArray[np.int8]
    grids: NDArray[np.int8]  # [knot, 2, 15], padded with -1, with the chirality of KnotInfo's PD codes
    unknotting_numbers: NDArray[np.int8]  # [knot, (lower bound, upper bound)]
    slice_genera: NDArray[np.int8]  # the same, for the smooth slice genus
    mirroring: NDArray[np.int8]
    fingerprints: NDArray[np.int32]  # values of the Alexander polynomial, as `fingerprint` takes them


@functools.cache
def load_knotinfo() -> KnotInfo:
    return KnotInfo(*load_arrays(FILE, KnotInfo._fields))
