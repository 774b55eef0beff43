"""Train a masked policy on KnotDiagram-v0 with Ray RLlib and two env runners.

RLlib pins its own Gymnasium, so it gets a venv of its own: `pip install ".[rllib]"`.
Ray probes outside addresses as it starts; docs/scaling.md shows how to give it loopback only.
"""

import os
from typing import Any

import gymnasium as gym
import numpy as np
import ray
import tyro
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.examples.rl_modules.classes.action_masking_rlm import ActionMaskingTorchRLModule
from ray.tune import register_env

from knotgym.envs.wrappers import MaskInObservation


def make_env(settings: dict[str, Any]) -> gym.Env:
    env = gym.make("knotgym:KnotDiagram-v0", **settings)
    env = gym.wrappers.DtypeObservation(env, np.float32)  # RLlib's networks do not cast their input
    env = gym.wrappers.RescaleObservation(env, np.float32(0), np.float32(1))
    return MaskInObservation(env, mask_dtype=np.int8)


def main(iterations: int = 15, max_size: int = 10) -> None:
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    ray.init(num_cpus=3, include_dashboard=False, log_to_driver=False)
    register_env("knots", make_env)
    algorithm = (
        PPOConfig()
        .environment("knots", env_config={"max_size": max_size, "max_episode_steps": 50})
        .env_runners(num_env_runners=2, num_envs_per_env_runner=8)
        .training(train_batch_size_per_learner=2000, minibatch_size=250, num_epochs=8, lr=1e-3)
        .rl_module(rl_module_spec=RLModuleSpec(module_class=ActionMaskingTorchRLModule))
        .build_algo()
    )
    for iteration in range(1, iterations + 1):
        episodes = algorithm.train()["env_runners"]
        mean_return, mean_length = episodes["episode_return_mean"], episodes["episode_len_mean"]
        print(f"iteration {iteration}: return {mean_return:.2f}, {mean_length:.1f} moves an episode")
    algorithm.stop()
    ray.shutdown()


if __name__ == "__main__":
    tyro.cli(main)
