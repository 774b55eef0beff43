"""Redraw a planar diagram as a grid with the same crossings, by one sweep from the top, in linear time.

The *frontier* is the list of columns that hang below the rows drawn so far. Each is heading for a dart
(see `knotgym.codes.pd`). A new row passes under as many neighbouring columns as its strand allows. At
each end it closes a column that was heading for it, or else opens a new one. Any order of rows works,
because what remains after the last crossing pairs up without crossing; a good order opens few columns.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit, jit_inline, jit_step
from knotgym.grid.moves import O, X

Darts: TypeAlias = NDArray[np.int32]
Columns: TypeAlias = NDArray[np.int32]  # [column, field]

# A column's fields. FRONTIER + side and ORDER + side are its neighbours among the open columns and
# among all. Column 0 is the border, and keeps the counts.
_FRONTIER, _ORDER, _TARGET, _TOP, _BOTTOM, _TOP_MARKER, _FIELDS = 0, 2, 4, 5, 6, 7, 8
_COLUMN_COUNT, _ROW_COUNT = _TOP, _BOTTOM
_LEFT, _RIGHT = 0, 1
_BORDER, _CLOSED = 0, -1
_LONG_WAY = 128  # columns to the right, after which a search looks to the left too


@jit_inline
def turn(dart: int, slots: int) -> int:
    """The dart `slots` further anticlockwise round the same crossing."""
    return (dart & ~3) | ((dart + slots) & 3)


@jit
def _find_incoming(opposite: Darts) -> Darts:
    """1 for the darts at which a component arrives, in the direction of most of its under-passes."""
    incoming = np.empty(len(opposite), np.int32)
    incoming[:] = -1
    for first in range(len(opposite)):
        dart, votes = first, 0
        while incoming[dart] < 0:
            incoming[dart], incoming[dart ^ 2] = 1, 0
            votes += 0 if dart % 2 else 1 - dart % 4
            dart = opposite[dart ^ 2]
        while votes < 0 and incoming[dart]:
            incoming[dart], incoming[dart ^ 2] = 0, 1
            dart = opposite[dart ^ 2]
    return incoming


@jit_inline
def _open(columns: Columns, beside: int, side: int, target: int, incoming: Darts) -> int:
    """Hang a new column from the current row."""
    columns[_BORDER, _COLUMN_COUNT] += 1
    new = columns[_BORDER, _COLUMN_COUNT]
    for links in (_FRONTIER, _ORDER):
        beyond = columns[beside, links + side]
        columns[new, links + side], columns[new, links + 1 - side] = beyond, beside
        columns[beside, links + side] = columns[beyond, links + 1 - side] = new
    columns[new, _TARGET], columns[new, _TOP] = target, columns[_BORDER, _ROW_COUNT]
    columns[new, _TOP_MARKER] = X if incoming[target] else O
    return new


@jit_inline
def _close(columns: Columns, column: int) -> None:
    left, right = columns[column, _FRONTIER + _LEFT], columns[column, _FRONTIER + _RIGHT]
    columns[left, _FRONTIER + _RIGHT], columns[right, _FRONTIER + _LEFT] = right, left
    columns[column, _TARGET], columns[column, _BOTTOM] = _CLOSED, columns[_BORDER, _ROW_COUNT]


@jit_inline
def _follow_row(columns: Columns, column: int, side: int, opposite: Darts, drawn: Darts) -> tuple[int, int]:
    """The last column on `side` that a row under `column` can pass under, and the dart that it leaves by."""
    while True:
        leaving = turn(columns[column, _TARGET], 1 + 2 * side)
        beyond, arriving = columns[column, _FRONTIER + side], opposite[leaving]
        if arriving % 2 or drawn[arriving // 4] or columns[beyond, _TARGET] != turn(arriving, 1 + 2 * side):
            return column, leaving
        column = beyond


@jit
def _draw_row(
    columns: Columns, column: int, opposite: Darts, incoming: Darts, drawn: Darts, may_widen: bool
) -> tuple[int, int]:
    """Draw a row at `column` if one fits; return the columns just outside it, or (-1, -1)."""
    target = columns[column, _TARGET]
    left, right = columns[column, _FRONTIER + _LEFT], columns[column, _FRONTIER + _RIGHT]
    if target == _CLOSED:
        return -1, -1
    if drawn[target // 4]:
        if columns[right, _TARGET] != opposite[target]:
            return -1, -1
        _close(columns, column)
        _close(columns, right)
        columns[_BORDER, _ROW_COUNT] += 1
        return left, columns[right, _FRONTIER + _RIGHT]
    if target % 2 == 0:
        return -1, -1
    first, left_dart = _follow_row(columns, column, _LEFT, opposite, drawn)
    last, right_dart = _follow_row(columns, column, _RIGHT, opposite, drawn)
    left, right = columns[first, _FRONTIER + _LEFT], columns[last, _FRONTIER + _RIGHT]
    if not (may_widen or columns[left, _TARGET] == left_dart or columns[right, _TARGET] == right_dart):
        return -1, -1
    column = first
    while column != right:
        drawn[columns[column, _TARGET] // 4] = 1
        columns[column, _TARGET] = opposite[columns[column, _TARGET] ^ 2]
        column = columns[column, _FRONTIER + _RIGHT]
    for side in (_LEFT, _RIGHT):
        end, beyond, dart = (first, left, left_dart) if side == _LEFT else (last, right, right_dart)
        if columns[beyond, _TARGET] == dart:
            _close(columns, beyond)
            beyond = columns[beyond, _FRONTIER + side]
        else:
            _open(columns, end, side, opposite[dart], incoming)
        left, right = (beyond, right) if side == _LEFT else (left, beyond)
    columns[_BORDER, _ROW_COUNT] += 1
    return left, right


@jit
def _next_start(columns: Columns, column: int, opposite: Darts, incoming: Darts, drawn: Darts) -> int:
    """A column near `column` that leads to a new crossing, made to arrive on top."""
    ahead = behind = column
    steps = 0
    while columns[column, _TARGET] == _CLOSED or drawn[columns[column, _TARGET] // 4]:
        steps += 1
        if steps > _LONG_WAY and steps % 2:
            column = behind = columns[behind, _FRONTIER + _LEFT]
        else:
            column = ahead = columns[ahead, _FRONTIER + _RIGHT]
    target = columns[column, _TARGET]
    if target % 2:
        return column
    for side in (_LEFT, _RIGHT):
        if columns[columns[column, _FRONTIER + side], _TARGET] == turn(target, 1 + 2 * side):
            return columns[column, _FRONTIER + side]
    return _open_pair(columns, column, turn(target, 3), opposite, incoming)


@jit
def _open_pair(columns: Columns, beside: int, target: int, opposite: Darts, incoming: Darts) -> int:
    """Draw part of the edge at `target` as a row with no crossings, to the right of `beside`."""
    column = _open(columns, beside, _RIGHT, target, incoming)
    _open(columns, column, _RIGHT, opposite[target], incoming)
    columns[_BORDER, _ROW_COUNT] += 1
    return column


@jit
def lay_out(opposite: Darts) -> NDArray[np.int32]:
    """The rows [2, size] of a valid diagram. One with no crossing is one loop."""
    crossings = len(opposite) // 4
    if crossings == 0:
        rows = np.zeros((2, 2), np.int32)
        rows[X, 0] = rows[O, 1] = 1
        return rows
    incoming, drawn = _find_incoming(opposite), np.zeros(crossings, np.int32)
    columns = np.zeros((4 * crossings + 3, _FIELDS), np.int32)
    columns[_BORDER, _TARGET] = _CLOSED
    pending = np.zeros(20 * crossings + 20, np.int32)  # columns whose surroundings have changed
    for crossing in range(crossings):
        if not drawn[crossing]:
            _draw_piece(columns, crossing, opposite, incoming, drawn, pending)
    return _read_off(columns)


@jit_step
def _draw_piece(
    columns: Columns, crossing: int, opposite: Darts, incoming: Darts, drawn: Darts, pending: Darts
) -> None:
    """Draw all that is connected to `crossing`, below the pieces so far."""
    column = _open_pair(columns, _BORDER, 4 * crossing + 1, opposite, incoming)
    count, cursor, is_pending = 0, column, False
    while True:
        left, right = _draw_row(columns, column, opposite, incoming, drawn, not is_pending)
        if left >= 0:
            cursor, pending[count] = right, left
            while True:
                count += 1
                pending[count] = left = columns[left, _FRONTIER + _RIGHT]
                if left == right:
                    break
            count += 1
            if cursor == _BORDER and columns[_BORDER, _FRONTIER + _RIGHT] == _BORDER:
                return
        is_pending = count > 0
        if is_pending:
            count -= 1
            column = pending[count]
        else:
            column = _next_start(columns, cursor, opposite, incoming, drawn)


@jit
def _read_off(columns: Columns) -> NDArray[np.int32]:
    rows = np.zeros((2, columns[_BORDER, _ROW_COUNT]), np.int32)
    column = _BORDER
    for position in range(rows.shape[1]):
        column = columns[column, _ORDER + _RIGHT]
        marker = columns[column, _TOP_MARKER]
        rows[marker, columns[column, _TOP]] = rows[1 - marker, columns[column, _BOTTOM]] = position
    return rows
