"""What agents are scored on: an env, and starts with what is known of each."""

import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import knotgym
from knotgym.checks import check_integer
from knotgym.envs import surgery_pools
from knotgym.envs.arguments import check_choice
from knotgym.envs.tiers import SPLITS, TIERS, load_pool, tier_id
from knotgym.files.code_files import read_codes
from knotgym.grid.moves import MIN_SIZE
from knotgym.knots.diagram import Diagram
from knotgym.knots.parse import parse
from knotgym.knots.simplify import simplify

FREE = "KnotDiagram-v0"
SURGERY_ENVS = tuple(surgery_pools.FILES)
TIER_OF = {tier_id(tier): tier for tier in TIERS}
ENVS = (FREE, *TIER_OF, *SURGERY_ENVS)

ROOM = 8  # lines to spare, for agents that stabilise
_SURGERY_SIZE = 32  # those envs' own max_size
_DEFAULT_STARTS = 1000


class Instance(NamedTuple):
    """A cost is a number of moves or, in the surgery envs, of crossing changes or a genus."""

    name: str
    diagram: Diagram
    max_size: int
    lower: int  # no solution costs less
    best_known: int | None = None


class Benchmark(NamedTuple):
    env_id: str
    title: str
    instances: list[Instance]
    max_moves: int = 1000


def load_benchmark(
    on: str | None = None,
    env_id: str | None = None,
    split: str = "evaluation",
    crossings: Sequence[int] = (),
    column: str | None = None,
    limit: int | None = None,
    max_size: int | None = None,
) -> Benchmark:
    """The arguments are the flags of `agents.evaluate`."""
    check_choice("split", split, SPLITS)
    if limit is not None:
        check_integer("limit", limit, 1, 10**12)
    if env_id is None:
        on = on or "medium"
        env_id = tier_id(on) if on in TIERS else FREE
    check_choice("env", env_id, ENVS)
    is_surgery = env_id in SURGERY_ENVS
    on = on or ("table" if is_surgery else TIER_OF.get(env_id))
    tiers = surgery_pools.TIERS if is_surgery else TIERS
    if crossings and not (is_surgery and on in ("table", "open")):
        raise ValueError("--crossings chooses among the table and open tiers of the surgery envs")
    if on is None:
        found = _default_starts(split)
    elif on in tiers:
        found = _knots(env_id, on, split, crossings) if is_surgery else _unknots(env_id, on, split)
    elif on == "-" or Path(on).exists():
        found = _codes(on, column, is_surgery)
    else:
        hint = ": name an environment with --env" if on in (*ENVS, *surgery_pools.TIERS) else ""
        raise FileNotFoundError(f"{on} is no file, and no tier ({', '.join(tiers)}){hint}")
    instances = [each._replace(max_size=max_size or each.max_size) for each in itertools.islice(found, limit)]
    if not instances:
        raise ValueError(f"{on} holds no {'knot with so many crossings' if crossings else 'codes'}")
    for each in instances:
        if each.diagram.size > each.max_size:
            raise ValueError(f"{each.name} has size {each.diagram.size}, over --max-size {each.max_size}")
    if on is None:
        return Benchmark(env_id, env_id, instances, knotgym.make(env_id).max_episode_steps or 1000)
    return Benchmark(env_id, f"{env_id}, {Path(on).name}", instances)


def _default_starts(split: str) -> Iterator[Instance]:
    first = 0 if split == "evaluation" else _DEFAULT_STARTS
    game: Any = knotgym.make(FREE)
    for seed, diagram in enumerate(game.init(range(first, first + _DEFAULT_STARTS)).diagrams, first):
        yield Instance(f"seed {seed}", diagram, game.max_size, diagram.size - MIN_SIZE)


def _unknots(env_id: str, tier: str, split: str) -> Iterator[Instance]:
    pool = load_pool(tier, split)
    for index, (rows, lower, best) in enumerate(zip(pool.diagrams, pool.lower, pool.best_known, strict=True)):
        diagram, name = Diagram.from_array(rows), f"{tier} {index}"
        if env_id == FREE:  # the pool's bound does not cover stabilisations
            yield Instance(name, diagram, rows.shape[1] + ROOM, diagram.size - MIN_SIZE, int(best))
        else:
            yield Instance(name, diagram, rows.shape[1], int(lower), int(best))


def _knots(env_id: str, tier: str, split: str, crossings: Sequence[int]) -> Iterator[Instance]:
    for name, count, rows, lower, best in zip(*surgery_pools.load_knots(env_id, tier, split), strict=True):
        if not crossings or count in crossings:
            yield Instance(str(name), Diagram.from_array(rows), _SURGERY_SIZE, int(lower), int(best))


def _codes(path: str, column: str | None, is_surgery: bool) -> Iterator[Instance]:
    for entry in read_codes(path, column):
        try:
            diagram = parse(entry.read().labelled(), links=True)
            if diagram.components > 1:
                raise ValueError(f"this is a link of {diagram.components} components, and agents play knots")
            if is_surgery:
                room, lower = max(_SURGERY_SIZE, diagram.size + ROOM), abs(diagram.signature()) // 2
            elif simplify(diagram).is_unknot is False:
                raise ValueError("this diagram is knotted, so no agent can untie it")
            else:
                room, lower = diagram.size + ROOM, diagram.size - MIN_SIZE
        except ValueError as error:
            raise ValueError(f"{path}, line {entry.line}: {error}") from None
        yield Instance(entry.name or f"line {entry.line}", diagram, room, lower)
