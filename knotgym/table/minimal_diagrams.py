"""The diagrams of fewest crossings of KnotInfo's prime knots, which moves reach from KnotInfo's own.

`scripts/build_table.py` rebuilds and checks the file. Stored certificates end on its entries, so none may
ever change or go.
"""

import functools
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from knotgym.table.archive import load_arrays

FILE = "data/minimal_diagrams.npz"

Codes: TypeAlias = NDArray[np.uint64]
Images: TypeAlias = NDArray[np.int16]


class MinimalDiagrams(NamedTuple):
    codes: Codes  # ascending, as `knotgym.passes.lookup` spells them
    images: Images  # 2 * the knot + 1 if it is mirrored, where the code's first crossing is positive


@functools.cache
def load_minimal_diagrams() -> MinimalDiagrams:
    return MinimalDiagrams(*load_arrays(FILE, MinimalDiagrams._fields))
