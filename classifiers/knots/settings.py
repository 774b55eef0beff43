"""The settings that the knot models share, and the BiLSTM's."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

from tyro.conf import Suppress

from classifiers.settings import Settings
from knotgym.checks import check_integer

LARGEST_SIZE = 1000  # memory grows with the square of a diagram's size, and time with the cube
ATTENTION_HEAD_WIDTH = 16
_BOUNDS = {"width": (1, 8192), "trees": (0, 256), "layers": (0, 256)}


def dimension(config: Mapping[str, object], name: str) -> int:
    """One of a model's sizes, checked, from its settings or from a stored config."""
    return check_integer(name, config[name], *_BOUNDS[name])


@dataclass(frozen=True, kw_only=True)
class StreamSettings(Settings):
    FORMER: ClassVar[dict[str, Any]] = {"mixing": "paper"}  # what runs had before each setting existed

    knots: tuple[str, ...] = ()
    """Names or codes of the knots to tell apart. By default, the 36 of up to 8 crossings."""
    mirrors: bool = False
    """Make each knot's mirror image a class of its own."""
    csv: str | None = None
    """Learn a label or a number from this file's knots instead. A fifth of them are held out."""
    column: str | None = None
    """The file's column of codes or names. By default, one that is called pd, dt, braid, code or the like."""
    label_column: str | None = None
    """The file's column of labels. By default, label."""
    number_column: str | None = None
    """The file's column of numbers, to predict in place of labels."""
    knots_checksum: Suppress[str | None] = None  # so that a run cannot be resumed on another file
    mixing: Literal["auto", "paper", "balanced"] = "auto"
    """Balanced diagrams' counts do not give away their knots. That is the default for knots of your own."""
    sizes: tuple[int, int] = (25, 30)
    """The smallest and the largest diagrams. Each batch draws one size. Both rise if balancing needs it."""
    moves: tuple[int, int] = (1000, 1000)
    """The fewest and the most exchanges in a scramble. Each batch draws one number, log-uniformly."""
    external: bool = True
    """Scramble with external exchanges too."""
    symmetry: bool = False
    """Mirror, rotate, translate and reverse the starting diagrams at random, unless chirality may matter."""
    curriculum: bool = False
    """Start with the smallest size, and let in larger ones as training goes on."""
    decay: int = 1
    """The learning rate falls as (1 - progress) to this power. 0 keeps it constant."""
    validation_count: int = 10_000
    """Fixed validation diagrams, with the most moves: of size 35, or of the largest size if balanced."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.csv and (self.knots or self.mirrors):
            raise ValueError("the knots come from --csv, mirror images too: leave out --knots and --mirrors")
        if not self.csv and (self.column or self.label_column or self.number_column):
            raise ValueError("a column needs its file: add --csv")
        if self.label_column and self.number_column:
            raise ValueError("give --label-column or --number-column, not both")
        if self.is_balanced and not self.external:
            raise ValueError("the balanced mixing needs external exchanges: add --mixing paper")
        check_integer("the smallest size", self.sizes[0], 2, LARGEST_SIZE)
        check_integer("the largest size", self.sizes[1], self.sizes[0], LARGEST_SIZE)
        check_integer("the fewest moves", self.moves[0], 0, 10**9)
        check_integer("the most moves", self.moves[1], self.moves[0], 10**9)
        check_integer("decay", self.decay, 0, 10)
        check_integer("validation_count", self.validation_count, 1, 10**7)

    @property
    def has_own_knots(self) -> bool:
        return bool(self.knots or self.mirrors or self.csv)

    @property
    def is_balanced(self) -> bool:
        return self.has_own_knots if self.mixing == "auto" else self.mixing == "balanced"

    def with_config(self, config: Mapping[str, Any]) -> Self:
        return super().with_config({**self.FORMER, **config})

    def check_continues(self, config: Mapping[str, Any]) -> None:
        super().check_continues({**self.FORMER, **config})


@dataclass(frozen=True, kw_only=True)
class BiLSTMSettings(StreamSettings):
    FORMER = StreamSettings.FORMER | {"edges": False}

    width: int
    """Hidden units in each direction."""
    edges: bool = False
    """Read the edges in the knot's order and train with Muon, and not the paper's rows with Adam."""
    layers: int = 2
    """LSTM layers over the edges. The paper's network has one."""
    dual: bool = False
    """Read the rows, with the dual diagram: 4 numbers each, as the authors' code does, not the paper's 2."""

    def __post_init__(self) -> None:
        super().__post_init__()
        dimension(vars(self), "width")
        check_integer("layers", self.layers, 1, _BOUNDS["layers"][1])
