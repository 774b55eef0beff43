"""Whether a stock agent learns KnotDiagram-v0: `python benchmarks/learnability.py` (dev extra)."""

from collections.abc import Callable, Iterator
from typing import Any

import gymnasium as gym
import numpy as np
import tyro
from environment import random_policy, solving_policy
from sb3_contrib import MaskablePPO
from stable_baselines3.common.env_util import make_vec_env
from timing import print_table

EPISODES = 1000


def score(name: str, policy: Callable[[Any, Any], Any]) -> tuple[str, str, str]:
    envs = gym.make_vec("KnotDiagram-v0", EPISODES)
    observations, info = envs.reset(seed=10**6)
    returns, solved, playing = np.zeros(EPISODES), np.zeros(EPISODES, bool), np.ones(EPISODES, bool)
    while playing.any():
        observations, rewards, terminated, truncated, info = envs.step(
            policy(observations, info["action_mask"])
        )
        returns += rewards * playing
        solved |= terminated & playing
        playing &= ~(terminated | truncated)
    return name, f"{solved.mean():.1%}", f"{returns.mean():.1f}"


def scores(steps: int, seed: int) -> Iterator[tuple[str, str, str]]:
    rng = np.random.default_rng(seed)
    yield score("random legal moves", lambda _, masks: random_policy(masks, rng))
    yield score("destabilise, else exchange at random", lambda _, masks: solving_policy(masks, rng))
    envs = make_vec_env(lambda: gym.make("KnotDiagram-v0"), n_envs=16)
    model = MaskablePPO("MlpPolicy", envs, n_steps=128, seed=seed).learn(steps)
    name = f"MaskablePPO, `MlpPolicy`, {steps:,} steps"
    yield score(name, lambda observations, masks: model.predict(observations, action_masks=masks)[0])


def main(steps: int = 200_000, seed: int = 0) -> None:
    print_table(("policy", "solved", "mean return"), scores(steps, seed))


if __name__ == "__main__":
    tyro.cli(main)
