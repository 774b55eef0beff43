"""Muon (Jordan and others, 2024) in float32.

`torch.optim.Muon` works in bfloat16, which a CPU without it emulates ten times as slowly.
"""

import itertools
from collections.abc import Iterable

import torch
from torch import Tensor

_MOMENTUM, _WEIGHT_DECAY = 0.95, 0.01
_QUINTIC, _ITERATIONS = (3.4445, -4.775, 2.0315), 5
_ADAMS_STEP = 0.2  # the root mean square of its usual update, so that one learning rate serves both


def _orthogonalised(matrices: Tensor) -> Tensor:
    """Newton–Schulz steps, which bring the singular values of [count, rows, columns] near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonalised(matrices.mT).mT
    a, b, c = _QUINTIC
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=b, alpha=c), matrices, beta=a)
    return matrices


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], learning_rate: float) -> None:
        super().__init__(sorted(matrices, key=Tensor.size), {"lr": learning_rate})

    def _direction(self, matrix: Tensor) -> Tensor:
        """Nesterov's momentum."""
        assert matrix.grad is not None
        momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
        return matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for shape, members in itertools.groupby(group["params"], Tensor.size):
                matrices, rate = list(members), group["lr"]
                updates = _orthogonalised(torch.stack(list(map(self._direction, matrices))))
                for matrix, update in zip(matrices, updates, strict=True):
                    matrix.mul_(1 - rate * _WEIGHT_DECAY)
                    matrix.sub_(update, alpha=rate * _ADAMS_STEP * max(shape) ** 0.5)
