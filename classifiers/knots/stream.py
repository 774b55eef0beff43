"""A task's scrambled diagrams, as tensors on a device."""

import functools
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from classifiers.knots.settings import StreamSettings
from classifiers.knots.task import Task
from knotgym.compiled.rng import spawn_seeds
from knotgym.grid import cuda
from knotgym.knots.balance import balance_of
from knotgym.knots.sample import Scrambler
from knotgym.knots.starts import Starts

VALIDATION_SIZE = 35  # the paper's
_MOST_CONSTANT_BYTES = 2**15  # the GPU's kernel holds the starts in its 64 KB of constant memory


class Stream:
    """How a run's settings scramble its task's knots."""

    def __init__(self, task: Task, settings: StreamSettings) -> None:
        self.settings, starts = settings, task.starts
        self.training = starts.only(np.flatnonzero(~task.is_held_out))
        self.holds_out = bool(task.is_held_out.any())
        self.validation = starts.only(np.flatnonzero(task.is_held_out)) if self.holds_out else starts
        trained = task.targets[~task.is_held_out].astype(np.float64)
        self.mean, self.spread = float(trained.mean()), float(trained.std())
        self.symmetry = task.ignores_mirroring and (settings.symmetry or settings.is_balanced)
        self.balance = balance_of(starts.grids, starts.sizes, self.symmetry) if settings.is_balanced else None
        smallest, largest = settings.sizes
        if self.balance:
            rise = max(0, self.balance.least_size - smallest)
            self.sizes, self.validation_size = (smallest + rise, largest + rise), largest + rise
        else:
            if (needed := int(starts.sizes.max())) > smallest:
                name = starts.names[starts.labels[starts.sizes.argmax()]]
                raise ValueError(f"{name} needs size {needed}, over the smallest size: raise --sizes")
            self.sizes, self.validation_size = settings.sizes, max(VALIDATION_SIZE, needed)

    def scrambler(self, starts: Starts, size: int, moves: int) -> Scrambler:
        return Scrambler(starts, size, moves, self.settings.external, self.symmetry, self.balance)

    def config(self) -> dict[str, Any]:
        """What a trained model needs to scramble a knot in the same way, and to scale its answer."""
        config: dict[str, Any] = {"sizes": list(self.sizes), "symmetry": self.symmetry}
        if self.balance:
            config["balance"] = {
                "charges": self.balance.charges.tolist(),
                "template": self.balance.template.tolist(),
            }
        if self.settings.number_column:
            config["number"] = {"mean": self.mean, "spread": self.spread}
        return config

    def description(self) -> str:
        mixing = "the balanced mixing" if self.balance else "the paper's mixing"
        knots = f"{len(self.validation.sizes):,} {'held-out' if self.holds_out else 'training'} knots"
        return (
            f"That is on new diagrams of size {self.validation_size}, of the {knots}. Training drew "
            f"{len(self.training.sizes):,} knots at sizes {self.sizes[0]} to {self.sizes[1]}, with {mixing}."
        )


def sample_on(device: torch.device, scrambler: Scrambler, count: int, seed: int) -> tuple[Tensor, Tensor]:
    """Diagrams [count, 2, size] and their places [count] among the scrambler's knots, both int64.

    They are the same on every device. With the cuda extra, a GPU mixes a few knots itself, in the paper's
    way. CPU threads do the rest.
    """
    seeds = spawn_seeds(seed, count)
    if device.type != "cuda":
        return _made_on_cpu(scrambler, seeds)
    side = _side_stream(device)
    with torch.cuda.device(device), torch.cuda.stream(side):
        if cuda.is_available() and not scrambler.balance and scrambler.starts.nbytes <= _MOST_CONSTANT_BYTES:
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
    grids, places = scrambler.draw(seeds, threads=torch.get_num_threads())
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
