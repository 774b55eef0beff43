"""Diagrams in a row, with captions under them and arrows between them."""

from collections.abc import Sequence
from typing import NamedTuple

from knotgym.draw.grid_picture import Mark, Rows, Style, grid_picture
from knotgym.draw.shapes import Label, Picture, Stroke, arrowhead

_SIDE, _GAP, _EDGE = 100, 24, 4  # of a diagram; between two; round the whole
_TITLE, _CAPTIONS = 20, 28  # the heights kept for them
_MOST_IN_A_ROW = 4


class Panel(NamedTuple):
    rows: Rows
    mark: Mark
    heading: str
    caption: str
    step: Sequence[str] = ()  # the words on the arrow to the next panel, a line each


def strip_picture(title: str, panels: Sequence[Panel], style: Style) -> Picture:
    lines = -(-len(panels) // _MOST_IN_A_ROW)
    in_a_row, inks = -(-len(panels) // lines), style.inks
    width = in_a_row * (_SIDE + _GAP) - _GAP * (lines == 1) + 2 * _EDGE
    dark = inks.lines[0][1]
    strokes, labels = list[Stroke](), [Label(width / 2, 0.7 * _TITLE, 9, dark, title)]
    for index, panel in enumerate(panels):
        line, place = divmod(index, in_a_row)
        left, top = _EDGE + place * (_SIDE + _GAP), _TITLE + line * (_SIDE + _CAPTIONS)
        strokes += grid_picture(panel.rows, style, panel.mark).placed(left, top, _SIDE).strokes
        labels.append(Label(left + _SIDE / 2, top + _SIDE + 8, 7.5, dark, panel.heading))
        labels.append(Label(left + _SIDE / 2, top + _SIDE + 17, 5.8, inks.text, panel.caption))
        if panel.step:
            x, y = left + _SIDE + _GAP / 2, top + _SIDE / 2
            strokes += [
                Stroke(x - 9, y, x + 9, y, 0.7, inks.text),
                *arrowhead(x + 7.6, y, 1.4, 0, 0.7, inks.text),
            ]
            labels += (
                Label(x, y + dy, 5.2, inks.text, word) for dy, word in zip((-4, 8), panel.step, strict=False)
            )
    return Picture(strokes, 0, 0, width, _TITLE + lines * (_SIDE + _CAPTIONS) - _EDGE, labels)
