"""The training run behind `python -m agents.train`."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import configure
from stable_baselines3.common.utils import safe_mean
from stable_baselines3.common.vec_env import VecMonitor
from torch import Tensor
from tqdm import tqdm

from agents.interface import moves_of
from agents.move_scorer import MODEL
from agents.network import LinePolicy
from agents.scripted import RuleAgent
from agents.settings import Settings
from agents.vec_env import NativeVecEnv
from knotgym.envs.tiers import TierStarts, tier_id
from knotgym.learning.resuming import check_finite, open_run_folder, resumed_state, save_run
from knotgym.learning.weights import Config

ROLLOUT = 32  # moves of each env between updates
# The weight of imitation in the loss falls from the first to the second over this many moves.
FIRST_IMITATION, LAST_IMITATION, IMITATION_STEPS = 2.0, 0.025, 200_000


class _Apprentice(LinePolicy):
    """Where PPO rewards entropy, this rewards agreement with the scripted rule.

    Far from any destabilisation the advantages are nearly flat, and entropy would leave a random walk there.
    """

    teacher = RuleAgent()

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        moves = moves_of(obs.numpy())
        scores, values = self.network(moves)
        log_probs = self._logits(moves, scores, action_masks).log_softmax(1)
        taught = self._logits(moves, torch.as_tensor(self.teacher.score(moves)), action_masks).softmax(1)
        return values, log_probs.gather(1, actions[:, None])[:, 0], (taught * log_probs).sum(1)


def new_model(settings: Settings) -> MaskablePPO:
    starts = TierStarts(*settings.tiers)
    envs = NativeVecEnv(tier_id(settings.tiers[0]), settings.envs, generator=starts, max_size=starts.max_size)

    def learning_rate(_: float) -> float:
        """Level for a third of the run, then falling. SB3's own progress restarts with each `learn`."""
        left = 1 - (model.num_timesteps - ROLLOUT * settings.envs) / settings.steps
        return settings.learning_rate * min(1.0, 1.5 * left)

    model = MaskablePPO(
        _Apprentice,
        VecMonitor(envs),
        learning_rate,
        n_steps=ROLLOUT,
        batch_size=min(settings.batch_size, ROLLOUT * settings.envs),
        n_epochs=1,  # a new move costs little more than another look at an old one
        gamma=0.97,
        gae_lambda=0.9,
        stats_window_size=1000,
        policy_kwargs={"width": settings.width},
        seed=settings.seed,
        device="cpu",
        _init_setup_model=False,
    )
    model._setup_model()
    return model


def _restore(model: MaskablePPO, settings: Settings, state: Config) -> None:
    model.policy.network.load_state_dict(state["network"])  # type: ignore[union-attr]
    model.policy.optimizer.load_state_dict(state["optimizer"])
    model.num_timesteps = state["steps"]
    # New episodes, rather than those with which the run began.
    model.set_random_seed(int(np.random.default_rng([settings.seed, model.num_timesteps]).integers(2**31)))


def _save(model: MaskablePPO, settings: Settings, folder: Path, cpu_minutes: float) -> None:
    network: Any = model.policy.network
    check_finite(network.parameters(), model.num_timesteps)
    record = {"settings": settings.to_config(), "steps": model.num_timesteps, "cpu_minutes": cpu_minutes}
    state = {"network": network.state_dict(), "optimizer": model.policy.optimizer.state_dict()}
    save_run(folder, MODEL, network, {"width": settings.width, **record}, record | state)


def train(settings: Settings) -> Path:
    """Train until `settings.steps` moves have been played, and return the run folder."""
    started, model, state = time.process_time(), new_model(settings), resumed_state(MODEL, settings)
    folder, earlier = open_run_folder("agent", settings), state["cpu_minutes"] if state else 0.0
    if state:
        _restore(model, settings, state)
    else:
        _save(model, settings, folder, earlier)
    model.set_logger(configure(str(folder), ["tensorboard"]))
    print(f"Training into {folder}")
    saved = model.num_timesteps
    with tqdm(total=settings.steps, initial=saved, unit=" moves", unit_scale=True, mininterval=1) as bar:
        while model.num_timesteps < settings.steps:
            early = max(0.0, 1 - model.num_timesteps / IMITATION_STEPS)
            model.ent_coef = LAST_IMITATION + early * (FIRST_IMITATION - LAST_IMITATION)
            model.learn(ROLLOUT * settings.envs, reset_num_timesteps=False)
            if model.ep_info_buffer:
                lengths = [episode["l"] for episode in model.ep_info_buffer]
                bar.set_postfix_str(f"{safe_mean(lengths):.1f} moves an episode", refresh=False)
            bar.update(min(model.num_timesteps, settings.steps) - bar.n)
            if model.num_timesteps >= min(saved + settings.checkpoint_every, settings.steps):
                _save(model, settings, folder, earlier + (time.process_time() - started) / 60)
                saved = model.num_timesteps
    model.logger.close()
    print(f"Trained for {model.num_timesteps:,} moves. To compare it with the scripted agents:")
    print(f"python -m agents.evaluate --on {settings.tiers[-1]} --agents greedy rule {folder}")
    return folder
