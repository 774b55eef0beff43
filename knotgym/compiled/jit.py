"""The one way in which this project compiles a function. `NUMBA_DISABLE_JIT=1` leaves it as Python."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import is_jitted

from knotgym.compiled.numba_internals import NO_REFERENCE_COUNTING, keep_on_disk, share_specialisations

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(function: Function, nogil: bool = True, **options: Any) -> Function:
    """Compile `function` on first use, release the GIL while it runs, and cache it on disk."""
    options["no_cfunc_wrapper"] = True  # no kernel is passed as a value, and a wrapper is slow to compile
    kernel = numba.njit(nogil=nogil, error_model="numpy", **options)(function)
    if not is_jitted(kernel):
        return np.errstate(over="ignore")(function)  # random streams and hashes wrap round on purpose
    share_specialisations(kernel)
    keep_on_disk(kernel)
    return cast(Function, kernel)


def jit_inline(function: Function) -> Function:
    """`jit` for small functions of inner loops, where a call would cost more than the work."""
    return jit(function, forceinline=True)


def jit_step(function: Function) -> Function:
    """`jit` for a named step with one caller. It is compiled as part of that caller, which is quicker."""
    return jit(function, inline="always")


def jit_without_allocation(function: Function) -> Function:
    """`jit` with no reference counting, for functions whose work costs less than that would."""
    return jit(function, **NO_REFERENCE_COUNTING)


def jit_instant(function: Function) -> Function:
    """`jit_without_allocation` that keeps the GIL, for calls from Python of under a microsecond."""
    return jit(function, nogil=False, **NO_REFERENCE_COUNTING)
