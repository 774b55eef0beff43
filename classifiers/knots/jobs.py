"""What the knot models' jobs share, and the BiLSTM's."""

import functools
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from classifiers.job import Draw, Forward, Job
from classifiers.knots.classes import numbered
from classifiers.knots.models import BUILDERS, call_in_chunks
from classifiers.knots.settings import BiLSTMSettings, StreamSettings
from classifiers.knots.stream import sample_on
from knotgym.knots.sample import Scrambler, labels_of
from knotgym.table.small_knots import KNOT_NAMES

AnySettings = TypeVar("AnySettings", bound=StreamSettings)

VALIDATION_SIZE, VALIDATION_SEED = 35, 1_000_001


class StreamJob(Job[AnySettings]):
    classes: Sequence[str] | None = None  # a subclass with batches of its own names their labels here

    def config(self) -> dict[str, Any]:
        knots = [KNOT_NAMES[label] for label in labels_of(self.settings.knots or None)]
        has_own_labels = type(self).batch is not StreamJob.batch
        classes = self.classes or (numbered(len(knots)) if has_own_labels else knots)
        return super().config() | {"classes": list(classes)}

    def _scrambler(self, size: int, moves: int) -> Scrambler:
        settings = self.settings
        return Scrambler(
            self.classes or settings.knots or None, size, moves, settings.external, settings.symmetry
        )

    def build_model(self) -> nn.Module:
        return BUILDERS[self.name](self.config())

    def batch(self, draw: Draw) -> tuple[Tensor, Tensor]:
        settings, random = self.settings, np.random.default_rng(draw.seed)
        smallest, largest = settings.sizes
        if settings.curriculum:
            largest = min(largest, smallest + 2 + round((largest - smallest) * (1.25 * draw.progress) ** 1.5))
        size = random.integers(smallest, largest, endpoint=True)
        moves = round(np.expm1(random.uniform(*np.log1p(settings.moves))))
        return sample_on(draw.device, self._scrambler(int(size), moves), settings.batch_size, draw.seed)

    @functools.cached_property
    def validation_set(self) -> tuple[Tensor, Tensor]:
        scrambler = self._scrambler(VALIDATION_SIZE, self.settings.moves[1])
        return sample_on(torch.device("cpu"), scrambler, self.settings.validation_count, VALIDATION_SEED)

    def validate(self, model: Forward, device: torch.device) -> dict[str, float]:
        diagrams, labels = self.validation_set
        logits = call_in_chunks(model, diagrams.to(device)).cpu()
        accuracy = (logits.argmax(1) == labels).double().mean()
        return {"accuracy": accuracy.item(), "loss": nn.functional.cross_entropy(logits, labels).item()}

    def learning_rate_factor(self, progress: float) -> float:
        return (1 - progress) ** self.settings.decay


class BiLSTMJob(StreamJob[BiLSTMSettings]):
    name = "bilstm"
    gpu_precision = "16-mixed"  # cuDNN's fastest LSTM, and the trainer scales the loss for it
