"""The settings of a training run. Importing this needs no torch."""

import dataclasses
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from knotgym.checks import check_integer

# A resumed run may change these, and nothing else.
CHANGEABLE = ("steps", "checkpoint_every")
MAX_WIDTH = 4096


@dataclass(frozen=True)
class Settings:
    tiers: tuple[Literal["easy", "medium", "hard"], ...] = ("medium",)
    """Whose training pools the episodes start from."""
    steps: int = 800_000
    """Moves to play, over all envs. The learning rate falls to zero at the last."""
    envs: int = 256
    """Episodes played at once."""
    width: int = 64
    """Units in each layer of the network."""
    batch_size: int = 512
    """Moves in a gradient step."""
    learning_rate: float = 5e-3
    """The peak learning rate."""
    checkpoint_every: int = 100_000
    """Moves between writes of the weights and a checkpoint."""
    seed: int = 0
    """Fixes the starting weights and the episodes."""
    out: Path | None = None
    """A new or empty folder for the run. By default, the first free runs/agent-N."""
    resume: Path | None = None
    """A run folder to continue, with the settings that it had. A larger --steps extends it."""

    def __post_init__(self) -> None:
        for name, largest in (
            ("steps", 10**12),
            ("checkpoint_every", 10**12),
            ("envs", 2**16),
            ("width", MAX_WIDTH),
        ):
            check_integer(name, getattr(self, name), 1, largest)
        check_integer("batch_size", self.batch_size, 2, 2**24)
        check_integer("seed", self.seed, 0, 2**32 - 1)
        if not 0 < self.learning_rate < math.inf:
            raise ValueError(f"learning_rate must be a positive number, not {self.learning_rate}")
        if not self.tiers:
            raise ValueError("name at least one tier")
        if self.out and self.resume:
            raise ValueError("a resumed run stays in its own folder: leave out --out")

    def to_config(self) -> dict[str, Any]:
        """As stored in weights and checkpoints: without paths."""
        values = dataclasses.asdict(self) | {"tiers": list(self.tiers)}
        return {name: value for name, value in values.items() if name not in ("out", "resume")}
