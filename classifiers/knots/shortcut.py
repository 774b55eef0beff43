"""The baseline beside every score: what a diagram's writhe, crossings and such counts give away."""

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from knotgym.knots.balance import charges_of
from knotgym.knots.counts import counts_of
from knotgym.knots.diagram import stack

SHORTCUT = "counts alone"
_TREES, _LEAF = 40, 8
_FEWEST = 10  # diagrams, below which some might be in every tree
_MOST_LEAF_ENTRIES = 10**5  # in a tree: each leaf holds a number for every class


def _features(rows: NDArray[np.int32]) -> list[int]:
    nw, ne, sw, se = charges_of(rows).tolist()
    twice_legendrian = [nw + se, ne + sw, nw - se, ne - sw]  # of the knot and its mirror image
    return [rows.shape[1], *counts_of(rows).tolist(), *twice_legendrian]


def count_features(diagrams: NDArray[np.integer]) -> NDArray[np.int64]:
    return np.array([_features(rows[:, :size].copy()) for rows, size in zip(*stack(diagrams), strict=True)])


def shortcut_score(diagrams: NDArray[np.integer], targets: NDArray[np.number]) -> float:
    """A random forest's accuracy on labels, or its mean absolute error on numbers; NaN for too few.

    Each diagram is judged by the trees that did not see it.
    """
    classes = 1 if targets.dtype.kind == "f" else len(np.unique(targets))
    if len(targets) < max(_FEWEST, 2 * classes):
        return float("nan")
    features = count_features(diagrams)
    options = {"n_estimators": _TREES, "min_samples_leaf": _LEAF, "oob_score": True, "random_state": 0}
    if targets.dtype.kind == "f":
        guesses = RandomForestRegressor(**options).fit(features, targets).oob_prediction_
        return float(np.abs(guesses - targets).mean())
    leaves = max(2, _MOST_LEAF_ENTRIES // classes)
    return float(RandomForestClassifier(**options, max_leaf_nodes=leaves).fit(features, targets).oob_score_)


def shortcut_text(score: float, layout: str = ".1%") -> str:
    return f"{SHORTCUT}: " + ("too few diagrams" if np.isnan(score) else format(score, layout))
