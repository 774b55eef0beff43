"""Masked PPO in one file, on the vector env of any knotgym id. Copy it and change it.

The network and the loss are those of MaskablePPO's `MlpPolicy`. docs/training-agents.md has the results.
"""

# ruff: noqa: E402
import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from knotgym.extras import require_learn_extra

require_learn_extra()

import gymnasium as gym
import numpy as np
import torch
import tyro
from numpy.typing import ArrayLike
from torch import Tensor, nn
from tqdm import tqdm

from knotgym.checks import check_integer
from knotgym.learning.command import learning_command
from knotgym.learning.resuming import check_finite
from knotgym.learning.runs import new_run_folder
from knotgym.learning.settings import check_positive
from knotgym.learning.weights import WEIGHTS_FILE, Config, save_weights

MODEL = "masked-mlp"  # the name in weights
_ILLEGAL = -1e8  # the logit of a masked action


@dataclass(frozen=True)
class Settings:
    env_id: str = "UnknotEasy-v0"
    """Any knotgym id."""
    steps: int = 100_000
    """Env steps, over all envs, rounded up to whole rollouts."""
    envs: int = 256
    """Episodes played at once."""
    rollout: int = 8
    """Steps of each env between updates."""
    epochs: int = 2
    """Passes over each rollout."""
    batch_size: int = 512
    """Steps in a gradient step."""
    learning_rate: float = 3e-3
    """Adam's."""
    gamma: float = 0.99
    """The discount."""
    gae_lambda: float = 0.95
    """0 trusts the critic, and 1 the rewards."""
    clip: float = 0.2
    """How far an action's probability may move, as a ratio, before its gradient stops."""
    entropy_weight: float = 0.0
    """The bonus for entropy in the loss."""
    value_weight: float = 0.5
    """The weight of the critic's squared error in the loss."""
    max_grad_norm: float = 0.5
    """Longer gradients are scaled down to this."""
    width: int = 64
    """Units in each hidden layer."""
    seed: int = 0
    """Fixes the starting weights, the episodes and the moves."""

    def __post_init__(self) -> None:
        for name in ("envs", "rollout", "epochs", "batch_size"):
            check_integer(name, getattr(self, name), 1, 2**24)
        check_integer("width", self.width, 1, 2**13)
        check_integer("steps", self.steps, 1, 10**12)
        check_integer("seed", self.seed, 0, 2**32 - 1)
        for name in ("learning_rate", "clip", "value_weight", "max_grad_norm"):
            check_positive(name, getattr(self, name))
        for name in ("gamma", "gae_lambda", "entropy_weight"):
            if not 0 <= getattr(self, name) <= 1:
                raise ValueError(f"{name} must be from 0 to 1, not {getattr(self, name)}")


def _mlp(inputs: int, width: int, outputs: int, last_gain: float) -> nn.Sequential:
    layers = nn.Linear(inputs, width), nn.Linear(width, width), nn.Linear(width, outputs)
    for layer, gain in zip(layers, (math.sqrt(2), math.sqrt(2), last_gain), strict=True):
        nn.init.orthogonal_(layer.weight, gain)
        nn.init.zeros_(layer.bias)
    return nn.Sequential(layers[0], nn.Tanh(), layers[1], nn.Tanh(), layers[2])


class ActorCritic(nn.Module):
    def __init__(self, shape: Sequence[int], actions: int, width: int) -> None:
        super().__init__()
        self.shape, self.actions, self.width = tuple(shape), actions, width
        self.actor = _mlp(math.prod(shape), width, actions, 0.01)
        self.critic = _mlp(math.prod(shape), width, 1, 1.0)

    def logits(self, observations: Tensor, masks: Tensor) -> Tensor:
        """From flat observations [count, inputs] and booleans [count, actions]."""
        return torch.where(masks, self.actor(observations), _ILLEGAL)


