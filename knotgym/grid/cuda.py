"""`scramble.rollouts` on a GPU: one thread a diagram, with the CPU's own move functions."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda
from numpy.typing import NDArray

from knotgym.grid.moves import PADDING, ROWS, Rows
from knotgym.grid.scramble import rollout

DeviceArray = Any  # anything with __cuda_array_interface__, such as a torch tensor

_THREADS_PER_BLOCK = 32  # one warp, so that a batch of a few thousand spreads over the whole GPU
_CAPACITY_STEP = 64  # a thread's grid has a fixed capacity, and each capacity is compiled apart


@functools.cache
def is_available() -> bool:
    """Whether there is a GPU, and the compiler that numba needs for it."""
    return cuda.is_available()


def make_kernel(starts: Rows, start_sizes: NDArray[np.int32], capacity: int) -> Callable[..., None]:
    """The kernel's Python source, with the starting diagrams as constants."""

    def kernel(
        min_size: int,
        moves: int,
        external: bool,
        symmetry: bool,
        seeds: DeviceArray,
        diagrams: DeviceArray,
        choices: DeviceArray,
    ) -> None:
        index: int = cuda.grid(1)  # type: ignore[call-arg]
        if index >= len(seeds):
            return
        grid = cuda.local.array((2, 2, capacity), np.int32)
        max_size, stream = diagrams.shape[2], np.uint64(seeds[index])
        choices[index], size = rollout(
            grid, starts, start_sizes, min_size, max_size, moves, external, symmetry, stream, None
        )
        # Not `store`: the simulator cannot hand a kernel's own arguments to a jitted function.
        for marker in range(2):
            for row in range(max_size):
                diagrams[index, marker, row] = grid[ROWS, marker, row] if row < size else PADDING

    return kernel


_kernels: dict[tuple[bytes, bytes, int], Any] = {}


def rollouts(
    starts: Rows,
    start_sizes: NDArray[np.int32],
    min_size: int,
    moves: int,
    external: bool,
    symmetry: bool,
    seeds: DeviceArray,
    diagrams: DeviceArray,
    choices: DeviceArray,
    gpu: int = 0,
) -> None:
    """As `scramble.rollouts`, with the last three arrays on a GPU. `seeds` may be int64."""
    capacity = -(-diagrams.shape[2] // _CAPACITY_STEP) * _CAPACITY_STEP
    key = starts.tobytes(), start_sizes.tobytes(), capacity
    if key not in _kernels:
        _kernels[key] = cuda.jit(make_kernel(starts, start_sizes, capacity))
    blocks = -(-len(seeds) // _THREADS_PER_BLOCK)
    with cuda.gpus[gpu]:
        _kernels[key][blocks, _THREADS_PER_BLOCK](
            min_size, moves, external, symmetry, seeds, diagrams, choices
        )
