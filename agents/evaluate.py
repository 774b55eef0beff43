"""Compare agents on a knot environment, with each other and with the best known results."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import tyro
from tqdm import tqdm

from agents.episodes import NO_BUDGET, Episode, is_player, play
from agents.instances import FREE, SURGERY_ENVS, TIER_OF, Benchmark, Instance, load_benchmark
from agents.lookup import built_in, find_agent, find_wrapper
from agents.proofs import write_records
from agents.surgeon.wandering import WanderAgent
from knotgym.checks import check_integer
from knotgym.grid.moves import MIN_SIZE
from knotgym.learning.command import learning_command
from knotgym.learning.runs import new_run_folder

_LINES_PER_BATCH = 40_000


@dataclass(frozen=True)
class Settings:
    agents: tuple[str, ...] | None = None
    """Built-in names, run folders, weights files, or module:callable. NAME@WIDTH is a beam search that NAME
    guides. By default, the environment's built-in agents."""
    on: str | None = None
    """A tier (easy, medium, hard, expert; for the surgery environments table, hard, open) or a file of codes.
    By default the environment's own starts, or with no --env the medium tier."""
    env: str | None = None
    """The environment's id. By default a tier's own, or KnotDiagram-v0 for a file."""
    split: Literal["evaluation", "training"] = "evaluation"
    """Which of a tier's diagrams."""
    crossings: tuple[int, ...] = ()
    """Take only the table knots with these crossing numbers."""
    column: str | None = None
    """The file's column or JSON key that holds the codes. By default, the best known one."""
    limit: int | None = None
    """Take only this many diagrams, from the start."""
    max_moves: int | None = None
    """The moves allowed in a solution. By default 1,000, or 200 for KnotDiagram-v0's own starts."""
    budget: int | None = None
    """The states that the game may make for each diagram. An agent tries again until they are spent, and its
    best result counts. By default, one try with no limit."""
    max_size: int | None = None
    """The environment's max_size. By default its own, or for a file each diagram's size + 8."""
    invariants: bool = False
    """Make a surgery environment with invariants=True."""
    wrappers: tuple[str, ...] = ()
    """Observation wrappers, innermost first: names in knotgym.envs.wrappers, or module:callable."""
    seed: int = 0
    """Fixes the random choices of the environment, and of built-in and trained agents."""
    out: Path | None = None
    """A new or empty folder for the results. By default, the first free runs/evaluation-N."""

    def __post_init__(self) -> None:
        check_integer("seed", self.seed, 0, 2**64 - 1)
        for name, most in ("max_size", 10**12), ("max_moves", 10**6), ("budget", 10**12):
            if getattr(self, name) is not None:
                check_integer(name, getattr(self, name), 1, most)
        if self.agents == ():
            raise ValueError("name at least one agent")
        if self.invariants and self.env not in SURGERY_ENVS:
            raise ValueError(f"--invariants is for --env {' or '.join(SURGERY_ENVS)}")

    def benchmark(self) -> Benchmark:
        found = load_benchmark(
            self.on, self.env, self.split, self.crossings, self.column, self.limit, self.max_size
        )
        return found._replace(max_moves=self.max_moves or found.max_moves)


