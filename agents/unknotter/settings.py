"""The settings of a run that trains the unknotter. Importing this needs no torch."""

from dataclasses import dataclass

from knotgym.checks import check_integer
from knotgym.learning.settings import RunSettings, check_positive

MAX_WIDTH, MAX_LAYERS = 1024, 64


@dataclass(frozen=True, kw_only=True)
class Settings(RunSettings):
    CHANGEABLE = ("steps", "checkpoint_every", "bfloat16")

    tiers: tuple[str, ...] = ("hard",)
    """Whose training pools the episodes start from."""
    redrawn: int = 500
    """Also start from this many of the medium tier's, converted to PD codes and back."""
    steps: int = 500_000
    """Moves to play, over all envs. The learning rate falls to zero at the last."""
    batch_size: int = 128
    """Moves in a gradient step, each from another episode."""
    batches: int = 4
    """Batches of episodes played at once."""
    width: int = 48
    """Numbers that the network holds for each line."""
    layers: int = 3
    """Rounds of messages between lines."""
    learning_rate: float = 1e-3
    """The peak learning rate."""
    bfloat16: bool = False
    """Multiply matrices in bfloat16: faster on a CPU that has instructions for it, and slower on others."""
    checkpoint_every: int = 250_000
    """Moves between writes of the weights and a checkpoint."""
    seed: int = 0
    """Fixes the starting weights and the episodes."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, largest in (
            ("steps", 10**12),
            ("checkpoint_every", 10**12),
            ("batch_size", 4096),
            ("batches", 16),
        ):
            check_integer(name, getattr(self, name), 1, largest)
        check_integer("redrawn", self.redrawn, 0, 4000)
        check_integer("seed", self.seed, 0, 2**32 - 1)
        check_positive("learning_rate", self.learning_rate)
        if not self.tiers:
            raise ValueError("name at least one tier")
