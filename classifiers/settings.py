"""The settings that every trainer takes. Importing this needs no torch."""

import dataclasses
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from knotgym.checks import check_integer

# These say where and for how long a run trains. A resumed run may change them, and nothing else.
PLACES = ("out", "resume")
CHANGEABLE = ("steps", "minutes", "validate_every", "device", "precision", "compile")


@dataclass(frozen=True, kw_only=True)
class Settings:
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
    out: Path | None = None
    """A new or empty folder for the run. By default, the first free runs/MODEL-N."""
    resume: Path | None = None
    """A run folder to continue, with the settings that it had."""

    def __post_init__(self) -> None:
        for name in ("steps", "batch_size", "validate_every"):
            check_integer(name, getattr(self, name), 1, 10**12)
        check_integer("seed", self.seed, 0, 2**64 - 1)
        for name in ("minutes", "learning_rate"):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise ValueError(f"{name} must be a positive number, not {value}")
        if self.out and self.resume:
            raise ValueError("a resumed run stays in its own folder: leave out --out")

    def to_config(self) -> dict[str, Any]:
        """The settings as stored in weights and checkpoints: without paths, and with lists for tuples."""
        values = {name: value for name, value in dataclasses.asdict(self).items() if name not in PLACES}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}
