"""The cheap invariant baseline: logistic regression on the equality matrix.

The matrices are never stored: for 64,000 DNA words of 256 letters they would take 6 GB even as a sparse
array. Each product with them compares the letters again.
"""

import dataclasses
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse.linalg import LinearOperator
from scipy.special import log_softmax

from classifiers.words.data import WordData
from classifiers.words.model import Architecture, WordClassifier
from classifiers.words.scores import Labels, score
from classifiers.words.settings import MODEL
from knotgym.compiled.jit import jit
from knotgym.learning.weights import WEIGHTS_FILE, save_weights
from knotgym.words.patterns import PADDING, Letters

_INVERSE_PENALTIES = (0.1, 1.0, 100.0)
_WORDS_AT_ONCE = 512

Floats = NDArray[np.float64]


@jit
def _add_pairs(letters: Letters, weights: Floats, sums: Floats) -> None:
    """Add weights[left, right] to the sum of each word that matches there. `letters` is [position, word]."""
    for left in range(len(letters)):
        for right in range(left, len(letters)):
            weight = weights[left, right]
            for word in range(len(sums)):
                letter = letters[left, word]
                sums[word] += weight if (letter == letters[right, word]) & (letter != PADDING) else 0.0


@partial(jit, fastmath=True)  # or the sum would not be vectorised
def _add_words(letters: Letters, weights: Floats, sums: Floats) -> None:
    """The transpose: add weights[word] to the sum of each pair of positions where that word matches."""
    for left in range(len(letters)):
        for right in range(left, len(letters)):
            total = 0.0
            for word in range(len(weights)):
                letter, weight = letters[left, word], weights[word]
                total += weight if (letter == letters[right, word]) & (letter != PADDING) else 0.0
            sums[left, right] += total


def equality_operator(words: Letters) -> LinearOperator:
    """The matrix [words, pairs of positions] of `EqualityFeatures`."""
    count, side = words.shape
    pairs, lengths = np.triu_indices(side), (words != PADDING).sum(1)
    # Words of like length go together, so that one long word does not slow the others.
    groups = np.split(np.argsort(lengths), range(_WORDS_AT_ONCE, count, _WORDS_AT_ONCE))
    blocks = [(group, words[group, : lengths[group].max()].T.copy()) for group in groups]

    def by_word(weights: Floats) -> Floats:
        square, result = np.zeros((side, side)), np.empty(count)
        square[pairs] = weights.ravel()
        for group, letters in blocks:
            sums = np.zeros(len(group))
            _add_pairs(letters, square, sums)
            result[group] = sums
        return result

    def by_pair(weights: Floats) -> Floats:
        square = np.zeros((side, side))
        for group, letters in blocks:
            _add_words(letters, weights.ravel()[group], square)
        return square[pairs]

    return LinearOperator((count, len(pairs[0])), by_word, by_pair, dtype=np.float64)


def fit_logistic(
    features: LinearOperator, labels: Labels, class_weights: Floats, inverse_penalty: float
) -> tuple[Floats, Floats]:
    """Weights [classes - 1, features] and biases, for logits relative to the first class's.

    The loss is that of scikit-learn's `LogisticRegression`, which takes only stored matrices.
    """
    (count, width), classes = features.shape, len(class_weights)
    outputs = 1 if classes == 2 else classes
    shares, penalty = class_weights[labels, None] / count, 1 / (inverse_penalty * count)
    truth = labels[:, None] == np.arange(classes)
    means = features.T @ np.full(count, 1 / count)  # centred features converge in far fewer steps

    def unpack(parameters: Floats) -> tuple[Floats, Floats]:
        weights = parameters[outputs:].reshape(width, outputs)
        return weights, parameters[:outputs] - means @ weights

    def loss_and_gradient(parameters: Floats) -> tuple[float, Floats]:
        weights, biases = unpack(parameters)
        logs = log_softmax(np.pad(features @ weights + biases, ((0, 0), (classes - outputs, 0))), axis=1)
        errors = (shares * (np.exp(logs) - truth))[:, -outputs:]
        for_weights = features.T @ errors - np.outer(means, errors.sum(0)) + penalty * weights
        loss = penalty / 2 * np.square(weights).sum() - (shares * logs)[truth].sum()
        return loss, np.concatenate([errors.sum(0), for_weights.ravel()])

    start, limits = np.zeros((width + 1) * outputs), {"maxiter": 2000, "gtol": 1e-4}
    weights, biases = unpack(
        minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=limits).x
    )
    return (weights.T, biases) if classes == 2 else (weights.T[1:] - weights.T[0], biases[1:] - biases[0])


def fit_baseline(architecture: Architecture, data: WordData, balanced: bool, folder: Path) -> None:
    """Fit it with the penalty that validates best, and store it in `folder` like any other word model."""
    model = WordClassifier(architecture)
    train, validation = (
        equality_operator(model.encode(split.words).numpy()) for split in (data.train, data.validation)
    )

    def validated(fit: tuple[Floats, Floats]) -> float:
        answers = np.pad(validation @ fit[0].T + fit[1], ((0, 0), (1, 0))).argmax(1)
        found = score(answers, data.validation.labels, data.classes)
        return (found.balanced_accuracy if balanced else found.accuracy) or 0.0

    fits = (
        fit_logistic(train, data.train.labels, data.class_weights(balanced), c) for c in _INVERSE_PENALTIES
    )
    for parameter, values in zip(model.output.parameters(), max(fits, key=validated), strict=True):
        parameter.data.copy_(torch.from_numpy(values))
    folder.mkdir()
    save_weights(folder / WEIGHTS_FILE, MODEL, dataclasses.asdict(architecture), model.state_dict())
