"""Stream a file of codes: one on each line, JSON, or a table with a header. Its content says which."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from knotgym.codes.pd import MAX_CROSSINGS
from knotgym.codes.text import MAX_CHARACTERS, Code, Kind, read_code, split_name
from knotgym.files.columns import Choice, choose_columns, no_column_error
from knotgym.files.point_files import holds_points, read_array, read_curves
from knotgym.files.spreadsheet import MAX_TITLE_LINES, Cells, Header, as_header, column_key, read_rows
from knotgym.files.text import OnPause, read_lines

_COMMENTS = ("#", "//", "```")
_WORDS = re.compile(r"[\t,;| \"]*[^\W\d][^\[\]{}=:]*")  # a title, or a header
_OBJECT = re.compile(r'(\[\s*)?\{\s*"')  # or an array of them
_ARRAY = re.compile(r'\[\s*(\[\s*\[|\{\s*")')  # of codes, or of objects
_NEW_CODE = re.compile(r'[\[({]\s*[\[({"]|(pd|dt|gauss|braid)\b|[0-9]+_', re.IGNORECASE)
_CROSSING = re.compile(
    r"\s*+(x[pm]?)?[\[({]?(\s*+[0-9]++\s*+[,;]?){4}(\s*+[+-]?1)?[\])}]?[\s,;]*+", re.IGNORECASE
)
_TABLE_NAME = re.compile(r"m?k?[0-9]+[_an]|[0-9]", re.IGNORECASE)  # any other word may be a title
_MARKER = re.compile(r"([xo])\s*[=:](?!\s*pd)", re.IGNORECASE)

Lines = Iterable[tuple[int, str]]


class Entry(NamedTuple):
    """One row of a file."""

    line: int
    name: str | None
    code: Any  # text, lists from JSON, points, or the ValueError that says why the row holds no code
    kind: Kind | None = None

    def read(self) -> Code:
        if isinstance(self.code, ValueError):
            raise self.code
        return read_code(self.code, self.kind)


def read_codes(
    path: str | Path, column: str | None = None, kind: Kind | None = None, on_pause: OnPause = None
) -> Iterator[Entry]:
    """The entries of a file, or of standard input for "-". A bad row raises only when it is `read`.

    Args:
        column: The table's column or the JSON key to read; by default the best known one.
        kind: The kind of the codes that have no label; by default what the column's name says.
        on_pause: Called before each wait for more input.
    """
    entries = _entries(path, column, kind, on_pause)
    if (first := next(entries, None)) is None:
        raise ValueError(f"{'the input' if path == '-' else path} holds no code")
    yield from chain([first], entries)


def _entries(path: str | Path, column: str | None, kind: Kind | None, on_pause: OnPause) -> Iterator[Entry]:
    ending = Path(path).suffix.lower()
    if ending == ".npy":
        return (Entry(*curve, "curve") for curve in read_array(path))
    lines, is_curve = read_lines(path, MAX_CHARACTERS, on_pause), kind == "curve" or ending == ".xyz"
    opening = list(islice(lines, 3 * is_curve))
    header = None if is_curve else _find_header(lines, opening, column, kind)
    has_codes = header and choose_columns(header.columns, column)
    if is_curve or (kind is column is None and not has_codes and holds_points(opening)):
        return (Entry(*curve, "curve") for curve in read_curves(opening, lines))
    if header:
        return _table_entries(chain(opening[header.line :], lines), header, column, kind)
    numbered = enumerate(chain(opening, lines), 1)
    texts = _whole_codes(_joined_crossings(numbered) if kind in (None, "pd") else numbered)
    return (entry for line, text in texts for entry in _text_entries(line, text, column, kind))


def _find_header(
    lines: Iterator[str], opening: list[str], column: str | None, kind: Kind | None
) -> Header | None:
    """Move lines to `opening` until they show a code or a header, which may lack the wanted column."""
    known, last_line = None, 0
    for number, line in enumerate(islice(lines, MAX_TITLE_LINES), 1):
        opening.append(line)
        text = line.strip()
        if _OBJECT.match(text) or (column is None and _is_code(text, kind)):
            return known
        goes_on = _open_brackets(text) or text.endswith(":")  # as after "PD["
        if not goes_on and (found := as_header(number, line, lambda keys: choose_columns(keys, column))):
            known = found
            if _width(known.columns) > 1:
                break  # a lone "DT codes" may yet turn out to be a title
        elif known and column_key(text[:80]):
            break
        last_line = number if text and not text.startswith(_COMMENTS) else last_line
    if known:
        return known
    words = [line for line in enumerate(opening, 1) if line[0] < last_line and _WORDS.fullmatch(line[1])]
    others = (as_header(*line, lambda keys: _width(keys) >= (1 if column else 2)) for line in words)
    return max(filter(None, others), key=lambda header: _width(header.columns), default=None)


def _width(columns: Iterable[str]) -> int:
    return sum(map(bool, columns))


def _is_code(text: str, kind: Kind | None) -> bool:
    try:
        return read_code(text, kind).kind != "name" or bool(_TABLE_NAME.match(text))
    except ValueError:
        return False


def _open_brackets(text: str) -> int:
    return sum(map(text.count, "[({")) - sum(map(text.count, "])}"))


def _entry(line: int, cells: list[Any], choice: Choice, kind: Kind | None) -> Entry:
    name = None if choice.name is None else cells[choice.name]
    name = str(name).strip() or None if isinstance(name, str | int | float) else None
    codes = [cells[place] for place in choice.code]
    if name == "0_1" and all(isinstance(code, str) and not code.strip() for code in codes):
        return Entry(line, name, name)  # KnotInfo leaves the unknot's codes empty
    if len(codes) == 2 and all(isinstance(columns, str) for columns in codes):
        codes = [f"x = {codes[0]}; o = {codes[1]}"]
    return Entry(line, name, codes[0] if len(codes) == 1 else codes, kind or choice.kind)


def _table_entries(
    lines: Iterable[str], header: Header, column: str | None, kind: Kind | None
) -> Iterator[Entry]:
    if (choice := choose_columns(header.columns, column)) is None:
        raise no_column_error(header.columns, column)
    width, place = len(header.columns), choice.code[0]

    def mend(cells: Cells) -> Cells:
        if len(cells) > width:
            cells = [",".join(cells)] if width == 1 else _rejoined(cells)
        is_comment = cells and cells[0].startswith(_COMMENTS) and (len(cells) > width or not any(cells[1:]))
        code = "".join(cells[place : place + 1])
        is_header = len(code) < 80 and column_key(code) == header.columns[place] and not code.endswith("]")
        return [] if is_comment or is_header else cells

    for line, cells in read_rows(lines, header, True, mend):
        yield Entry(line, None, cells) if isinstance(cells, ValueError) else _entry(line, cells, choice, kind)


def _rejoined(cells: Cells) -> Cells:
    """Put together a code in brackets that was typed without quotation marks."""
    groups, depth = list[Cells](), 0
    for cell in cells:
        if not depth:
            groups.append([])
        groups[-1].append(cell)
        depth = max(depth + _open_brackets(cell), 0)
    return list(map(",".join, groups))


def _joined_crossings(lines: Lines) -> Lines:
    """Make each run of lines that hold one crossing into one PD code."""
    for is_crossing, run in groupby(lines, lambda line: bool(_CROSSING.fullmatch(line[1]))):
        if is_crossing:
            numbers, texts = zip(*islice(run, MAX_CROSSINGS + 1), strict=True)  # one more is refused
            yield numbers[0], "".join(texts)
        else:
            yield from run


def _whole_codes(lines: Lines) -> Lines:
    """Join the lines of a wrapped code or a JSON array. Lines after a cut-off one stay apart."""
    held: list[tuple[int, str]] = []
    depth = length = markers = 0  # a grid lacks its other line while it has one marker
    for number, line in lines:
        text = line.strip() if len(line) <= MAX_CHARACTERS else line  # a cut line must stay too long
        if not text.strip('\t ,;"') or text.startswith(_COMMENTS):
            continue
        marker = _MARKER.match(text)
        in_array = held and (held[0][1] == "[" or _ARRAY.match(held[0][1][:80]))
        if length > MAX_CHARACTERS or (_NEW_CODE.match(text) and not in_array) or (depth <= 0 and not marker):
            yield from held
            held, depth, length, markers = [], 0, 0, 0
        held.append((number, text))
        depth, length = depth + _open_brackets(text), length + len(text)
        markers += len(_MARKER.findall(text)) if marker or markers else 0
        if depth <= 0 and markers != 1:
            yield held[0][0], "\n".join(part for _, part in held)
            held, depth, length, markers = [], 0, 0, 0
    yield from held


def _text_entries(line: int, text: str, column: str | None, kind: Kind | None) -> list[Entry]:
    is_object = _OBJECT.match(text)
    if len(text) <= MAX_CHARACTERS and (
        is_object or (_ARRAY.match(text) and kind != "gauss")
    ):  # Sage's open alike
        try:
            items = json.loads(text.rstrip(","))
            return [_json_entry(line, item, column, kind) for item in (items if text[0] == "[" else [items])]
        except (ValueError, RecursionError) as error:
            if is_object:
                cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
                return [Entry(line, None, ValueError(f"not valid JSON: {cause}"))]
    return [Entry(line, *split_name(text), kind)]


def _json_entry(line: int, item: Any, column: str | None, kind: Kind | None) -> Entry:
    if not isinstance(item, dict):
        return Entry(line, None, item, kind)
    filled = {key: value for key, value in item.items() if value is not None}
    try:
        if choice := choose_columns(keys := tuple(map(column_key, filled)), column):
            return _entry(line, list(filled.values()), choice, kind)
        raise no_column_error(keys, column)
    except ValueError as error:
        return Entry(line, None, error)
