"""Rebuild the files of the unknot tiers, the same as those in knotgym/data/tiers."""

import itertools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import tyro
from tqdm import tqdm

from agents.episodes import play
from agents.interface import Actions
from agents.scripted import RuleAgent
from knotgym.envs.tiers import POOL_KIND, POOL_VERSION, SPLITS, TIERS
from knotgym.files.formats import format_header
from knotgym.files.output import atomic_write
from knotgym.grid.moves import MIN_SIZE, ROWS
from knotgym.knots.diagram import Diagram, stack
from knotgym.knots.sample import sample
from knotgym.learning.runs import new_run_folder
from knotgym.search.mining import breed, canonical_key


class Recipe(NamedTuple):
    smallest: int
    largest: int
    locked: bool
    training_count: int
    evaluation_count: int = 1000
    roots: int = 24  # the small locked diagrams from which a split's lineages start


RECIPES = {
    "easy": Recipe(8, 10, locked=False, training_count=10_000),
    "medium": Recipe(16, 24, locked=True, training_count=4000),
    "hard": Recipe(32, 40, locked=True, training_count=2000),
}
_TRIES, _MORE_TRIES = 3, 30  # for a short solution, and for any


def scrambled_unknots(recipe: Recipe, rng: np.random.Generator) -> Iterator[Diagram]:
    while True:
        diagrams, _ = sample(100, (recipe.smallest, recipe.largest), knots="0_1", seed=int(_stream(rng)))
        yield from map(Diagram.from_array, diagrams)


def locked_unknots(recipe: Recipe, rng: np.random.Generator) -> Iterator[Diagram]:
    """Each is the end of a lineage of its own, which starts at one of a few roots."""
    circle = Diagram.from_name("0_1")._to_grid(room=recipe.largest + 12)
    attempts = (breed(circle, MIN_SIZE, 11, 12, 300, 100, _stream(rng)) for _ in itertools.count())
    roots = list(itertools.islice(((grid, size) for grid, size in attempts if size >= 11), recipe.roots))
    for root, root_size in itertools.cycle(roots):
        goal = int(rng.integers(recipe.smallest, recipe.largest + 1))
        grid, size = breed(root, root_size, goal, 2, 40, goal**2, _stream(rng))
        if recipe.smallest <= size <= recipe.largest:
            yield Diagram.from_array(grid[ROWS, :, :size])


def _stream(rng: np.random.Generator) -> np.uint64:
    return rng.integers(2**64, dtype=np.uint64)


def _unseen(diagrams: Iterator[Diagram], seen: set[bytes]) -> Iterator[Diagram]:
    for diagram in diagrams:
        if (key := canonical_key(diagram.to_array())) not in seen:
            seen.add(key)
            yield diagram


def _solutions(diagrams: Sequence[Diagram], max_size: int) -> dict[Diagram, Actions]:
    """The shortest of the scripted rule's solutions, for the diagrams where it finds one in time."""
    agent = RuleAgent(seed=0, locked_temperature=1)
    shortest: dict[Diagram, Actions] = {}
    for attempt in range(_MORE_TRIES):
        if wanted := [diagram for diagram in diagrams if attempt < _TRIES or diagram not in shortest]:
            for diagram, episode in zip(wanted, play(agent, wanted, max_size=max_size), strict=True):
                if episode.solved:
                    shortest[diagram] = min(shortest.get(diagram, episode.actions), episode.actions, key=len)
    return {diagram: shortest[diagram] for diagram in diagrams if diagram in shortest}


def mine_tier(tier: str, recipe: Recipe, folder: Path) -> None:
    seen: set[bytes] = set()
    for split, count in (("evaluation", recipe.evaluation_count), ("training", recipe.training_count)):
        rng = np.random.default_rng([TIERS.index(tier), SPLITS.index(split)])
        candidates = _unseen((locked_unknots if recipe.locked else scrambled_unknots)(recipe, rng), seen)
        pool: dict[Diagram, Actions] = {}
        while missing := count - len(pool):
            batch = tqdm(itertools.islice(candidates, missing), f"{tier} {split}", missing)
            pool |= _solutions(list(batch), recipe.largest)
        with atomic_write(folder / f"{tier}-{split}.npz") as file:
            np.savez_compressed(
                file,
                header=json.dumps(format_header(POOL_KIND, POOL_VERSION)),
                diagrams=stack(pool)[0].astype(np.int8),
                actions=np.concatenate(list(pool.values())).astype(np.int16),
                solution_lengths=[len(solution) for solution in pool.values()],
            )


def main(
    tiers: tuple[Literal["easy", "medium", "hard"], ...] = ("easy", "medium", "hard"), out: Path | None = None
) -> None:
    """Mine the unknot tiers.

    Args:
        tiers: Which to mine.
        out: A new or empty folder. By default, the first free runs/tiers-N.
    """
    try:
        folder = new_run_folder("tiers", out)
    except OSError as error:
        raise SystemExit(f"error: {error}") from None
    for tier in tiers:
        mine_tier(tier, RECIPES[tier], folder)
    print(f"The pools are in {folder}")


if __name__ == "__main__":
    tyro.cli(main)
