"""The cheap invariant baseline: logistic regression on the equality matrix."""

import dataclasses
from pathlib import Path
from typing import Any

import torch
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from classifiers.words.data import Split, WordData
from classifiers.words.model import Architecture, WordClassifier
from classifiers.words.settings import MODEL
from knotgym.learning.weights import WEIGHTS_FILE, save_weights

_INVERSE_PENALTIES = (0.1, 1.0, 100.0)


def fit_baseline(architecture: Architecture, data: WordData, folder: Path) -> None:
    """Fit it with the penalty that validates best, and store it in `folder` like any other word model."""
    model = WordClassifier(architecture)

    def features(split: Split) -> Any:
        batches = model.encode(split.words).split(4096)
        return sparse.vstack([sparse.csr_array(model.features["equality"](b).double()) for b in batches])

    train, validation = features(data.train), features(data.validation)
    fits = [LogisticRegression(C=c, max_iter=2000).fit(train, data.train.labels) for c in _INVERSE_PENALTIES]
    best = max(fits, key=lambda fit: fit.score(validation, data.validation.labels))
    for name, rows in (("weight", best.coef_), ("bias", best.intercept_)):
        relative = rows if len(data.classes) == 2 else rows[1:] - rows[0]  # to the first class's logit
        model.output.get_parameter(name).data.copy_(torch.from_numpy(relative))
    folder.mkdir()
    save_weights(folder / WEIGHTS_FILE, MODEL, dataclasses.asdict(architecture), model.state_dict())
