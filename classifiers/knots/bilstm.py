"""The two BiLSTMs: the paper's over the rows, and ours over the edges."""

import torch
from torch import Tensor, nn

from classifiers.knots.edges import EDGE_FEATURES, edge_features
from classifiers.knots.settings import dimension
from knotgym.learning.weights import Config

_COLUMNS_PER_UNIT = 4  # the scale of the inputs, which the paper does not give


class RowBiLSTM(nn.Module):
    """The paper's network: one bidirectional LSTM over the rows, mean pooling and a linear layer."""

    def __init__(self, width: int, dual: bool, outputs: int) -> None:
        super().__init__()
        self.dual = dual
        self.lstm = nn.LSTM(4 if dual else 2, width, batch_first=True, bidirectional=True)
        self.readout = nn.Linear(2 * width, outputs)

    def forward(self, diagrams: Tensor) -> Tensor:
        """[batch, outputs] of diagrams [batch, 2, size]."""
        numbers = torch.cat([diagrams, diagrams.argsort(-1)], 1) if self.dual else diagrams
        centred = (numbers.mT - (diagrams.shape[-1] - 1) / 2) / _COLUMNS_PER_UNIT
        return self.readout(self.lstm(centred)[0].mean(1))


class EdgeBiLSTM(nn.Module):
    """Bidirectional LSTMs along the knot, mean pooling and a two-layer readout."""

    def __init__(self, width: int, layers: int, outputs: int) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Linear(EDGE_FEATURES, width), nn.GELU())
        self.first = nn.LSTM(width, width, bidirectional=True)
        self.later = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(2 * width), nn.LSTM(2 * width, width, bidirectional=True))
            for _ in range(layers - 1)
        )
        self.mix = nn.Sequential(nn.LayerNorm(2 * width), nn.Linear(2 * width, 4 * width), nn.GELU())
        self.readout = nn.Linear(4 * width, outputs)

    def forward(self, diagrams: Tensor) -> Tensor:
        """[batch, outputs] of diagrams [batch, 2, size]."""
        states = self.first(self.embed(edge_features(diagrams)))[0]
        for layer in self.later:
            states = states + layer(states)[0]
        return self.readout(self.mix(states.mean(0)))


def build(config: Config, outputs: int) -> nn.Module:
    width = dimension(config, "width")
    if config.get("edges") and not config["dual"]:
        return EdgeBiLSTM(width, dimension(config, "layers"), outputs)
    return RowBiLSTM(width, config["dual"], outputs)
