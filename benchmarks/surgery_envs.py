"""Unknotting-v0 and SliceGenus-v0: their speed, and SB3 policies in them (dev extra).

`python benchmarks/surgery_envs.py`. `python -m agents.evaluate` scores the scripts and the shipped agents.
"""

from collections.abc import Iterator
from typing import Literal, get_args

import gymnasium as gym
import numpy as np
import tyro
from sb3_contrib import MaskablePPO
from timing import best_seconds, print_table

import knotgym
from agents import pretrained
from agents.scripted import RandomAgent
from agents.surgery import as_player, is_optimal, one_try
from agents.vec_env import NativeVecEnv
from knotgym.envs.surgery_pools import FILES, load_knots

ENVS, SINGLES = 1024, 500
SHIPPED = {"Unknotting-v0": "crossing-changer", "SliceGenus-v0": "slicer"}
Part = Literal["speed", "stock", "shipped"]
Row = tuple[str, ...]


def speeds(env_id: str) -> Iterator[Row]:
    """The first step from knots of the table, with its observation and mask."""
    env, envs, choose = gym.make(env_id).unwrapped, gym.make_vec(env_id, ENVS), RandomAgent(0).choose_any
    masks, start = envs.reset(seed=0)[1]["action_mask"], envs.get_state()
    singles = [(env.reset(seed=seed), env.get_state())[1] for seed in range(SINGLES)]
    for name, families in ("a surgery", ("cross", "saddle")), ("an exchange", ("exchange", "translate")):
        actions = choose(masks & envs.game.actions_of_family(*families))

        def one_by_one(actions: np.ndarray = actions) -> None:
            for snapshot, action in zip(singles, actions.tolist(), strict=False):
                env.set_state(snapshot)
                env.step(action)

        def together(actions: np.ndarray = actions) -> None:
            envs.set_state(start)
            envs.step(actions)

        seconds = best_seconds(one_by_one, 20) / SINGLES, best_seconds(together, 20) / ENVS
        yield env_id, name, *(f"{1e6 * each:.2f} µs" for each in seconds)


def scored(name: str, model: MaskablePPO, env_id: str, tier: str, seed: int) -> Row:
    last = one_try(as_player(model), knotgym.make(env_id), load_knots(env_id, tier), seed)
    return env_id, name, tier, f"{is_optimal(last).mean():.1%}", f"{last.is_success.mean():.1%}"


def stock(env_id: str, seed: int, steps: int) -> Iterator[Row]:
    envs = NativeVecEnv(env_id, 128)
    model = MaskablePPO("MlpPolicy", envs, 1e-3, n_steps=32, batch_size=512, n_epochs=2, seed=seed)
    model.learn(steps)
    for tier in "table", "hard":
        yield scored(f"`MlpPolicy`, {steps:,} steps", model, env_id, tier, seed)


def shipped(env_id: str, seed: int) -> Row:
    model = pretrained.load(SHIPPED[env_id]).to_maskable_ppo(NativeVecEnv(env_id, 1), seed=seed)
    return scored(f"`{SHIPPED[env_id]}` as a policy", model, env_id, "hard", seed)


def main(
    parts: tuple[Part, ...] = get_args(Part),
    ids: tuple[str, ...] = tuple(FILES),
    stock_steps: int = 300_000,
    seed: int = 1000,
) -> None:
    if "speed" in parts:
        print_table(("env", "step", "single", "vector, an env"), (r for each in ids for r in speeds(each)))
    rows = [row for each in ids if "stock" in parts for row in stock(each, seed, stock_steps)]
    rows += [shipped(each, seed) for each in ids if "shipped" in parts]
    if rows:
        print_table(("env", "policy", "tier", "score", "solved"), rows)


if __name__ == "__main__":
    tyro.cli(main)
