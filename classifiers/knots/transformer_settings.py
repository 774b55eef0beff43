"""The settings of `train_transformer`."""

from dataclasses import dataclass

from classifiers.knots.settings import ATTENTION_HEAD_WIDTH, StreamSettings, dimension


@dataclass(frozen=True, kw_only=True)
class TransformerSettings(StreamSettings):
    trees: int
    """Spanning-tree heads."""
    layers: int
    """Layers of softmax attention and message passing."""
    width: int = 64
    """The width of those layers: a multiple of 16."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not dimension(vars(self), "trees") + dimension(vars(self), "layers"):
            raise ValueError("trees and layers cannot both be 0")
        if dimension(vars(self), "width") % ATTENTION_HEAD_WIDTH:
            raise ValueError(f"width must be a multiple of {ATTENTION_HEAD_WIDTH}, not {self.width}")
