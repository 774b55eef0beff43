"""What the knot models' jobs share, and the BiLSTM's."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from classifiers.job import Draw, Forward, Job
from classifiers.knots.bilstm import EdgeBiLSTM
from classifiers.knots.classes import numbered
from classifiers.knots.models import BUILDERS, call_in_chunks
from classifiers.knots.settings import BiLSTMSettings, StreamSettings
from classifiers.knots.shortcut import shortcut_score, shortcut_text
from classifiers.knots.stream import Stream, sample_on
from classifiers.knots.task import Task, task_of
from knotgym.knots.sample import Scrambler
from knotgym.learning.muon import Muon

AnySettings = TypeVar("AnySettings", bound=StreamSettings)

VALIDATION_SEED = 1_000_001


class StreamJob(Job[AnySettings]):
    classes: Sequence[str] | None = None  # a subclass with batches of its own names their labels here

    def __init__(self, settings: AnySettings) -> None:
        super().__init__(settings)
        if settings.csv:
            checksum = self.task.checksum()
            if settings.resume and settings.knots_checksum not in (None, checksum):
                raise ValueError("this run was trained on other knots: its file or its columns have changed")
            self.settings = dataclasses.replace(settings, knots_checksum=checksum)

    @functools.cached_property
    def task(self) -> Task:
        settings = self.settings
        return task_of(dataclasses.replace(settings, knots=tuple(self.classes)) if self.classes else settings)

    @functools.cached_property
    def stream(self) -> Stream:
        return Stream(self.task, self.settings)

    def config(self) -> dict[str, Any]:
        if self.classes:
            return super().config() | {"classes": list(self.classes)}
        classes = self.task.classes
        if not self._has_the_tasks_labels():
            return super().config() | {"classes": list(numbered(len(classes)))}
        return super().config() | {"classes": list(classes)} | self.stream.config()

    def _has_the_tasks_labels(self) -> bool:
        return type(self).batch is StreamJob.batch

    def build_model(self) -> nn.Module:
        return BUILDERS[self.name](self.config())

    def scrambler_for(self, draw: Draw) -> Scrambler:
        """Of the training knots, with the size and the number of moves that this batch draws."""
        random, (smallest, largest) = np.random.default_rng(draw.seed), self.stream.sizes
        if self.settings.curriculum:
            largest = min(largest, smallest + 2 + round((largest - smallest) * (1.25 * draw.progress) ** 1.5))
        size = random.integers(smallest, largest, endpoint=True)
        moves = round(np.expm1(random.uniform(*np.log1p(self.settings.moves))))
        return self.stream.scrambler(self.stream.training, int(size), moves)

    def _examples(
        self, device: torch.device, scrambler: Scrambler, count: int, seed: int
    ) -> tuple[Tensor, Tensor]:
        diagrams, places = sample_on(device, scrambler, count, seed)
        return diagrams, torch.from_numpy(self.task.targets[scrambler.labels]).to(places.device)[places]

    def batch(self, draw: Draw) -> tuple[Tensor, Tensor]:
        return self._examples(draw.device, self.scrambler_for(draw), self.settings.batch_size, draw.seed)

    @functools.cached_property
    def validation_set(self) -> tuple[Tensor, Tensor]:
        stream, settings = self.stream, self.settings
        scrambler = stream.scrambler(stream.validation, stream.validation_size, settings.moves[1])
        return self._examples(torch.device("cpu"), scrambler, settings.validation_count, VALIDATION_SEED)

    @functools.cached_property
    def shortcut(self) -> float:
        diagrams, targets = self.validation_set
        return shortcut_score(diagrams.numpy(), targets.numpy())

    def _loss_of(self, outputs: Tensor, targets: Tensor) -> Tensor:
        if not self.settings.number_column:
            return nn.functional.cross_entropy(outputs, targets)
        return nn.functional.mse_loss(outputs[:, 0], (targets - self.stream.mean) / self.stream.spread)

    def loss(self, model: Forward, batch: Any) -> Tensor:
        diagrams, targets = batch
        return self._loss_of(model(diagrams), targets)

    def validate(self, model: Forward, device: torch.device) -> dict[str, float]:
        diagrams, targets = self.validation_set
        outputs = call_in_chunks(model, diagrams.to(device)).cpu()
        if self.settings.number_column:
            name, score = "error", (self.stream.mean + self.stream.spread * outputs[:, 0] - targets).abs()
        else:
            name, score = "accuracy", outputs.argmax(1) == targets
        figures = {name: score.double().mean().item(), "loss": self._loss_of(outputs, targets).item()}
        return figures if np.isnan(self.shortcut) else figures | {f"shortcut_{name}": self.shortcut}

    def summary(self, metrics: Mapping[str, float]) -> str:
        if self.settings.number_column:
            score = f"mean absolute error {metrics['error']:.4g} ({shortcut_text(self.shortcut, '.4g')})"
        else:
            score = f"{super().summary(metrics)} ({shortcut_text(self.shortcut)})"
        return f"{score}\n{self.stream.description()}" if self._has_the_tasks_labels() else score

    def learning_rate_factor(self, progress: float) -> float:
        return (1 - progress) ** self.settings.decay


class BiLSTMJob(StreamJob[BiLSTMSettings]):
    name = "bilstm"
    gpu_precision = "16-mixed"  # cuDNN's fastest LSTM, and the trainer scales the loss for it

    def optimizers(self, model: nn.Module) -> list[torch.optim.Optimizer]:
        """For the edges, Muon on the matrices before the readout and Adam on the rest."""
        if not isinstance(model, EdgeBiLSTM):
            return super().optimizers(model)
        last, rate = model.readout.weight, self.settings.learning_rate
        matrices = [each for each in model.parameters() if each.ndim == 2 and each is not last]
        others = [last, *(each for each in model.parameters() if each.ndim == 1)]
        return [torch.optim.Adam(others, rate, betas=(0.9, 0.99), fused=True), Muon(matrices, rate)]
