"""From an environment's id to its stateless game."""

from typing import Any

import gymnasium as gym

from knotgym.envs.game import Game
from knotgym.envs.shell import Shell


def make(env_id: str, **settings: Any) -> Game:
    """The game that `gym.make(env_id, **settings)` plays, with `init`, `step` and `expand`."""
    env = gym.make(env_id, **settings)
    if not isinstance(env.unwrapped, Shell):
        raise ValueError(f"{env_id} is not one of knotgym's environments")
    game = env.unwrapped.game
    game.max_episode_steps = env.spec.max_episode_steps if env.spec else None
    return game
