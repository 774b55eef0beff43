"""Saved models' accuracy on the test words."""

import json
import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from classifiers.words.data import Split, WordData
from classifiers.words.model import WordClassifier, load
from knotgym.files.formats import format_header
from knotgym.files.output import atomic_write
from knotgym.words import pattern

REPORT_FILE, REPORT_VERSION = "test.json", 1
GUESS = "commonest label"
_HEADINGS = {"test": "test words", "permuted": "permuted alphabet", "unseen": "unseen patterns"}

Scores = dict[str, float | None]  # by the keys of _HEADINGS


def _hits(model: WordClassifier, split: Split) -> NDArray[np.bool_]:
    return model.logits(split.words).argmax(1).numpy() == split.labels


def report(runs: Mapping[str, Path], data: WordData, seed: int, folder: Path) -> dict[str, Scores]:
    """Print each run's accuracies beside those of a constant guess, and write them into `folder`."""
    seen = set(map(pattern, data.train.words))
    unseen = np.array([pattern(word) not in seen for word in data.test.words])

    def scores(plain: NDArray[np.bool_], permuted: NDArray[np.bool_]) -> Scores:
        on_unseen = plain[unseen].mean() if unseen.any() else None
        return {"test": plain.mean(), "permuted": permuted.mean(), "unseen": on_unseen}

    results, permuted = {}, data.permuted_test(seed)
    for name, run in runs.items():
        model = load(run)
        results[name] = scores(_hits(model, data.test), _hits(model, permuted))
    guessed = data.test.labels == np.bincount(data.train.labels).argmax()
    results[GUESS] = scores(guessed, guessed)

    counts = {"test": len(unseen), "permuted": len(unseen), "unseen": int(unseen.sum())}
    with atomic_write(folder / REPORT_FILE) as file:
        document = {**format_header("word-test", REPORT_VERSION), "words": counts, "accuracy": results}
        file.write(json.dumps(document, indent=1).encode())
    rows = {"accuracy": list(_HEADINGS.values())}
    for name, figures in results.items():
        rows[name] = ["-" if figure is None else f"{figure:.2%}" for figure in figures.values()]
    rows["words"] = [f"{count:,}" for count in counts.values()]
    print()
    for name, cells in rows.items():
        print(f"{name:<16}" + "".join(f"{cell:>19}" for cell in cells))
    return results


def verdict(accuracy: Mapping[str, float], test_words: int) -> str:
    """How much of the best model's gain over guessing the models that see only patterns achieve."""
    guess = accuracy[GUESS]
    gain = max(accuracy.values()) - guess
    if gain <= 2.5 * math.sqrt(guess * (1 - guess) / test_words):
        return "No model is clearly better than guessing the commonest label."
    share = max(accuracy["combinatorial"], accuracy["equality"], guess) - guess
    return (
        f"On these test words, patterns alone give {share / gain:.0%} of the best model's gain over guessing."
    )
