"""Play one episode from each of many diagrams, all at once."""

import inspect
import time
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.vector import VectorWrapper
from numpy.typing import ArrayLike, NDArray

import knotgym
from agents.interface import Actions, FunctionAgent, Predictor, map_arrays
from knotgym.envs.metered import MeteredGame
from knotgym.envs.state import State
from knotgym.envs.wrappers import wrap_vector
from knotgym.grid.moves import MIN_SIZE
from knotgym.knots.diagram import Diagram
from knotgym.knots.identify import identify_many

MAX_MOVES = 1000
NO_BUDGET = 2**62


class Episode(NamedTuple):
    solved: bool
    actions: Actions  # in the env's own numbering, whatever the wrappers
    final_size: int
    seconds: float  # the processor time of the agent's choices: this episode's share of each batch
    cost: int  # the moves; in a surgery env, the crossing changes or the genus
    states: int  # that the game made for the agent
    seed: int  # of the env's `reset`, on which a surgery env's simplifications depend


def reachable_sizes(diagrams: Sequence[Diagram]) -> list[int]:
    """2, unless a diagram is proved knotted: then the least size found, a table knot's arc index."""
    return [found.diagram.size if found.is_unknot is False else MIN_SIZE for found in identify_many(diagrams)]


def is_player(agent: object) -> bool:
    """Whether it is a `function(game, state) -> state`, which takes states one step on, or several."""
    if not callable(agent) or hasattr(agent, "predict"):
        return False
    try:
        return list(inspect.signature(agent).parameters)[:1] == ["game"]
    except ValueError:  # some built-in functions have no signature
        return False


def play(
    agent: Any,
    diagrams: Sequence[Diagram] | NDArray[np.integer],
    env_id: str = "KnotDiagram-v0",
    max_moves: int = MAX_MOVES,
    on_finish: Callable[[int], object] = int,
    *,
    target_size: int | Sequence[int] | None = None,
    wrappers: Iterable[Callable[[Any], Any]] = (),
    budget: ArrayLike = NO_BUDGET,
    seed: int = 0,
    **settings: Any,
) -> list[Episode]:
    """Try once to solve each diagram, in the env `env_id` with `settings` and the agent's `env_settings`.

    Args:
        agent: Anything with SB3's `predict`, a `function(observation, action_mask)`, or a player.
        diagrams: A list, or padded rows [count, 2, width].
        on_finish: Told how many episodes have just ended.
        target_size: One for all, or one for each. By default, `reachable_sizes`. Surgery envs have none.
        wrappers: Observation wrappers, innermost first. By default, the agent's own `wrappers`.
        budget: The states that the game may make: one number for all, or one for each.
        seed: Episode i is seeded with `seed + i`.
    """
    starts = [each if isinstance(each, Diagram) else Diagram.from_array(each) for each in diagrams]
    if not starts:
        return []
    settings = {"max_episode_steps": max_moves, **getattr(agent, "env_settings", {}), **settings}
    game, wrappers = knotgym.make(env_id, **settings), list(wrappers) or getattr(agent, "wrappers", [])
    options: dict[str, Any] = {"diagram": starts}
    if target_size is not None or "target_size" in game.option_names:
        options["target_size"] = reachable_sizes(starts) if target_size is None else target_size
    seeds, budgets = range(seed, seed + len(starts)), np.broadcast_to(budget, len(starts))
    first = game.init(seeds, **options)
    if is_player(agent):
        played = _search(agent, MeteredGame(game, first, budgets), on_finish)
    else:
        envs = gym.make_vec(env_id, num_envs=len(starts), **settings)
        policy = agent if hasattr(agent, "predict") else FunctionAgent(agent)
        played = _follow(policy, envs, wrappers, seed, options, np.minimum(budgets, max_moves), on_finish)
    paths = [path[:max_moves] for path in played.paths]
    last = replay(game, first, paths)
    solved, costs = (last.is_success & played.claims).tolist(), getattr(last, "cost", last.steps).tolist()
    columns = solved, paths, last.size.tolist(), played.seconds.tolist(), costs, played.states.tolist(), seeds
    return [Episode(*fields) for fields in zip(*columns, strict=True)]


