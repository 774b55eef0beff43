"""A network that values the result of each surgery, as an agent and as an SB3 policy. It runs at any size."""

import math
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import GymEnv, Schedule
from torch import Tensor, nn

from agents.fine_tuning import maskable_ppo_from
from agents.interface import Masks
from agents.surgeon.features import FEATURES, Surgeries, describe_surgeries
from agents.surgeon.wandering import WEIGHTS, Scores, WanderAgent, kinds_of_actions, offers, read_observations
from knotgym.checks import check_integer
from knotgym.envs.arguments import check_choice
from knotgym.envs.surgery_pools import FILES
from knotgym.learning.weights import Config

MODEL = "surgery-value"  # the name in weights; other features would need another
MAX_WIDTH = 4096
# Play that costs c is worth BASE ** -c. The env's prize has the base 2, which cares less for the least cost.
BASE = 4
_LAST_RESORT, _ILLEGAL = -1e4, -1e8  # logits: of surgeries that are not worth a look, and of masked moves
_SHARPNESS = 20.0  # logits for a unit of cost
_LEAST_LOGIT = -2.5  # of a diagram's best surgery, or a walk from an overrated knot would never end


def squashed(features: Tensor) -> Tensor:
    return features.abs().log1p_().copysign_(features)


class SurgeryValue(nn.Module):
    """What play from a result is worth, as a share of what its lower bound allows."""

    centre: Tensor
    spread: Tensor

    def __init__(self, env_id: str, width: int = 128) -> None:
        super().__init__()
        check_choice("env_id", env_id, FILES)
        self.env_id, self.width = env_id, check_integer("width", width, 1, MAX_WIDTH)
        self.register_buffer("centre", torch.zeros(FEATURES))
        self.register_buffer("spread", torch.ones(FEATURES))
        self.layers = nn.Sequential(
            nn.Linear(FEATURES, width),
            nn.ReLU(inplace=True),
            nn.Linear(width, width),
            nn.ReLU(inplace=True),
            nn.Linear(width, width),
            nn.ReLU(inplace=True),
            nn.Linear(width, 1),
        )

    @property
    def is_slicing(self) -> bool:
        return self.env_id == "SliceGenus-v0"

    def check_game(self, masks: Masks, kinds: NDArray[np.int64]) -> None:
        if offers(masks, kinds, "cross" if self.is_slicing else "saddle"):
            raise ValueError(f"this agent plays {self.env_id}, but the legal moves are another env's")

    def forward(self, features: Tensor) -> Tensor:
        """The share's logit [rows], from [rows, FEATURES]."""
        return self.layers(squashed(features).sub_(self.centre).div_(self.spread))[:, 0]

    def score(self, surgeries: Surgeries) -> Tensor:
        """For each row, the logarithm to BASE of what play from there is worth, counting its own cost."""
        features, least_costs = (
            torch.as_tensor(array, device=self.centre.device)
            for array in (surgeries.features, surgeries.rows["least_cost"].copy())
        )
        return nn.functional.logsigmoid(self(features)) / math.log(BASE) - least_costs


def build(config: Config) -> SurgeryValue:
    return SurgeryValue(config["env_id"], config["width"])


class SurgeryPolicy(MaskableActorCriticPolicy):
    """`MaskablePPO(SurgeryPolicy, env, policy_kwargs={"env_id": "Unknotting-v0"})`.

    It walks as `WanderAgent` does, but has no memory: a surgery's odds grow with its score over the
    diagram's own.
    """

    def __init__(self, *args: Any, env_id: str, width: int = 128, **kwargs: Any) -> None:
        self.env_id, self.width = env_id, width
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        self.network = SurgeryValue(self.env_id, self.width)
        logits = torch.tensor(WEIGHTS, dtype=torch.float32).log()
        self.kind_logits = nn.Parameter(logits.nan_to_num(neginf=0))
        self.critic = nn.Linear(1, 1)  # the network's values are not the env's discounted returns
        nn.init.ones_(self.critic.weight)
        nn.init.zeros_(self.critic.bias)
        settings: dict[str, Any] = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"env_id": self.env_id, "width": self.width}

    def _assess(self, obs: Any, action_masks: Any) -> tuple[MaskableDistribution, Tensor]:
        kinds = kinds_of_actions(int(self.action_space.n))  # type: ignore[attr-defined]
        batch = read_observations(obs.cpu().numpy(), len(kinds))
        surgeries = describe_surgeries(batch.diagrams, batch.sizes, self.network.is_slicing)
        scores, real = self.network.score(surgeries), surgeries.actions < 0
        own = scores[surgeries.firsts]
        gains = scores.new_tensor(np.where(WEIGHTS[kinds], 0, _LAST_RESORT)).repeat(len(own), 1)
        owners = surgeries.owners[real]
        best = np.maximum.reduceat(np.where(real, scores.detach().cpu(), -np.inf), surgeries.firsts)
        par = torch.minimum(own, own.new_tensor(best) - _LEAST_LOGIT / _SHARPNESS)
        gains[owners, surgeries.actions[real]] = (
            _SHARPNESS * (scores - par[surgeries.owners])[torch.from_numpy(real)]
        )
        logits = gains + self.kind_logits[kinds]
        if action_masks is not None:
            masks = torch.as_tensor(action_masks, device=logits.device).reshape(logits.shape)
            self.network.check_game(masks.bool().cpu().numpy(), kinds)
            logits = torch.where(masks.bool(), logits, _ILLEGAL)
        values = self.critic((own.detach() - own.new_tensor(batch.costs)).exp2()[:, None])
        return self.action_dist.proba_distribution(action_logits=logits), values

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        distribution, values = self._assess(obs, action_masks)
        actions = distribution.get_actions(deterministic)
        return actions, values, distribution.log_prob(actions)

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        distribution, values = self._assess(obs, action_masks)
        return values, distribution.log_prob(actions), distribution.entropy()

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self._assess(obs, action_masks)[0]

    def predict_values(self, obs: Any) -> Tensor:
        return self._assess(obs, None)[1]


class Surgeon(WanderAgent):
    """A `WanderAgent` whose scores are a network's."""

    def __init__(self, network: SurgeryValue, seed: int | None = None, steps: int = 1000) -> None:
        super().__init__(seed, steps)
        self.network = network

    @torch.inference_mode()
    def score(self, surgeries: Surgeries) -> Scores:
        return self.network.score(surgeries).cpu().numpy()

    def is_slicing(self, masks: Masks, kinds: NDArray[np.int64]) -> bool:
        self.network.check_game(masks, kinds)
        return self.network.is_slicing

    def to_maskable_ppo(self, env: GymEnv | str, **settings: Any) -> MaskablePPO:
        """A new `MaskablePPO(SurgeryPolicy, env, **settings)` that starts from a copy of these weights."""
        shape = {"env_id": self.network.env_id, "width": self.network.width}
        return maskable_ppo_from(self.network, SurgeryPolicy, shape, env, settings)
