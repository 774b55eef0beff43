"""The settings that the knot models share, and the BiLSTM's."""

from collections.abc import Mapping
from dataclasses import dataclass

from classifiers.settings import Settings
from knotgym.checks import check_integer
from knotgym.knots.sample import labels_of
from knotgym.table.small_knots import ARC_INDICES

LARGEST_SIZE = 1000  # memory grows with the square of a diagram's size, and time with the cube
ATTENTION_HEAD_WIDTH = 16
_BOUNDS = {"width": (1, 8192), "trees": (0, 256), "layers": (0, 256)}


def dimension(config: Mapping[str, object], name: str) -> int:
    """One of a model's sizes, checked, from its settings or from a stored config."""
    return check_integer(name, config[name], *_BOUNDS[name])


@dataclass(frozen=True, kw_only=True)
class StreamSettings(Settings):
    knots: tuple[str, ...] = ()
    """The table knots to tell apart. By default, the 36 of up to 8 crossings."""
    sizes: tuple[int, int] = (25, 30)
    """The smallest and the largest diagrams. Each batch draws one size."""
    moves: tuple[int, int] = (1000, 1000)
    """The fewest and the most exchanges in a scramble. Each batch draws one number, log-uniformly."""
    external: bool = True
    """Scramble with external exchanges too."""
    symmetry: bool = False
    """Mirror, rotate, translate and reverse the starting diagrams at random."""
    curriculum: bool = False
    """Start with the smallest size, and let in larger ones as training goes on."""
    decay: int = 1
    """The learning rate falls as (1 - progress) to this power. 0 keeps it constant."""
    validation_count: int = 10_000
    """Fixed validation diagrams, of size 35 and scrambled with the most moves."""

    def __post_init__(self) -> None:
        super().__post_init__()
        labels = labels_of(self.knots or None)
        if len(set(labels)) < max(2, len(labels)):
            raise ValueError(f"knots must be two or more different knots, not {' '.join(self.knots)}")
        check_integer("the smallest size", self.sizes[0], int(ARC_INDICES[labels].max()), LARGEST_SIZE)
        check_integer("the largest size", self.sizes[1], self.sizes[0], LARGEST_SIZE)
        check_integer("the fewest moves", self.moves[0], 0, 10**9)
        check_integer("the most moves", self.moves[1], self.moves[0], 10**9)
        check_integer("decay", self.decay, 0, 10)
        check_integer("validation_count", self.validation_count, 1, 10**7)


@dataclass(frozen=True, kw_only=True)
class BiLSTMSettings(StreamSettings):
    width: int
    """Hidden units in each direction."""
    dual: bool = False
    """Read the dual diagram too: 4 numbers a row, as the authors' code does, and not the paper's 2."""

    def __post_init__(self) -> None:
        super().__post_init__()
        dimension(vars(self), "width")