def sample(logits: Tensor, generator: torch.Generator) -> Tensor:
    """[count, 1]. It draws one random number a row, where `Categorical` draws one an action."""
    totals = logits.softmax(1).cumsum(1)
    return torch.searchsorted(totals, totals[:, -1:] * (1 - torch.rand(len(totals), 1, generator=generator)))


def advantages_of(
    rewards: Tensor, values: Tensor, terminated: Tensor, ended: Tensor, gamma: float, gae_lambda: float
) -> Tensor:
    """Generalised advantage estimates [rollout, envs]. `values` has one more row, for the last states.

    The env resets a step after an episode ends, so the next value is the final state's, as truncation needs.
    """
    advantages = rewards + gamma * values[1:] * ~terminated - values[:-1]
    for step in reversed(range(len(rewards) - 1)):
        advantages[step] += gamma * gae_lambda * ~ended[step] * advantages[step + 1]
    return advantages


def train(settings: Settings, on_update: Callable[[ActorCritic, int, float], object]) -> ActorCritic:
    """`on_update` is given the network, the steps so far, and the mean return of the latest episodes."""
    envs = gym.make_vec(settings.env_id, settings.envs, autoreset_mode="NextStep")
    first, info = envs.reset(seed=settings.seed)
    if "action_mask" not in info:
        raise ValueError(f'{settings.env_id} gives no info["action_mask"]')
    generator = torch.manual_seed(settings.seed)
    network = ActorCritic(first.shape[1:], info["action_mask"].shape[1], settings.width)
    parameters = list(network.parameters())
    optimizer = torch.optim.Adam(parameters, settings.learning_rate, eps=1e-5, fused=True)

    # Row t of these is what an env was in before step t, and the last row starts the next rollout.
    states = (settings.rollout + 1, settings.envs)
    observations = torch.zeros(*states, first[0].size)
    masks = torch.zeros(*states, network.actions, dtype=torch.bool)
    ended = torch.zeros(states, dtype=torch.bool)
    observations.numpy()[-1], masks.numpy()[-1] = first.reshape(settings.envs, -1), info["action_mask"]
    # Row t of these is step t.
    moves = (settings.rollout, settings.envs)
    actions, old_log_probs = torch.zeros(*moves, 1, dtype=torch.int64), torch.zeros(*moves, 1)
    rewards, terminated = torch.zeros(moves), torch.zeros(moves, dtype=torch.bool)
    steps, earned, returns = 0, np.zeros(settings.envs), deque[float](maxlen=1000)

    while steps < settings.steps:
        # Play.
        observations[0], masks[0], ended[0] = observations[-1], masks[-1], ended[-1]
        with torch.no_grad():
            for step in range(settings.rollout):
                logits = network.logits(observations[step], masks[step])
                actions[step] = chosen = sample(logits, generator)
                old_log_probs[step] = logits.log_softmax(1).gather(1, chosen)
                seen, reward, termination, truncation, info = envs.step(chosen.numpy()[:, 0])
                observations.numpy()[step + 1] = seen.reshape(settings.envs, -1)
                masks.numpy()[step + 1] = info["action_mask"]
                ended.numpy()[step + 1] = done = termination | truncation
                rewards.numpy()[step], terminated.numpy()[step] = reward, termination
                earned += reward
                returns.extend(earned[done].tolist())
                earned[done] = 0
            values = network.critic(observations)[..., 0]
        advantages = advantages_of(
            rewards, values, terminated, ended[1:], settings.gamma, settings.gae_lambda
        )

        # Learn, but not from the steps that only reset an env.
        played = (~ended[:-1]).flatten().nonzero()[:, 0]
        rollout = observations, masks, actions, old_log_probs, advantages, advantages + values[:-1]
        for _ in range(settings.epochs if len(played) else 0):
            shuffled = played[torch.randperm(len(played), generator=generator)]
            for batch in shuffled.tensor_split(math.ceil(len(played) / settings.batch_size)):
                seen, legal, action, old_log_prob, advantage, target = (
                    each.flatten(0, 1).index_select(0, batch) for each in rollout
                )
                logits = network.logits(seen, legal)
                log_probs = logits.log_softmax(1)
                ratio = (log_probs.gather(1, action) - old_log_prob).exp()[:, 0]
                if len(batch) > 1:
                    advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
                clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
                loss = -torch.min(ratio * advantage, clipped * advantage).mean()
                loss += settings.value_weight * nn.functional.mse_loss(network.critic(seen)[:, 0], target)
                if settings.entropy_weight:
                    loss += settings.entropy_weight * (logits.softmax(1) * log_probs).sum(1).mean()
                optimizer.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(parameters, settings.max_grad_norm, foreach=True)
                optimizer.step()

        steps += len(played)
        check_finite(parameters, steps)
        on_update(network, steps, float(np.mean(returns)) if returns else math.nan)
    return network


