"""Play one episode from each of many diagrams, all at once."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
from numpy.typing import NDArray

from agents.interface import Actions, Predictor
from knotgym.knots.diagram import Diagram

MAX_MOVES = 1000


class Episode(NamedTuple):
    solved: bool
    actions: Actions
    final_size: int
    seconds: float  # the processor time of the agent's choices: this episode's share of each batch


def play(
    agent: Predictor,
    diagrams: Sequence[Diagram] | NDArray[np.integer],
    env_id: str = "KnotDiagram-v0",
    max_moves: int = MAX_MOVES,
    on_finish: Callable[[int], object] = int,
    **settings: Any,
) -> list[Episode]:
    """Try once to untie each diagram, in `gym.make_vec(env_id, **settings)`.

    `diagrams` may be padded rows [count, 2, width]. `on_finish` is told how many episodes have just ended.
    """
    starts = [each if isinstance(each, Diagram) else Diagram.from_array(each) for each in diagrams]
    count = len(starts)
    envs = gym.make_vec(env_id, num_envs=count, max_episode_steps=max_moves, **settings)
    observations, info = envs.reset(seed=0, options={"diagram": starts})
    sizes, targets = info["size"], info["target_size"]
    history: list[Actions] = []
    lengths, seconds = np.zeros(count, np.int64), np.zeros(count)
    live = np.flatnonzero(sizes > targets)
    on_finish(count - len(live))
    while len(live) and len(history) < max_moves:
        started = time.process_time()
        chosen = np.asarray(agent.predict(observations[live], action_masks=info["action_mask"][live])[0])
        seconds[live] += (time.process_time() - started) / len(live)
        if chosen.shape != live.shape or chosen.dtype.kind not in "iu":
            raise ValueError(f"the agent must give one integer for each observation, not {chosen!r:.80}")
        actions = np.zeros(count, np.int64)  # the envs that have finished idle
        actions[live] = chosen
        history.append(actions)
        observations, _, solved, _, info = envs.step(actions)
        lengths[live] += 1
        sizes[live] = info["size"][live]
        on_finish(int(solved[live].sum()))
        live = live[~solved[live]]
    on_finish(len(live))
    played = np.array(history, np.int64).reshape(-1, count).T
    return [
        Episode(bool(sizes[env] <= targets[env]), played[env, : lengths[env]], int(sizes[env]), seconds[env])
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
