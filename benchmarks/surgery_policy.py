"""A small MaskablePPO policy for the surgery envs, whose weights all lines share.

A line sees only how far, round the torus, its markers and the next line's are from each other and from the
other ends of their edges. It makes no move and reads no invariant.
"""

from typing import Any

import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from torch import Tensor, nn

from knotgym.envs.surgery import SurgeryGame
from knotgym.grid.kinds import KINDS

FAMILY_OF = {kind.name: kind.family for kind in KINDS}
FAMILIES = sorted(set(FAMILY_OF.values()))
OFFSETS, FARTHEST, WIDTH = 8, 5, 16


class LineNetwork(nn.Module):
    def __init__(self, game: SurgeryGame) -> None:
        super().__init__()
        self.side, self.latent_dim_pi, self.latent_dim_vf = game.max_size, int(game.action_space.n), WIDTH
        moves = list(map(game.move_of, range(self.latent_dim_pi)))
        self.lines = torch.tensor([self.side * ("column" in move.kind) + (move.line or 0) for move in moves])
        self.families = torch.tensor([FAMILIES.index(FAMILY_OF[move.kind]) for move in moves])
        self.embed, self.score = (
            nn.Linear(OFFSETS * (2 * FARTHEST + 1), WIDTH),
            nn.Linear(WIDTH, len(FAMILIES)),
        )
        with torch.no_grad():  # most legal moves are stabilisations, which would fill the first rollouts
            self.score.bias[FAMILIES.index("stabilise")] = -4
        self.value = nn.Sequential(nn.Linear(2, WIDTH), nn.Tanh())

    def offsets(self, observations: Tensor) -> Tensor:
        """[count, axis, offset, line], each from 0 to 2 * FARTHEST."""
        rows = observations[:, : 2 * self.side].long().view(-1, 2, self.side)
        size, line = (rows[:, 0] >= 0).sum(1).view(-1, 1, 1, 1), torch.arange(self.side)
        rows = torch.where(rows < 0, line, rows)
        ends = torch.stack([rows, rows.argsort(2)], 1)  # [count, axis, marker, line]
        far, following = ends.flip(1, 2).gather(3, ends), ((line + 1) % size).expand_as(ends)
        next_ends, next_far = ends.gather(3, following), far.gather(3, following)
        gaps = torch.cat([far - line, next_far - line, next_ends - ends, next_ends.flip(2) - ends], 2)
        return ((gaps + size // 2) % size - size // 2).clamp(-FARTHEST, FARTHEST) + FARTHEST

    def forward_actor(self, observations: Tensor) -> Tensor:
        places = self.offsets(observations).transpose(2, 3) + (2 * FARTHEST + 1) * torch.arange(OFFSETS)
        one_hot = torch.zeros(*places.shape[:3], self.embed.in_features).scatter_(3, places, 1.0)
        scores = self.score(self.embed(one_hot).relu()).flatten(1)
        return scores.index_select(1, len(FAMILIES) * self.lines + self.families)

    def forward_critic(self, observations: Tensor) -> Tensor:
        fullness = (observations[:, : self.side] >= 0).float().mean(1)
        return self.value(torch.stack([4 * fullness, 0.5 ** observations[:, 2 * self.side]], 1))

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(observations), self.forward_critic(observations)


class SharedLinePolicy(MaskableActorCriticPolicy):
    def __init__(self, *arguments: Any, game: SurgeryGame, **settings: Any) -> None:
        self.game = game
        super().__init__(*arguments, ortho_init=False, **settings)
        self.action_net = nn.Identity()
        for parameter in self.value_net.parameters():  # a critic that starts too hopeful teaches stalling
            nn.init.zeros_(parameter)

    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = LineNetwork(self.game)  # type: ignore[assignment]
