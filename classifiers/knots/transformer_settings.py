"""The settings of `train_transformer`."""

from dataclasses import dataclass

from classifiers.knots.settings import ATTENTION_HEAD_WIDTH, StreamSettings, dimension


@dataclass(frozen=True, kw_only=True)
class TransformerSettings(StreamSettings):
    FORMER = StreamSettings.FORMER | {"rejects": False}

    trees: int
    """Spanning-tree heads. A model that rejects starts four times as many, and keeps those that learn."""
    layers: int
    """Layers of softmax attention and message passing."""
    width: int = 64
    """The width of those layers: a multiple of 16."""
    rejects: bool = False
    """Learn to answer "none of these" for other knots. Not with --layers or --csv."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not dimension(vars(self), "trees") + dimension(vars(self), "layers"):
            raise ValueError("trees and layers cannot both be 0")
        if dimension(vars(self), "width") % ATTENTION_HEAD_WIDTH:
            raise ValueError(f"width must be a multiple of {ATTENTION_HEAD_WIDTH}, not {self.width}")

    @property
    def learns_to_reject(self) -> bool:
        """Rejecting needs heads that agree exactly within a class, and so classes of one knot each."""
        return self.rejects and not self.layers and not self.csv
