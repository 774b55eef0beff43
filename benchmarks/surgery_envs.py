"""Speed and baselines of Unknotting-v0 and SliceGenus-v0: `python benchmarks/surgery_envs.py` (dev extra)."""

import time
from collections.abc import Iterator
from typing import Literal, get_args

import gymnasium as gym
import numpy as np
import tyro
from sb3_contrib import MaskablePPO
from surgery_policy import SharedLinePolicy
from timing import best_seconds, print_table

import knotgym
from agents.scripted import RandomAgent
from agents.surgery import (
    GreedyPlayer,
    Player,
    RandomPlayer,
    as_player,
    by_bound,
    by_invariants,
    by_size,
    is_optimal,
    one_try,
)
from agents.vec_env import NativeVecEnv
from knotgym.envs.surgery_pools import FILES, load_knots

ENVS, SINGLES = 1024, 500
Part = Literal["speed", "scripts", "stock", "shared"]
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


def scored(name: str, player: Player, env_id: str, seed: int, invariants: bool = False) -> Row:
    game, row = knotgym.make(env_id, invariants=invariants), [env_id, name]
    for tier in "table", "hard":
        knots, began = load_knots(env_id, tier), time.process_time()
        last = one_try(player, game, knots, seed)
        milliseconds = 1e3 * (time.process_time() - began) / len(last)
        row += f"{is_optimal(last).mean():.1%}", f"{last.reward.mean():.3f}", f"{milliseconds:.2g}"
    return tuple(row)


def scripts(env_id: str, seed: int) -> Iterator[Row]:
    yield scored("random legal moves", RandomPlayer(seed=seed), env_id, seed)
    yield scored("random surgeries", RandomPlayer("cross", "saddle", seed=seed), env_id, seed)
    judges = ("size", 4, by_size), ("bound", 4, by_bound(seed)), ("invariants", 0, by_invariants)
    for name, walks, badness in (*judges, ("invariants", 16, by_invariants)):
        player = GreedyPlayer(walks, seed, badness)
        yield scored(f"greedy by {name}, {walks} walks", player, env_id, seed, invariants=True)


def ppo(env_id: str, seed: int, steps: int, is_stock: bool) -> Iterator[Row]:
    envs = NativeVecEnv(env_id, 128)
    own = {
        "learning_rate": 1e-2,
        "gamma": 0.9,
        "policy_kwargs": {"game": knotgym.make(env_id)},
        "device": "cpu",
    }
    policy, settings = ("MlpPolicy", {"learning_rate": 1e-3}) if is_stock else (SharedLinePolicy, own)
    model = MaskablePPO(policy, envs, n_steps=32, batch_size=512, n_epochs=2, seed=seed, **settings)
    name = f"MaskablePPO, {'`MlpPolicy`' if is_stock else 'shared by all lines'}, {steps:,} steps"
    yield scored(name, as_player(model.learn(steps)), env_id, seed)


def main(
    parts: tuple[Part, ...] = get_args(Part),
    ids: tuple[str, ...] = tuple(FILES),
    stock_steps: int = 300_000,
    shared_steps: int = 60_000,
    seed: int = 1000,
) -> None:
    """The seed is none of those that the hard knots were chosen with."""
    if "speed" in parts:
        print_table(("env", "step", "single", "vector, an env"), (r for each in ids for r in speeds(each)))
    players = [scripts(each, seed) for each in ids if "scripts" in parts]
    players += [ppo(each, seed, stock_steps, True) for each in ids if "stock" in parts]
    players += [ppo(each, seed, shared_steps, False) for each in ids if "shared" in parts]
    if players:
        columns = (f"{tier}: {what}" for tier in ("table", "hard") for what in ("score", "return", "ms"))
        print_table(("env", "player", *columns), (row for rows in players for row in rows))


if __name__ == "__main__":
    tyro.cli(main)
