"""The combinatorial CNN's first layer: convolution, ReLU and pooling of sparse images.

Both functions equal `max_pool2d(relu(conv2d(dense, weight, bias)), 2)`, with ν as the channels of `dense`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from classifiers.words.inputs import Image
from classifiers.words.scatter import (
    FILTERS,
    RING_ROWS,
    SPARE,
    STRETCH,
    TAPS,
    Floats,
    add_gradients,
    convolve_and_pool,
)
from knotgym.compiled.threads import run_in_chunks


def first_layer_in_torch(images: Sequence[Image], side: int, weight: Tensor, bias: Tensor) -> Tensor:
    """For any device: each cell sums its channels' weights, and an output sums nine shifted cells."""
    offsets, channels, values = zip(*images, strict=True)
    ends = np.cumsum(np.concatenate([[0], *map(np.diff, offsets)]))
    parts = ends, np.concatenate(channels, dtype=np.int64), np.concatenate(values)
    bags, indices, scales = (torch.from_numpy(part).to(weight.device) for part in parts)
    table = weight.permute(1, 2, 3, 0).flatten(1)
    cells = functional.embedding_bag(
        indices, table, bags, mode="sum", per_sample_weights=scales, include_last_offset=True
    )
    outputs, size = bias, side - SPARE
    for tap, shifted in enumerate(cells.view(len(images), side, side, TAPS * TAPS, FILTERS).unbind(3)):
        row, column = divmod(tap, TAPS)
        outputs = outputs + shifted[:, row : row + size, column : column + size]
    return functional.max_pool2d(outputs.permute(0, 3, 1, 2), 2).relu()


def first_layer_on_cpu(images: Sequence[Image], side: int, weight: Tensor, bias: Tensor) -> Tensor:
    """The same with numba, for an even `side` and float32 weights."""
    by_channel = weight.flip(3).permute(1, 2, 3, 0).reshape(-1, TAPS, STRETCH).contiguous()
    return _Scatter.apply(images, side, by_channel, bias).permute(0, 3, 1, 2)


def _new_ring(side: int) -> Floats:
    return torch.zeros(RING_ROWS, (side + SPARE) * FILTERS).numpy()  # torch aligns to cache lines


class _Scatter(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, images: Sequence[Image], side: int, weights: Tensor, bias: Tensor) -> Tensor:
        size = (side - SPARE) // 2
        result = torch.empty(len(images), size, size, FILTERS)
        pooled, winners = result.numpy(), np.empty(result.shape, np.uint8)
        table, biases = weights.detach().numpy(), bias.detach().numpy()

        def work(part: slice) -> None:
            word = part.start
            convolve_and_pool(images[word], table, biases, _new_ring(side), pooled[word], winners[word])

        run_in_chunks(work, len(images), 1, torch.get_num_threads())
        context.kept = images, side, winners, weights.shape
        return result

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[None, None, Tensor, Tensor]:
        images, side, winners, shape = context.kept
        gradient = gradients[0].contiguous().numpy()
        # A sum for each word, so that the result does not depend on the threads.
        for_weights, for_bias = torch.zeros(len(images), *shape), torch.zeros(len(images), FILTERS)

        def work(part: slice) -> None:
            word = part.start
            sums = for_weights[word].numpy(), for_bias[word].numpy()
            add_gradients(images[word], gradient[word], winners[word], _new_ring(side), *sums)

        run_in_chunks(work, len(images), 1, torch.get_num_threads())
        return None, None, for_weights.sum(0), for_bias.sum(0)
