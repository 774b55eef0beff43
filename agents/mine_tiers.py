"""Rebuild the files of the unknot tiers, the same as those in knotgym/data/tiers."""

import itertools
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import tyro
from tqdm import tqdm

from agents.episodes import Episode, play
from agents.interface import Actions, Predictor
from agents.scripted import RuleAgent
from agents.solutions import shortened
from knotgym.envs.tiers import SPLITS, TIERS, Pool, save_pool
from knotgym.grid.kinds import actions_of_family
from knotgym.grid.moves import MIN_SIZE, ROWS
from knotgym.knots.diagram import Diagram, stack
from knotgym.knots.sample import sample
from knotgym.knots.simplify import simplify
from knotgym.learning.runs import new_run_folder
from knotgym.search.mining import breed, canonical_key


class Recipe(NamedTuple):
    smallest: int
    largest: int
    locked: bool
    training_count: int
    evaluation_count: int = 1000
    roots: int = 24  # the small locked diagrams from which a split's lineages start
    cables_up_to: int = 0  # if set, the tier holds cables of those diagrams, up to this size


RECIPES = {
    "easy": Recipe(8, 10, locked=False, training_count=10_000),
    "medium": Recipe(16, 24, locked=True, training_count=4000),
    "hard": Recipe(32, 40, locked=True, training_count=2000),
    "expert": Recipe(14, 16, locked=True, training_count=400, evaluation_count=200, cables_up_to=50),
}
_TRIES, _MORE_TRIES = 3, 30  # for a short solution, and for any
_STRANDS = 3
_LONGEST_SOLUTION = 700  # of a cable, which leaves room under the step limit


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


def cable(core: Diagram, rng: np.random.Generator) -> Diagram:
    """An unknot that runs three times along an unknot, and twists about it by a third of a turn in all.

    Each marker becomes a diagonal block. The strands then twist by size + tb turns, of which each block that
    is reversed undoes a half. One block that is shifted joins the strands into one.
    """
    blocks, order = np.tile(np.arange(_STRANDS), (2 * core.size, 1)), rng.permutation(2 * core.size)
    blocks[order[: 2 * (core.size + core.thurston_bennequin())]] = np.arange(_STRANDS)[::-1]
    blocks[order[-1]] = np.roll(np.arange(_STRANDS), 1)
    return Diagram.from_array((_STRANDS * core.to_array().reshape(-1, 1) + blocks).reshape(2, -1))


def cables_of(cores: Iterator[Diagram], largest: int, rng: np.random.Generator) -> Iterator[Diagram]:
    """At most one cable of each core, bred a little further. Both must hold up the rule."""
    rule = RuleAgent(int(_stream(rng)))
    while True:
        deep = _holding_up(rule, list(itertools.islice(cores, 1000)), lines=3, moves=18, tries=3)
        cables = []
        for start in (cable(core, rng) for core in deep):
            goal = start.size + int(rng.integers(1, 1 + _STRANDS))
            grid, size = breed(start._to_grid(room=_STRANDS + 2), start.size, goal, 2, 40, 30, _stream(rng))
            if start.size < size <= largest:
                cables.append(Diagram.from_array(grid[ROWS, :, :size]))
        yield from _holding_up(rule, cables, lines=9, moves=400, tries=2)


def _holding_up(
    agent: Predictor, diagrams: list[Diagram], lines: int, moves: int, tries: int
) -> list[Diagram]:
    """Those from which no try removes so many lines in so many moves."""
    for _ in range(tries):
        episodes = _try_to_remove(agent, diagrams, lines, moves)
        diagrams = [
            diagram for diagram, episode in zip(diagrams, episodes, strict=True) if not episode.solved
        ]
    return diagrams


def _try_to_remove(agent: Predictor, diagrams: list[Diagram], lines: int, moves: int) -> list[Episode]:
    if not diagrams:
        return []
    sizes = [diagram.size for diagram in diagrams]
    targets = [size - lines for size in sizes]
    return play(
        agent, diagrams, max_moves=moves, target_size=targets, max_size=max(sizes), moves="no_stabilisation"
    )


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


def _solutions_by_line(diagrams: Sequence[Diagram]) -> dict[Diagram, Actions]:
    """Each line goes by the shortest of a few tries: the rule's, or where it is stuck the simplifier's."""
    agent, tries = RuleAgent(seed=0, locked_temperature=1.5), 4
    ends = {diagram: diagram for diagram in diagrams}
    paths: dict[Diagram, list[int]] = {diagram: [] for diagram in diagrams}
    while live := [diagram for diagram, end in ends.items() if end.size > MIN_SIZE]:
        episodes = _try_to_remove(agent, [ends[each] for each in live for _ in range(tries)], 1, 60)
        for index, diagram in enumerate(live):
            end, own = ends[diagram], episodes[index * tries : (index + 1) * tries]
            ways = [each.actions for each in own if each.solved] or _simplifiers_ways(end)
            way = shortened(end, min((shortened(end, way, 5) for way in ways), key=len), 20).tolist()
            ends[diagram] = reduce(Diagram.apply, way, end)
            paths[diagram] += way
    solutions = {diagram: shortened(diagram, path, 10) for diagram, path in paths.items()}
    return {diagram: actions for diagram, actions in solutions.items() if len(actions) <= _LONGEST_SOLUTION}


def _simplifiers_ways(diagram: Diagram) -> list[Actions]:
    """The shortest three of its six ways to remove a line."""
    removes = actions_of_family("destabilise", diagram.size)
    paths = (
        np.array(simplify(diagram, stabilise=False, seed=seed).certificate.actions()) for seed in range(6)
    )
    return sorted((path[: removes[path].argmax() + 1] for path in paths), key=len)[:3]


def mine_tier(tier: str, recipe: Recipe, folder: Path) -> None:
    seen: set[bytes] = set()
    for split, count in (("evaluation", recipe.evaluation_count), ("training", recipe.training_count)):
        rng = np.random.default_rng([TIERS.index(tier), SPLITS.index(split)])
        candidates = _unseen((locked_unknots if recipe.locked else scrambled_unknots)(recipe, rng), seen)
        if recipe.cables_up_to:
            candidates = cables_of(candidates, recipe.cables_up_to, rng)
        pool: dict[Diagram, Actions] = {}
        while missing := count - len(pool):
            batch = list(tqdm(itertools.islice(candidates, missing), f"{tier} {split}", missing))
            pool |= _solutions_by_line(batch) if recipe.cables_up_to else _solutions(batch, recipe.largest)
        diagrams, sizes = stack(pool)
        save_pool(Pool(diagrams, sizes, list(pool.values()), sizes - MIN_SIZE), tier, split, folder)


def main(
    tiers: tuple[Literal["easy", "medium", "hard", "expert"], ...] = ("easy", "medium", "hard", "expert"),
    out: Path | None = None,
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
