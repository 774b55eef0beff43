"""What an evaluation leaves behind: each episode, a summary, and a plot."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import binomtest

from agents.episodes import Episode, mean_moves, median_moves
from knotgym.files.formats import format_header

Results = Mapping[str, Sequence[Episode]]  # by agent


def summarise(episodes: Sequence[Episode]) -> dict[str, Any]:
    solved, median = sum(episode.solved for episode in episodes), median_moves(episodes)
    interval = binomtest(solved, len(episodes)).proportion_ci(method="wilson")
    return {
        "instances": len(episodes),
        "solved": solved,
        "solve_rate": solved / len(episodes),
        "interval_95": [interval.low, interval.high],
        "median_moves": None if math.isinf(median) else median,
        "mean_moves": mean_moves(episodes),
        "mean_seconds": float(np.mean([episode.seconds for episode in episodes])),
    }


def table(results: Results, max_moves: int) -> str:
    lines = ["| agent | solved | 95% interval | median moves | mean moves | ms each |", "| --- " * 6 + "|"]
    for name, episodes in results.items():
        row = summarise(episodes)
        median = f"over {max_moves:,}" if row["median_moves"] is None else f"{row['median_moves']:g}"
        low, high = row["interval_95"]
        lines.append(
            f"| {name} | {row['solve_rate']:.1%} | {low:.1%} to {high:.1%} | {median} "
            f"| {row['mean_moves']:.1f} | {1000 * row['mean_seconds']:.2f} |"
        )
    return "\n".join(lines)


def write_episodes(
    folder: Path, agent: str, instances: Sequence[Mapping[str, Any]], episodes: Sequence[Episode]
) -> None:
    """Add an agent's lines to episodes.jsonl. Their actions let anyone replay them."""
    with (folder / "episodes.jsonl").open("a", encoding="utf-8") as file:
        for instance, episode in zip(instances, episodes, strict=True):
            outcome = episode._asdict() | {"moves": len(episode.actions), "actions": episode.actions.tolist()}
            print(json.dumps({"agent": agent, **instance, **outcome}), file=file)


def write_summary(folder: Path, settings: Mapping[str, Any], results: Results) -> None:
    summaries = {name: summarise(episodes) for name, episodes in results.items()}
    document = format_header("evaluation", 1) | {"settings": settings, "agents": summaries}
    (folder / "summary.json").write_text(json.dumps(document, indent=1))


def plot_solve_rates(folder: Path, title: str, results: Results, max_moves: int) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    budgets = np.arange(max_moves + 1)
    for episodes in results.values():
        lengths = np.sort([len(episode.actions) for episode in episodes if episode.solved])
        axes.step(budgets, 100 * np.searchsorted(lengths, budgets, "right") / len(episodes), where="post")
    axes.set(xlabel="move budget", ylabel="solved (%)", xlim=(0, max_moves), ylim=(-1, 101))
    axes.set_title(title, parse_math=False)
    axes.grid(alpha=0.3)
    for label in figure.legend(axes.lines, list(results), loc="outside right center").get_texts():
        label.set_parse_math(False)
    figure.savefig(folder / "solve_rate.png", dpi=110)
