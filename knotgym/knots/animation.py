"""A simplification as a GIF."""

import math
from collections.abc import Iterator
from pathlib import Path

from knotgym import draw
from knotgym.checks import check_integer
from knotgym.files.output import check_output
from knotgym.grid.actions import apply_action
from knotgym.grid.moves import ROWS, Rows
from knotgym.knots.diagram import Diagram
from knotgym.proofs.certificate import Certificate

MAX_ANIMATED_SIZE = 2500
MAX_ANIMATED_PIXELS = 1200  # every frame is held in memory


def check_size(diagram: Diagram) -> None:
    if diagram.size > MAX_ANIMATED_SIZE:
        raise ValueError(f"size {diagram.size:,} is too large to animate: the limit is {MAX_ANIMATED_SIZE:,}")


def _snapshots(certificate: Certificate, frames: int) -> Iterator[tuple[int, Rows]]:
    """Move numbers with their diagrams: all if they fit, else spread over the moves and the shrinking."""
    start, total = Diagram._from_valid_rows(certificate.start), len(certificate.moves)
    grid, size = start._to_grid(room=certificate.moves.largest_size - start.size), start.size
    shrinking = math.log(start.size / min(certificate.end.shape[1], start.size))
    weight = 0.7 if shrinking and total >= frames else 0  # of shrinking, beside the count of moves
    yield 0, start.to_array()
    shown = 0
    for made, action in enumerate(certificate.moves.actions(), 1):
        size = apply_action(grid, size, action)
        progress = (1 - weight) * made / total + (weight and weight * math.log(start.size / size) / shrinking)
        due = min(int(progress * (frames - 1)), frames - 2)
        if due > shown or made == total or total < frames:
            shown = due
            yield made, grid[ROWS, :, :size].copy()


def animate(
    certificate: Certificate,
    path: str | Path,
    *,
    frames: int = 120,
    pixels: int | None = None,
    overwrite: bool = False,
) -> None:
    """Write the moves of a result's certificate as a GIF of at most `frames` frames."""
    check_output(path, overwrite)
    check_size(Diagram._from_valid_rows(certificate.start))
    frames = check_integer("frames", frames, 2, 1000)
    pixels = draw.FRAME_PIXELS if pixels is None else check_integer("pixels", pixels, 64, MAX_ANIMATED_PIXELS)
    certificate.verify()  # the moves below are made unchecked
    numbers, diagrams = zip(*_snapshots(certificate, frames), strict=True)
    captions = [
        f"move {made:,}  ·  size {rows.shape[1]:,}" for made, rows in zip(numbers, diagrams, strict=True)
    ]
    draw.save_gif(diagrams, path, captions=captions, pixels=pixels, overwrite=overwrite)
