"""Files of curves: a point on each line, the XYZ format of chemists, or a NumPy array."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from knotgym.codes.curves.polygon import MAX_POINTS
from knotgym.codes.curves.vectors import Points
from knotgym.files.spreadsheet import Cells, column_key

_NUMBER = re.compile(r"[+-]?(([0-9]++\.?[0-9]*+|\.[0-9]++)(e[+-]?[0-9]++)?|nan|inf)", re.IGNORECASE)
_QUOTED_DECIMAL = re.compile(r'"([+-]?[0-9]+),([0-9]+)"')
_BRACKETED_NEGATIVE = re.compile(r"\(([0-9]*[.,]?[0-9]++)\)")  # as a spreadsheet may show it
_COMMENT = re.compile(r"\s*(#(?![A-Z/0]+[!?]|N/A)|//|```)")  # but no spreadsheet's #DIV/0!
_COUNT = re.compile(r"\s*[0-9]{1,18}\s*")  # of a frame's atoms
_FRAME_COLUMN = re.compile(r"(frame|time_?step|model|chain|mol|molecule|curve)_?(id|index|no|num|number)?")
_FEWEST_POINTS, _FEWEST_ON_A_LATTICE = 4, 24
_LONGEST_LINE = 10_000

Lines = Iterator[tuple[int, str]]
Row = tuple[int, str, Cells | None]  # a line's number, text and coordinates


class Curve(NamedTuple):
    line: int  # or the frame's number, in an array
    name: str | None
    points: Points | ValueError


class Places(NamedTuple):
    """Among a header's columns."""

    coordinates: list[int]
    frame: list[int]  # which together name it


def read_array(path: str | Path) -> Iterator[Curve]:
    """A .npy file of one curve or of many, which stays on disk."""
    try:
        array = np.lib.format.open_memmap(path, "r")
    except (ValueError, EOFError) as error:
        raise ValueError(f"{path} is not a whole .npy file of numbers: {error}") from None
    if array.ndim not in (2, 3) or array.shape[-1] != 3:
        raise ValueError(f"{path} holds an array {list(array.shape)}, not [points, 3] or [frames, points, 3]")
    for number, points in enumerate(array if array.ndim == 3 else [array], 1):
        yield Curve(number, None, points)


def _cells(line: str) -> Cells:
    """Beside any delimiter but a comma, and within quotation marks, a comma is a decimal point."""
    text = line[:_LONGEST_LINE].replace("−", "-")
    if '"' in text:
        text = _QUOTED_DECIMAL.sub(r"\1.\2", text).replace('"', "")
    for delimiter in ";|\t,":
        if delimiter in text.strip():
            cells = (_BRACKETED_NEGATIVE.sub(r"-\1", text) if "(" in text else text).split(delimiter)
            return [cell.strip().strip("[](), ").replace(",", ".") for cell in cells]
    return text.strip().strip("[]()").split()


def _axes(cells: Cells) -> list[list[int]]:
    """The columns that could be x, y and z."""
    words = [column_key(cell).split("_") for cell in cells]
    return [[place for place, each in enumerate(words) if axis in each] for axis in "xyz"]


def _lacks_an_axis(cells: Cells) -> bool:
    """Under a header such as "frame, x, y", three numbers are no point."""
    return len(cells) == 3 and sum(map(bool, _axes(cells))) == 2


def _places(cells: Cells) -> Places | None:
    """If this is a header such as "x, y, z" or "frame; pos_x; pos_y; pos_z"."""
    found = _axes(cells)
    if any(len(places) != 1 for places in found) or found[0] == found[1]:
        return None
    frame = [place for place, cell in enumerate(cells) if _FRAME_COLUMN.fullmatch(column_key(cell))]
    return Places([places[0] for places in found], frame)


def _coordinates(cells: Cells, places: Places | None) -> Cells | None:
    """Without a header, three numbers, perhaps after a label or a count."""
    if places:
        cells = [cells[place] for place in places.coordinates if place < len(cells)]
    else:
        while cells and not cells[-1]:
            cells = cells[:-1]
        if len(cells) == 4 and (cells[0].isdigit() or not _NUMBER.fullmatch(cells[0])):
            cells = cells[1:]
    return cells if len(cells) == 3 and all(map(_NUMBER.fullmatch, cells)) else None


