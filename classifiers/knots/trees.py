"""Structured attention: heads that sum over all the spanning trees of a graph with learned weights.

The graph has one node for each row. A row points to the row before it along the knot, and to every row
whose vertical edge it passes under. Kirchhoff's matrix-tree theorem gives the sum as a determinant.

Some tables of weights make that sum the Alexander polynomial at a point. The tables start as noise,
and the sum is then no invariant: training has to find them, from class labels alone.
"""

import torch
from torch import Tensor, nn

from classifiers.knots.geometry import crossing_signs

EMPTY, POSITIVE, NEGATIVE, START = range(4)  # the kinds of cell; a row starts at its O
MAX_LEVEL = 10
_STARTING_NOISE = 0.15


def soften(logarithms: Tensor) -> Tensor:
    """Level off at -1, so that a nearly singular matrix gives no huge gradient."""
    return nn.functional.softplus(logarithms + 1, beta=2) - 1


class TreeHeads(nn.Module):
    def __init__(self, heads: int) -> None:
        super().__init__()
        levels = 2 * MAX_LEVEL + 1
        # By level: a complex weight for each sign of crossing, and a phase for the edge along the knot.
        self.crossings = nn.Parameter(_STARTING_NOISE * torch.randn(heads, 2, levels, 2))
        self.phases = nn.Parameter(_STARTING_NOISE * torch.randn(heads, levels))

    def weights(self) -> Tensor:
        """Complex [head, kind of cell, level + MAX_LEVEL]."""
        positive, negative = torch.view_as_complex(self.crossings).unbind(1)
        return torch.stack([torch.zeros_like(positive), positive, negative, (1j * self.phases).exp()], 1)

    def forward(self, diagrams: Tensor) -> Tensor:
        """[batch, head]: the logarithm of each sum's absolute value, softened near zero."""
        x, o = diagrams[..., None].unbind(1)
        columns = torch.arange(diagrams.shape[-1], device=diagrams.device)
        signs = crossing_signs(diagrams)
        kinds = POSITIVE * (signs > 0) + NEGATIVE * (signs < 0) + START * (columns == o)
        # A cell's level adds the signs of the crossings that follow it in its row.
        running = signs.cumsum(-1)
        levels = torch.where(o < x, running[..., -1:] - running, running - signs).clamp(-MAX_LEVEL, MAX_LEVEL)
        entries = (kinds * (2 * MAX_LEVEL + 1) + levels + MAX_LEVEL)[:, 1:]  # the top row is the root
        edges = self.weights().flatten(1).index_select(1, entries.flatten()).unflatten(1, entries.shape)
        # A column stands for the row that holds its X, so the X's are the Laplacian's diagonal.
        laplacian = edges.scatter(-1, x[:, 1:].expand(len(edges), -1, -1, -1), -edges.sum(-1, keepdim=True))
        # Each row adds up to zero, so it does not matter which column is left out.
        return soften(torch.linalg.slogdet(laplacian[..., 1:]).logabsdet.T)


def inconsistency(outputs: Tensor, labels: Tensor) -> Tensor:
    """A loss that is low when each head's outputs [batch, head] differ less within a class than overall.

    Without it, heads that the readout stops using drift into noise.
    """
    gaps = (outputs[:, None] - outputs).abs()
    same_class = (labels[:, None] == labels).fill_diagonal_(False)
    within = (gaps * same_class[..., None]).sum((0, 1)) / same_class.sum().clamp(min=1)
    return (100 * (within + 1e-3) / (gaps.mean((0, 1)) + 1e-3)).log1p().mean()
