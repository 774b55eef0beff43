"""A graph network on the lines of a grid, which reads only what `TokenObservation` gives.

It shares its weights between all rows and columns, and sees places only as offsets round the torus. So it
runs at any size, and a translation of the diagram only reorders its outputs.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from agents.tokens.settings import MAX_LAYERS, MAX_WIDTH
from agents.wires import trade
from knotgym.checks import check_integer
from knotgym.grid.kinds import TRANSLATIONS
from knotgym.grid.tokens import FEATURE_NAMES, MOVE_NAMES, NEIGHBOUR_NAMES
from knotgym.learning.weights import Config

MODEL = "token-network"  # the name in weights and checkpoints; another architecture would need another
ILLEGAL, _LAST_RESORT = -1e8, -1e4  # logits: of padding's moves, and of translations, which it cannot see

_PRESENT, _PLACE, _X_PLACE, _O_PLACE, _SPAN, _IS_SHORT, _BLOCKS_NEXT = map(
    FEATURE_NAMES.index, ("present", "place", "x_place", "o_place", "span", "is_short", "blocks_next")
)
_AT_X, _AT_O = map(NEIGHBOUR_NAMES.index, ("at_x", "at_o"))
_VIEW = 16  # parallel lines that a line is compared with: the next, the previous, the next but one, ...
_WIRED = 4  # the first of those, with which it trades messages
_PORTS = _WIRED + 2  # and the lines that it meets at its two ends
_OWN_INPUTS, _PAIR_INPUTS, _PAIR_WIDTH, _PAIR_OUTPUTS = 5, 12, 16, 4


class _Graph(NamedTuple):
    """The lines of a batch of diagrams, packed so that padding costs nothing."""

    owners: Tensor  # [lines], the index of each one's diagram
    tokens: Tensor  # [lines], its token there
    own: Tensor  # [lines, _OWN_INPUTS]
    pairs: Tensor  # [lines, _VIEW, _PAIR_INPUTS]
    wires: Tensor  # [lines * _PORTS], the port at the other end of each port's wire


def _encode_offsets(offsets: Tensor, sizes: Tensor) -> Tensor:
    """The shorter way round the torus: as a share of the size, and as a nearness with and without sign."""
    offsets = offsets - sizes * ((offsets - 0.25) / sizes).round()  # half way round counts as forward
    nearness = 2 / (2 + offsets.abs())
    return torch.cat([offsets * (4 / sizes), nearness * offsets.sign(), nearness.square()], -1)


def _graph_of(features: Tensor, neighbours: Tensor) -> _Graph:
    present = features[..., _PRESENT] > 0
    owners, tokens = present.nonzero(as_tuple=True)
    line_of = present.flatten().cumsum(0).view(present.shape) - 1
    features, sizes = features[owners, tokens], present.sum(1)[owners, None] // 2
    lines = torch.arange(len(owners), device=owners.device)[:, None]

    # A line's two ends go in the order of the shorter way round, whichever is the X.
    o_first = features[:, [_SPAN]] < 0.5
    ends = (features[:, [_X_PLACE, _O_PLACE]] * sizes).round()
    met = line_of[owners[:, None], neighbours[owners, tokens][:, [_AT_X, _AT_O]].long()]
    ends, met = (torch.where(o_first, each.flip(1), each) for each in (ends, met))
    lengths = (ends[:, 1:] - ends[:, :1]) % sizes
    own = (
        features[:, [_IS_SHORT, _BLOCKS_NEXT]],
        2 * lengths / sizes,
        2 / (1 + lengths),
        lengths.clamp(0, 8) / 8,
    )

    places, order = (features[:, [_PLACE]] * sizes).round().long(), torch.arange(_VIEW, device=lines.device)
    gaps = (order // 2 + 1) * (1 - order % 2 * 2)
    parallel = lines - places + (places + gaps) % sizes
    offsets = ends[parallel].repeat(1, 1, 2) - ends.repeat_interleave(2, 1)[:, None]

    along = parallel[:, :_WIRED] * _PORTS + (order[:_WIRED] ^ 1)
    across = met * _PORTS + _WIRED + (met[:, 1][met] == lines)
    pairs = _encode_offsets(offsets, sizes[:, None].float())
    return _Graph(owners, tokens, torch.cat(own, 1), pairs, torch.cat([along, across], 1).flatten())


class _Layer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        messages = _PORTS * (width // 4)
        self.send = nn.Linear(width, messages, False)
        self.mix, self.out = nn.Linear(width + messages, 2 * width), nn.Linear(2 * width, width, False)
        self.out.weight.data *= 0.3

    def forward(self, lines: Tensor, wires: Tensor) -> Tensor:
        received = trade(self.send(lines), wires)
        return lines + self.out(self.mix(torch.cat([lines, received], 1)).relu_())


class TokenNetwork(nn.Module):
    def __init__(self, width: int = 64, layers: int = 6) -> None:
        super().__init__()
        self.config = {
            "width": check_integer("width", width, 4, MAX_WIDTH),
            "layers": check_integer("layers", layers, 2, MAX_LAYERS),
        }
        self.compare = nn.Sequential(
            nn.Linear(_PAIR_INPUTS, _PAIR_WIDTH), nn.ReLU(inplace=True), nn.Linear(_PAIR_WIDTH, _PAIR_OUTPUTS)
        )
        self.embed = nn.Linear(_VIEW * _PAIR_OUTPUTS + _OWN_INPUTS, width)
        self.layers = nn.ModuleList(_Layer(width) for _ in range(layers))
        self.broadcast = nn.Linear(width, width, False)
        self.score = nn.Linear(width, len(MOVE_NAMES))
        self.value = nn.Sequential(nn.Linear(width + 1, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, features: Tensor, neighbours: Tensor) -> tuple[Tensor, Tensor]:
        """Unmasked logits [count, actions], numbered as by `TokenObservation`, and values [count, 1]."""
        graph = _graph_of(features, neighbours)
        counts = torch.bincount(graph.owners)[:, None]

        def mean(lines: Tensor) -> Tensor:
            totals = features.new_zeros(len(features), lines.shape[1])
            return totals.index_add_(0, graph.owners, lines.float()) / counts

        compared = self.compare(graph.pairs).flatten(1)
        lines = self.embed(torch.cat([compared, graph.own.to(compared.dtype)], 1))
        for index, layer in enumerate(self.layers):
            if index == len(self.layers) - 2:
                lines = lines + self.broadcast(mean(lines)).float().index_select(0, graph.owners).to(lines)
            lines = layer(lines, graph.wires)

        with torch.autocast(features.device.type, enabled=False):  # bfloat16 is too coarse for logits
            lines = nn.functional.layer_norm(lines.float(), lines.shape[1:])
            logits = features.new_full((*features.shape[:2], len(MOVE_NAMES)), ILLEGAL)
            logits[graph.owners, graph.tokens] = 2 * self.score(lines)
            # Detached, so that a critic which starts untrained cannot spoil a trained policy.
            values = self.value(torch.cat([mean(lines.detach()), counts / 40], 1))
        return nn.functional.pad(logits.flatten(1), (TRANSLATIONS, 0), value=_LAST_RESORT), values


def build(config: Config) -> TokenNetwork:
    return TokenNetwork(config["width"], config["layers"])
