"""The one way in which this project compiles a function, and runs it on several cores."""

import functools
import hashlib
import inspect
import re
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba import types
from numba.extending import is_jitted

from knotgym.checks import check_integer

Function = TypeVar("Function", bound=Callable[..., Any])
_CONFIG: Any = numba.config  # its attributes are made at run time


@functools.cache
def _source_digest(module_name: str) -> str:
    """Hash a module's source together with that of every module that its kernels can depend on."""
    module = sys.modules[module_name]
    source = inspect.getsource(module)
    imported = {value.__module__ for value in vars(module).values() if is_jitted(value)}
    imported |= set(re.findall(r"^from (knotgym\S*) import", source, re.MULTILINE))
    parts = [source, *map(_source_digest, sorted(imported - {module_name}))]
    return hashlib.sha256(f"{_CONFIG.BOUNDSCHECK}{parts}".encode()).hexdigest()[:16]


def _widened(argument: types.Type) -> types.Type:
    argument = types.unliteral(argument)
    return types.int64 if argument in types.signed_domain else argument


def _share_specialisations(kernel: Any) -> None:
    """Have other kernels call this one with int64s, or numba compiles it for each constant and width."""
    template_for = kernel.get_call_template
    kernel.get_call_template = lambda args, keywords: template_for(tuple(map(_widened, args)), keywords)


def jit(function: Function, **options: Any) -> Function:
    """Compile `function` on first use, release the GIL while it runs, and cache it on disk.

    Numba's own cache misses an edit to a callee in another file, so the folder is named after
    all the source involved.
    """
    kernel = numba.njit(nogil=True, error_model="numpy", **options)(function)
    _share_specialisations(kernel)
    chosen = _CONFIG.CACHE_DIR
    root = Path(chosen or platformdirs.user_cache_dir("knotgym"))
    _CONFIG.CACHE_DIR = str(root / _source_digest(function.__module__))
    try:
        kernel.enable_caching()
    except RuntimeError:
        pass  # no folder is writable: compile in each process
    finally:
        _CONFIG.CACHE_DIR = chosen
    return cast(Function, kernel)


def jit_inline(function: Function) -> Function:
    """`jit` for small functions of inner loops, where a call would cost more than the work."""
    return jit(function, forceinline=True)


def jit_without_allocation(function: Function) -> Function:
    """`jit` with no reference counting, for functions whose work costs less than that would."""
    return jit(function, _nrt=False)


def thread_count(threads: int | None) -> int:
    """`threads`, or the cores that this process may use when it is None."""
    return _CONFIG.NUMBA_NUM_THREADS if threads is None else check_integer("threads", threads, 1, 4096)


def run_in_chunks(work: Callable[[slice], object], count: int, chunk: int, threads: int | None) -> None:
    """Call `work` on consecutive slices of range(count), spread over threads.

    Numba's `parallel=True` would kill forked children, and chunks let Ctrl-C through.
    """
    parts = [slice(start, start + chunk) for start in range(0, count, chunk)]
    workers = min(thread_count(threads), len(parts))
    if workers <= 1:
        for part in parts:
            work(part)
        return
    pool = ThreadPoolExecutor(workers)
    try:
        list(pool.map(work, parts))
    finally:
        pool.shutdown(cancel_futures=True)
