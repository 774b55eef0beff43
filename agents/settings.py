"""The settings of a training run. Importing this needs no torch."""

from dataclasses import dataclass
from typing import Literal

from knotgym.checks import check_integer
from knotgym.learning.settings import RunSettings, check_positive

MAX_WIDTH = 4096


@dataclass(frozen=True, kw_only=True)
class Settings(RunSettings):
    CHANGEABLE = ("steps", "checkpoint_every")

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

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, largest in (
            ("steps", 10**12),
            ("checkpoint_every", 10**12),
            ("envs", 2**16),
            ("width", MAX_WIDTH),
        ):
            check_integer(name, getattr(self, name), 1, largest)
        check_integer("batch_size", self.batch_size, 2, 2**24)
        check_integer("seed", self.seed, 0, 2**32 - 1)
        check_positive("learning_rate", self.learning_rate)
        if not self.tiers:
            raise ValueError("name at least one tier")
