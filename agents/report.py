"""What an evaluation leaves behind: each episode, a summary, and a plot."""

import json
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.stats import binomtest

from agents.episodes import Episode, median_moves
from agents.instances import SURGERY_ENVS, Benchmark
from knotgym.files.formats import format_header

Summary = dict[str, Any]
VERSION = 2


def _mean(values: Sequence[Any]) -> float | None:
    return float(np.mean(values)) if values and None not in values else None


def _interval(successes: int, count: int) -> list[float]:
    return list(binomtest(successes, count).proportion_ci(method="wilson"))


def summarise(benchmark: Benchmark, episodes: Sequence[Episode], is_metered: bool = True) -> Summary:
    """Costs and gaps are means over the solved instances. A figure that is not defined is None."""
    count, median = len(episodes), median_moves(episodes)
    solved = [pair for pair in zip(benchmark.instances, episodes, strict=True) if pair[1].solved]
    gaps = [episode.cost - each.best_known for each, episode in solved if each.best_known is not None]
    at_best = sum(gap <= 0 for gap in gaps)
    has_best = all(each.best_known is not None for each in benchmark.instances)
    return {
        "instances": count,
        "solved": len(solved),
        "solve_rate": len(solved) / count,
        "interval_95": _interval(len(solved), count),
        "median_moves": None if math.isinf(median) else median,
        "mean_moves": _mean([len(each.actions) if each.solved else benchmark.max_moves for each in episodes]),
        "mean_cost": _mean([episode.cost for _, episode in solved]),
        "at_best_known": at_best / count if has_best else None,
        "at_best_known_interval_95": _interval(at_best, count) if has_best else None,
        "gap_to_best_known": _mean(gaps),
        "gap_to_lower_bound": _mean([episode.cost - each.lower for each, episode in solved]),
        "records": sum(gap < 0 for gap in gaps),
        "mean_states": _mean([episode.states for episode in episodes]) if is_metered else None,
        "mean_seconds": _mean([episode.seconds for episode in episodes]),
    }


def _known(benchmark: Benchmark) -> Summary:
    return {
        "mean_best_known": _mean([each.best_known for each in benchmark.instances]),
        "mean_lower_bound": _mean([each.lower for each in benchmark.instances]),
        "proved_optimal": sum(each.lower == each.best_known for each in benchmark.instances),
    }


def _shown(value: Any, spec: str) -> str:
    if isinstance(value, list):
        return " to ".join(format(end, spec) for end in value)
    return "n/a" if value is None else format(value, spec)


def table(benchmark: Benchmark, summaries: Mapping[str, Summary]) -> str:
    """In Markdown, with a line on what is known below it."""
    is_surgery, known = benchmark.env_id in SURGERY_ENVS, _known(benchmark)
    digits = ".2f" if is_surgery else ".1f"
    solved, at_best = ("solved", "solve_rate", ".1%"), ("at best known", "at_best_known", ".1%")
    gap = "gap to best known", "gap_to_best_known", f"+{digits}"
    if is_surgery:
        columns = [at_best, ("95% interval", "at_best_known_interval_95", ".1%"), solved]
        columns += [("mean cost", "mean_cost", digits), gap]
    else:
        columns = [solved, ("95% interval", "interval_95", ".1%"), ("median moves", "median_moves", "g")]
        columns += [("mean moves", "mean_moves", digits), at_best, gap]
    if known["mean_best_known"] is None:
        columns = [column for column in columns if "best_known" not in column[1]]
    columns += [("gap to bound", "gap_to_lower_bound", f"+{digits}"), ("states", "mean_states", ",.0f")]
    lines = [["agent", *(title for title, *_ in columns), "ms each"], ["---"] * (len(columns) + 2)]
    for name, row in summaries.items():
        cells = {key: _shown(row[key], spec) for _, key, spec in columns}
        if cells.get("median_moves") == "n/a":
            cells["median_moves"] = f"over {benchmark.max_moves:,}"
        lines.append([name.replace("|", "\\|"), *cells.values(), f"{1000 * row['mean_seconds']:.2f}"])
    note = f"{len(benchmark.instances):,} instances. Mean lower bound: {known['mean_lower_bound']:{digits}}."
    if (best := known["mean_best_known"]) is not None:
        note += f" Mean best known: {best:{digits}}, proved optimal for {known['proved_optimal']:,}."
    return "\n".join([*(f"| {' | '.join(line)} |" for line in lines), "", note])


def write_episodes(
    folder: Path, agent: str, benchmark: Benchmark, episodes: Sequence[Episode], is_metered: bool
) -> None:
    """Add an agent's lines to episodes.jsonl. Their actions let anyone replay them."""
    with (folder / "episodes.jsonl").open("a", encoding="utf-8") as file:
        for instance, episode in zip(benchmark.instances, episodes, strict=True):
            label = {"agent": agent, "instance": instance.name, "size": instance.diagram.size}
            known = {
                "max_size": instance.max_size,
                "lower": instance.lower,
                "best_known": instance.best_known,
            }
            outcome = episode._asdict() | {"states": episode.states if is_metered else None}
            moves = {"moves": len(episode.actions), "actions": episode.actions.tolist()}
            print(json.dumps(label | known | outcome | moves), file=file)


def write_summary(
    folder: Path, settings: Mapping[str, Any], benchmark: Benchmark, summaries: Mapping[str, Summary]
) -> None:
    content = {"settings": settings, "known": _known(benchmark), "agents": summaries}
    (folder / "summary.json").write_text(json.dumps(format_header("evaluation", VERSION) | content, indent=1))


def plot(folder: Path, benchmark: Benchmark, results: Mapping[str, Sequence[Episode]]) -> None:
    """The share solved within each cost."""
    figure, is_surgery = Figure(figsize=(7, 4), layout="constrained"), benchmark.env_id in SURGERY_ENVS
    axes = figure.subplots()
    curves = [(name, [each.cost for each in episodes if each.solved]) for name, episodes in results.items()]
    if best := [each.best_known for each in benchmark.instances if each.best_known is not None]:
        curves.append(("best known", best))
    most = 1 + max(max(costs, default=0) for _, costs in curves) if is_surgery else benchmark.max_moves
    budgets = np.arange(most + 1)
    for _, costs in curves:
        shares = 100 * np.searchsorted(np.sort(costs), budgets, "right") / len(benchmark.instances)
        axes.step(budgets, shares, where="post")
    if best:
        axes.lines[-1].set(color="black", linestyle=":")
    axes.set(xlabel="cost" if is_surgery else "moves", ylabel="solved (%)", xlim=(0, most), ylim=(-1, 101))
    axes.set_title(benchmark.title, parse_math=False)
    axes.grid(alpha=0.3)
    for label in figure.legend(
        axes.lines, [name for name, _ in curves], loc="outside right center"
    ).get_texts():
        label.set_parse_math(False)
    figure.savefig(folder / "solve_rate.png", dpi=110)
