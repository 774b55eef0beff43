"""The settings of a training run. Importing this needs no torch."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from knotgym.checks import check_integer
from knotgym.learning.settings import check_positive


@dataclass(frozen=True, kw_only=True)
class Settings:
    env: Literal["Unknotting-v0", "SliceGenus-v0"] = "Unknotting-v0"
    """Which game to learn."""
    out: Path | None = None
    """A new or empty folder for the run. By default, the first free runs/surgeon-N."""
    rounds: int = 1100
    """In a round each episode walks and makes one surgery, and then the network learns."""
    episodes: int = 1024
    """Played at once."""
    looks: int = 3
    """Diagrams of a walk whose surgeries are scored."""
    stride: int = 20
    """Moves between two looks."""
    updates: int = 10
    """Gradient steps in a round."""
    width: int = 128
    """Units in each layer of the network."""
    learning_rate: float = 5e-3
    """The peak learning rate. It falls to zero at the last round."""
    seed: int = 0
    """Fixes the starting weights, the knots and the walks."""

    def __post_init__(self) -> None:
        for name in "rounds", "episodes", "looks", "stride", "updates":
            check_integer(name, getattr(self, name), 1, 2**16)
        check_integer("seed", self.seed, 0, 2**32 - 1)
        check_positive("learning_rate", self.learning_rate)
