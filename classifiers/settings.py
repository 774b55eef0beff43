"""The settings that every trainer takes. Importing this needs no torch."""

from dataclasses import dataclass
from typing import Literal

from knotgym.checks import check_integer
from knotgym.learning.settings import RunSettings, check_positive


@dataclass(frozen=True, kw_only=True)
class Settings(RunSettings):
    CHANGEABLE = ("steps", "minutes", "validate_every", "device", "precision", "compile")

    steps: int
    """Gradient steps. The schedule ends after these or after --minutes, whichever comes first."""
    minutes: float | None = None
    """A limit on the training time, by the clock. --steps without it lifts the limit."""
    batch_size: int
    """Examples in a step, for each process."""
    learning_rate: float
    """The peak learning rate."""
    validate_every: int
    """Steps between validations. Each also writes the weights and a checkpoint."""
    seed: int = 0
    """Fixes the starting weights and the stream of examples."""
    device: Literal["auto", "cpu", "cuda"] = "auto"
    """By default, CUDA where it is present."""
    precision: Literal["auto", "32-true", "bf16-mixed", "16-mixed"] = "auto"
    """By default, mixed on a GPU and float32 on a CPU."""
    compile: bool = False
    """Run the model through torch.compile."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("steps", "batch_size", "validate_every"):
            check_integer(name, getattr(self, name), 1, 10**12)
        check_integer("seed", self.seed, 0, 2**64 - 1)
        check_positive("learning_rate", self.learning_rate)
        if self.minutes is not None:
            check_positive("minutes", self.minutes)
