"""The fixed test sets. No model trains on them."""

import dataclasses
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from classifiers.knots.settings import StreamSettings
from classifiers.knots.stream import Stream
from classifiers.knots.task import task_of
from knotgym.compiled.rng import spawn_seeds
from knotgym.knots.balance import balance_of
from knotgym.knots.sample import Scrambler, sample
from knotgym.learning.weights import Config

Split = Literal["paper", "mixed", "balanced", "foreign"]
Examples = tuple[NDArray[np.int16], NDArray[Any]]

FOREIGN_FILE = Path(__file__).parent.parent / "data" / "foreign.npz"
TEST_SIZE, TEST_SEED = 35, 2_000_002
_COUNT, _OWN_COUNT = 10_000, 4000
_SHALLOW, _DEEP = 1000, 20_000


def load_split(name: Split, count: int | None = None) -> Examples:
    """Diagrams and labels, as `knotgym.sample` gives them: all of them, or the first `count`.

    - "paper": 10,000 diagrams of size 35, after 1,000 moves.
    - "mixed": 10,000 of size 35, after a random symmetry and 20,000 moves.
    - "balanced": 10,000 of size 44, after a random symmetry and 20,000 tries of the balanced mixing.
    - "foreign": 3,600 PD codes of 15 to 30 crossings, scrambled by Spherogram and converted to grids.
    """
    count = min(count or _COUNT, _COUNT)
    if name == "paper":
        return sample(count, TEST_SIZE, _SHALLOW, seed=TEST_SEED)
    if name == "mixed":
        return sample(count, TEST_SIZE, _DEEP, symmetry=True, seed=TEST_SEED + 1)
    if name == "balanced":
        return sample(count, moves=_DEEP, symmetry=True, balanced=True, seed=TEST_SEED + 4)
    if name != "foreign":
        raise ValueError(f"the splits are {', '.join(get_args(Split))}, not {name!r}")
    with np.load(FOREIGN_FILE) as stored:
        return stored["diagrams"][:count].astype(np.int16), stored["labels"][:count].astype(np.int64)


def own_splits(config: Config, count: int | None = None) -> dict[str, Examples]:
    """The first three splits, of the knots that a model of the user's own was validated on."""
    names = {field.name for field in dataclasses.fields(StreamSettings)}
    stored = {name: value for name, value in (StreamSettings.FORMER | config).items() if name in names}
    settings = StreamSettings(**stored)
    task = task_of(settings)
    if settings.csv and task.checksum() != settings.knots_checksum:
        raise ValueError(f"{settings.csv} has changed since this model was trained on it")
    stream = Stream(task, settings)
    balance = stream.balance or balance_of(task.starts.grids, task.starts.sizes, stream.symmetry)
    size, seeds, found = stream.validation_size, spawn_seeds(TEST_SEED, count or _OWN_COUNT), {}
    for name, mixing in {
        "paper": (size, _SHALLOW, True, stream.symmetry, None),
        "mixed": (size, _DEEP, True, stream.symmetry, None),
        "balanced": (max(size, balance.least_size), _DEEP, True, stream.symmetry, balance),
    }.items():
        diagrams, labels = Scrambler(stream.validation, *mixing)(seeds, threads=None)
        found[name] = diagrams, task.targets[labels]
    return found
