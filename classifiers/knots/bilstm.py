"""The paper's network: one bidirectional LSTM over the rows, mean pooling and a linear layer."""

import torch
from torch import Tensor, nn

_COLUMNS_PER_UNIT = 4  # the scale of the inputs, which the paper does not give


class BiLSTM(nn.Module):
    def __init__(self, width: int, dual: bool, classes: int) -> None:
        super().__init__()
        self.dual = dual
        self.lstm = nn.LSTM(4 if dual else 2, width, batch_first=True, bidirectional=True)
        self.readout = nn.Linear(2 * width, classes)

    def forward(self, diagrams: Tensor) -> Tensor:
        """Logits [batch, classes] of diagrams [batch, 2, size]."""
        numbers = torch.cat([diagrams, diagrams.argsort(-1)], 1) if self.dual else diagrams
        centred = (numbers.mT - (diagrams.shape[-1] - 1) / 2) / _COLUMNS_PER_UNIT
        return self.readout(self.lstm(centred)[0].mean(1))
