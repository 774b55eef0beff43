"""Scores that stay meaningful when one class is rare."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import recall_score

Labels = NDArray[np.int64]
_GUESSERS = 10_000


class Score(NamedTuple):
    """A figure is None where there are no words to measure it on."""

    accuracy: float | None
    balanced_accuracy: float | None  # the mean of the recalls
    recall: dict[str, float | None]  # the share of each class's words that got its label


def score(answers: Labels, labels: Labels, classes: list[str]) -> Score:
    if not len(labels):
        return Score(None, None, dict.fromkeys(classes))
    present = np.unique(labels)
    recalls = recall_score(labels, answers, labels=present, average=None)
    by_class = {classes[number]: float(recall) for number, recall in zip(present, recalls, strict=True)}
    return Score(float(np.mean(answers == labels)), float(recalls.mean()), dict.fromkeys(classes) | by_class)


def chance_by_guessing(answers: Labels, labels: Labels) -> float:
    """How often blind guesses that give each label as often as `answers` reach its balanced accuracy.

    The guesses are simulated, because a normal approximation is far off for a class of a few words.
    """
    present, sizes = np.unique(labels, return_counts=True)
    given, right = (
        np.bincount(some, minlength=present[-1] + 1)[present]
        for some in (answers, answers[answers == labels])
    )
    guessed = np.random.default_rng(0).binomial(sizes, given / len(labels), (_GUESSERS, len(sizes)))
    return float(np.mean((guessed - right) @ (1 / sizes) > -1e-9))
