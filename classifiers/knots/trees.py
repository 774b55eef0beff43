"""Structured attention: heads that sum over all the spanning trees of a graph with learned weights.

The graph has one node for each row. A row points to the row before it along the knot, and to every row
whose vertical edge it passes under. Kirchhoff's matrix-tree theorem gives the sum as a determinant.

Some weights make that sum the Alexander polynomial at a point. The weights start as noise,
and the sum is then no invariant: training has to find them, from class labels alone.
"""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from classifiers.knots.geometry import crossing_signs

EMPTY, POSITIVE, NEGATIVE, START = range(4)  # the kinds of cell; a row starts at its O
MAX_LEVEL = 10
_ALL = slice(None)
_STARTING_NOISE = 0.15
_ANGLES = 0.4, 1.8  # learned angles crowd together near 0.5, where many knots look alike


def soften(logarithms: Tensor) -> Tensor:
    """Level off at -1, so that a nearly singular matrix gives no huge gradient."""
    return nn.functional.softplus(logarithms + 1, beta=2) - 1


class TreeHeads(nn.Module, ABC):
    crossings: Tensor  # learned, [head, ...]

    @abstractmethod
    def weights(self, levels: Tensor) -> Tensor:
        """Complex [head, kind of cell but EMPTY, len(levels)]."""

    def forward(self, diagrams: Tensor, heads: Tensor | slice = _ALL) -> Tensor:
        """[batch, head]: the logarithm of each sum's absolute value, softened near zero."""
        (x, o), size = diagrams[..., None].unbind(1), diagrams.shape[-1]
        columns = torch.arange(size, device=x.device)
        signs = crossing_signs(diagrams)
        kinds = POSITIVE * (signs > 0) + NEGATIVE * (signs < 0) + START * (columns == o)
        # A cell's level adds the signs of the crossings that follow it in its row.
        running = signs.cumsum(-1)
        levels = torch.where(o < x, running[..., -1:] - running, running - signs)
        weights = self.weights(torch.arange(-size, size, device=x.device))[heads]
        table = nn.functional.pad(weights, (0, 0, 1, 0))  # an empty cell weighs nothing
        entries = (kinds * 2 * size + levels + size)[:, 1:]  # the top row is the root
        edges = table.flatten(1).index_select(1, entries.flatten()).unflatten(1, entries.shape)
        # A column stands for the row that holds its X, so the X's are the Laplacian's diagonal.
        laplacian = edges.scatter(-1, x[:, 1:].expand(len(edges), -1, -1, -1), -edges.sum(-1, keepdim=True))
        # Each row adds up to zero, so it does not matter which column is left out.
        return soften(torch.linalg.slogdet(laplacian[..., 1:]).logabsdet.T)


class TabulatedHeads(TreeHeads):
    """Each level has weights of its own. Those of the rarer levels stay rough, so large diagrams suffer."""

    def __init__(self, heads: int) -> None:
        super().__init__()
        levels = 2 * MAX_LEVEL + 1
        # By level: a complex weight for each sign of crossing, and a phase for the edge along the knot.
        self.crossings = nn.Parameter(_STARTING_NOISE * torch.randn(heads, 2, levels, 2))
        self.phases = nn.Parameter(_STARTING_NOISE * torch.randn(heads, levels))

    def weights(self, levels: Tensor) -> Tensor:
        table = torch.cat([torch.view_as_complex(self.crossings), (1j * self.phases[:, None]).exp()], 1)
        return table[..., levels.clamp(-MAX_LEVEL, MAX_LEVEL) + MAX_LEVEL]


class RotaryHeads(TreeHeads):
    """Weights turn by a fixed angle with each level, so what small diagrams teach holds for large ones."""

    angles: Tensor

    def __init__(self, heads: int) -> None:
        super().__init__()
        self.crossings = nn.Parameter(_STARTING_NOISE * torch.randn(heads, 2, 2))  # complex, at level 0
        self.register_buffer("angles", torch.linspace(*_ANGLES, heads))

    def weights(self, levels: Tensor) -> Tensor:
        at_level_0 = nn.functional.pad(torch.view_as_complex(self.crossings), (0, 1), value=1)
        return at_level_0[..., None] * (1j * self.angles[:, None, None] * levels).exp()
