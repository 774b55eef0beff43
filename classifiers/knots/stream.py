"""`knotgym.sample` as tensors on a device."""

import torch
from torch import Tensor

from knotgym.compiled.rng import spawn_seeds
from knotgym.grid import cuda
from knotgym.knots.sample import Scrambler


def sample_on(device: torch.device, scrambler: Scrambler, count: int, seed: int) -> tuple[Tensor, Tensor]:
    """Diagrams [count, 2, size] and labels [count], both int64, and the same on every device.

    A GPU makes them itself if numba can compile for it. Otherwise CPU threads do.
    """
    seeds = spawn_seeds(seed, count)
    if device.type != "cuda" or not cuda.is_available():
        grids, labels = scrambler(seeds, threads=torch.get_num_threads())
        return torch.from_numpy(grids).to(device).long(), torch.from_numpy(labels).to(device)
    diagrams = torch.empty((count, 2, scrambler.max_size), dtype=torch.int64, device=device)
    choices = torch.empty(count, dtype=torch.int64, device=device)
    settings = scrambler.min_size, scrambler.moves, scrambler.external, scrambler.symmetry
    arrays = torch.from_numpy(seeds.view("int64")).to(device), diagrams, choices
    cuda.rollouts(scrambler.starts, scrambler.start_sizes, *settings, *arrays, diagrams.device.index)
    return diagrams, torch.from_numpy(scrambler.labels).to(device)[choices]
