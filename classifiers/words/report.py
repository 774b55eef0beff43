"""Saved models' scores on the test words, and what they say about the task."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from classifiers.words.data import WordData
from classifiers.words.model import load
from classifiers.words.scores import Labels, Score, chance_by_guessing, score
from knotgym.files.formats import format_header
from knotgym.files.output import atomic_write
from knotgym.files.text import printable
from knotgym.words import pattern

# Version 2 adds "class_words", "balanced_accuracy" and "recall".
REPORT_FILE, REPORT_VERSION = "test.json", 2
GUESS = "commonest label"
_HEADINGS = {"test": "test words", "permuted": "permuted alphabet", "unseen": "unseen patterns"}
_READ_ONLY_PATTERNS = ("combinatorial", "equality")
_SIGNIFICANCE = 0.005  # for each model, so 2% for the four together

Scores = dict[str, dict[str, Score]]  # by model, then by the keys of _HEADINGS


def report(runs: Mapping[str, Path], data: WordData, seed: int, folder: Path) -> dict[str, Labels]:
    """Print each run's scores beside a constant guess's, write them into `folder`, and return its answers."""
    seen = {bytes(pattern(word)) for word in data.train.words}
    unseen = np.array([bytes(pattern(word)) not in seen for word in data.test.words])
    labels = {"test": data.test.labels, "permuted": data.test.labels, "unseen": data.test.labels[unseen]}

    def scores_of(plain: Labels, permuted: Labels) -> dict[str, Score]:
        given = {"test": plain, "permuted": permuted, "unseen": plain[unseen]}
        return {part: score(given[part], labels[part], data.classes) for part in _HEADINGS}

    answers, scores, splits = {}, {}, (data.test, data.permuted_test(seed))
    for name, run in runs.items():
        model = load(run)
        answers[name], permuted = (model.logits(split.words).argmax(1).numpy() for split in splits)
        scores[name] = scores_of(answers[name], permuted)
    guesses = np.full_like(data.test.labels, np.bincount(data.train.labels).argmax())
    scores[GUESS] = scores_of(guesses, guesses)

    sizes = {
        part: dict(zip(data.classes, np.bincount(some, minlength=len(data.classes)).tolist(), strict=True))
        for part, some in labels.items()
    }
    _write(folder / REPORT_FILE, scores, sizes)
    _print_table(scores, sizes)
    return answers


def _write(path: Path, scores: Scores, sizes: dict[str, dict[str, int]]) -> None:
    document = format_header("word-test", REPORT_VERSION)
    document |= {
        "words": {part: sum(counts.values()) for part, counts in sizes.items()},
        "class_words": sizes,
    }
    for figure in Score._fields:
        document[figure] = {
            name: {part: getattr(each, figure) for part, each in parts.items()}
            for name, parts in scores.items()
        }
    with atomic_write(path) as file:
        file.write(json.dumps(document, indent=1).encode())


def _print_table(scores: Scores, sizes: dict[str, dict[str, int]]) -> None:
    """A column for each model, since there can be any number of classes."""
    rows = []
    for part, heading in _HEADINGS.items():
        columns, counts = [parts[part] for parts in scores.values()], sizes[part]
        figures = [
            ("accuracy", [each.accuracy for each in columns]),
            ("balanced accuracy", [each.balanced_accuracy for each in columns]),
        ]
        for label, count in counts.items():
            figures.append((f"recall of {label} ({count:,})", [each.recall[label] for each in columns]))
        rows += [[""], [f"{heading} ({sum(counts.values()):,})", *scores]]
        for name, values in figures:
            rows.append(
                [f"  {printable(name)}", *("-" if each is None else f"{each:.2%}" for each in values)]
            )
    width = max(len(row[0]) for row in rows)
    for name, *cells in rows:
        print((name.ljust(width) + "".join(f"{cell:>17}" for cell in cells)).rstrip())


def verdict(answers: Mapping[str, Labels], data: WordData) -> str:
    """How much of the best model's gain over guessing the models that see only patterns achieve.

    It goes by balanced accuracy, in which any guess scores 1 / classes however rare a class is.
    """
    words, labels = data.test
    # The copies of a row are no more evidence than one of them.
    distinct = list({row: place for place, row in enumerate(zip(words, labels, strict=True))}.values())
    sizes = np.unique(labels[distinct], return_counts=True)[1]
    guess, rarest = 1 / len(sizes), f"The rarest class has {sizes.min():,} of the test words."
    gains = {
        name: (score(given, labels, data.classes).balanced_accuracy or 0) - guess
        for name, given in answers.items()
        if chance_by_guessing(given[distinct], labels[distinct]) < _SIGNIFICANCE
    }
    gains = {name: gain for name, gain in gains.items() if gain > 0}
    if not gains:
        return f"No model's balanced accuracy is clearly better than the {guess:.1%} of guessing. {rarest}"
    best = max(gains, key=gains.__getitem__)
    share = max(gains.get(name, 0) for name in _READ_ONLY_PATTERNS) / gains[best]
    patterns = f"give {share:.0%} of that gain" if share else "are not clearly better than guessing"
    return (
        f"Of the models that clearly beat guessing, {best} has the best balanced accuracy: "
        f"{guess + gains[best]:.1%} against {guess:.1%}.\n"
        f"On these test words, patterns alone {patterns}. {rarest}"
    )
