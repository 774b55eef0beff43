"""A certificate's moves as a GIF."""

import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from knotgym import draw
from knotgym.checks import check_integer
from knotgym.draw.grid_picture import NO_MARK, Mark
from knotgym.draw.surgeries import NAMES, family_of, mark_lines
from knotgym.files.output import check_output
from knotgym.grid.actions import apply_action
from knotgym.grid.moves import ROWS, Rows
from knotgym.knots.diagram import Diagram
from knotgym.proofs.certificate import Certificate
from knotgym.proofs.checker import count_families

MAX_ANIMATED_SIZE = 2500
MAX_ANIMATED_PIXELS = 1200  # every frame is held in memory
MAX_ANIMATED_SURGERIES = 200


def check_size(diagram: Diagram) -> None:
    if diagram.size > MAX_ANIMATED_SIZE:
        raise ValueError(f"size {diagram.size:,} is too large to animate: the limit is {MAX_ANIMATED_SIZE:,}")


def check_surgeries(certificate: Certificate, most: int) -> None:
    families = count_families(certificate._runs)
    if (count := sum(families[family] for family in NAMES)) > most:
        raise ValueError(f"the proof has {count:,} surgeries, too many to draw so: the limit is {most}")


def _snapshots(certificate: Certificate, frames: int) -> Iterator[tuple[Rows, str, Mark]]:
    """Each surgery's two sides; and the other moves, spread over their count and the shrinking if need be."""
    start, total = Diagram._from_valid_rows(certificate.start), len(certificate.moves)
    grid, size = start._to_grid(room=certificate.moves.largest_size - start.size), start.size
    shrinking = math.log(start.size / min(certificate.end.shape[1], start.size))
    weight = 0.7 if shrinking and total >= frames else 0  # of shrinking, beside the count of moves
    shown, surgeries = 0, Counter[str]()

    def frame(words: str, mark: Mark = NO_MARK) -> tuple[Rows, str, Mark]:
        return grid[ROWS, :, :size].copy(), words, mark

    def move(made: int) -> str:
        is_proved = made == total and surgeries
        return str(certificate.verdict) if is_proved else f"move {made:,}  ·  size {size:,}"

    yield frame(move(0))
    for made, action in enumerate(certificate.moves.actions(), 1):
        if action < 0:
            family, mark = family_of(action), mark_lines(grid[ROWS, :, :size], action)
            surgeries[family] += 1
            yield frame(f"before {NAMES[family]} {surgeries[family]}", mark)
        size = apply_action(grid, size, action)
        if action < 0:
            yield frame(f"after {NAMES[family]} {surgeries[family]}", NO_MARK if family == "death" else mark)
        progress = (1 - weight) * made / total + (weight and weight * math.log(start.size / size) / shrinking)
        due = min(int(progress * (frames - 1)), frames - 2)
        if made == total or (action >= 0 and (due > shown or total < frames)):
            shown = due
            yield frame(move(made))


def animate(
    certificate: Certificate,
    path: str | Path,
    *,
    frames: int = 120,
    pixels: int | None = None,
    overwrite: bool = False,
    **style: bool,
) -> None:
    """Write a certificate's moves as a GIF of at most `frames` frames, and two for each surgery."""
    check_output(path, overwrite)
    check_size(Diagram._from_valid_rows(certificate.start))
    frames = check_integer("frames", frames, 2, 1000)
    pixels = draw.FRAME_PIXELS if pixels is None else check_integer("pixels", pixels, 64, MAX_ANIMATED_PIXELS)
    certificate.verify()  # the moves below are made unchecked
    check_surgeries(certificate, MAX_ANIMATED_SURGERIES)
    diagrams, captions, marks = zip(*_snapshots(certificate, frames), strict=True)
    draw.save_gif(diagrams, path, captions=captions, marks=marks, pixels=pixels, overwrite=overwrite, **style)
