"""Pictures of a diagram's `rows` [2, size]: text, RGB frames, PNG, SVG and GIF."""

import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont

from knotgym.checks import check_integer
from knotgym.files.output import atomic_write, check_output
from knotgym.grid.components import label_components
from knotgym.grid.moves import grid_of
from knotgym.grid.validity import check_grid

Rows = NDArray[np.integer]

FRAME_PIXELS = 480
MAX_PIXELS = 4096

_PAPER, _RULING, _CAPTION = "#ffffff", "#e8ecf3", "#566178"
_ROW, _COLUMN, _X, _O = "#35b0c9", "#27397f", "#ee5253", "#f6a623"
# The inks of each component's rows and columns.
_INKS = (
    (_ROW, _COLUMN),
    ("#e58ac2", "#9c1f6b"),
    ("#7cc75a", "#1f6b35"),
    ("#b79af0", "#5b2fb0"),
    ("#cfa56e", "#74471a"),
    ("#a3a9b3", "#33373d"),
)
_FEWEST_CELLS = 6  # smaller diagrams are centred, not blown up
_MARGIN = 0.04  # of the picture's side
_LARGEST_MARKED = 100  # past this size, markers and ruling would hide the knot
_OVERSAMPLING = 3  # Pillow does not smooth edges


class Stroke(NamedTuple):
    """A straight line with round ends, measured in cells. One of length 0 is a disc."""

    x0: float
    y0: float
    x1: float
    y1: float
    width: float
    colour: str


def _edges(rows: Rows) -> tuple[list[list[int]], list[list[int]]]:
    """The two ends, in ascending order, of each row's edge and of each column's."""
    return np.sort(rows, axis=0).T.tolist(), np.sort(np.argsort(rows, axis=1), axis=0).T.tolist()


def _unpadded(rows: Rows) -> Rows:
    return rows[:, rows[0] >= 0]


def _row_inks(rows: Rows) -> list[tuple[str, str]]:
    """The inks of each row's component."""
    plain, component_of = np.ascontiguousarray(rows, np.int32), np.empty(rows.shape[1], np.int32)
    check_grid(plain, links=True)
    label_components(grid_of(plain), len(component_of), component_of)
    return [_INKS[component % len(_INKS)] for component in component_of.tolist()]


def _strokes(rows: Rows, is_frame: bool) -> Iterator[Stroke]:
    """The picture from back to front. Cell (row, column) has its centre at x = column, y = row."""
    across, down = _edges(rows)
    size = len(across)
    # Moves change the order of a link's components, so colours by component would flicker in an animation.
    inks = [_INKS[0]] * size if is_frame else _row_inks(rows)
    marked = size <= _LARGEST_MARKED
    width = 0.18 if marked else 0.34
    ruling = [line - 0.5 for line in range(size + 1)] if marked else []
    for x in ruling:
        yield Stroke(x, -0.5, x, size - 0.5, 0.035, _RULING)
    for row, (left, right) in enumerate(across):
        yield Stroke(left, row, right, row, width, inks[row][0])
    # A blank band under each column cuts the gaps at all of its crossings at once.
    for column, (top, bottom) in enumerate(down):
        if bottom - top > 1:
            yield Stroke(column, top + 0.7, column, bottom - 0.7, width + 0.28, _PAPER)
    for y in ruling:
        yield Stroke(-0.5, y, size - 0.5, y, 0.035, _RULING)
    for column, (top, bottom) in enumerate(down):
        yield Stroke(column, top, column, bottom, width, inks[top][1])
    for row, (x, o) in enumerate(rows.T.tolist() if marked else []):
        yield Stroke(x, row, x, row, 0.66, _X)
        for arm in (-0.125, 0.125):
            yield Stroke(x - 0.125, row - arm, x + 0.125, row + arm, 0.095, _PAPER)
        yield Stroke(o, row, o, row, 0.66, _O)
        yield Stroke(o, row, o, row, 0.32, _PAPER)


def _window(size: int) -> tuple[float, float]:
    """Where the picture starts on either axis, and its side, in cells."""
    side = max(size, _FEWEST_CELLS) / (1 - 2 * _MARGIN)
    return (size - 1 - side) / 2, side


def _checked_pixels(rows: Rows, pixels: int | None) -> int:
    """`pixels`, or by default enough of them to show each crossing."""
    if pixels is None:
        return min(max(FRAME_PIXELS, 12 * _unpadded(rows).shape[1]), MAX_PIXELS)
    return check_integer("pixels", pixels, 16, MAX_PIXELS)


