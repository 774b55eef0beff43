"""Train SB3's stock MaskablePPO and PPO on the easy tier, with no glue, and set each beside random play."""

from collections.abc import Callable
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import tyro
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

from agents.episodes import mean_moves, play, solve_rate
from agents.interface import Predictor
from agents.scripted import RandomAgent
from knotgym.envs.tiers import load_pool


def unmasked(choose: Callable[[np.ndarray], np.ndarray]) -> Predictor:
    """An agent that is not shown the mask. Its illegal moves cost a step and change nothing."""
    return SimpleNamespace(predict=lambda observations, action_masks: (choose(observations), None))


def main(steps: int = 40_000, count: int = 1000, seed: int = 0) -> None:
    maskable = MaskablePPO("MlpPolicy", gym.make("UnknotEasy-v0"), seed=seed).learn(steps)
    plain = PPO("MlpPolicy", gym.make("UnknotEasy-v0"), seed=seed).learn(steps)

    rng, actions = np.random.default_rng(seed), gym.make("UnknotEasy-v0").action_space.n
    agents = {
        "random legal moves": RandomAgent(seed),
        "MaskablePPO": maskable,
        "random actions": unmasked(lambda observations: rng.integers(actions, size=len(observations))),
        "PPO": unmasked(lambda observations: plain.predict(observations)[0]),
    }
    for name, agent in agents.items():
        episodes = play(agent, load_pool("easy").diagrams[:count], "UnknotEasy-v0")
        print(f"{name}: {solve_rate(episodes):.1%} solved, {mean_moves(episodes):.1f} moves on average")


if __name__ == "__main__":
    tyro.cli(main)
