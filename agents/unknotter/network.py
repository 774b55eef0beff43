"""A network that passes messages between a grid's lines, and so runs at any size."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from agents.interface import Moves
from agents.unknotter.settings import MAX_LAYERS, MAX_WIDTH
from agents.wires import trade
from knotgym.checks import check_integer
from knotgym.grid.features import BY_BLOCKERS, DIAGRAM_FEATURES, MOVE_FEATURES
from knotgym.grid.features.lines import LINE_FEATURES, PORTS, describe_lines
from knotgym.learning.weights import Config

MODEL = "line-network"  # the name in weights and checkpoints; other features would need another
_REMOVAL = 18.0  # a destabilisation's logit before training


class Graph(NamedTuple):
    """`describe_lines` as tensors. The lines that fill the last block belong to one more, empty diagram."""

    owners: Tensor
    features: Tensor
    wires: Tensor
    advances: Tensor  # [2, pairs], in both directions: goals write on channel 0 of a line, and moves on 1
    slots: Tensor
    diagram_features: Tensor


def graph_of(moves: Moves, device: torch.device | None = None, block: int = 1) -> Graph:
    """Its lines come in whole blocks."""
    lines = describe_lines(moves.diagrams, moves.sizes, moves.owners, moves.actions, moves.features)
    count, spare = len(lines.owners), -len(lines.owners) % block
    channels = 2 * lines.advances + [[0], [1]]
    arrays = (
        np.append(lines.owners, np.full(spare, len(moves.sizes))),
        np.vstack([lines.features, np.zeros((spare, LINE_FEATURES), np.float32)]),
        np.append(lines.wires, np.arange(PORTS * count, PORTS * (count + spare))),
        np.hstack([channels, channels[::-1]]),
        lines.slots,
        np.vstack([moves.diagram_features, np.zeros(DIAGRAM_FEATURES, np.float32)]),
    )
    return Graph(*(torch.as_tensor(array, device=device) for array in arrays))


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.message = message = width // PORTS
        self.to_neighbours = nn.Linear(width, PORTS * message, False)
        self.to_goals = nn.Linear(width, 2 * message, False)
        self.mix = nn.Linear(width + (PORTS + 2) * message, 2 * width)
        self.out = nn.Linear(2 * width, width, False)
        self.out.weight.data *= 0.3

    def forward(self, lines: Tensor, graph: Graph) -> Tensor:
        from_neighbours = trade(self.to_neighbours(lines), graph.wires)
        (senders, receivers), sent = graph.advances, self.to_goals(lines).view(-1, self.message)
        from_goals = graph.features.new_zeros(sent.shape)
        from_goals.index_add_(0, receivers, sent.index_select(0, senders).float(), alpha=0.5)
        received = torch.cat([lines, from_neighbours, from_goals.view(len(lines), -1).to(lines)], 1)
        return lines + self.out(self.mix(received).relu_())


class LineNetwork(nn.Module):
    def __init__(self, width: int = 48, layers: int = 3) -> None:
        super().__init__()
        self.config = {
            "width": check_integer("width", width, PORTS, MAX_WIDTH),
            "layers": check_integer("layers", layers, 1, MAX_LAYERS),
        }
        self.line_in, self.diagram_in = (
            nn.Linear(LINE_FEATURES, width, False),
            nn.Linear(DIAGRAM_FEATURES, width),
        )
        self.layers = nn.ModuleList(_Layer(width) for _ in range(layers))
        self.broadcast = nn.Linear(width, width, False)
        self.head = nn.Linear(
            width, 3, False
        )  # an exchange's logit, a destabilisation's, and a share of the value
        self.head.weight.data *= 0.05
        self.direct = nn.Linear(LINE_FEATURES, 1, False)
        self.in_locks = nn.Linear(MOVE_FEATURES, 1, False)  # all that scores exchanges while no goal is open
        self.value = nn.Sequential(nn.Linear(width + DIAGRAM_FEATURES, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, moves: Moves) -> tuple[Tensor, Tensor]:
        """The moves' logits [moves], and the diagrams' values [diagrams, 1]."""
        return self.assess(graph_of(moves, self.head.weight.device))

    def assess(self, graph: Graph, bfloat16: bool = False) -> tuple[Tensor, Tensor]:
        wholes, owners = graph.diagram_features, graph.owners
        counts = torch.bincount(owners, minlength=len(wholes)).clamp(min=1)[:, None]

        def total(lines: Tensor) -> Tensor:
            return wholes.new_zeros(len(wholes), lines.shape[1]).index_add_(0, owners, lines.float())

        def spread(diagrams: Tensor, lines: Tensor) -> Tensor:
            return lines + diagrams.float().index_select(0, owners).to(lines)

        with torch.autocast(wholes.device.type, torch.bfloat16, enabled=bfloat16):
            lines = spread(self.diagram_in(wholes), self.line_in(graph.features))
            for layer in self.layers[:-1]:
                lines = layer(lines, graph)
            lines = self.layers[-1](spread(self.broadcast(total(lines) / counts), lines), graph).float()

        exchanges, removals, shares = self.head(lines).unbind(1)
        is_locked = wholes[:, BY_BLOCKERS].index_select(0, owners) == 0
        when_open = 3 * exchanges + self.direct(graph.features)[:, 0]
        when_locked = self.in_locks(graph.features[:, :MOVE_FEATURES])[:, 0]
        logits = torch.stack([when_locked.where(is_locked, when_open), removals + _REMOVAL], 1)
        values = 2 * total(shares[:, None]) + 5 * self.value(torch.cat([total(lines) / counts, wholes], 1))
        return logits.flatten().index_select(0, graph.slots), values[:-1]


def build(config: Config) -> LineNetwork:
    return LineNetwork(config["width"], config["layers"])
