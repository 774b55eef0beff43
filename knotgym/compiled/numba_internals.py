"""Every use of numba's private interface. pyproject.toml bounds numba's version because of this file.

docs/layout.md says what each use gains.
"""

import pickle
from typing import Any

import numba
from numba import types
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.extending import is_jitted

from knotgym.compiled import cache

NO_REFERENCE_COUNTING = {"_nrt": False}


def _widened(argument: types.Type) -> types.Type:
    argument = types.unliteral(argument)
    return types.int64 if argument in types.signed_domain else argument


def share_specialisations(kernel: Any) -> None:
    """Have other kernels call this one with int64s, or numba compiles it for each constant and width."""
    template_for = kernel.get_call_template
    kernel.get_call_template = lambda args, keywords: template_for(tuple(map(_widened, args)), keywords)


def entry_point(kernel: Any, *arguments: Any) -> Any:
    """The kernel as compiled for these arguments. Nothing checks that later ones have the same types."""
    return kernel.compile(tuple(map(numba.typeof, arguments))) if is_jitted(kernel) else kernel


class _KernelCache:
    """What a dispatcher asks of its cache. Numba's own misses an edit to a callee in another file."""

    def __init__(self, function: Any) -> None:
        self.name = function.__qualname__
        self.cache_path = cache.folder_of(function.__module__)

    def _key(self, signature: Any, codegen: Any) -> str:
        bounds_check = numba.config.BOUNDSCHECK  # type: ignore[attr-defined]
        return f"{self.name} {signature} {codegen.magic_tuple()} {numba.__version__} {bounds_check}"

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        context.refresh()
        stored = cache.read(self.cache_path, self._key(signature, context.codegen()))
        return CompileResult._rebuild(context, *pickle.loads(stored)) if stored else None

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # addresses, which hold in this process alone
            cache.write(self.cache_path, self._key(signature, result.codegen), dumps(result._reduce()))


def keep_on_disk(kernel: Any) -> None:
    kernel._cache = _KernelCache(kernel.py_func)
