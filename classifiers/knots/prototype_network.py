"""A network that can answer "none of these": a class must fit its tree heads and its counting heads both."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from classifiers.knots.counts import CountingHeads
from classifiers.knots.prototypes import Prototypes, confusion
from classifiers.knots.trees import RotaryHeads

DOUBT = 0.01  # the chance that is left to a class which only the counts refuse: the shrinking may have failed
_TRIES = 4  # about one tree head in four becomes steady, depending on its starting noise
_SIGNED, _UNSIGNED = 8, 32
_VARIETY = 10  # or the counting heads may all settle for one count


class Lesson(NamedTuple):
    labels: Tensor  # of the shrunk diagrams: a class, or a larger number for each other knot
    scrambles: Tensor  # small diagrams of any knots, not shrunk, on which the tree heads learn to agree
    scramble_labels: Tensor


class PrototypeNetwork(nn.Module):
    def __init__(self, trees: int, classes: int) -> None:
        super().__init__()
        self.trees, self.by_trees = RotaryHeads(_TRIES * trees), Prototypes(_TRIES * trees, classes)
        self.counts = CountingHeads(_SIGNED, _UNSIGNED)
        self.by_counts = Prototypes(_SIGNED + _UNSIGNED, classes)

    def forward(self, diagrams: Tensor, are_shrunk: bool = True, lesson: Lesson | None = None) -> Tensor:
        """Log probabilities [batch, classes], which leave out "none"; or, given a lesson, the training loss.

        Counts mean something only in a knot's smallest diagrams, so they are left out for any others.
        A row whose X is on its O changes nothing, and serves as padding.
        """
        with torch.no_grad():
            trees = self.trees(diagrams, self.by_trees.steady_heads())
        if lesson:
            return self._loss(trees, self.counts(diagrams), lesson)
        fits = nn.functional.logsigmoid(self.by_trees(trees))
        if are_shrunk:
            counts = self.counts(diagrams)[:, self.by_counts.steady_heads()]
            fits = fits + nn.functional.logsigmoid(self.by_counts(counts)).clamp(min=math.log(DOUBT))
        return fits - fits.logsumexp(1, keepdim=True).clamp(min=0)  # classes that all fit share the chance

    def _loss(self, trees: Tensor, counts: Tensor, lesson: Lesson) -> Tensor:
        return (
            self.by_trees.learn_classes(trees, lesson.labels)
            + self.by_counts.learn_classes(counts.detach()[:, self.by_counts.steady_heads()], lesson.labels)
            + self.by_trees.watch_heads(self.trees(lesson.scrambles), lesson.scramble_labels)
            + self.by_counts.watch_heads(counts, lesson.labels)
            + _VARIETY * confusion(counts, lesson.labels)
        )
