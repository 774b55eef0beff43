"""Measure how often a model names the 36 knots, and how often it names knots that are none of them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, get_args

import numpy as np
import tyro
from numpy.typing import NDArray

import classifiers
from classifiers.knots.other_knots import LOOKALIKES, other_knots
from classifiers.knots.shrinking import shrink
from knotgym.checks import check_integer
from knotgym.compiled.rng import spawn_seeds
from knotgym.grid.moves import Rows
from knotgym.invariants.alexander import alexander
from knotgym.knots.sample import Scrambler, sample
from knotgym.knots.starts import read_starts
from knotgym.learning.command import learning_command

if TYPE_CHECKING:
    from classifiers.knots.classifier import KnotClassifier

Namer = Callable[[Rows], Sequence[str | None]]

_MOVES = 20_000  # as in the mixed split
_DIAGRAMS_PER_PRIME, _DIAGRAMS_PER_SUM, _DIAGRAMS_PER_LOOKALIKE = 4, 10, 1000


def _other_diagrams(classes: Sequence[str], count: int | None) -> dict[str, Rows]:
    """Equally many scrambles of each knot of the test share, and many of each lookalike."""
    from classifiers.knots.splits import TEST_SEED, TEST_SIZE

    knots = other_knots("test", classes)
    is_sum = np.array(["#" in knots.names[label] for label in knots.labels])

    def scrambles(chosen: NDArray[np.bool_], each: int) -> Rows:
        scramblers = {
            place: Scrambler(knots.only(np.array([place])), TEST_SIZE, _MOVES, True, True)
            for place in np.flatnonzero(chosen)[:count].tolist()
        }
        parts = [draw(spawn_seeds(TEST_SEED + place, each))[0] for place, draw in scramblers.items()]
        return np.concatenate(parts)

    each = count or _DIAGRAMS_PER_LOOKALIKE
    return {
        "primes": scrambles(~is_sum, _DIAGRAMS_PER_PRIME),
        "sums": scrambles(is_sum, _DIAGRAMS_PER_SUM),
    } | {
        title: sample(each, TEST_SIZE, _MOVES, knots=name, symmetry=True, seed=TEST_SEED)[0]
        for title, name in LOOKALIKES.items()
    }


def _namers(model: "KnotClassifier") -> dict[str, Namer]:
    """The model, and two scripts that read the same shrunk diagrams."""
    classes = read_starts(None)
    polynomials = {alexander(classes.rows(place)): name for place, name in enumerate(model.names)}

    def shrunk(diagrams: Rows) -> list[Rows]:
        smaller, sizes = shrink(diagrams, spawn_seeds(0, len(diagrams)))
        return [rows[:, :size].copy() for rows, size in zip(smaller, sizes, strict=True)]

    by_size = dict(zip(classes.sizes.tolist(), model.names, strict=True))
    return {
        "model": model.classify,
        "shrink=False": partial(model.classify, shrink=False),
        "size alone": lambda diagrams: [by_size.get(rows.shape[1]) for rows in shrunk(diagrams)],
        "Alexander": lambda diagrams: [polynomials.get(alexander(rows)) for rows in shrunk(diagrams)],
    }


def _print_row(title: str, diagrams: Rows, hits: Sequence[NDArray[np.bool_]]) -> None:
    print(f"{title:20}{len(diagrams):9,}" + "".join(f"{each.mean():14.2%}" for each in hits))


def rejection(model: str = "knots", count: int | None = None) -> None:
    """Measure how often a model names the 36 knots, and how often it names knots that are none of them.

    Args:
        model: A run folder, a weights file, or knots for the shipped model.
        count: Diagrams or knots in each row, if not the full number.
    """
    from classifiers.knots.classes import PAPER_NAMES
    from classifiers.knots.splits import Split, load_split

    if count is not None:
        check_integer("count", count, 1, 10**6)
    classifier = classifiers.load(model)
    if classifier.names != PAPER_NAMES:
        raise ValueError(f"{model} has other classes than the test sets' 36 knots of up to 8 crossings")
    namers = _namers(classifier)
    print(f"{'Named rightly':20}{'diagrams':>9}" + "".join(f"{title:>14}" for title in namers))
    for split in get_args(Split):
        diagrams, labels = load_split(split, count)
        names = np.array(PAPER_NAMES, object)[labels]
        _print_row(split, diagrams, [np.array(name(diagrams), object) == names for name in namers.values()])
    print("Named, so wrongly")
    for title, others in _other_diagrams(PAPER_NAMES, count).items():
        _print_row(title, others, [np.array(name(others), object).astype(bool) for name in namers.values()])


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        tyro.cli(rejection, args=args)


if __name__ == "__main__":
    main()