def build(config: Config) -> ActorCritic:
    return ActorCritic(config["shape"], config["actions"], config["width"])


class MlpAgent:
    """Plays a trained network, in envs with the spaces that it trained on."""

    def __init__(self, network: ActorCritic, seed: int | None = None) -> None:
        self.network = network
        self.generator = torch.Generator().manual_seed(int(np.random.default_rng(seed).integers(2**63)))

    @torch.inference_mode()
    def predict(
        self,
        observation: ArrayLike,
        state: object = None,
        episode_start: object = None,
        deterministic: bool = False,
        action_masks: ArrayLike | None = None,
    ) -> tuple[Any, None]:
        """As SB3's: the action for one observation, or the actions for a batch."""
        observations, shape = torch.tensor(np.asarray(observation, np.float32)), self.network.shape
        if shape not in (observations.shape, observations.shape[1:]):
            raise ValueError(f"this agent reads observations {list(shape)}, not {list(observations.shape)}")
        batch = observations.shape[: -len(shape)]
        if np.shape(action_masks) != (*batch, self.network.actions):  # type: ignore[arg-type]
            raise ValueError(f"predict needs action_masks of shape {[*batch, self.network.actions]}")
        masks = torch.tensor(np.asarray(action_masks, np.bool_)).reshape(-1, self.network.actions)
        logits = self.network.logits(observations.reshape(-1, math.prod(shape)), masks)
        actions = logits.argmax(1) if deterministic else sample(logits, self.generator)
        return actions.reshape(batch).numpy()[()], None


def main(settings: tyro.conf.OmitArgPrefixes[Settings], out: Path | None = None) -> None:
    """Train masked PPO on a knotgym env.

    Args:
        out: A new or empty folder for the weights. By default, the first free runs/masked-ppo-N.
    """
    ids = [name for name, spec in gym.registry.items() if str(spec.entry_point).startswith("knotgym.")]
    if settings.env_id not in ids:
        raise ValueError(f"there is no env {settings.env_id!r} in knotgym, which has {', '.join(ids)}")
    torch.set_num_threads(1)  # the matrices are too small to share
    path = new_run_folder("masked-ppo", out) / WEIGHTS_FILE
    with tqdm(total=settings.steps, unit=" steps", unit_scale=True, mininterval=1) as bar:

        def report(network: ActorCritic, steps: int, mean_return: float) -> None:
            bar.set_postfix_str(f"mean return {mean_return:.2f}", refresh=False)
            # Whenever the bar is drawn, so that a run which is stopped keeps what it has learnt.
            if bar.update(min(steps, settings.steps) - bar.n) or steps >= settings.steps:
                config = {"shape": network.shape, "actions": network.actions, "width": network.width}
                record = {"settings": asdict(settings), "steps": steps}
                save_weights(path, MODEL, config | record, network.state_dict())

        train(settings, report)
    print(f"Wrote {path}")


if __name__ == "__main__":
    with learning_command():
        tyro.cli(main)
