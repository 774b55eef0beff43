"""The networks on engineered features, as an SB3 policy and as an agent. No weight depends on the size."""

from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import GymEnv, Schedule
from torch import Tensor

from agents.fine_tuning import maskable_ppo_from
from agents.interface import Moves, ScoringAgent, is_for_one_diagram, moves_of
from agents.move_scorer import MoveScorer
from agents.unknotter.network import LineNetwork

Network: TypeAlias = MoveScorer | LineNetwork

_LINES_AT_ONCE = 8192  # an agent's batches stay within the processor's cache
_LAST_RESORT, _ILLEGAL = -1e4, -1e8  # logits: of translations and stabilisations, and of masked moves


class LinePolicy(MaskableActorCriticPolicy):
    """`MaskablePPO(LinePolicy, env, policy_kwargs={"width": 64})`, for KnotDiagram-v0 or a tier.

    With `"layers"` too, it holds the unknotter's graph network in place of the small one.
    """

    def __init__(self, *args: Any, width: int = 64, layers: int | None = None, **kwargs: Any) -> None:
        self.width, self.layers = width, layers
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        if not is_for_one_diagram(self.observation_space, self.action_space):
            raise ValueError(
                "LinePolicy plays KnotDiagram-v0 and the unknot tiers, on their own observations"
            )
        self.network: Network = (
            LineNetwork(self.width, self.layers) if self.layers else MoveScorer(self.width)
        )
        settings: dict[str, Any] = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | self.network.config

    def _assess(self, obs: Any, action_masks: Any) -> tuple[Tensor, Tensor]:
        """The log probability of each action, and the values."""
        moves = moves_of(obs.cpu().numpy())
        scores, values = self.network(moves)
        return self._logits(moves, scores, action_masks).log_softmax(1), values

    def _logits(self, moves: Moves, scores: Tensor, action_masks: Any) -> Tensor:
        """[diagrams, actions]. SB3's distribution, built for each batch, is as slow as the network."""
        actions = int(self.action_space.n)  # type: ignore[attr-defined]
        logits = scores.new_full((len(moves.diagram_features), actions), _LAST_RESORT)
        logits[moves.owners, moves.actions] = scores
        if action_masks is None:
            return logits
        masks = torch.as_tensor(action_masks, device=logits.device).reshape(logits.shape)
        return torch.where(masks.bool(), logits, _ILLEGAL)

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self._assess(obs, action_masks)
        if deterministic:
            actions = log_probs.argmax(1, keepdim=True)
        else:
            totals = log_probs.softmax(1).cumsum(1)
            actions = torch.searchsorted(totals, totals[:, -1:] * (1 - torch.rand_like(values)))
        return actions[:, 0], values, log_probs.gather(1, actions)[:, 0]

    def evaluate_actions(
        self, obs: Tensor, actions: Tensor, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor | None]:
        log_probs, values = self._assess(obs, action_masks)
        return values, log_probs.gather(1, actions[:, None])[:, 0], -(log_probs.softmax(1) * log_probs).sum(1)

    def get_distribution(self, obs: Any, action_masks: Any = None) -> MaskableDistribution:
        return self.action_dist.proba_distribution(action_logits=self._assess(obs, action_masks)[0])

    def predict_values(self, obs: Any) -> Tensor:
        return self.network(moves_of(obs.cpu().numpy()))[1]


class NetworkAgent(ScoringAgent):
    """Without `memory`, it plays as the `LinePolicy` with this network does."""

    def __init__(self, network: Network, seed: int | None = None, memory: bool = True) -> None:
        super().__init__(seed, memory)
        self.network = network

    @torch.inference_mode()
    def score(self, moves: Moves) -> NDArray[np.float32]:
        parts = moves.split(max(1, _LINES_AT_ONCE // (2 * int(moves.sizes.max()))))
        return torch.cat([self.network(part)[0] for part in parts]).cpu().numpy()

    def to_maskable_ppo(self, env: GymEnv | str, **settings: Any) -> MaskablePPO:
        """A new `MaskablePPO(LinePolicy, env, **settings)` that starts from a copy of these weights."""
        return maskable_ppo_from(self.network, LinePolicy, self.network.config, env, settings)
