"""A run's metrics: as JSON, as TensorBoard logs and as a learning curve."""

import itertools
import json
from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure
from torch.utils.tensorboard import SummaryWriter

from knotgym.files.formats import check_format, format_header
from knotgym.files.output import atomic_write

METRICS_FILE, METRICS_VERSION = "metrics.json", 1

Metrics = dict[str, float]


class Record:
    """Appends validations to `history`, and keeps the folder's files in step with it."""

    def __init__(self, folder: Path, history: list[Metrics]) -> None:
        self.folder, self.history = folder, history
        self.board = SummaryWriter(
            folder / "tensorboard", purge_step=history[-1]["step"] + 1 if history else 0
        )

    def add(self, metrics: Metrics) -> None:
        self.history.append(metrics)
        for name in metrics.keys() - {"step"}:
            self.board.add_scalar(name, metrics[name], metrics["step"])
        self.board.flush()
        document = {**format_header("metrics", METRICS_VERSION), "history": self.history}
        with atomic_write(self.folder / METRICS_FILE) as file:
            file.write(json.dumps(document, indent=1).encode())

    def close(self) -> None:
        self.board.close()
        if self.history:
            learning_curves({self.folder.name: self.history}).savefig(self.folder / "learning-curve.png")


def read_history(folder: Path) -> list[Metrics]:
    path = folder / METRICS_FILE
    if not path.is_file():
        raise FileNotFoundError(f"{folder} is not a run folder: it has no {METRICS_FILE}")
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is truncated, or is not a knotgym metrics file ({error})") from None
    check_format(document, "metrics", METRICS_VERSION, path)
    return document["history"]


def learning_curves(histories: Mapping[str, list[Metrics]]) -> Figure:
    """A colour is a run, and a kind of line is a kind of figure."""
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    score = "error" if all("error" in history[-1] for history in histories.values()) else "accuracy"
    for axes, kind in zip(figure.subplots(1, 2), (score, "loss"), strict=True):
        for colour, (run, history) in enumerate(histories.items()):
            names = sorted((name for name in history[-1] if name.endswith(kind)), key=len)
            for name, style in zip(names, itertools.cycle((".-", "--", ":", "-."))):
                label = f"{run}: {'validation ' * (name == kind)}{name.replace('_', ' ')}"
                points = [(point["step"], point[name]) for point in history if name in point]
                axes.plot(
                    *zip(*points, strict=True), style, color=f"C{colour}", label=label.replace("$", r"\$")
                )
        axes.set(xlabel="step", ylabel=kind)
        axes.grid(alpha=0.3)
        axes.legend(fontsize="small")
    return figure
