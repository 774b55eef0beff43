"""A small network that scores every line's moves with the same weights, and so runs at any size."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.distributions import MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import GymEnv, Schedule
from torch import Tensor, nn

from agents.interface import Moves, ScoringAgent, moves_of
from agents.settings import MAX_WIDTH
from knotgym.checks import check_integer
from knotgym.grid.features import DIAGRAM_FEATURES, MOVE_FEATURES

MODEL = "move-scorer"  # the name in weights and checkpoints; other features would need another
_LAST_RESORT, _ILLEGAL = -1e4, -1e8  # logits: of translations and stabilisations, and of masked moves


class MoveScorer(nn.Module):
    """Two layers on each move's features. The second also sees the mean of the first over the diagram."""

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.width = check_integer("width", width, 1, MAX_WIDTH)
        self.move_in, self.diagram_in = (
            nn.Linear(MOVE_FEATURES, width, False),
            nn.Linear(DIAGRAM_FEATURES, width),
        )
        self.move_mix, self.diagram_mix = nn.Linear(width, width, False), nn.Linear(width, width)
        self.score = nn.Linear(width, 1, False)
        self.direct = nn.Linear(MOVE_FEATURES, 1, False)
        self.value = nn.Sequential(nn.Linear(width + DIAGRAM_FEATURES, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, moves: Moves) -> tuple[Tensor, Tensor]:
        """The moves' logits [moves], and the diagrams' values [diagrams, 1]."""
        owners, _, features, diagrams = (
            torch.as_tensor(a, device=self.score.weight.device) for a in moves[:4]
        )
        first = (self.move_in(features) + self.diagram_in(diagrams).index_select(0, owners)).relu_()
        counts = torch.bincount(owners, minlength=len(diagrams)).clamp(min=1)
        means = first.new_zeros(len(diagrams), self.width).index_add_(0, owners, first) / counts[:, None]
        second = (self.move_mix(first) + self.diagram_mix(means).index_select(0, owners)).relu_()
        logits = self.score(second) + self.direct(features)
        return logits[:, 0], self.value(torch.cat([means, diagrams], 1))


class LinePolicy(MaskableActorCriticPolicy):
    """`MaskablePPO(LinePolicy, env, policy_kwargs={"width": 64})`, for any knot environment."""

    def __init__(self, *args: Any, width: int = 64, **kwargs: Any) -> None:
        self.width = width
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Schedule) -> None:
        self.network = MoveScorer(self.width)
        settings: dict[str, Any] = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _get_constructor_parameters(self) -> dict[str, Any]:
        return super()._get_constructor_parameters() | {"width": self.width}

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

    def __init__(self, network: MoveScorer, seed: int | None = None, memory: bool = True) -> None:
        super().__init__(seed, memory)
        self.network = network

    @torch.inference_mode()
    def score(self, moves: Moves) -> NDArray[np.float32]:
        return self.network(moves)[0].cpu().numpy()

    def to_maskable_ppo(self, env: GymEnv | str, **settings: Any) -> MaskablePPO:
        """A new `MaskablePPO(LinePolicy, env, **settings)` that starts from a copy of these weights."""
        policy_kwargs = settings.pop("policy_kwargs", {}) | {"width": self.network.width}
        model = MaskablePPO(LinePolicy, env, policy_kwargs=policy_kwargs, **settings)
        model.policy.network.load_state_dict(self.network.state_dict())  # type: ignore[union-attr]
        return model
