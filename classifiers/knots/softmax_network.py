"""A network that always picks a class: spanning-tree heads, softmax attention or both, and their readout."""

import torch
from torch import Tensor, nn

from classifiers.knots.attention import AttentionLayers
from classifiers.knots.prototypes import inconsistency, mean_gaps
from classifiers.knots.trees import TabulatedHeads

_READOUT_WIDTH = 128
_CONSISTENCY = 0.3  # without it, heads that the readout stops using drift into noise
_SPARSITY = 0.003  # a group lasso, which cuts off the heads that learned nothing


class SoftmaxNetwork(nn.Module):
    def __init__(self, trees: int, layers: int, width: int, classes: int) -> None:
        super().__init__()
        self.encoders = nn.ModuleDict()
        if trees:
            self.encoders["trees"] = TabulatedHeads(trees)
        if layers:
            self.encoders["attention"] = AttentionLayers(layers, width)
        self.readout = nn.Sequential(
            nn.Linear(trees + (width if layers else 0), _READOUT_WIDTH),
            nn.GELU(),
            nn.Linear(_READOUT_WIDTH, _READOUT_WIDTH),
            nn.GELU(),
            nn.Linear(_READOUT_WIDTH, classes),
        )

    def forward(self, diagrams: Tensor, labels: Tensor | None = None) -> Tensor:
        """Logits [batch, classes] of diagrams [batch, 2, size]; or, given their labels, the training loss."""
        codes = {name: encoder(diagrams) for name, encoder in self.encoders.items()}
        logits = self.readout(torch.cat(list(codes.values()), -1))
        if labels is None:
            return logits
        loss = nn.functional.cross_entropy(logits, labels)
        if "trees" not in codes:
            return loss
        use_of_heads = self.readout.get_parameter("0.weight")[:, : codes["trees"].shape[1]].norm(dim=0).sum()
        disagreement = inconsistency(*mean_gaps(codes["trees"], labels))
        return loss + _CONSISTENCY * disagreement + _SPARSITY * use_of_heads