def play_benchmark(
    agent: Any,
    benchmark: Benchmark,
    budget: int | None = None,
    seed: int = 0,
    on_finish: Callable[[int], object] = int,
    **settings: Any,
) -> list[Episode]:
    """An episode for each instance: its one try, or its best within the budget. `settings` go to `play`."""
    env_id, instances = benchmark.env_id, benchmark.instances
    for name in getattr(agent, "env_settings", ()):
        if name != "invariants" or env_id not in SURGERY_ENVS:
            raise ValueError(f"the agent asks for {name}, which {env_id} does not leave to agents")
    if env_id in TIER_OF:  # the same rules, at any max_size
        env_id, settings = FREE, {"moves": "no_stabilisation", **settings}
    if env_id == FREE:
        settings = {"target_size": MIN_SIZE, **settings}
    groups: dict[int, list[int]] = defaultdict(list)
    for index, instance in enumerate(instances):
        groups[instance.max_size].append(index)
    best: dict[int, Episode] = {}
    budgets = np.full(len(instances), budget or NO_BUDGET)
    states_are_moves = env_id == FREE and not is_player(agent)
    seed %= 2**63  # which leaves room for a seed for each try
    for max_size, waiting in groups.items():
        count = max(1, _LINES_PER_BATCH // max_size)
        while waiting:
            batch, waiting = waiting[:count], waiting[count:]
            diagrams, tick = [instances[index].diagram for index in batch], int if budget else on_finish
            tries = play(
                agent, diagrams, env_id, benchmark.max_moves, tick,
                budget=budgets[batch], seed=seed, max_size=max_size, **settings,
            )  # fmt: skip
            seed += len(batch)
            for index, episode in zip(batch, tries, strict=True):
                best[index] = _better(best[index], episode) if index in best else episode
                if budget:
                    budgets[index] = _worth_spending(budget, instances[index], best[index], states_are_moves)
                    if episode.states and budgets[index]:
                        waiting.append(index)
                    else:
                        on_finish(1)
    return [best[index] for index in range(len(instances))]


def _worth_spending(budget: int, instance: Instance, best: Episode, states_are_moves: bool) -> int:
    """On the next try."""
    left = budget - best.states
    if best.solved and best.cost <= instance.lower:
        return 0
    return min(left, best.cost - 1) if best.solved and states_are_moves else left


def _better(first: Episode, second: Episode) -> Episode:
    """The better of two tries, charged with the states and the time of both."""
    chosen = min(first, second, key=lambda each: (each.cost if each.solved else np.inf, each.final_size))
    return chosen._replace(states=first.states + second.states, seconds=first.seconds + second.seconds)


def evaluate(settings: Settings) -> Path:
    """Print the table, and return the folder of results."""
    from agents import report

    benchmark = settings.benchmark()
    names = settings.agents or built_in(benchmark.env_id)
    agents = {name: find_agent(name, settings.seed, benchmark.env_id) for name in names}
    for agent in agents.values():
        if isinstance(agent, WanderAgent):  # or it would still be looking when the episode ends
            agent.steps = benchmark.max_moves
    unmetered = [name for name, agent in agents.items() if not getattr(agent, "is_metered", True)]
    if settings.budget is not None and unmetered:
        if settings.agents:
            raise ValueError(f"{unmetered[0]} searches outside the game, so it cannot be held to a budget")
        agents = {name: agent for name, agent in agents.items() if name not in unmetered}
    wrappers = list(map(find_wrapper, settings.wrappers))
    extras: dict[str, Any] = {"wrappers": wrappers} | ({"invariants": True} if settings.invariants else {})
    folder = new_run_folder("evaluation", settings.out)
    stored = asdict(settings) | {
        "agents": list(agents),
        "env": benchmark.env_id,
        "max_moves": benchmark.max_moves,
    }
    del stored["out"]
    results, summaries, records = {}, {}, 0
    for name, agent in agents.items():
        with tqdm(desc=name, total=len(benchmark.instances), leave=False) as bar:
            results[name] = play_benchmark(
                agent, benchmark, settings.budget, settings.seed, bar.update, **extras
            )
        summaries[name] = report.summarise(benchmark, results[name], name not in unmetered)
        report.write_episodes(folder, name, benchmark, results[name], name not in unmetered)
        report.write_summary(folder, stored, benchmark, summaries)
        records = write_records(folder / "records.jsonl", benchmark, list(results.values()))
    report.plot(folder, benchmark, results)
    print(report.table(benchmark, summaries))
    print(f"Each episode, the summary and the plot are in {folder}")
    if records:
        what = "new record" if benchmark.instances[0].best_known is not None else "best result"
        print(f"records.jsonl there proves {records:,} {what}{'s' * (records > 1)}")
    return folder


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        evaluate(tyro.cli(Settings, args=args, description=__doc__))


if __name__ == "__main__":
    main()
