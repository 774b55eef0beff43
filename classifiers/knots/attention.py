"""Softmax attention and message passing over the rows, taken in the order in which the knot visits them."""

import math

import torch
from torch import Tensor, nn

from classifiers.knots.geometry import crossing_signs, rows_along_knot
from classifiers.knots.settings import ATTENTION_HEAD_WIDTH

_RELATIONS = 8
_TOKEN_FEATURES = 6


def _interleaving(start: Tensor, end: Tensor) -> Tensor:
    """[batch, i, j]: +1 or -1 where the ends of two parallel edges alternate, by their directions."""

    def side(points: Tensor) -> Tensor:
        return (points[:, None] - start[..., None]).sign() - (points[:, None] - end[..., None]).sign()

    return (side(end) - side(start)) / 2


def _neighbouring(lines: Tensor) -> Tensor:
    """[batch, i, j]: 1 where line j follows line i on the torus."""
    return (lines[:, None] == (lines[..., None] + 1) % lines.shape[1]).float()


def _describe(diagrams: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Features [batch, token, 6], angles [batch, token, 8] and relations [batch, 8, token, token].

    A token is a row and the column that follows it.
    """
    batch, _, size = diagrams.shape
    rows = rows_along_knot(diagrams)
    columns = diagrams[:, 0].gather(1, rows)
    signs = (
        crossing_signs(diagrams)
        .take_along_dim(rows[..., None], 1)
        .take_along_dim(columns[:, None], 2)
        .float()
    )
    rows, columns = rows.float(), columns.float()
    next_rows, last_columns = rows.roll(-1, 1), columns.roll(1, 1)
    lengths = torch.stack([columns - last_columns, next_rows - rows], -1)
    features = torch.cat([lengths.sign(), lengths * (3 / size), 2 / lengths], -1)
    steps = torch.arange(size, device=diagrams.device).expand(batch, -1)
    angles = torch.stack([steps, rows, columns, last_columns], -1) * (2 * math.pi / size)
    below, beside = _neighbouring(rows), _neighbouring(columns)
    interleaved = _interleaving(last_columns, columns) / 2, _interleaving(rows, next_rows) / 2
    relations = torch.stack([signs, signs.mT, *interleaved, below, below.mT, beside, beside.mT], 1)
    return features, torch.cat([angles, 3 * angles], -1), relations


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(2))
        self.along_knot = nn.Parameter(0.3 * torch.randn(2, width))
        self.spread = nn.Linear(width, 4 * width, bias=False)
        self.gather = nn.Linear(2 * width, width, bias=False)
        self.mlp = nn.Sequential(nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width))

    def forward(self, tokens: Tensor, cos: Tensor, sin: Tensor, relations: Tensor) -> Tensor:
        def heads(vectors: Tensor) -> Tensor:
            return vectors.unflatten(-1, (-1, ATTENTION_HEAD_WIDTH)).transpose(1, 2)

        def rotated(vectors: Tensor) -> Tensor:
            real, imaginary = heads(vectors).chunk(2, -1)
            return torch.cat([real * cos - imaginary * sin, real * sin + imaginary * cos], -1)

        normed = self.norms[0](tokens)
        normed = normed + normed.roll(1, 1) * self.along_knot[0] + normed.roll(-1, 1) * self.along_knot[1]
        queries, keys, values, messages = self.spread(normed).chunk(4, -1)
        scores = rotated(queries) @ rotated(keys).mT / math.sqrt(ATTENTION_HEAD_WIDTH)
        attended = scores.softmax(-1) @ heads(values)
        received = relations @ messages.unflatten(-1, (_RELATIONS, -1)).transpose(1, 2)
        tokens = tokens + self.gather(
            torch.cat([part.transpose(1, 2).flatten(2) for part in (attended, received)], -1)
        )
        return tokens + self.mlp(self.norms[1](tokens))


class AttentionLayers(nn.Module):
    def __init__(self, layers: int, width: int) -> None:
        super().__init__()
        self.embed = nn.Linear(_TOKEN_FEATURES, width)
        self.layers = nn.ModuleList(_Layer(width) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, diagrams: Tensor) -> Tensor:
        """[batch, width]: the mean of the tokens."""
        features, angles, relations = _describe(diagrams)
        tokens, cos, sin = self.embed(features), angles[:, None].cos(), angles[:, None].sin()
        for layer in self.layers:
            tokens = layer(tokens, cos, sin, relations)
        return self.norm(tokens.mean(1))
