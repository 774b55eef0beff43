"""Play one episode from each of many diagrams, all at once."""

import time
from collections.abc import Callable, Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from agents.interface import Actions, Predictor, map_arrays
from knotgym.envs.wrappers import wrap_vector
from knotgym.grid.moves import MIN_SIZE
from knotgym.knots.diagram import Diagram
from knotgym.knots.identify import identify_many

MAX_MOVES = 1000


class Episode(NamedTuple):
    solved: bool
    actions: Actions
    final_size: int
    seconds: float  # the processor time of the agent's choices: this episode's share of each batch


def reachable_sizes(diagrams: Sequence[Diagram]) -> list[int]:
    """2, unless a diagram is proved knotted: then the least size found, a table knot's arc index."""
    return [found.diagram.size if found.is_unknot is False else MIN_SIZE for found in identify_many(diagrams)]


def play(
    agent: Predictor,
    diagrams: Sequence[Diagram] | NDArray[np.integer],
    env_id: str = "KnotDiagram-v0",
    max_moves: int = MAX_MOVES,
    on_finish: Callable[[int], object] = int,
    *,
    target_size: int | Sequence[int] | None = None,
    wrappers: Iterable[Callable[[Any], Any]] = (),
    **settings: Any,
) -> list[Episode]:
    """Try once to reduce each diagram to its target size, in `gym.make_vec(env_id, **settings)`.

    Args:
        diagrams: A list, or padded rows [count, 2, width].
        on_finish: Told how many episodes have just ended.
        target_size: One for all, or one for each. By default, `reachable_sizes`.
        wrappers: The observation wrappers that the agent expects, innermost first.
    """
    starts = [each if isinstance(each, Diagram) else Diagram.from_array(each) for each in diagrams]
    shell: Any = gym.make_vec(env_id, num_envs=len(starts), max_episode_steps=max_moves, **settings)
    if "target_size" not in shell.game.option_names:
        raise ValueError(f"{env_id} has no target size; `agents.surgery.one_try` plays the surgery envs")
    count, targets = len(starts), reachable_sizes(starts) if target_size is None else target_size
    envs = wrap_vector(shell, wrappers)
    observations, info = envs.reset(seed=0, options={"diagram": starts, "target_size": targets})
    sizes, solved, live = info["size"], shell.state.is_success.copy(), np.flatnonzero(~shell.state.terminated)
    history: list[Actions] = []
    lengths, seconds = np.zeros(count, np.int64), np.zeros(count)
    on_finish(count - len(live))
    while len(live) and len(history) < max_moves:
        started = time.process_time()
        seen = map_arrays(itemgetter(live), observations)
        chosen = np.asarray(agent.predict(seen, action_masks=info["action_mask"][live])[0])
        seconds[live] += (time.process_time() - started) / len(live)
        if chosen.shape != live.shape or chosen.dtype.kind not in "iu":
            raise ValueError(f"the agent must give one integer for each observation, not {chosen!r:.80}")
        actions = np.zeros(count, np.int64)  # the envs that have finished idle
        actions[live] = chosen
        history.append(actions)
        observations, _, ended, _, info = envs.step(actions)
        lengths[live] += 1
        sizes[live], solved[live] = info["size"][live], info["is_success"][live]
        on_finish(int(ended[live].sum()))
        live = live[~ended[live]]
    on_finish(len(live))
    played = np.array(history, np.int64).reshape(-1, count).T
    return [
        Episode(bool(solved[env]), played[env, : lengths[env]], int(sizes[env]), seconds[env])
        for env in range(count)
    ]


def mean_moves(episodes: Sequence[Episode]) -> float:
    """A failure counts as the moves that it was allowed."""
    return float(np.mean([len(episode.actions) for episode in episodes]))


def median_moves(episodes: Sequence[Episode]) -> float:
    """A failure counts as infinitely many, so this is infinite unless over half are solved."""
    return float(np.median([len(episode.actions) if episode.solved else np.inf for episode in episodes]))


def solve_rate(episodes: Sequence[Episode]) -> float:
    return float(np.mean([episode.solved for episode in episodes]))
