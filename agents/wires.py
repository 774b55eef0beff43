"""Messages between the ports of a graph's nodes."""

from typing import Any

import torch
from torch import Tensor


class _Trade(torch.autograd.Function):
    """The gradient of a trade is a trade too, which spares a slow scatter."""

    @staticmethod
    def forward(context: Any, messages: Tensor, wires: Tensor) -> Tensor:
        context.wires = wires
        return messages.reshape(len(wires), -1).index_select(0, wires).view(messages.shape)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:  # type: ignore[override]
        return _Trade.apply(gradient, context.wires), None


def trade(messages: Tensor, wires: Tensor) -> Tensor:
    """Swap the messages [nodes, ports * width] at the two ends of each wire.

    `wires` [nodes * ports] holds the port at the other end of each port's wire.
    """
    return _Trade.apply(messages, wires)
