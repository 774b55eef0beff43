"""Pictures of a diagram's `rows` [2, size]: text, RGB frames, PNG, SVG, PDF, TikZ and GIF."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from knotgym.checks import check_integer
from knotgym.draw.formats import MAX_PIXELS, png, svg, write
from knotgym.draw.grid_picture import (
    DEFAULT_STYLE,
    NO_MARK,
    Inks,
    Mark,
    Rows,
    Style,
    grid_picture,
    spans,
    unpadded,
)
from knotgym.draw.raster import to_image, to_pixels
from knotgym.draw.shapes import PAPER, Label, channels
from knotgym.files.output import atomic_write, check_output

FRAME_PIXELS = 480
_REST = 1500  # milliseconds, on a frame that is to be read


def checked_pixels(pixels: int | None, default: int) -> int:
    return min(default, MAX_PIXELS) if pixels is None else check_integer("pixels", pixels, 16, MAX_PIXELS)


def _pixels_for(rows: Rows, pixels: int | None) -> int:
    """By default, enough to show each crossing."""
    return checked_pixels(pixels, max(FRAME_PIXELS, 12 * unpadded(rows).shape[1]))


def to_text(rows: Rows) -> str:
    """Lines for a terminal, three characters to a cell."""
    rows = unpadded(rows)
    across, down = spans(rows)
    size = len(across)
    canvas = np.full((size, 3 * size - 2), " ")
    canvas[:, ::3] = "·"
    for row, (left, right) in enumerate(across):
        canvas[row, 3 * left : 3 * right] = "─"
    for column, (top, bottom) in enumerate(down):
        canvas[top:bottom, 3 * column] = "│"
    for marker, columns in zip("XO", rows, strict=True):
        canvas[np.arange(size), 3 * columns.astype(np.intp)] = marker
    return "\n".join(canvas.view(f"U{canvas.shape[1]}").ravel().tolist())


def to_rgb(rows: Rows) -> NDArray[np.uint8]:
    """A frame [FRAME_PIXELS, FRAME_PIXELS, 3], whatever the diagram's size."""
    return to_pixels(grid_picture(rows, DEFAULT_STYLE, is_frame=True), FRAME_PIXELS)


def to_png(rows: Rows, pixels: int | None = None) -> bytes:
    return png(grid_picture(rows, DEFAULT_STYLE), _pixels_for(rows, pixels))


def to_svg(rows: Rows, pixels: int | None = None) -> str:
    return svg(grid_picture(rows, DEFAULT_STYLE), _pixels_for(rows, pixels)).decode()


def save(
    rows: Rows, path: str | Path, *, pixels: int | None = None, overwrite: bool = False, **style: bool
) -> None:
    """Write a picture in the format that the name's ending says. `style` is as for `Diagram.draw`."""
    write(grid_picture(rows, Style(**style)), path, _pixels_for(rows, pixels), overwrite)


def _frame(rows: Rows, caption: str, mark: Mark, style: Style, pixels: int) -> Image.Image:
    picture = grid_picture(rows, style, mark, is_frame=True)
    side, band = picture.width, picture.width * (pixels // 14) / pixels
    label = Label(
        picture.left + side / 2, picture.top + side + 0.55 * band, 0.55 * band, style.inks.text, caption
    )
    return to_image(picture._replace(height=side + band, labels=[label]), pixels)


def _palette(inks: Inks) -> Image.Image:
    """Each ink fading into the paper. One palette for all frames keeps colours from flickering."""
    shades = {inks.ruling: 2, inks.highlight: 2, inks.text: 4, inks.ring: 3}
    shades |= dict.fromkeys([*inks.lines[0], inks.x, inks.o], 5)
    fades = [
        np.linspace(channels(ink), channels(PAPER), count, endpoint=False) for ink, count in shades.items()
    ]
    image = Image.new("P", (1, 1))
    image.putpalette(np.vstack([channels(PAPER), *fades]).astype(np.uint8).tobytes())
    return image


def save_gif(
    frames: Iterable[Rows],
    path: str | Path,
    *,
    captions: Sequence[str] | None = None,
    marks: Sequence[Mark] | None = None,
    pixels: int = FRAME_PIXELS,
    milliseconds: int = 120,
    overwrite: bool = False,
    **style: bool,
) -> None:
    """Write a loop that rests on its ends and on marked frames. By default each caption gives the size."""
    check_output(path, overwrite)
    diagrams, look = [unpadded(rows) for rows in frames], Style(**style)
    if not diagrams:
        raise ValueError("an animation needs at least one frame")
    pixels, palette, marks = (
        _pixels_for(diagrams[0], pixels),
        _palette(look.inks),
        marks or [NO_MARK] * len(diagrams),
    )
    if captions is None:
        captions = [f"size {rows.shape[1]}" for rows in diagrams]
    images = [
        _frame(*frame, look, pixels).quantize(palette=palette, dither=Image.Dither.NONE)
        for frame in zip(diagrams, captions, marks, strict=True)
    ]
    durations = [milliseconds if mark == NO_MARK else max(milliseconds, _REST) for mark in marks]
    durations[0], durations[-1] = max(durations[0], 1000), max(milliseconds, _REST)
    with atomic_write(path, overwrite) as file:
        images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)
