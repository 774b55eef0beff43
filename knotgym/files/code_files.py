"""Stream a file of codes: one on each line, JSON Lines, or a table with a header. Its content says which."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from knotgym.codes.text import Code, Kind, read_code
from knotgym.files.columns import Choice, choose_columns, no_column_message
from knotgym.files.joining import COMMENTS, joined_crossings, open_brackets, rejoined_cells, whole_codes
from knotgym.files.spreadsheet import (
    MAX_LINE,
    MAX_TITLE_LINES,
    Header,
    as_header,
    column_key,
    fitted,
    open_lines,
    read_records,
)

_OBJECT = re.compile(r'(\[\s*)?\{\s*"')  # or an array of them
_ARRAY_OF_CODES = re.compile(r"\[\s*\[\s*\[")
_NAMED_CODE = re.compile(
    r'"?([\w .-]{1,80}?)"? *[\t,;|] *(?="?(?:[\[({]|(?:pd|dt|gauss|braid)\b))', re.IGNORECASE
)
_UNKNOWN_HEADER = re.compile(r"[\t,;| \"]*[^\W\d][^\[\]{}=:]{0,2000}")


class Entry(NamedTuple):
    """One row of a file."""

    line: int
    name: str | None
    code: Any  # text, or lists from JSON
    kind: Kind | None = None
    fault: str | None = None  # why the row holds no code

    def read(self) -> Code:
        if self.fault:
            raise ValueError(self.fault)
        return read_code(self.code, self.kind)


def read_codes(path: str | Path, column: str | None = None, kind: Kind | None = None) -> Iterator[Entry]:
    """The entries of a file, or of standard input for "-". A bad row raises only when it is `read`.

    Args:
        column: The table's column or the JSON key to read; by default the best known one.
        kind: The kind of the codes that have no label; by default what the column's name says.
    """
    with open_lines(path, errors="replace") as lines:
        opening: list[str] = []
        header, header_line = None, 0
        for line in lines:
            opening.append(line)
            text = line.strip()
            if "\0" in line and not header:
                raise ValueError(f"{path} is not a text file: save a spreadsheet as CSV")
            if len(opening) > MAX_TITLE_LINES or _OBJECT.match(text) or _is_code(text, kind, column):
                break
            if found := _header(line, column):
                header, header_line = found, len(opening)
                if _width(header.columns) > 1:
                    break  # a lone "DT codes" may yet turn out to be a title
            elif header and column_key(text[:80]):
                break
        if header:
            yield from _table_entries(chain(opening[header_line:], lines), header, header_line, column, kind)
        elif unknown := _unknown_header(opening, column, kind):
            raise ValueError(no_column_message(unknown.columns, column))
        else:
            numbered = enumerate(chain(opening, lines), 1)
            for number, text in whole_codes(joined_crossings(numbered) if kind in (None, "pd") else numbered):
                yield from _line_entries(number, text, column, kind)


def _width(columns: list[str]) -> int:
    return sum(map(bool, columns))


def _is_code(text: str, kind: Kind | None, column: str | None) -> bool:
    """Whether a line shows that no header follows. A bare word may be a knot's name or a title."""
    try:
        return column is None and read_code(text, kind).kind != "name"
    except ValueError:
        return False


def _header(text: str, column: str | None) -> Header | None:
    if open_brackets(text) or text.rstrip().endswith(":"):
        return None  # a code that goes on below, as after "PD["
    return as_header(text, lambda columns: choose_columns(tuple(columns), column) is not None)


def _unknown_header(opening: list[str], column: str | None, kind: Kind | None) -> Header | None:
    """The widest line of words that stands above other rows, if the opening has shown no code."""
    texts = [line.strip() for line in opening if line.strip() and not line.startswith(COMMENTS)]
    if not texts or _OBJECT.match(texts[-1]) or _is_code(texts[-1], kind, column):
        return None
    least = 2 if column is None else 1
    headers = (
        as_header(text, lambda columns: _width(columns) >= least)
        for text in texts[:-1]
        if _UNKNOWN_HEADER.fullmatch(text)
    )
    return max(filter(None, headers), key=lambda header: _width(header.columns), default=None)


def _entry(line: int, cells: list[Any], choice: Choice, kind: Kind | None) -> Entry:
    name = None if choice.name is None else cells[choice.name]
    name = str(name).strip() or None if isinstance(name, str | int | float) else None
    codes = [cells[place] for place in choice.code]
    code = codes[0] if len(codes) == 1 else codes
    if len(codes) == 2 and all(isinstance(columns, str) for columns in codes):
        code = f"x = {codes[0]}; o = {codes[1]}"
    return Entry(line, name, code, kind or choice.kind)


def _table_entries(
    lines: Iterable[str], header: Header, header_line: int, column: str | None, kind: Kind | None
) -> Iterator[Entry]:
    choice = choose_columns(tuple(header.columns), column)
    assert choice is not None
    place = choice.code[0]
    for line, cells, fault in read_records(lines, header, header_line, spaced=True):
        if len(cells) > len(header.columns):
            cells = [",".join(cells)] if len(header.columns) == 1 else rejoined_cells(cells)
        try:
            if fault:
                raise ValueError(fault)
            cells = fitted(cells, header)
        except ValueError as error:
            if not (cells and cells[0].startswith(COMMENTS)):
                yield Entry(line, None, "", fault=str(error))
            continue
        repeats_header = len(cells[place]) < 80 and column_key(cells[place]) == header.columns[place]
        is_comment = cells[0].startswith(COMMENTS) and not any(cells[1:])
        if not (is_comment or (repeats_header and not cells[place].endswith("]"))):
            yield _entry(line, cells, choice, kind)


def _line_entries(line: int, text: str, column: str | None, kind: Kind | None) -> list[Entry]:
    if len(text) > MAX_LINE:
        return [Entry(line, None, text, kind)]  # which `read` refuses
    if kind != "gauss" and _ARRAY_OF_CODES.match(text):  # one of Sage's Gauss codes opens alike
        with suppress(ValueError, RecursionError):  # not JSON: read it as one code
            return [Entry(line, None, code, kind) for code in json.loads(text)]
    if not _OBJECT.match(text):
        named = _NAMED_CODE.match(text)
        return [Entry(line, named[1], text[named.end() :], kind) if named else Entry(line, None, text, kind)]
    try:
        records = json.loads(text.rstrip(","))
    except ValueError as error:
        return [Entry(line, None, "", fault=f"not valid JSON: {error}")]
    except RecursionError:
        return [Entry(line, None, "", fault="the JSON is nested too deeply")]
    return [
        _object_entry(line, record, column, kind) for record in (records if text[0] == "[" else [records])
    ]


def _object_entry(line: int, record: Any, column: str | None, kind: Kind | None) -> Entry:
    try:
        if not isinstance(record, dict):
            raise ValueError("an item of the JSON array is not an object")
        filled = {key: value for key, value in record.items() if value is not None}
        keys = [column_key(key) for key in filled]
        if choice := choose_columns(tuple(keys), column):
            return _entry(line, list(filled.values()), choice, kind)
        raise ValueError(no_column_message(keys, column))
    except ValueError as error:
        return Entry(line, None, "", fault=str(error))
