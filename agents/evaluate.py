"""Compare agents on a tier's evaluation set or on a file of codes, with one try at each diagram."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import tyro
from tqdm import tqdm

from agents.episodes import MAX_MOVES, Episode, play
from agents.interface import Predictor
from agents.lookup import BUILT_IN, find_agent
from knotgym.checks import check_integer
from knotgym.envs.tiers import TIERS, load_pool, tier_id
from knotgym.files.code_files import read_codes
from knotgym.grid.moves import MIN_SIZE
from knotgym.knots.diagram import Diagram
from knotgym.knots.parse import parse
from knotgym.knots.simplify import simplify
from knotgym.learning.command import learning_command
from knotgym.learning.runs import new_run_folder

ROOM = 8  # lines to spare, for agents that stabilise
_LINES_PER_BATCH = 40_000


@dataclass(frozen=True)
class Settings:
    agents: tuple[str, ...] = BUILT_IN
    """Built-in names, run folders, weights files, or module:callable."""
    on: str = "medium"
    """easy, medium, hard, or a file of codes."""
    column: str | None = None
    """The file's column or JSON key that holds the codes. By default, the best known one."""
    limit: int | None = None
    """Take only this many diagrams, from the start."""
    max_moves: int = MAX_MOVES
    """The moves allowed for each diagram."""
    max_size: int | None = None
    """The environment's max_size. By default the tier's own, or for a file each diagram's size + 8."""
    seed: int = 0
    """Fixes the random choices of built-in and trained agents."""
    out: Path | None = None
    """A new or empty folder for the results. By default, the first free runs/evaluation-N."""

    def __post_init__(self) -> None:
        check_integer("max_moves", self.max_moves, 1, 10**6)
        check_integer("seed", self.seed, 0, 2**64 - 1)
        for name in ("limit", "max_size"):
            if getattr(self, name) is not None:
                check_integer(name, getattr(self, name), 1, 10**12)
        if not self.agents:
            raise ValueError("name at least one agent")


class Instance(NamedTuple):
    name: str
    diagram: Diagram
    max_size: int


def read_instances(settings: Settings) -> Iterator[Instance]:
    if settings.on in TIERS:
        for index, rows in enumerate(load_pool(settings.on).diagrams):
            yield Instance(
                f"{settings.on} {index}", Diagram.from_array(rows), settings.max_size or rows.shape[1]
            )
        return
    if settings.on != "-" and not Path(settings.on).exists():
        raise FileNotFoundError(f"{settings.on} is no file, and no tier ({', '.join(TIERS)})")
    for entry in read_codes(settings.on, settings.column):
        try:
            diagram = parse(entry.read().labelled())
            if simplify(diagram).is_unknot is False:
                raise ValueError("this diagram is knotted, so no agent can untie it")
        except ValueError as error:
            raise ValueError(f"{settings.on}, line {entry.line}: {error}") from None
        yield Instance(entry.name or f"line {entry.line}", diagram, settings.max_size or diagram.size + ROOM)


def play_instances(
    agent: Predictor, instances: Sequence[Instance], settings: Settings, on_finish: Callable[[int], object]
) -> list[Episode]:
    """Instances with the same `max_size` share a vector env."""
    env_id = tier_id(settings.on) if settings.on in TIERS else "KnotDiagram-v0"
    groups: dict[int, list[int]] = defaultdict(list)
    episodes: dict[int, Episode] = {}
    for index, instance in enumerate(instances):
        groups[instance.max_size].append(index)
    for max_size, group in groups.items():
        step = max(1, _LINES_PER_BATCH // max_size)
        for batch in (group[start : start + step] for start in range(0, len(group), step)):
            diagrams = [instances[index].diagram for index in batch]
            played = play(
                agent,
                diagrams,
                env_id,
                settings.max_moves,
                on_finish,
                target_size=MIN_SIZE,
                max_size=max_size,
            )
            episodes.update(zip(batch, played, strict=True))
    return [episodes[index] for index in range(len(instances))]


def evaluate(settings: Settings) -> Path:
    """Print the table, and return the folder of results."""
    from agents import report

    instances = list(itertools.islice(read_instances(settings), settings.limit))
    if not instances:
        raise ValueError(f"{settings.on} holds no codes")
    for name, diagram, max_size in instances:
        if diagram.size > max_size:
            raise ValueError(f"{name} has size {diagram.size}, over --max-size {max_size}")
    agents = {name: find_agent(name, settings.seed) for name in settings.agents}
    folder = new_run_folder("evaluation", settings.out)
    labels = [{"instance": instance.name, "size": instance.diagram.size} for instance in instances]
    stored = {name: value for name, value in asdict(settings).items() if name != "out"}
    results = {}
    for name, agent in agents.items():
        with tqdm(desc=name, total=len(instances), leave=False) as bar:
            results[name] = play_instances(agent, instances, settings, bar.update)
        report.write_episodes(folder, name, labels, results[name])
        report.write_summary(folder, stored, results)
    report.plot_solve_rates(folder, Path(settings.on).name, results, settings.max_moves)
    print(report.table(results, settings.max_moves))
    print(f"Each episode, the summary and the plot are in {folder}")
    return folder


def main(args: Sequence[str] | None = None) -> None:
    with learning_command():
        evaluate(tyro.cli(Settings, args=args, description=__doc__))


if __name__ == "__main__":
    main()
