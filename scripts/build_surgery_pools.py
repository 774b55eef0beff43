"""Rebuild the starts of Unknotting-v0 and SliceGenus-v0: `python scripts/build_surgery_pools.py`.

The table's knots come with KnotInfo's ranges. Each hard knot's value is proved here: a verified certificate
meets the lower bound. A later search or table may choose other knots, and so make the files of a new version.
"""

import hashlib
import itertools
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import tyro
from tqdm import tqdm

import knotgym
from agents.surgery import GreedyPlayer, Player, is_optimal, least_total, one_try
from knotgym import Diagram
from knotgym.envs.surgery_pools import FILES, POOL_KIND, POOL_VERSION, TIERS, Knots, load_knots
from knotgym.envs.tiers import POOL_FOLDER, SPLITS
from knotgym.files.formats import format_header
from knotgym.grid.validity import checked_sizes
from knotgym.invariants.signature import signature
from knotgym.knots.bounds import Bounds
from knotgym.knots.diagram import stack
from knotgym.table.knotinfo import load_knotinfo

SMALLEST, LARGEST = 16, 20  # the hard tier's sizes
DRAWN_SIZES = 26, 32
BATCH = 300
WALKS = 0, 8, 64  # of the greedy tries that a hard knot must all withstand
EFFORT = 0.3
# Below this, hardly any random knot of these sizes has an unknotting number that the search can prove.
LEAST_SIGNATURE = {"Unknotting-v0": 4, "SliceGenus-v0": 0}
SEARCHES = {"Unknotting-v0": knotgym.unknotting_number, "SliceGenus-v0": knotgym.slice_genus}


def padded(diagrams: np.ndarray) -> np.ndarray:
    margins = (0, 0), (0, 0), (0, LARGEST - diagrams.shape[2])
    return np.pad(diagrams, margins, constant_values=-1).astype(np.int8)


def table_knots(env_id: str) -> Knots:
    table = load_knotinfo()
    ranges = table.unknotting_numbers if env_id == "Unknotting-v0" else table.slice_genera
    return Knots(table.names, table.crossing_numbers, padded(table.grids), *ranges.T).where(slice(1, None))


def random_knots(rng: np.random.Generator, least_signature: int) -> Iterator[Diagram]:
    """Uniform random grids, simplified. No two have one Alexander polynomial, nor any a table knot's."""
    seen = {Diagram.from_array(rows).alexander() for rows in load_knotinfo().grids}
    while True:
        size = rng.integers(DRAWN_SIZES[0], DRAWN_SIZES[1] + 1)
        rows, columns = rng.permutation(size), rng.permutation(size)
        drawn = Diagram(columns[rows.argsort()], np.roll(columns, 1)[rows.argsort()])
        if abs(signature(drawn.to_array())) < least_signature:
            continue
        diagram = knotgym.simplify(drawn, effort=0.1).diagram
        if SMALLEST <= diagram.size <= LARGEST and (polynomial := diagram.alexander()) not in seen:
            seen.add(polynomial)
            yield diagram


def proved(search: Callable[..., Bounds], diagrams: list[Diagram]) -> Knots:
    """Those whose bounds meet."""
    bounds = {diagram: search(diagram, effort=EFFORT) for diagram in diagrams}
    exact = {diagram: each for diagram, each in bounds.items() if each.is_exact}
    values = np.array([each.certificate.verify().at_most for each in exact.values()], np.int8)
    return Knots(np.full(len(exact), ""), np.full_like(values, -1), padded(stack(exact)[0]), values, values)


def impatient(player: Player) -> Player:
    """Gives up as soon as it cannot be optimal."""

    def play(game: Any, state: Any) -> Any:
        after = player(game, state)
        return after.replace(terminated=after.terminated | (least_total(after) > after.best_known))

    return play


def hard_knots(env_id: str, count: int, seed: int) -> Knots:
    """Random knots whose bounds the search brings together, where the greedy script misses that value."""
    search, game = SEARCHES[env_id], knotgym.make(env_id, invariants=True)
    candidates = random_knots(np.random.default_rng(seed), LEAST_SIGNATURE[env_id])
    found, seeds = [], itertools.count(seed)

    with tqdm(total=count, desc=env_id) as bar:
        while bar.n < count:
            knots = proved(search, list(itertools.islice(candidates, BATCH)))
            for walks in WALKS:
                player = impatient(GreedyPlayer(walks, seed=next(seeds)))
                knots = knots.where(~is_optimal(one_try(player, game, knots)))
            found.append(knots)
            bar.update(len(knots.names))
    knots = Knots(*map(np.concatenate, zip(*found, strict=True))).where(slice(count))
    return knots._replace(names=np.array([f"hard_{index}" for index in range(count)]))


def is_for_evaluation(name: str) -> bool:
    """A fifth of the table, which is the same in both envs, and every other hard knot."""
    if name.startswith("hard_"):
        return int(name.removeprefix("hard_")) % 2 == 1
    return int(hashlib.sha256(name.encode()).hexdigest(), 16) % 5 == 0


def prove_again(env_id: str) -> None:
    for split in SPLITS:
        knots = load_knots(env_id, "hard", split)
        for name, rows, value in zip(knots.names, knots.diagrams, knots.best_known.tolist(), strict=True):
            bounds = SEARCHES[env_id](Diagram.from_array(rows), target=value)
            if not bounds.lower == bounds.certificate.verify().at_most == value:
                raise SystemExit(f"{env_id}: {name} has {bounds}, not the value {value}")
        print(f"{env_id}: proved the values of {len(knots.names)} hard {split} knots")


def main(
    ids: tuple[str, ...] = tuple(FILES),
    count: int = 500,
    seed: int = 0,
    out: Path = POOL_FOLDER,
    check: bool = False,
) -> None:
    """`count` is the number of hard knots in each env, of which half are for evaluation.

    With `check`, nothing is written, and the shipped hard knots' values are proved afresh.
    """
    for env_id in ids:
        if check:
            prove_again(env_id)
            continue
        table, hard = table_knots(env_id), hard_knots(env_id, count, seed)
        knots = Knots(*map(np.concatenate, zip(table, hard, strict=True)))
        checked_sizes(knots.diagrams)
        tiers = [*np.where(table.lower == table.best_known, "table", "open"), *["hard"] * count]
        splits = ["evaluation" if is_for_evaluation(name) else "training" for name in knots.names]
        np.savez_compressed(
            out / FILES[env_id],
            header=json.dumps(format_header(POOL_KIND, POOL_VERSION)),
            tiers=np.array(list(map(TIERS.index, tiers)), np.int8),
            splits=np.array(list(map(SPLITS.index, splits)), np.int8),
            **knots._asdict(),
        )


if __name__ == "__main__":
    tyro.cli(main)
