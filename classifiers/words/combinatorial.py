"""The convolutions of "Combinatorial Convolutional Neural Networks for Words", on sparse tensors."""

import numpy as np
import torch
from torch import Tensor, nn

from classifiers.words.first_layer import first_layer_in_torch, first_layer_on_cpu
from classifiers.words.inputs import Layout, Subwords
from classifiers.words.scatter import FILTERS, TAPS
from knotgym.words.counting import EMPTY
from knotgym.words.patterns import patterns_of

# After three convolutions and poolings, cell k has seen rows 8k to 8k + 21 of the tensor.
STRIDE, MARGIN = 8, 14
LAST_FILTERS = 8
# Words go through the convolutions in groups of about this many cells. That fits a CPU's cache, and keeps
# the largest tensor on a GPU, 288 floats a cell, to 230 MB.
_CELLS_AT_ONCE = 200_000


def covering_side(subwords: int) -> int:
    """The least padded size at which the poolings drop no subword."""
    return MARGIN + STRIDE * max(1, -((MARGIN - subwords) // STRIDE))


class CombinatorialFeatures(nn.Module):
    """Three unpadded 3×3 convolutions of M(word), padded to `side`, each with ReLU and 2×2 max-pooling."""

    def __init__(self, layout: Layout, side: int) -> None:
        super().__init__()
        self.layout, self.size = layout, (side - MARGIN) // STRIDE
        self.width = LAST_FILTERS * self.size**2
        self.first = nn.Conv2d(side, FILTERS, TAPS)
        # ReLU commutes with max-pooling, and costs a quarter after it.
        self.rest = nn.Sequential(
            *(nn.Conv2d(FILTERS, 16, TAPS), nn.MaxPool2d(2), nn.ReLU()),
            *(nn.Conv2d(16, LAST_FILTERS, TAPS), nn.MaxPool2d(2), nn.ReLU()),
        )

    @torch.no_grad()
    def initialise_for_layout(self) -> None:
        if self.layout.longest_subword == 1:
            # A long word is full of chance matches, whose noise would bury the pattern. So filters start
            # alike for all letters, and silent until two matches meet.
            taps = torch.randn(FILTERS, 1, TAPS, TAPS) * 2 / 3
            weight, bias = self.first.parameters()
            weight[:], bias[:] = taps, -taps.flatten(1).amax(1)
            weight[:, EMPTY] = 0
        elif self.layout.normalised:
            nn.init.normal_(self.first.weight, std=1 / 3)  # an output sees nine cells that each sum to 1

    @torch.compiler.disable
    def forward(self, words: Tensor) -> Tensor:
        """Features [words, width] of letters [words, max_length]. Each pattern is computed once."""
        if words.shape[1] != self.layout.max_length:  # the kernels check no bounds
            raise ValueError(
                f"expected words padded to {self.layout.max_length} letters, not {words.shape[1]}"
            )
        patterns, places = np.unique(patterns_of(words.cpu().numpy()), axis=0, return_inverse=True)
        subwords = [self.layout.subwords(pattern) for pattern in patterns]
        order = np.argsort([-len(each.axis) for each in subwords], kind="stable")
        waiting, features = [subwords[index] for index in order], []
        while waiting:
            # Past the last subword all cells are equal: compute one row and column of them, and copy those.
            size = min(self.size, -(-len(waiting[0].axis) // STRIDE) + 1)
            count = max(1, _CELLS_AT_ONCE // (MARGIN + STRIDE * size) ** 2)
            features.append(self._convolve(waiting[:count], size))
            del waiting[:count]
        return torch.cat(features)[np.argsort(order)[places.ravel()]]

    def _convolve(self, group: list[Subwords], size: int) -> Tensor:
        side = MARGIN + STRIDE * size
        images = [self.layout.image(subwords, side) for subwords in group]
        first_layer = first_layer_on_cpu if self.first.weight.is_cpu else first_layer_in_torch
        maps = self.rest(first_layer(images, side, *self.first.parameters()))
        return nn.functional.pad(maps, (0, self.size - size) * 2, mode="replicate").flatten(1)
