"""A small network that scores each move from its own features, and so runs at any size."""

import torch
from torch import Tensor, nn

from agents.interface import Moves
from agents.settings import MAX_WIDTH
from knotgym.checks import check_integer
from knotgym.grid.features import DIAGRAM_FEATURES, MOVE_FEATURES

MODEL = "move-scorer"  # the name in weights and checkpoints; other features would need another


class MoveScorer(nn.Module):
    """Two layers on each move's features. The second also sees the mean of the first over the diagram."""

    def __init__(self, width: int = 64) -> None:
        super().__init__()
        self.width = check_integer("width", width, 1, MAX_WIDTH)
        self.config = {"width": self.width}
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
