"""What a model tells the trainer about itself."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from classifiers.settings import Settings

AnySettings = TypeVar("AnySettings", bound=Settings)
Forward = Callable[..., Tensor]


@dataclass(frozen=True)
class Draw:
    """Which batch is wanted. A batch depends on nothing else, so a resumed run continues its stream."""

    run_seed: int
    step: int  # from 0
    rank: int
    ranks: int
    progress: float  # through the schedule, from 0 to 1
    device: torch.device

    @property
    def seed(self) -> int:
        """Different for each run seed, step and rank."""
        sequence = np.random.SeedSequence(self.run_seed, spawn_key=(self.step, self.rank))
        return int(sequence.generate_state(1, np.uint64)[0])


class Job(ABC, Generic[AnySettings]):
    """A model, its data and its loss."""

    name: str  # of the kind of model, in run folders and stored files
    gpu_precision: Literal["bf16-mixed", "16-mixed", "32-true"] = "bf16-mixed"
    max_gradient_norm: float | None = None

    def __init__(self, settings: AnySettings) -> None:
        self.settings = settings

    @abstractmethod
    def build_model(self) -> nn.Module: ...

    @abstractmethod
    def batch(self, draw: Draw) -> Any:
        """Tensors, dense or sparse, in any nesting. A thread calls this one step ahead."""

    @abstractmethod
    def validate(self, model: Forward, device: torch.device) -> dict[str, float]:
        """Figures to record, which `summary` words. The model is in evaluation mode, without gradients."""

    def loss(self, model: Forward, batch: Any) -> Tensor:
        inputs, labels = batch
        return nn.functional.cross_entropy(model(inputs), labels)

    def optimizers(self, model: nn.Module) -> list[torch.optim.Optimizer]:
        return [torch.optim.Adam(model.parameters(), self.settings.learning_rate, fused=True)]

    def learning_rate_factor(self, progress: float) -> float:
        return 1.0

    def summary(self, metrics: Mapping[str, float]) -> str:
        """The last validation, as the run's report words it. The progress bar shows the first line."""
        return f"accuracy {metrics['accuracy']:.1%}"

    def config(self) -> dict[str, Any]:
        """The JSON stored beside the weights, from which the model is rebuilt."""
        return self.settings.to_config()
