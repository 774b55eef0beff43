"""Two ways to keep the search's compiled code small and quick."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

from knotgym.grid.jit import Function, jit

# Numba compiles a callee anew for each width of integer, and for each constant, that it is passed.
as_int = cast(Callable[[Any], int], np.int64)


def jit_without_allocation(function: Function) -> Function:
    """`jit` with no reference counting, which would cost more than these functions' work."""
    return jit(function, _nrt=False)
