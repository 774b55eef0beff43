"""The single-file PPO against MaskablePPO on the easy tier: `python benchmarks/training.py` (dev extra).

All train the same network, on one thread. Times are CPU time, without imports, compilation and scoring.
"""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import gymnasium as gym
import numpy as np
import torch
import tyro
from sb3_contrib import MaskablePPO
from timing import print_table

from agents.episodes import mean_moves, play
from agents.interface import Predictor
from agents.masked_ppo import MlpAgent, Settings, train
from agents.vec_env import NativeVecEnv
from knotgym.envs.tiers import load_pool

ENV_ID, STOCK_STEPS = "UnknotEasy-v0", 40_000  # as in examples/train_maskable_ppo.py

Report = Callable[[Predictor, int], None]  # called after each update, with the agent and the steps so far


class Point(NamedTuple):
    steps: int
    seconds: float
    moves: float  # the mean, over the evaluation set


def learn_by_rollouts(model: MaskablePPO, steps: int, report: Report) -> None:
    while model.num_timesteps < steps:
        model.learn(1, reset_num_timesteps=False)
        report(model, model.num_timesteps)


def stock(settings: Settings, report: Report) -> None:
    model = MaskablePPO("MlpPolicy", gym.make(ENV_ID), seed=settings.seed, device="cpu")
    learn_by_rollouts(model, min(STOCK_STEPS, settings.steps), report)


def with_our_settings(settings: Settings, report: Report) -> None:
    model = MaskablePPO(
        "MlpPolicy",
        NativeVecEnv(ENV_ID, settings.envs),
        settings.learning_rate,
        n_steps=settings.rollout,
        batch_size=settings.batch_size,
        n_epochs=settings.epochs,
        gamma=settings.gamma,
        gae_lambda=settings.gae_lambda,
        seed=settings.seed,
        device="cpu",
    )
    learn_by_rollouts(model, settings.steps, report)


def single_file(settings: Settings, report: Report) -> None:
    train(settings, lambda network, steps, _: report(MlpAgent(network, settings.seed), steps))


def curve(trainer: Callable[[Settings, Report], None], settings: Settings) -> list[Point]:
    trainer(Settings(steps=1), lambda agent, steps: None)  # compiles, and warms the caches
    points, diagrams, started = [], load_pool("easy").diagrams, time.process_time()

    def report(agent: Predictor, steps: int) -> None:
        nonlocal started
        paused = time.process_time()
        with torch.random.fork_rng(devices=[]):  # so that scoring does not change the run
            moves = mean_moves(play(agent, diagrams, ENV_ID, target_size=2))
        points.append(Point(steps, paused - started, moves))
        started += time.process_time() - paused

    trainer(settings, report)
    return points


def main(seeds: int = 3, steps: int = Settings.steps) -> None:
    """Each figure is the median over the seeds. The score to reach is where stock's run of that seed ends."""
    torch.set_num_threads(1)
    trainers = {
        "stock MaskablePPO": stock,
        "MaskablePPO on `NativeVecEnv`, with our settings": with_our_settings,
        "`agents.masked_ppo`": single_file,
    }
    figures = np.empty((seeds, len(trainers), 4))
    for seed in range(seeds):
        curves = [curve(trainer, Settings(steps=steps, seed=seed)) for trainer in trainers.values()]
        for row, points in zip(figures[seed], curves, strict=True):
            reached = [point.seconds for point in points if point.moves <= curves[0][-1].moves]
            last = points[-1]
            row[:] = last.steps / last.seconds, last.seconds, last.moves, min(reached, default=math.inf)
    medians = np.median(figures, axis=0)
    print_table(
        ("trainer", "steps a second", "seconds", "mean moves at the end", "seconds to reach stock's score"),
        (
            (name, f"{speed:,.0f}", f"{seconds:.1f}", f"{moves:.2f}", f"{reached:.2f}")
            for name, (speed, seconds, moves, reached) in zip(trainers, medians, strict=True)
        ),
    )
    our_speed, *_, our_time = medians[-1]
    for name, (speed, *_, reached) in zip(list(trainers)[:-1], medians, strict=False):
        faster, sooner = our_speed / speed, reached / our_time
        print(f"Against {name}: {faster:.1f}x the steps a second, and at stock's score {sooner:.1f}x sooner")


if __name__ == "__main__":
    tyro.cli(main)
