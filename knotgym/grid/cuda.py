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

_MOST_THREADS = 32  # in a block: one warp
_FEWEST_BLOCKS = 128  # about one for each of a large GPU's multiprocessors; numba warns of fewer
_CAPACITY_STEP = 64  # a thread's grid has a fixed capacity, and each capacity is compiled apart


@functools.cache
def is_available() -> bool:
    """Whether there is a GPU, and numba-cuda to compile for it.

    Numba's built-in target says that it is available wherever a toolkit is, but cannot compile the moves.
    """
    return cuda.implementation == "NVIDIA" and cuda.is_available()


def launch_shape(count: int) -> tuple[int, int]:
    """Blocks, and threads in each, that spread `count` diagrams over the whole GPU."""
    blocks = max(_FEWEST_BLOCKS, -(-count // _MOST_THREADS))
    return blocks, max(1, -(-count // blocks))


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
    stream: int = 0,
) -> None:
    """Queue `scramble.rollouts` on the CUDA `stream` with this handle. `seeds` may be int64.

    The last three arrays must be on the calling thread's current GPU. `with cuda.gpus[n]` would not choose
    it: numba-cuda keeps the thread's context there, or takes GPU 0, and pops it on leaving.
    """
    capacity = -(-diagrams.shape[2] // _CAPACITY_STEP) * _CAPACITY_STEP
    key = starts.tobytes(), start_sizes.tobytes(), capacity
    if key not in _kernels:
        _kernels[key] = cuda.jit(make_kernel(starts, start_sizes, capacity))
    blocks, threads = launch_shape(len(seeds))
    launch = _kernels[key][blocks, threads, cuda.external_stream(stream) if stream else 0]
    launch(min_size, moves, external, symmetry, seeds, diagrams, choices)
