"""A diagram as a sequence of its edges, in the order in which the knot runs along them."""

import torch
from torch import Tensor

from classifiers.knots.geometry import rows_along_knot

_PLACE_WAVES, _PARTNER_WAVES = 2, 3
EDGE_FEATURES = 2 * (6 * _PLACE_WAVES + 2 * _PARTNER_WAVES + 3)


def _waves(turns: Tensor, count: int) -> Tensor:
    """[..., 2 * count]: places on a circle as cosines and sines, so that the torus has no border."""
    angles = turns[..., None] * (2 * torch.pi * torch.arange(1, count + 1, device=turns.device))
    return torch.cat([angles.cos(), angles.sin()], -1)


def _interleavings(lines: Tensor, ends: Tensor) -> Tensor:
    """[..., edge, other]: 0 unless two parallel edges interleave, so that they cannot be exchanged.

    Then it is how far round the torus the other lies, from -1/2 to 1/2, signed by the way that it runs.
    """
    steps = torch.arange(ends.shape[-1], device=ends.device)
    gaps = (steps - steps[:, None]) % len(steps)
    share_no_end = (gaps > 1) & (gaps < len(steps) - 1)
    sides = (ends[..., None, :] - ends[..., None]).sign()
    spanned = sides.roll(1, -2) - sides
    signs = (spanned - spanned.roll(1, -1)) * (share_no_end / 2)
    return signs * ((lines[..., None, :] - lines[..., None] + 1).frac() - 0.5)


def _partners(interleavings: Tensor) -> Tensor:
    """Each edge's total of `interleavings`, and the first Fourier terms of it along the knot from there."""
    size = interleavings.shape[-1]
    along = _waves(torch.arange(size, device=interleavings.device) / size, _PARTNER_WAVES)
    (cos, sin), (real, imaginary) = along.chunk(2, -1), (1.5 * interleavings @ along).chunk(2, -1)
    total = interleavings.sum(-1, keepdim=True)
    return torch.cat([total, real * cos + imaginary * sin, imaginary * cos - real * sin], -1)


def edge_features(diagrams: Tensor) -> Tensor:
    """[size, batch, EDGE_FEATURES] of diagrams [batch, 2, size]. A step is a row and the column after it."""
    size, rows = diagrams.shape[-1], rows_along_knot(diagrams)
    y, x = (rows + 0.5) / size, (diagrams[:, 0].gather(1, rows) + 0.5) / size
    lines, ends = torch.stack([y, x]), torch.stack([x, y.roll(-1, -1)])
    starts = ends.roll(1, -1)
    runs = (ends - starts + 0.5 + 0.25 / size) % 1 - 0.5 - 0.25 / size  # the shorter way; a tie goes back
    features = [
        _waves(torch.stack([starts, ends, runs], -1), _PLACE_WAVES).flatten(-2),
        torch.stack([3 * runs, (runs * size / 2).tanh()], -1),
        _partners(_interleavings(lines, ends)),
    ]
    return torch.cat(features, -1).permute(2, 1, 0, 3).flatten(2)
