"""The paper's experiments, and two of ours. Each returns its numbers, a summary and its figures."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import torch
from matplotlib.figure import Figure
from sklearn.metrics import accuracy_score, classification_report, confusion_matrix
from tqdm import tqdm

from classifiers.knots import figures
from classifiers.knots.classifier import KnotClassifier
from classifiers.knots.models import call_in_chunks
from classifiers.knots.prototype_network import PrototypeNetwork
from classifiers.knots.splits import TEST_SEED, TEST_SIZE, Split, load_split
from classifiers.knots.trees import TreeHeads, soften
from classifiers.record import Metrics, learning_curves
from knotgym.invariants.alexander import alexander
from knotgym.knots.sample import sample
from knotgym.table.small_knots import PAPER_CLASSES, table_rows

SIZES = range(15, 81, 5)
MOVES = range(500, 2001, 100)
CONFUSION_THRESHOLD = 40 / 10_000  # the paper's 40 diagrams of its 10,000
TTA_STEPS = 100


@dataclass(frozen=True)
class Result:
    numbers: Mapping[str, Any]
    summary: str
    figures: Mapping[str, Figure]


def splits(classifier: KnotClassifier, count: int | None) -> Result:
    """Accuracy on the three splits, in one pass and with test-time augmentation."""
    accuracies = {}
    for name in tqdm(get_args(Split), unit="split", leave=False):
        diagrams, labels = (part[:count] for part in load_split(name))
        accuracies[name] = {
            way: accuracy_score(labels, classifier.predict(diagrams, tta).argmax(1))
            for way, tta in (("one pass", False), ("with TTA", True))
        }
    lines = [
        f"{name:8}" + ", ".join(f"{value:7.2%} {way}" for way, value in ways.items())
        for name, ways in accuracies.items()
    ]
    return Result(accuracies, "\n".join(lines), {"splits": figures.split_bars(accuracies)})


def report(classifier: KnotClassifier, count: int | None) -> Result:
    """Precision and recall of each class, and the confusion matrix, on the paper split."""
    diagrams, labels = (part[:count] for part in load_split("paper"))
    guesses, classes = classifier.predict(diagrams).argmax(1), np.arange(len(classifier.names))
    options = {"labels": classes, "target_names": classifier.names, "zero_division": 0, "digits": 3}
    scores = classification_report(labels, guesses, output_dict=True, **options)
    confusion = confusion_matrix(labels, guesses, labels=classes)
    return Result(
        {"report": scores, "confusion": confusion.tolist()},
        classification_report(labels, guesses, **options),
        {
            "report": figures.class_scores({name: scores[name] for name in classifier.names}),
            "confusion": figures.confusion(confusion, CONFUSION_THRESHOLD * len(labels), classifier.names),
        },
    )


def moves(classifier: KnotClassifier, count: int | None) -> Result:
    """Accuracy against the number of moves, for each size. One seed continues the same walks."""
    accuracies = np.empty((len(SIZES), len(MOVES)))
    for row, column in tqdm(list(np.ndindex(accuracies.shape)), unit="set", leave=False):
        diagrams, labels = sample(count or 360, SIZES[row], MOVES[column], seed=TEST_SEED + 2)
        accuracies[row, column] = accuracy_score(labels, classifier.predict(diagrams).argmax(1))
    lines = [
        f"size {size}: {first:6.1%} after {MOVES[0]:,} moves, {last:6.1%} after {MOVES[-1]:,}"
        for size, (first, *_, last) in zip(SIZES, accuracies, strict=True)
    ]
    return Result(
        {"sizes": list(SIZES), "moves": list(MOVES), "accuracy": accuracies.tolist()},
        "\n".join(lines),
        {"moves": figures.accuracy_by_moves(accuracies, SIZES, MOVES)},
    )


def tta(classifier: KnotClassifier, count: int | None) -> Result:
    """The paper's test-time augmentation: one move at a time, the running mean beside single predictions."""
    diagrams, labels = sample(count or 3600, TEST_SIZE, 1000, seed=TEST_SEED + 3)
    views = itertools.islice(classifier.predict_views(diagrams, stride=1, symmetry=False), TTA_STEPS + 1)
    accuracies: dict[str, list[float]] = {"single prediction": [], "running mean": []}
    total = np.zeros((len(labels), len(classifier.names)))
    for probabilities in tqdm(views, total=TTA_STEPS + 1, unit="move", leave=False):
        total += probabilities
        for curve, scores in zip(accuracies.values(), (probabilities, total), strict=True):
            curve.append(accuracy_score(labels, scores.argmax(1)))
    lines = [
        f"{name}: {curve[0]:.1%} at first, {curve[-1]:.1%} after {TTA_STEPS} moves"
        for name, curve in accuracies.items()
    ]
    return Result(accuracies, "\n".join(lines), {"tta": figures.tta_curves(accuracies)})


@torch.no_grad()
def trees(classifier: KnotClassifier, count: int | None) -> Result:
    """Match each spanning-tree head, trained and untrained, to log |Δ(t)| at its best t with |t| = 1."""
    trained = next((part for part in classifier.model.modules() if isinstance(part, TreeHeads)), None)
    if trained is None:
        raise ValueError("this model has no spanning-tree heads")
    diagrams, labels = (torch.from_numpy(part[: count or 1000]).long() for part in load_split("mixed"))
    angles = np.linspace(0, np.pi, 1801)[1:]
    values = [np.polyval(alexander(table_rows(label)), np.exp(1j * angles)) for label in range(PAPER_CLASSES)]
    by_angle = soften(torch.from_numpy(np.abs(values)).log())[labels].numpy()
    torch.manual_seed(classifier.config["seed"])
    numbers, points = {}, {}
    for name, heads in (("untrained", type(trained)(len(trained.crossings))), ("trained", trained)):
        outputs = call_in_chunks(heads.to(classifier.device), diagrams.to(classifier.device)).cpu().numpy()
        if isinstance(classifier.model, PrototypeNetwork):
            outputs = outputs[:, classifier.model.by_trees.steady_heads().cpu().numpy()]
        correlations = np.corrcoef(outputs.T, by_angle.T)[: outputs.shape[1], outputs.shape[1] :]
        best = correlations.argmax(1)
        numbers[name] = {"angle": angles[best].tolist(), "correlation": correlations.max(1).tolist()}
        points[name] = by_angle[:, best], outputs
    lines = [
        f"{name}: correlations {np.sort(row['correlation']).round(3).tolist()}"
        for name, row in numbers.items()
    ]
    return Result(numbers, "\n".join(lines), {"trees": figures.heads_against_alexander(points)})


def curves(histories: Mapping[str, list[Metrics]]) -> Result:
    """The learning curves of several runs in one figure."""
    lines = [
        "{}: {accuracy:.1%} after {step:,} steps and {cpu_minutes:.1f} CPU minutes".format(run, **history[-1])
        for run, history in histories.items()
    ]
    return Result(histories, "\n".join(lines), {"curves": learning_curves(histories)})
