"""The paper's experiments, and two of ours. Each returns its numbers, a summary and its figures."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
import torch
from matplotlib.figure import Figure
from numpy.typing import NDArray
from sklearn.metrics import accuracy_score, classification_report, confusion_matrix
from tqdm import tqdm

from classifiers.knots import figures
from classifiers.knots.classes import PAPER_NAMES, numbered
from classifiers.knots.classifier import KnotClassifier
from classifiers.knots.models import call_in_chunks
from classifiers.knots.prototype_network import PrototypeNetwork
from classifiers.knots.shortcut import SHORTCUT, shortcut_score, shortcut_text
from classifiers.knots.splits import TEST_SEED, TEST_SIZE, Split, load_split, own_splits
from classifiers.knots.trees import TreeHeads, soften
from classifiers.record import Metrics, learning_curves
from knotgym.invariants.alexander import alexander
from knotgym.knots.sample import sample
from knotgym.table.small_knots import PAPER_CLASSES, table_rows

SIZES = range(15, 81, 5)
MOVES = (500, 600, 700, 800, 1000, 1200, 1500, 2000, 3000, 4000, 6000, 8000, 12_000, 16_000, 24_000, 32_000)
CONFUSION_THRESHOLD = 40 / 10_000  # the paper's 40 diagrams of its 10,000
TTA_STEPS = 100


@dataclass(frozen=True)
class Result:
    numbers: Mapping[str, Any]
    summary: str
    figures: Mapping[str, Figure]


def _score(predictions: NDArray[np.float32], targets: NDArray[Any]) -> float:
    """The accuracy on labels, or the mean absolute error on numbers."""
    if targets.dtype.kind == "f":
        return float(np.abs(predictions[:, 0] - targets).mean())
    return float(accuracy_score(targets, predictions.argmax(1)))


def has_own_knots(classifier: KnotClassifier) -> bool:
    """Whether its settings name the knots of its classes, and they are not the paper's."""
    config, names = classifier.config, classifier.names
    is_named = config.get("csv") or config.get("mirrors") or config.get("knots")
    return bool(is_named) and (bool(config.get("csv")) or names not in (PAPER_NAMES, numbered(len(names))))


def splits(classifier: KnotClassifier, count: int | None) -> Result:
    """The score on each split, in one pass and with test-time augmentation, beside the shortcut's."""
    if has_own_knots(classifier):
        examples = own_splits(classifier.config, count)
    else:
        examples = {name: load_split(name, count) for name in get_args(Split)}
    ways = {"one pass": (False, classifier.rejects), "with TTA": (True, classifier.rejects)}
    ways |= {"unshrunk": (False, False)} if classifier.rejects else {}
    scores = {}
    for name, (diagrams, targets) in tqdm(examples.items(), unit="split", leave=False):
        scores[name] = {
            way: _score(classifier.predict(diagrams, tta, shrink=shrink), targets)
            for way, (tta, shrink) in ways.items()
        } | {SHORTCUT: shortcut_score(diagrams, targets)}
    kind, layout = ("mean absolute error", ".4g") if "number" in classifier.config else ("accuracy", ".2%")
    lines = [
        f"{name:9}{kind} "
        + ", ".join(f"{row[way]:{layout}} {way}" for way in ways)
        + f" ({shortcut_text(row[SHORTCUT], layout)})"
        for name, row in scores.items()
    ]
    return Result(scores, "\n".join(lines), {"splits": figures.split_bars(scores, kind)})


def report(classifier: KnotClassifier, count: int | None) -> Result:
    """Precision and recall of each class, and the confusion matrix, on the paper split."""
    diagrams, labels = load_split("paper", count)
    guesses = classifier.predict(diagrams, shrink=classifier.rejects).argmax(1)
    classes, shortcut = np.arange(len(classifier.names)), shortcut_score(diagrams, labels)
    options = {"labels": classes, "target_names": classifier.names, "zero_division": 0, "digits": 3}
    scores = classification_report(labels, guesses, output_dict=True, **options)
    confusion = confusion_matrix(labels, guesses, labels=classes)
    return Result(
        {"report": scores, "confusion": confusion.tolist(), SHORTCUT: shortcut},
        f"{classification_report(labels, guesses, **options)}\n{shortcut_text(shortcut)}",
        {
            "report": figures.class_scores({name: scores[name] for name in classifier.names}),
            "confusion": figures.confusion(confusion, CONFUSION_THRESHOLD * len(labels), classifier.names),
        },
    )


def moves(classifier: KnotClassifier, count: int | None) -> Result:
    """Accuracy against the number of moves, for each size. One seed continues the same walks."""
    accuracies, shortcuts = np.empty((len(SIZES), len(MOVES))), []
    for row, column in tqdm(list(np.ndindex(accuracies.shape)), unit="set", leave=False):
        diagrams, labels = sample(count or 720, SIZES[row], MOVES[column], seed=TEST_SEED + 2)
        accuracies[row, column] = _score(classifier.predict(diagrams, shrink=False), labels)
        if column == 0:
            shortcuts.append(shortcut_score(diagrams, labels))
    lines = [
        f"size {size}: {row[0]:6.1%} after {MOVES[0]:,} moves ({shortcut_text(shortcut)}), "
        f"at best {row.max():6.1%} after {MOVES[row.argmax()]:,}, {row[-1]:6.1%} after {MOVES[-1]:,}"
        for size, row, shortcut in zip(SIZES, accuracies, shortcuts, strict=True)
    ]
    return Result(
        {"sizes": list(SIZES), "moves": list(MOVES), "accuracy": accuracies.tolist(), SHORTCUT: shortcuts},
        "\n".join(lines),
        {"moves": figures.accuracy_by_moves(accuracies, SIZES, MOVES)},
    )


def tta(classifier: KnotClassifier, count: int | None) -> Result:
    """The paper's test-time augmentation: one move at a time, the running mean beside single predictions."""
    diagrams, labels = sample(count or 3600, TEST_SIZE, 1000, seed=TEST_SEED + 3)
    endless = classifier.predict_views(diagrams, shrink=False, stride=1, symmetry=False)
    views = itertools.islice(endless, TTA_STEPS + 1)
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
    lines.append(shortcut_text(shortcut := shortcut_score(diagrams, labels)))
    return Result(
        {**accuracies, SHORTCUT: shortcut}, "\n".join(lines), {"tta": figures.tta_curves(accuracies)}
    )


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
    lines = []
    for run, (*_, last) in histories.items():
        name, layout = ("error", ".4g") if "error" in last else ("accuracy", ".1%")
        shortcut = f" ({shortcut_text(last[key], layout)})" if (key := f"shortcut_{name}") in last else ""
        effort = "{step:,} steps and {cpu_minutes:.1f} CPU minutes".format(**last)
        lines.append(f"{run}: {name} {last[name]:{layout}}{shortcut} after {effort}")
    return Result(histories, "\n".join(lines), {"curves": learning_curves(histories)})
