"""`knotgym.sample` as tensors on a device."""

import functools

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from knotgym.compiled.rng import spawn_seeds
from knotgym.grid import cuda
from knotgym.knots.sample import Scrambler


def sample_on(device: torch.device, scrambler: Scrambler, count: int, seed: int) -> tuple[Tensor, Tensor]:
    """Diagrams [count, 2, size] and their places [count] among the scrambler's knots, both int64.

    They are the same on every device. A GPU makes them itself with the cuda extra, and CPU threads otherwise.
    """
    seeds = spawn_seeds(seed, count)
    if device.type != "cuda":
        return _made_on_cpu(scrambler, seeds)
    side = _side_stream(device)
    with torch.cuda.device(device), torch.cuda.stream(side):
        if cuda.is_available():
            diagrams, places = _made_on_gpu(scrambler, seeds, side)
        else:
            diagrams, places = (part.to(device) for part in _made_on_cpu(scrambler, seeds))
    side.synchronize()  # only the calling thread waits, and not for training
    for part in (diagrams, places):
        # Or the next batch could get this memory while training still reads it.
        part.record_stream(torch.cuda.current_stream(device))
    return diagrams, places


@functools.cache
def _side_stream(device: torch.device) -> torch.cuda.Stream:
    """Work on it overlaps training, where work on the default stream would queue behind the step."""
    return torch.cuda.Stream(device, priority=-1)


def _made_on_cpu(scrambler: Scrambler, seeds: NDArray[np.uint64]) -> tuple[Tensor, Tensor]:
    grids, labels = scrambler(seeds, threads=torch.get_num_threads())
    places = (labels[:, None] == scrambler.labels).argmax(1)
    return torch.from_numpy(grids).long(), torch.from_numpy(places)


def _made_on_gpu(
    scrambler: Scrambler, seeds: NDArray[np.uint64], side: torch.cuda.Stream
) -> tuple[Tensor, Tensor]:
    on_gpu = torch.from_numpy(seeds.view(np.int64)).to(side.device)
    diagrams, places = on_gpu.new_empty((len(seeds), 2, scrambler.max_size)), torch.empty_like(on_gpu)
    settings = scrambler.min_size, scrambler.moves, scrambler.external, scrambler.symmetry
    cuda.rollouts(
        scrambler.starts, scrambler.start_sizes, *settings, on_gpu, diagrams, places, side.cuda_stream
    )
    return diagrams, places
