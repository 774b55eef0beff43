"""The word networks on the shared trainer."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from classifiers.job import Draw, Forward, Job
from classifiers.words.data import WordData
from classifiers.words.model import Architecture, WordClassifier
from classifiers.words.scores import score
from classifiers.words.settings import MODEL, WordSettings
from knotgym.files.text import printable

_WARM_UP, _DECAY = 0.03, 1 / 3  # shares of the schedule


def architecture_of(network: str, settings: WordSettings, data: WordData) -> Architecture:
    layout = settings.longest_subword, settings.aligned, settings.normalised, settings.padded_side
    return Architecture(network, data.classes, data.alphabet(), data.max_length, *layout)


class WordJob(Job[WordSettings]):
    name = MODEL
    gpu_precision = "32-true"

    def __init__(self, settings: WordSettings, data: WordData) -> None:
        checksum = data.checksum()
        if settings.resume and settings.words_checksum not in (None, checksum):
            raise ValueError("this run was trained on other words: its file or its data flags have changed")
        super().__init__(dataclasses.replace(settings, words_checksum=checksum))
        self.data, self.architecture = data, architecture_of(settings.network, settings, data)
        self._class_weights = torch.from_numpy(data.class_weights(settings.balanced)).float()
        self._shuffled = -1, np.arange(0)  # a pass through the training words, and its order

    def build_model(self) -> WordClassifier:
        self.model = WordClassifier(self.architecture)
        return self.model

    def config(self) -> dict[str, Any]:
        return dataclasses.asdict(self.architecture)

    def _word_at(self, place: int) -> int:
        """The stream goes through the training words again and again, each time in a new order."""
        count = len(self.data.train.words)
        turn, offset = divmod(place, count)
        if self._shuffled[0] != turn:
            self._shuffled = turn, np.random.default_rng([self.settings.seed, turn]).permutation(count)
        return int(self._shuffled[1][offset])

    def batch(self, draw: Draw) -> tuple[Tensor, Tensor]:
        first = (draw.step * draw.ranks + draw.rank) * self.settings.batch_size
        chosen = [self._word_at(first + offset) for offset in range(self.settings.batch_size)]
        words, labels = self.data.train
        return self.model.encode([words[index] for index in chosen]), torch.from_numpy(labels[chosen])

    def loss(self, model: Forward, batch: tuple[Tensor, Tensor]) -> Tensor:
        words, labels = batch
        return self._weighted_loss(model(words), labels)

    def _weighted_loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        # Torch's own mean divides by the batch's weights, which would undo them in a batch of one class.
        weights = self._class_weights.to(logits.device)
        return nn.functional.cross_entropy(logits.float(), labels, weights, reduction="none").mean()

    def validate(self, model: Forward, device: torch.device) -> dict[str, float]:
        words, labels = self.data.validation
        logits = self.model.logits(words)
        found = score(logits.argmax(1).numpy(), labels, self.data.classes)
        figures = {
            "accuracy": found.accuracy,
            "balanced_accuracy": found.balanced_accuracy,
            "loss": self._weighted_loss(logits, torch.from_numpy(labels)).item(),
            **{f"{label}_recall": recall for label, recall in found.recall.items()},
        }
        return {name: value for name, value in figures.items() if value is not None}

    def summary(self, metrics: Mapping[str, float]) -> str:
        recalls = (
            f"\n  recall of {printable(label)}: {metrics[f'{label}_recall']:.1%}"
            for label in self.data.classes
            if f"{label}_recall" in metrics
        )
        # A run of an earlier release recorded only the accuracy.
        names = (name for name in ("balanced_accuracy", "accuracy") if name in metrics)
        return ", ".join(f"{name.replace('_', ' ')} {metrics[name]:.1%}" for name in names) + "".join(recalls)

    def optimizers(self, model: nn.Module) -> list[torch.optim.Optimizer]:
        if self.settings.optimizer == "adam":
            return super().optimizers(model)
        # Keras's decay and epsilon.
        return [torch.optim.RMSprop(model.parameters(), self.settings.learning_rate, alpha=0.9, eps=1e-7)]

    def learning_rate_factor(self, progress: float) -> float:
        if self.settings.optimizer == "rmsprop":
            return 1.0
        return min(1.0, 0.05 + progress / _WARM_UP, (1 - progress) / _DECAY)