def _paint(rows: Rows, pixels: int, is_frame: bool) -> Image.Image:
    rows = _unpadded(rows)
    factor = min(_OVERSAMPLING, MAX_PIXELS // pixels)
    start, side = _window(rows.shape[1])
    scale = pixels * factor / side
    image = Image.new("RGB", (pixels * factor,) * 2, _PAPER)
    pen = ImageDraw.Draw(image)
    for stroke in _strokes(rows, is_frame):
        width = max(round(stroke.width * scale), 1)
        # Ends snap to where a line of this width covers whole pixels, so that discs and lines stay aligned.
        x0, y0, x1, y1 = (round((end - start) * scale - width / 2) for end in stroke[:4])
        last = width - 1
        if x0 == x1 or y0 == y1:
            pen.rectangle(_body(x0, y0, x1, y1, last), stroke.colour)
        else:
            pen.line([end + last / 2 for end in (x0, y0, x1, y1)], stroke.colour, width)
        for x, y in {(x0, y0), (x1, y1)}:
            pen.ellipse((x, y, x + last, y + last), stroke.colour)
    return image.reduce(factor)


def _body(x0: int, y0: int, x1: int, y1: int, last: int) -> tuple[int, int, int, int]:
    """The box between the round ends of a level or upright stroke."""
    if y0 == y1:
        return x0 + last // 2, y0, x1 + last // 2, y1 + last
    return x0, y0 + last // 2, x1 + last, y1 + last // 2


def to_text(rows: Rows) -> str:
    """Lines for a terminal, three characters to a cell."""
    rows = _unpadded(rows)
    across, down = _edges(rows)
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
    return np.array(_paint(rows, FRAME_PIXELS, is_frame=True))


def to_png(rows: Rows, pixels: int | None = None) -> bytes:
    buffer = io.BytesIO()
    _paint(rows, _checked_pixels(rows, pixels), is_frame=False).save(buffer, "PNG")
    return buffer.getvalue()


def to_svg(rows: Rows, pixels: int | None = None) -> str:
    rows, pixels = _unpadded(rows), _checked_pixels(rows, pixels)
    start, side = (f"{length:.3f}" for length in _window(rows.shape[1]))
    paths = (
        f'<path d="M{x0:.9g} {y0:.9g}L{x1:.9g} {y1:.9g}" stroke="{colour}" stroke-width="{width:.3g}"/>\n'
        for x0, y0, x1, y1, width, colour in _strokes(rows, is_frame=False)
    )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{pixels}" height="{pixels}" '
        f'viewBox="{start} {start} {side} {side}" stroke-linecap="round">\n'
        f'<rect x="{start}" y="{start}" width="{side}" height="{side}" fill="{_PAPER}"/>\n'
        f"{''.join(paths)}</svg>\n"
    )


def save(rows: Rows, path: str | Path, *, pixels: int | None = None, overwrite: bool = False) -> None:
    """Write a PNG or an SVG, as the name's ending says."""
    ending = Path(path).suffix.lower()
    if ending not in (".png", ".svg"):
        raise ValueError(f"cannot write {path}: a picture's name ends in .png or .svg")
    with atomic_write(path, overwrite) as file:
        file.write(to_png(rows, pixels) if ending == ".png" else to_svg(rows, pixels).encode())


def _captioned(picture: Image.Image, caption: str) -> Image.Image:
    band = picture.width // 14
    image = Image.new("RGB", (picture.width, picture.height + band), _PAPER)
    image.paste(picture)
    font = ImageFont.load_default(0.55 * band)
    ImageDraw.Draw(image).text((image.width / 2, picture.height), caption, _CAPTION, font, anchor="ma")
    return image


def _palette() -> Image.Image:
    """Each ink fading into the paper. One palette for all frames keeps colours from flickering."""
    paper = ImageColor.getrgb(_PAPER)
    shades = {_RULING: 2, _CAPTION: 4, _ROW: 6, _COLUMN: 6, _X: 6, _O: 6}
    fades = [
        np.linspace(ImageColor.getrgb(ink), paper, count, endpoint=False) for ink, count in shades.items()
    ]
    image = Image.new("P", (1, 1))
    image.putpalette(np.vstack([paper, *fades]).astype(np.uint8).tobytes())
    return image


def save_gif(
    frames: Iterable[Rows],
    path: str | Path,
    *,
    captions: Sequence[str] | None = None,
    pixels: int = FRAME_PIXELS,
    milliseconds: int = 120,
    overwrite: bool = False,
) -> None:
    """Write a loop that rests on its first and last frames. By default each caption gives the size."""
    check_output(path, overwrite)
    diagrams = [_unpadded(rows) for rows in frames]
    if not diagrams:
        raise ValueError("an animation needs at least one frame")
    pixels = _checked_pixels(diagrams[0], pixels)
    if captions is None:
        captions = [f"size {rows.shape[1]}" for rows in diagrams]
    palette = _palette()
    images = [
        _captioned(_paint(rows, pixels, is_frame=True), caption).quantize(
            palette=palette, dither=Image.Dither.NONE
        )
        for rows, caption in zip(diagrams, captions, strict=True)
    ]
    durations = [milliseconds] * len(images)
    durations[0], durations[-1] = max(milliseconds, 1000), max(milliseconds, 1500)
    with atomic_write(path, overwrite) as file:
        images[0].save(file, "GIF", save_all=True, append_images=images[1:], duration=durations, loop=0)