def _is_xyz(opening: list[str]) -> bool:
    """A count, a comment, and then a line such as "C 0.0 1.5 2.5"."""
    first = opening[2].split() if len(opening) > 2 and _COUNT.fullmatch(opening[0]) else []
    is_comment = len(first) > 3 and not (first[0].isdigit() and _coordinates(_cells(opening[1]), None))
    return is_comment and _coordinates(first[:4], None) is not None


def holds_points(opening: list[str]) -> bool:
    """Whether a file's first lines are those of a curve, and could not be codes."""
    rows = [cells for line in opening if not _COMMENT.match(line) and any(cells := _cells(line))]
    if _is_xyz(opening) or any(map(_places, rows)):
        return True
    points = [(cells, found) for cells in rows if (found := _coordinates(cells, None))]
    if any(float(number) % 1 for _, found in points for number in found):
        return 2 * len(points) >= len(rows)
    # Whole numbers could be short codes or, in fours, crossings. No code of three numbers holds a 0.
    triples = {tuple(found) for cells, found in points if sum(map(bool, cells)) == 3}
    has_zero = any(not float(number) for found in triples for number in found)
    return len(triples) >= max(_FEWEST_POINTS if has_zero else _FEWEST_ON_A_LATTICE, len(rows) / 2)


def read_curves(opening: list[str], rest: Iterable[str]) -> Iterator[Curve]:
    """The curves of a text file, of which the first lines have been read."""
    lines = enumerate(chain(opening, rest), 1)
    return _xyz_frames(lines) if _is_xyz(opening) else _listed_frames(lines)


def _curve(line: int, name: str | None, rows: Iterable[Row]) -> Curve:
    """All the rows are consumed, even after a fault."""
    numbers, fault = list[float](), None
    for number, text, coordinates in rows:
        if coordinates is None:
            fault = fault or f"line {number} is not a point's three coordinates: {text.strip()[:60]!r}"
        elif len(numbers) >= 3 * MAX_POINTS:
            fault = f"the curve is over the limit of {MAX_POINTS:,} points"
        else:
            numbers += map(float, coordinates)
    return Curve(line, name, ValueError(fault) if fault else np.reshape(numbers, (-1, 3)))


def _xyz_frames(lines: Lines) -> Iterator[Curve]:
    for line, text in lines:
        if not text.strip():
            continue
        if not _COUNT.fullmatch(text):
            fault = f"expected a frame's number of points, not {text.strip()[:60]!r}; the rest is not read"
            yield Curve(line, None, ValueError(fault))
            return
        count, comment = int(text), next(lines, (0, ""))[1].strip()[:80]
        atoms = ((*atom, _coordinates(atom[1].split()[:4], None)) for atom in islice(lines, count))
        curve = _curve(line, comment or None, atoms)
        if isinstance(curve.points, np.ndarray) and len(curve.points) < count:
            fault = f"the frame has {len(curve.points):,} of its {count:,} points: is the file cut off?"
            curve = curve._replace(points=ValueError(fault))
        yield curve


def _listed_frames(lines: Lines) -> Iterator[Curve]:
    for (line, name), rows in groupby(_framed_rows(lines), lambda row: row[0]):
        yield _curve(line, name, (row for _, row in rows))


def _framed_rows(lines: Lines) -> Iterator[tuple[tuple[int, str | None], Row]]:
    """Each row that should be a point, with the first line and the name of its frame.

    Without names, a frame ends where more lines part two points than part the file's first two.
    """
    frame: tuple[int, str | None] = (0, None)
    places, rows, gap, spacing = None, 0, 0, 0
    for number, text in lines:
        cells = _cells(text)
        if (coordinates := _coordinates(cells, places)) is None:
            if _COMMENT.match(text):
                continue
            header = _places(cells)
            is_title = not rows and sum(map(bool, map(_NUMBER.fullmatch, cells))) < 2
            is_title = is_title and not _lacks_an_axis(cells)
            if header or is_title or not any(cells) or (len(cells) == 2 and cells[0] == "t"):
                places, gap = header or places, gap + 1
                continue
        labels = (cells[place] for place in places.frame if place < len(cells)) if places else ()
        name = " ".join(labels).strip() or None
        spacing = gap if rows == 1 else spacing
        if not rows or name != frame[1] or (gap > spacing and not name):
            frame = number, name
        rows, gap = rows + 1, 0
        yield frame, (number, text, coordinates)
