"""Heads that agree within a class, and a readout for which a class fits only near its own examples."""

import torch
from torch import Tensor, nn

_MEMORY = 5  # examples of each class: the heads move as they learn, and the means must keep up
_GAP_MEMORY = 20  # batches
_STEADY = 0.3  # the most that a head in use differs within a class, as a share of how it differs overall
_WEIGHT_OF_WRONG_FITS = 0.02  # low, so that classes which these heads cannot tell apart all fit
_TOLERATED_GAPS = 3


def _pairs(labels: Tensor) -> Tensor:
    return (labels[:, None] == labels).fill_diagonal_(False)


def mean_gaps(outputs: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """How much each head's outputs [batch, head] differ between pairs of one class, and between all pairs."""
    gaps, pairs = (outputs[:, None] - outputs).abs(), _pairs(labels)
    return (gaps * pairs[..., None]).sum((0, 1)) / pairs.sum().clamp(min=1), gaps.mean((0, 1))


def inconsistency(within: Tensor, overall: Tensor) -> Tensor:
    """A loss that is low when each head differs less within a class than overall."""
    return (100 * (within + 1e-3) / (overall + 1e-3)).log1p().mean()


def confusion(outputs: Tensor, labels: Tensor) -> Tensor:
    """A loss that is low when the nearest outputs are those of the same class. It sets the heads apart."""
    itself, pairs = torch.eye(len(outputs), dtype=torch.bool, device=outputs.device), _pairs(labels)
    nearness = (-torch.cdist(outputs, outputs, p=1)).masked_fill(itself, -1e4).log_softmax(1)
    return -(nearness * pairs).sum() / pairs.sum().clamp(min=1)


class Prototypes(nn.Module):
    """Each class is the running mean of its examples. Every steady head that strays from it costs odds.

    So a knot is refused for being unlike the classes, and need not be like any knot seen in training.
    """

    means: Tensor
    gaps: Tensor  # the running mean of `mean_gaps`

    def __init__(self, heads: int, classes: int) -> None:
        super().__init__()
        self.register_buffer("means", torch.zeros(classes, heads))
        self.register_buffer("gaps", torch.zeros(2, heads))
        # Strict at first, because a few classes may never meet the near misses that would tighten them.
        self.log_tolerances = nn.Parameter(torch.full((heads,), -2.5))
        self.log_penalties = nn.Parameter(torch.zeros(heads))
        self.best_log_odds = nn.Parameter(torch.tensor(5.0))

    def steady_heads(self) -> Tensor:
        within, overall = self.gaps
        return within < _STEADY * overall

    def forward(self, outputs: Tensor) -> Tensor:
        """[batch, classes]: the log odds that each class fits the steady heads' outputs."""
        steady = self.steady_heads()
        tolerances = self.log_tolerances.exp() + _TOLERATED_GAPS * self.gaps[0]
        straying = ((outputs[:, None] - self.means[:, steady]) / tolerances[steady]).square().log1p()
        return self.best_log_odds - (straying * self.log_penalties[steady].exp()).sum(-1)

    def learn_classes(self, outputs: Tensor, labels: Tensor) -> Tensor:
        """Move the means, and return this readout's loss. A label past the last class marks another knot."""
        is_own = labels[:, None] == torch.arange(len(self.means), device=labels.device)
        weights = torch.where(is_own, 1, _WEIGHT_OF_WRONG_FITS)
        misfits = nn.functional.binary_cross_entropy_with_logits(self(outputs), is_own.float(), weights)
        steady = self.steady_heads()
        pulls = ((outputs[:, None] - self.means[:, steady]) * is_own[..., None]).sum(0)
        self.means[:, steady] += pulls / (is_own.sum(0)[:, None] + _MEMORY)
        return misfits * len(self.means)

    def watch_heads(self, outputs: Tensor, labels: Tensor) -> Tensor:
        """Note which of all the heads are steady, and return the loss that makes them so."""
        gaps = mean_gaps(outputs, labels)
        self.gaps.lerp_(torch.stack(gaps).detach(), 1 / _GAP_MEMORY)
        return inconsistency(*gaps)
