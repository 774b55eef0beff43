"""The job of `train_transformer`."""

from typing import Any

import torch
from torch import Tensor, nn

from classifiers.job import Forward
from classifiers.knots.jobs import StreamJob
from classifiers.knots.transformer_settings import TransformerSettings


class TransformerJob(StreamJob[TransformerSettings]):
    name = "transformer"
    gpu_precision = "32-true"  # the readout tells knots apart by small differences between determinants
    max_gradient_norm = 1.0

    def config(self) -> dict[str, Any]:
        return super().config() | {"rejects": False}

    def loss(self, model: Forward, batch: tuple[Tensor, ...]) -> Tensor:
        return super().loss(model, batch) if self.settings.number_column else model(*batch)

    def optimizers(self, model: nn.Module) -> list[torch.optim.Optimizer]:
        """Muon for the matrices inside the attention layers, and Adam for the rest."""
        matrices: list[Tensor] = []
        others: list[Tensor] = []
        for name, parameter in model.named_parameters():
            is_matrix = ".layers." in name and name.endswith("weight") and parameter.ndim == 2
            (matrices if is_matrix else others).append(parameter)
        rate = self.settings.learning_rate
        adam = torch.optim.Adam(others, rate, betas=(0.9, 0.99), fused=True)
        if not matrices:
            return [adam]
        return [adam, torch.optim.Muon(matrices, rate, weight_decay=0.01, adjust_lr_fn="match_rms_adamw")]
