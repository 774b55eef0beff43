"""For trainers with their own loop: the run folder, where it resumes from, and the first episodes."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from agents.interface import Predictor
from knotgym.learning.resuming import open_run_folder, resumed_state, save_run


class TrainingRun:
    """`settings` have `steps` and `checkpoint_every`, and `network` has the `config` that rebuilds it."""

    def __init__(
        self, model: str, settings: Any, network: Any, optimizers: Sequence[torch.optim.Optimizer]
    ) -> None:
        self.model, self.settings, self.network, self.optimizers = model, settings, network, optimizers
        self.steps, self._started = 0, time.process_time()
        if state := resumed_state(model, settings):
            network.load_state_dict(state["network"])
            for optimizer, stored in zip(optimizers, state["optimizers"], strict=True):
                optimizer.load_state_dict(stored)
            self.steps, self._started = state["steps"], self._started - 60 * state["cpu_minutes"]
        self._saved = self.steps

    def open(self, name: str) -> None:
        """Make the folder. Call it last, so that a run which cannot start leaves none."""
        self.folder = open_run_folder(name, self.settings)
        if not self.settings.resume:
            self._save()
        print(f"Training into {self.folder}")

    def reach(self, steps: int) -> None:
        self.steps = steps
        if steps >= min(self._saved + self.settings.checkpoint_every, self.settings.steps):
            self._save()

    def _save(self) -> None:
        minutes, self._saved = (time.process_time() - self._started) / 60, self.steps
        record = {"settings": self.settings.to_config(), "steps": self.steps, "cpu_minutes": minutes}
        learnt = {
            "network": self.network.state_dict(),
            "optimizers": [each.state_dict() for each in self.optimizers],
        }
        save_run(self.folder, self.model, self.network, self.network.config | record, record | learnt)


def staggered_reset(envs: Any, agent: Predictor, moves: int, rng: np.random.Generator) -> tuple[Any, Any]:
    """Reset, and let `agent` play up to so many moves in each env, so that every batch mixes sizes."""
    observations, info = envs.reset(seed=int(rng.integers(2**62)))
    restarts = rng.integers(moves, size=envs.num_envs)
    for move in range(restarts.min(), moves):
        envs.step(agent.predict(observations, action_masks=info["action_mask"])[0])
        observations, info = envs.reset(options={"reset_mask": restarts == move})
    return observations, info
