"""The experiments' figures."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap, PowerNorm
from matplotlib.figure import Figure
from numpy.typing import NDArray

Table = Mapping[str, Mapping[str, float]]


def _grouped_bars(table: Table, series: Sequence[str], width: float) -> Figure:
    figure = Figure(figsize=(width, 3.6), layout="constrained")
    axes, places, step = figure.subplots(), np.arange(len(table)), 0.8 / len(series)
    for index, name in enumerate(series):
        offset = (index - (len(series) - 1) / 2) * step
        axes.bar(places + offset, [row[name] for row in table.values()], step, label=name)
    axes.set(xticks=places, xticklabels=list(table))
    axes.margins(x=0.01)
    figure.legend(loc="outside lower center", ncols=len(series))
    return figure


def split_bars(scores: Table, kind: str) -> Figure:
    figure = _grouped_bars(scores, list(scores["paper"]), width=6)
    figure.supylabel(kind)
    return figure


def class_scores(scores: Table) -> Figure:
    return _grouped_bars(scores, ("precision", "recall", "f1-score"), width=16)


def confusion(counts: NDArray[np.integer], threshold: float, names: Sequence[str]) -> Figure:
    figure = Figure(figsize=(12, 5.8), layout="constrained")
    plain, thresholded = figure.subplots(1, 2)
    figure.colorbar(plain.imshow(counts, cmap="Blues", norm=PowerNorm(0.5)), shrink=0.8)
    thresholded.imshow(counts > threshold, cmap=ListedColormap(["none", "tab:red"]), vmin=0, vmax=1)
    for axes, title in ((plain, "diagrams"), (thresholded, f"red: more than {threshold:g} diagrams")):
        axes.set(title=title, xlabel="predicted", ylabel="true")
        axes.set_xticks(range(len(names)), names, rotation=90, fontsize=7)
        axes.set_yticks(range(len(names)), names, fontsize=7)
    return figure


def accuracy_by_moves(accuracies: NDArray[np.floating], sizes: Sequence[int], moves: Sequence[int]) -> Figure:
    """Colour is size. The paper's heat map of the same numbers is in greys."""
    figure = Figure(figsize=(12, 4.4), layout="constrained")
    curves, heat_map = figure.subplots(1, 2)
    for size, row, shade in zip(sizes, accuracies, np.linspace(0.05, 0.95, len(sizes)), strict=True):
        curves.plot(moves, row, color=colormaps["turbo"](shade), label=str(size))
    curves.set(xlabel="moves", ylabel="accuracy", xscale="log", ylim=(0, 1))
    figure.legend(title="size", loc="outside left center", fontsize="small")
    cells = heat_map.pcolormesh(range(len(moves)), sizes, accuracies, cmap="Greys", vmin=0, vmax=1)
    figure.colorbar(cells, label="accuracy")
    heat_map.set_xticks(range(len(moves)), [f"{count:,}" for count in moves], rotation=90)
    heat_map.set(xlabel="moves", ylabel="size")
    return figure


def tta_curves(accuracies: Mapping[str, Sequence[float]]) -> Figure:
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, curve in accuracies.items():
        axes.plot(curve, label=name)
    axes.set(xlabel="further moves", ylabel="accuracy")
    axes.legend()
    return figure


def heads_against_alexander(
    points: Mapping[str, tuple[NDArray[np.floating], NDArray[np.floating]]],
) -> Figure:
    """Each pair of arrays is [diagram, head], and each head has a colour."""
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (name, (exact, outputs)) in zip(figure.subplots(1, 2), points.items(), strict=True):
        axes.set_prop_cycle(color=colormaps["viridis"](np.linspace(0, 1, outputs.shape[1])))
        axes.plot(exact, outputs, ".", markersize=2)
        axes.set(title=name, xlabel="log |Δ(t)| at the head's best t", ylabel="the head's output")
    return figure
