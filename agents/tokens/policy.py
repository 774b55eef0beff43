"""The token network as an SB3 policy and as an agent."""

from typing import Any

import numpy as np
import torch
from gymnasium.spaces import Space
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.type_aliases import GymEnv, Schedule
from torch import Tensor, nn

from agents.fine_tuning import maskable_ppo_from
from agents.interface import Actions, Agent, Masks, is_for_one_diagram
from agents.tokens.network import TokenNetwork
from knotgym.grid.tokens import tokens

_LINES_AT_ONCE = 4096  # an agent's batches stay within the processor's cache


def _assess_plain(network: TokenNetwork, observations: NDArray[Any]) -> tuple[Tensor, Tensor]:
    """From a knot env's own observations: logits in the env's own numbering, and values."""
    device = network.score.weight.device
    features, neighbours, actions = (torch.as_tensor(each, device=device) for each in tokens(observations))
    logits, values = network(features, neighbours)
    return torch.empty_like(logits).scatter(1, actions, logits), values


class _Extractor(BaseFeaturesExtractor):
    """Its features are the logits and then the value, so that no weight of the policy depends on the size."""

    def __init__(self, observation_space: Space[Any], **config: int) -> None:
        super().__init__(observation_space, features_dim=1)  # which only SB3's own heads would read
        self.network = TokenNetwork(**config)

    def forward(self, observations: Tensor | dict[str, Tensor]) -> Tensor:
        if isinstance(observations, dict):
            return torch.cat(self.network(observations["features"], observations["neighbours"]), 1)
        return torch.cat(_assess_plain(self.network, observations.cpu().numpy()), 1)


class _Split(nn.Module):
    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(features), self.forward_critic(features)

    def forward_actor(self, features: Tensor) -> Tensor:
        return features[:, :-1]

    def forward_critic(self, features: Tensor) -> Tensor:
        return features[:, -1:]


class TokenPolicy(MaskableActorCriticPolicy):
    """`MaskablePPO(TokenPolicy, env)`, for KnotDiagram-v0 or a tier, with or without `TokenObservation`.

    `policy_kwargs={"features_extractor_kwargs": {"width": 64, "layers": 6}}` sizes the network.
    """

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["features_extractor_class"] = _Extractor
        super().__init__(*args, **kwargs)

    @property
    def network(self) -> TokenNetwork:
        return self.features_extractor.network  # type: ignore[return-value]

    def _build(self, lr_schedule: Schedule) -> None:
        lines = getattr(self.observation_space, "spaces", {}).get("features", self.observation_space)
        if not is_for_one_diagram(lines, self.action_space):
            raise ValueError("TokenPolicy plays KnotDiagram-v0 and the unknot tiers, plain or as tokens")
        self.mlp_extractor: Any = _Split()
        self.action_net = self.value_net = nn.Identity()  # type: ignore[assignment]
        settings: dict[str, Any] = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)


class TokenAgent(Agent):
    """Plays on a knot env's own observations, as the `TokenPolicy` with this network does."""

    def __init__(self, network: TokenNetwork, seed: int | None = None) -> None:
        super().__init__(seed)
        self.network = network

    @torch.inference_mode()
    def act(self, observations: NDArray[Any], masks: Masks, deterministic: bool) -> Actions:
        count = max(1, _LINES_AT_ONCE // observations.shape[1])
        parts = np.split(observations, range(count, len(observations), count))
        logits = torch.cat([_assess_plain(self.network, part)[0] for part in parts]).cpu().numpy()
        scores = np.full(masks.shape, -np.inf)
        scores[masks] = logits[masks] + (0 if deterministic else self.rng.gumbel(size=masks.sum()))
        return scores.argmax(1)

    def to_maskable_ppo(self, env: GymEnv | str, **settings: Any) -> MaskablePPO:
        """A new `MaskablePPO(TokenPolicy, env, **settings)` that starts from a copy of these weights."""
        shape = {"features_extractor_kwargs": self.network.config}
        return maskable_ppo_from(self.network, TokenPolicy, shape, env, settings)
