"""Run an experiment on a knot classifier, and save its numbers and figures."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import tyro

import classifiers
from knotgym.checks import check_integer
from knotgym.learning.command import learning_command
from knotgym.learning.runs import new_run_folder

if TYPE_CHECKING:
    from classifiers.knots.classifier import KnotClassifier


def _title(source: str, classifier: "KnotClassifier") -> str:
    return "The shipped model" if source == "knots" else f"{type(classifier.model).__name__}: {source}"


def evaluate(
    experiment: Literal["splits", "report", "moves", "tta", "trees", "curves"] = "splits",
    /,
    model: tuple[str, ...] = ("knots",),
    count: int | None = None,
    device: Literal["cpu", "cuda"] = "cpu",
    out: Path | None = None,
) -> None:
    """Run an experiment on a knot classifier, and save its numbers and figures.

    Args:
        experiment: splits: the score on paper, mixed, balanced and foreign. report: each class's precision
            and recall, and the confusion matrix. moves: accuracy by size and number of moves. tta:
            augmentation, one move at a time. trees: the spanning-tree heads against the Alexander polynomial.
            curves: the learning curves of several runs.
        model: A run folder, a weights file, or knots for the shipped model. For curves, run folders.
        count: Diagrams in each test set, if not the full number.
        device: Where the model runs.
        out: A new or empty folder for the results. By default, the first free runs/EXPERIMENT-N.
    """
    from classifiers.knots import experiments
    from classifiers.knots.classes import PAPER_NAMES, numbered
    from classifiers.record import read_history

    if count is not None:
        check_integer("count", count, 1, 10**6)
    if not model or (len(model) > 1 and experiment != "curves"):
        raise ValueError(
            f"{experiment} cannot take {len(model)} models ({' '.join(model)}): "
            "write the experiment first, then one --model, or several for curves"
        )
    if experiment == "curves":
        run = partial(experiments.curves, {name: read_history(Path(name)) for name in model})
        title = "; ".join(_title(name, classifiers.load(name)) for name in model)
    else:
        classifier = classifiers.load(model[0], device)
        is_own = experiments.has_own_knots(classifier)
        if is_own and experiment != "splits":
            raise ValueError(
                f"{experiment} is for the 36 knots of up to 8 crossings: try splits on {model[0]}"
            )
        if not is_own and classifier.names not in (PAPER_NAMES, numbered()):
            raise ValueError(
                f"{model[0]} has other classes than the test sets' 36 knots of up to 8 crossings"
            )
        run = partial(getattr(experiments, experiment), classifier, count)
        title = _title(model[0], classifier)
    folder = new_run_folder(experiment, out)
    result = run()
    print(result.summary)
    numbers = json.loads(json.dumps(result.numbers), parse_constant=lambda _: None)  # JSON has no NaN
    (folder / "numbers.json").write_text(json.dumps(numbers, indent=1))
    for name, figure in result.figures.items():
        figure.suptitle(title, parse_math=False)
        figure.savefig(folder / f"{name}.png")
    print(f"The numbers and figures are in {folder}")


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        tyro.cli(evaluate, args=args)


if __name__ == "__main__":
    main()
