"""What every picture is made of, whatever its format. x runs to the right, and y down."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

PAPER = 0xFFFFFF


class Stroke(NamedTuple):
    """A straight line with round ends. One of length 0 is a disc or, if it has a radius, a ring."""

    x0: float
    y0: float
    x1: float
    y1: float
    width: float
    colour: int
    radius: float = 0

    @property
    def is_round(self) -> bool:
        return (self.x0, self.y0) == (self.x1, self.y1)


class Label(NamedTuple):
    """One line of text, placed by the middle of its baseline."""

    x: float
    y: float
    size: float
    colour: int
    text: str


class Picture(NamedTuple):
    strokes: Sequence[Stroke]  # from back to front
    left: float
    top: float
    width: float
    height: float
    labels: Sequence[Label] = ()

    def placed(self, left: float, top: float, width: float) -> "Picture":
        """Moved, and scaled to a new width."""
        scale = width / self.width
        x, y = left - scale * self.left, top - scale * self.top
        strokes = [
            Stroke(
                x + scale * x0, y + scale * y0, x + scale * x1, y + scale * y1, scale * pen, ink, scale * r
            )
            for x0, y0, x1, y1, pen, ink, r in self.strokes
        ]
        labels = [
            Label(x + scale * a, y + scale * b, scale * size, ink, text)
            for a, b, size, ink, text in self.labels
        ]
        return Picture(strokes, left, top, width, scale * self.height, labels)


def arrowhead(x: float, y: float, dx: float, dy: float, width: float, colour: int) -> Iterator[Stroke]:
    """With its middle at (x, y), and its tip (dx, dy) further on."""
    for side in (-1.5, 1.5):
        yield Stroke(x - dx + side * dy, y - dy + side * dx, x + dx, y + dy, width, colour)


def channels(colour: int) -> tuple[int, ...]:
    return tuple(colour.to_bytes(3))
