"""Heads that add up a learned weight for each crossing and each corner of a diagram, by its kind.

Such a sum is no invariant, but some are the same on all the smallest grids of a knot: the size is one, and
the Thurston–Bennequin number another (Dynnikov and Prasolov, arXiv:1206.0898). The weights start as noise.
"""

import torch
from torch import Tensor, nn

from classifiers.knots.geometry import crossing_signs

_MIRRORED_KINDS = [1, 0, 4, 5, 2, 3]
_STARTING_NOISE = 0.1


def count_kinds(diagrams: Tensor) -> Tensor:
    """[batch, 6]: the crossings of each sign, and the corners that open each way."""
    signs = crossing_signs(diagrams).flatten(1)
    rows, other_ends = torch.arange(diagrams.shape[-1], device=diagrams.device), diagrams.flip(1)
    across, down = other_ends - diagrams, other_ends.argsort(-1).gather(-1, diagrams) - rows
    corners = [(a & d).sum((1, 2)) for a in (across > 0, across < 0) for d in (down > 0, down < 0)]
    return torch.stack([(signs > 0).sum(1), (signs < 0).sum(1), *corners], 1).float()


class CountingHeads(nn.Module):
    def __init__(self, signed: int, unsigned: int) -> None:
        """An unsigned head takes its sum's absolute value, so that it can agree on mirror images."""
        super().__init__()
        self.signed = signed
        noise = _STARTING_NOISE * torch.randn(len(_MIRRORED_KINDS), signed + unsigned)
        # A sum that mirroring negates. Most other sums never change sign, and would learn only the size.
        noise[:, signed:] -= noise[_MIRRORED_KINDS, signed:]
        self.weights = nn.Parameter(noise)

    def forward(self, diagrams: Tensor) -> Tensor:
        """[batch, head]."""
        # Not a matrix product, which mixed precision would round.
        sums = (count_kinds(diagrams)[..., None] * self.weights).sum(1)
        return torch.cat([sums[:, : self.signed], sums[:, self.signed :].abs()], 1)
