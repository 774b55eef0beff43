"""The settings of a distillation run. Importing this needs no torch."""

from dataclasses import dataclass

from knotgym.checks import check_integer
from knotgym.learning.settings import RunSettings, check_positive

MAX_WIDTH, MAX_LAYERS = 1024, 64


@dataclass(frozen=True, kw_only=True)
class Settings(RunSettings):
    CHANGEABLE = ("steps", "checkpoint_every", "bfloat16")

    tiers: tuple[str, ...] = ("hard",)
    """Whose training pools the episodes start from."""
    steps: int = 100_000
    """Diagrams to learn from, each once. The learning rate falls to zero at the last."""
    envs: int = 640
    """Episodes played at once."""
    width: int = 64
    """Numbers that the network holds for each line."""
    layers: int = 6
    """Rounds of messages between lines."""
    batch_size: int = 64
    """Diagrams in a gradient step."""
    learning_rate: float = 0.01
    """The peak learning rate."""
    bfloat16: bool = False
    """Multiply matrices in bfloat16: faster on a CPU that has instructions for it, and slower on others."""
    checkpoint_every: int = 50_000
    """Diagrams between writes of the weights and a checkpoint."""
    seed: int = 0
    """Fixes the starting weights and the episodes."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, smallest, largest in (
            ("steps", 1, 10**12),
            ("envs", 1, 2**16),
            ("width", 4, MAX_WIDTH),
            ("layers", 2, MAX_LAYERS),
            ("batch_size", 1, 2**16),
            ("checkpoint_every", 1, 10**12),
            ("seed", 0, 2**32 - 1),
        ):
            check_integer(name, getattr(self, name), smallest, largest)
        check_positive("learning_rate", self.learning_rate)
        if not self.tiers:
            raise ValueError("name at least one tier")
