"""The tiers from UnknotEasy-v0 to UnknotExpert-v0: untie mined unknots, with no stabilisation.

docs/unknot-tiers.md describes them. `python -m agents.mine_tiers` rebuilds their files.
"""

import functools
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit
from knotgym.compiled.rng import next_below
from knotgym.envs.arguments import check_choice
from knotgym.envs.knot import KnotDiagramEnv, KnotDiagramVectorEnv
from knotgym.envs.rules import Seeds
from knotgym.files.formats import check_format, format_header
from knotgym.files.output import atomic_write
from knotgym.grid.moves import MIN_SIZE, Rows, new_grid, store
from knotgym.grid.symmetry import load_random_image
from knotgym.grid.validity import checked_sizes

TIERS = ("easy", "medium", "hard", "expert")
SPLITS = ("training", "evaluation")
POOL_KIND, POOL_VERSION = "pool", 2
POOL_FOLDER = Path(__file__).parent.parent / "data" / "tiers"

Choices = NDArray[np.intp]


class Pool(NamedTuple):
    diagrams: NDArray[np.int32]  # [count, 2, the tier's max_size], padded with -1
    sizes: NDArray[np.int32]
    solutions: list[NDArray[Any]]  # for each diagram, the shortest known actions that untie it
    lower: NDArray[np.int32]  # no solution without stabilisation has fewer moves

    @property
    def best_known(self) -> NDArray[np.int64]:
        return np.array([len(solution) for solution in self.solutions])


def tier_id(tier: str) -> str:
    return f"Unknot{tier.title()}-v0"


@functools.cache
def load_pool(tier: str, split: str = "evaluation", folder: Path = POOL_FOLDER) -> Pool:
    """A tier's diagrams, read-only. No two in a tier are the same up to symmetry and translation."""
    check_choice("tier", tier, TIERS)
    check_choice("split", split, SPLITS)
    path = folder / f"{tier}-{split}.npz"
    with np.load(path, allow_pickle=False) as archive:
        check_format(json.loads(str(archive["header"])), POOL_KIND, POOL_VERSION, path)
        diagrams, actions = archive["diagrams"].astype(np.int32), archive["actions"]
        sizes, ends = checked_sizes(diagrams), np.cumsum(archive["solution_lengths"])
        lower = archive.get("lower", sizes - MIN_SIZE).astype(np.int32)  # version 1 has none
    for array in (diagrams, sizes, actions, lower):
        array.flags.writeable = False
    return Pool(diagrams, sizes, np.split(actions, ends[:-1]), lower)


def save_pool(pool: Pool, tier: str, split: str, folder: Path) -> None:
    with atomic_write(folder / f"{tier}-{split}.npz") as file:
        np.savez_compressed(
            file,
            header=json.dumps(format_header(POOL_KIND, POOL_VERSION)),
            diagrams=pool.diagrams.astype(np.int8),
            actions=np.concatenate(pool.solutions).astype(np.int16),
            solution_lengths=pool.best_known,
            lower=pool.lower.astype(np.int16),
        )
    load_pool.cache_clear()


@jit
def _draw(pool: Rows, sizes: NDArray[np.int32], seeds: Seeds, diagrams: Rows, choices: Choices) -> None:
    grid = new_grid(pool.shape[2])
    for index in range(len(seeds)):
        stream, choice = next_below(seeds[index], len(pool))
        load_random_image(grid, pool[choice], sizes[choice], stream)
        store(grid, sizes[choice], diagrams[index])
        choices[index] = choice


def draw_images(pool: Rows, sizes: NDArray[np.int32], seeds: Seeds) -> tuple[NDArray[np.int32], Choices]:
    """For each seed, one of some valid padded rows under a random symmetry and translation, and its index."""
    diagrams, choices = np.empty((len(seeds), *pool.shape[1:]), np.int32), np.empty(len(seeds), np.intp)
    _draw(pool, sizes, seeds, diagrams, choices)
    return diagrams, choices


class TierStarts:
    """A generator of uniform draws from the pools of some tiers, under a random symmetry and translation."""

    def __init__(self, *tiers: str, split: str = "training") -> None:
        pools = [load_pool(tier, split) for tier in tiers]
        width = max(pool.diagrams.shape[2] for pool in pools)
        padding = [((0, 0), (0, 0), (0, width - pool.diagrams.shape[2])) for pool in pools]
        self._diagrams = np.concatenate(
            [np.pad(pool.diagrams, pad, constant_values=-1) for pool, pad in zip(pools, padding, strict=True)]
        )
        self._sizes = checked_sizes(self._diagrams)  # again, since users hold the pools too

    @property
    def max_size(self) -> int:
        return int(self._sizes.max())

    def __call__(self, seeds: Seeds) -> tuple[NDArray[np.int32], int]:
        return draw_images(self._diagrams, self._sizes, seeds)[0], MIN_SIZE


def _with_tier(tier: str, split: str, settings: dict[str, Any]) -> dict[str, Any]:
    starts = TierStarts(tier, split=split)
    return {"max_size": starts.max_size, "moves": "no_stabilisation", "generator": starts, **settings}


class UnknotEnv(KnotDiagramEnv):
    def __init__(self, tier: str, split: str = "training", **settings: Any) -> None:
        super().__init__(**_with_tier(tier, split, settings))


class UnknotVectorEnv(KnotDiagramVectorEnv):
    def __init__(self, num_envs: int, tier: str, split: str = "training", **settings: Any) -> None:
        super().__init__(num_envs, **_with_tier(tier, split, settings))
