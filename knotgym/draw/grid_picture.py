"""A grid as strokes. Cell (row, column) has its centre at x = column, y = row."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from knotgym.draw.shapes import PAPER, Picture, Stroke, arrowhead
from knotgym.grid.components import label_components
from knotgym.grid.moves import COLUMNS, ROWS, Rows, grid_of
from knotgym.grid.validity import check_grid

Spans = list[list[int]]  # the two ends of each line, in ascending order

_FEWEST_CELLS = 6  # smaller diagrams are centred, not blown up
_MARGIN = 0.04  # of the picture's side
_LARGEST_MARKED = 100  # past this size, markers and ruling would hide the knot
_GAP = 0.28  # of a row under a column, beyond the column's width


class Inks(NamedTuple):
    lines: Sequence[tuple[int, int]]  # of each component's rows and columns
    x: int
    o: int
    ruling: int
    text: int
    ring: int
    highlight: int


_COLOURED = Inks(
    lines=(
        (0x35B0C9, 0x27397F),
        (0xE58AC2, 0x9C1F6B),
        (0x7CC75A, 0x1F6B35),
        (0xB79AF0, 0x5B2FB0),
        (0xCFA56E, 0x74471A),
        (0xA3A9B3, 0x33373D),
    ),
    x=0xEE5253,
    o=0xF6A623,
    ruling=0xE8ECF3,
    text=0x566178,
    ring=0xD6006E,
    highlight=0xFFEB99,
)
_BLACK = Inks([(0, 0)], x=0, o=0, ruling=0xDDDDDD, text=0, ring=0, highlight=0xCCCCCC)


class Style(NamedTuple):
    monochrome: bool = False
    arrows: bool = False  # that show the direction
    plain: bool = False  # without markers and ruling

    @property
    def inks(self) -> Inks:
        return _BLACK if self.monochrome else _COLOURED


class Mark(NamedTuple):
    """What to draw the eye to."""

    lines: Sequence[tuple[int, int]] = ()  # each an axis and a line
    cells: Sequence[tuple[int, int]] = ()  # each a row and a column


DEFAULT_STYLE, NO_MARK = Style(), Mark()


def spans(rows: Rows) -> tuple[Spans, Spans]:
    """Of the rows, and of the columns."""
    return np.sort(rows, axis=0).T.tolist(), np.sort(np.argsort(rows, axis=1), axis=0).T.tolist()


def unpadded(rows: Rows) -> Rows:
    return rows[:, rows[0] >= 0]


def _components(rows: Rows) -> list[int]:
    plain, component_of = np.ascontiguousarray(rows, np.int32), np.empty(rows.shape[1], np.int32)
    check_grid(plain, links=True)
    label_components(grid_of(plain), len(component_of), component_of)
    return component_of.tolist()


def _markers(rows: Rows, style: Style) -> Iterator[Stroke]:
    for row, (x, o) in enumerate(rows.T.tolist()):
        if style.monochrome:
            disc, arms, reach = PAPER, style.inks.x, 0.19
            yield Stroke(o, row, o, row, 0.7, PAPER)
            yield Stroke(o, row, o, row, 0.085, style.inks.o, 0.22)
        else:
            disc, arms, reach = style.inks.x, PAPER, 0.125
            yield Stroke(o, row, o, row, 0.66, style.inks.o)
            yield Stroke(o, row, o, row, 0.32, PAPER)
        yield Stroke(x, row, x, row, 0.66, disc)
        for arm in (-reach, reach):
            yield Stroke(x - reach, row - arm, x + reach, row + arm, 0.095, arms)


def _arrows(rows: Rows, components: list[int], inks: Inks, width: float) -> Iterator[Stroke]:
    """One on each edge that has room between its crossings, and at least one on each component."""
    ends, (across, down), shown = (rows[::-1], np.argsort(rows, axis=1)), spans(rows), set()
    stretches = []
    for axis, others in ((ROWS, down), (COLUMNS, across)):
        for line, (start, stop) in enumerate(ends[axis].T.tolist()):
            low = min(start, stop)
            passed = range(low + 1, max(start, stop))[:_LARGEST_MARKED]
            stops = [
                low,
                *(at for at in passed if others[at][0] < line < others[at][1]),
                low + len(passed) + 1,
            ]
            room, first = max(zip(np.diff(stops).tolist(), stops, strict=False))
            stretches.append((room, first + room / 2, axis, line, 1 if start < stop else -1))
    for room, middle, axis, line, way in sorted(stretches, reverse=True):
        component = components[line if axis == ROWS else down[line][0]]
        if room > 1 or component not in shown:
            shown.add(component)
            reach = way * (0.16 if room > 1 else 0.1)
            x, y, dx, dy = (middle, line, reach, 0) if axis == ROWS else (line, middle, 0, reach)
            yield from arrowhead(x, y, dx, dy, 0.8 * width, inks.lines[component % len(inks.lines)][axis])


def _strokes(rows: Rows, style: Style, mark: Mark, is_frame: bool) -> Iterator[Stroke]:
    (across, down), size, inks = spans(rows), rows.shape[1], style.inks
    # Moves change the order of a link's components, so colours by component would flicker in an animation.
    components = [0] * size if is_frame else _components(rows)
    colours = [inks.lines[component % len(inks.lines)] for component in components]
    has_markers = size <= _LARGEST_MARKED and not style.plain
    width = 0.34 if size > _LARGEST_MARKED else 0.11 if style.monochrome else 0.18
    ruling = [line - 0.5 for line in range(size + 1)] if has_markers else []
    for axis, line in mark.lines:
        start, stop = (across, down)[axis][line]
        x0, y0, x1, y1 = (start, line, stop, line) if axis == ROWS else (line, start, line, stop)
        yield Stroke(x0, y0, x1, y1, 1, inks.highlight)
    for x in ruling:
        yield Stroke(x, -0.5, x, size - 0.5, 0.035, inks.ruling)
    for row, (left, right) in enumerate(across):
        yield Stroke(left, row, right, row, width, colours[row][ROWS])
    # A blank band under each column cuts the gaps at all of its crossings at once.
    for column, (top, bottom) in enumerate(down):
        if bottom - top > 1:
            blank = inks.highlight if (COLUMNS, column) in mark.lines else PAPER
            yield Stroke(column, top + 0.7, column, bottom - 0.7, max(width, 0.18) + _GAP, blank)
    for y in ruling:
        yield Stroke(-0.5, y, size - 0.5, y, 0.035, inks.ruling)
    for column, (top, bottom) in enumerate(down):
        yield Stroke(column, top, column, bottom, width, colours[top][COLUMNS])
    if has_markers:
        yield from _markers(rows, style)
    if style.arrows:
        yield from _arrows(rows, components, inks, width)
    for row, column in mark.cells:
        scale = max(size / 14, 1) ** 0.5  # so that it can be found in a large grid
        yield Stroke(column, row, column, row, 0.13 * scale, inks.ring, 0.6 * scale)


def grid_picture(rows: Rows, style: Style, mark: Mark = NO_MARK, is_frame: bool = False) -> Picture:
    rows = unpadded(rows)
    side = max(rows.shape[1], _FEWEST_CELLS) / (1 - 2 * _MARGIN)
    start = (rows.shape[1] - 1 - side) / 2
    return Picture(list(_strokes(rows, style, mark, is_frame)), start, start, side, side)
