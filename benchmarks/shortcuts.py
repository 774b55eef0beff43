"""What gradient boosting on counts scores under each mixing: `python benchmarks/shortcuts.py`."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import tyro
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier
from timing import print_table

import knotgym
from classifiers.knots.shortcut import count_features

SETS = [
    ("5_1 10_132", False),
    ("5_1 10_132", True),
    ("3_1 m3_1", False),
    ("13a_4878 m13a_4878", False),  # the torus knot T(2, 13)
    ("0_1 10_124", True),  # T(3, 5)
    ("0_1 8_18", False),
    ("0_1 13a_100", False),
    ("3_1 5_1 7_1 9_1", False),
    ("11n_34 11n_42 0_1", True),
]


def unsteered(grids: NDArray[np.int16]) -> NDArray[Any]:
    """Counts that the balanced mixing does not aim at: the longest edge, and two other sums of lengths."""
    lengths = np.abs(np.diff(np.concatenate([grids, grids.argsort(-1)], -1), axis=1))[:, 0]
    round_the_torus = np.minimum(lengths, grids.shape[2] - lengths)
    return np.c_[lengths.max(1), (lengths**2).sum(1), round_the_torus.sum(1)]


def boosted(features: NDArray[Any], labels: NDArray[np.int64]) -> str:
    half = len(labels) // 2
    trees = HistGradientBoostingClassifier(max_iter=40).fit(features[:half], labels[:half])
    return f"{trees.score(features[half:], labels[half:]):.1%}"


def rows(count: int) -> Iterator[tuple[str, ...]]:
    knotgym.sample(1, balanced=True)
    for names, symmetry in SETS:
        options: dict[str, Any] = {"knots": names.split(), "symmetry": symmetry, "seed": 0}
        plain, started = knotgym.sample(count, **options), time.process_time()
        grids, labels = knotgym.sample(count, balanced=True, **options)
        seconds, counts = time.process_time() - started, count_features(grids)
        yield (
            names + ", mirrored at random" * symmetry,
            f"{1 / len(names.split()):.1%}",
            boosted(count_features(plain[0]), plain[1]),
            boosted(counts, labels),
            boosted(np.c_[counts, unsteered(grids)], labels),
            str(grids.shape[2]),
            f"{1e6 * seconds / count:.0f} µs",
        )


def main(count: int = 10_000) -> None:
    """Train on half of `count` diagrams of each set of knots, and score the other half."""
    columns = ("knots", "chance", "paper's mixing", "balanced", "with unsteered counts", "size", "a diagram")
    print_table(columns, rows(count))


if __name__ == "__main__":
    tyro.cli(main)