def replay(game: Any, state: Any, paths: Sequence[Actions]) -> Any:
    """The states that each path's actions lead to."""
    lengths = np.array([len(path) for path in paths])
    order, actions = np.argsort(-lengths, kind="stable"), np.concatenate(paths).astype(np.int64)
    firsts, state, ends = (np.cumsum(lengths) - lengths)[order], state[order], []
    for step in range(lengths.max() + 1):
        if (going := np.count_nonzero(lengths > step)) < len(state):
            ends.append(state[going:])
            state = state[:going]
        state = game.step(state, actions[firsts[:going] + step])
    return State.concatenate(reversed(ends))[np.argsort(order)]


class _Played(NamedTuple):
    paths: list[Actions]
    claims: NDArray[np.bool_]  # of success, which a replay must confirm
    states: NDArray[np.int64]
    seconds: NDArray[np.float64]


def _search(player: Any, game: MeteredGame, on_finish: Callable[[int], object]) -> _Played:
    state, ends, seconds = game.starts, [], np.zeros(len(game.starts))
    over = state.terminated
    while True:
        ends.append(state[over])
        on_finish(int(over.sum()))
        if not len(state := state[~over]):
            break
        live, started = game.start_of(state), time.process_time()
        after = player(game, state)
        seconds[live] += (time.process_time() - started) / len(live)
        if not isinstance(after, State) or not np.array_equal(game.start_of(after), live):
            raise ValueError("a player must return one state for each that it is given, in the same order")
        has_given_up = after.steps <= state.steps
        state, over = (
            after,
            after.terminated | after.truncated | has_given_up | (game.states_left(after) == 0),
        )
    last = State.concatenate(ends)
    last = last[np.argsort(game.start_of(last))]
    return _Played(game.actions_to(last), last.is_success, game.spent, seconds)


class _Recorder(VectorWrapper):
    """Sits under any wrappers that renumber actions."""

    def __init__(self, env: Any) -> None:
        super().__init__(env)
        self.history: list[Actions] = []

    def step(self, actions: Any) -> Any:
        self.history.append(actions)
        return self.env.step(actions)


def _follow(
    agent: Predictor,
    shell: Any,
    wrappers: Iterable[Callable[[Any], Any]],
    seed: int,
    options: dict[str, Any],
    limits: NDArray[np.int64],
    on_finish: Callable[[int], object],
) -> _Played:
    count, recorder = len(limits), _Recorder(shell)
    envs = wrap_vector(recorder, wrappers)
    observations, info = envs.reset(seed=seed, options=options)
    live = np.flatnonzero(~shell.state.terminated & (limits > 0))
    lengths, seconds = np.zeros(count, np.int64), np.zeros(count)
    on_finish(count - len(live))
    while len(live):
        started = time.process_time()
        seen = map_arrays(itemgetter(live), observations)
        chosen = np.asarray(agent.predict(seen, action_masks=info["action_mask"][live])[0])
        seconds[live] += (time.process_time() - started) / len(live)
        if chosen.shape != live.shape or chosen.dtype.kind not in "iu":
            raise ValueError(f"the agent must give one integer for each observation, not {chosen!r:.80}")
        actions = np.zeros(count, np.int64)  # the envs that have finished idle
        actions[live] = chosen
        observations, _, ended, _, info = envs.step(actions)
        lengths[live] += 1
        over = ended[live] | (lengths[live] == limits[live])
        on_finish(int(over.sum()))
        live = live[~over]
    played = np.array(recorder.history, np.int64).reshape(-1, count).T
    return _Played(
        [played[env, : lengths[env]] for env in range(count)], np.ones(count, bool), lengths, seconds
    )


def mean_moves(episodes: Sequence[Episode]) -> float:
    """A failure counts as the moves that it was allowed."""
    return float(np.mean([len(episode.actions) for episode in episodes]))


def median_moves(episodes: Sequence[Episode]) -> float:
    """A failure counts as infinitely many, so this is infinite unless over half are solved."""
    return float(np.median([len(episode.actions) if episode.solved else np.inf for episode in episodes]))


def solve_rate(episodes: Sequence[Episode]) -> float:
    return float(np.mean([episode.solved for episode in episodes]))
