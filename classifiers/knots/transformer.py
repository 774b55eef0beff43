"""Our own model: spanning-tree heads, softmax attention or both, and a small network that reads them."""

import torch
from torch import Tensor, nn

from classifiers.knots.attention import AttentionLayers
from classifiers.knots.trees import TreeHeads
from knotgym.knots.table import PAPER_CLASSES

_READOUT_WIDTH = 128


class Transformer(nn.Module):
    def __init__(self, trees: int, layers: int, width: int) -> None:
        super().__init__()
        self.encoders = nn.ModuleDict()
        if trees:
            self.encoders["trees"] = TreeHeads(trees)
        if layers:
            self.encoders["attention"] = AttentionLayers(layers, width)
        self.readout = nn.Sequential(
            nn.Linear(trees + (width if layers else 0), _READOUT_WIDTH),
            nn.GELU(),
            nn.Linear(_READOUT_WIDTH, _READOUT_WIDTH),
            nn.GELU(),
            nn.Linear(_READOUT_WIDTH, PAPER_CLASSES),
        )

    def forward(self, diagrams: Tensor) -> Tensor:
        """Logits [batch, 36] of diagrams [batch, 2, size]."""
        return self.readout(torch.cat([encoder(diagrams) for encoder in self.encoders.values()], -1))
