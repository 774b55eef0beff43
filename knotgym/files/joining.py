"""Put together a code that line ends or a table's delimiter have broken up."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

from knotgym.codes.pd import MAX_CROSSINGS
from knotgym.files.spreadsheet import MAX_LINE

COMMENTS = ("#", "//", "```")

_NEW_CODE = re.compile(r'[\[({]\s*[\[({"]|(pd|dt|gauss|braid)\b|[0-9]+_', re.IGNORECASE)
_CROSSING = re.compile(r"\s*+(x[pm]?)?[\[({]?(\s*+[0-9]++\s*+[,;]?){4}[\])}]?[\s,;]*+", re.IGNORECASE)
_MARKER = re.compile(r"([xo])\s*[=:]", re.IGNORECASE)


def open_brackets(text: str) -> int:
    return sum(map(text.count, "[({")) - sum(map(text.count, "])}"))


def rejoined_cells(cells: list[str]) -> list[str]:
    """Put together a code in brackets that was typed without quotation marks."""
    groups: list[list[str]] = []
    depth = 0
    for cell in cells:
        if depth <= 0:
            depth = 0
            groups.append([])
        groups[-1].append(cell)
        depth += open_brackets(cell)
    return [",".join(group) for group in groups]


def joined_crossings(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Numbered lines, with each run of lines that hold one crossing made into one PD code."""
    for is_crossing, run in groupby(lines, lambda line: bool(_CROSSING.fullmatch(line[1]))):
        if is_crossing:
            numbers, texts = zip(*islice(run, MAX_CROSSINGS + 1), strict=True)  # one more is refused
            yield numbers[0], "".join(texts)
        else:
            yield from run


def whole_codes(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Numbered lines, with those of a wrapped code joined. Lines after a cut-off code stay apart."""
    held: list[tuple[int, str]] = []
    depth = length = 0
    markers = ""  # "x" or "o" while a grid still lacks its other line
    for number, line in lines:
        text = line.strip()
        if not text.strip('\t ,;"') or text.startswith(COMMENTS):
            continue
        marker = _MARKER.match(text)
        if length > MAX_LINE or (held and (_NEW_CODE.match(text) or (depth <= 0 and not marker))):
            yield from held
            held, depth, length, markers = [], 0, 0, ""
        held.append((number, text if len(line) <= MAX_LINE else line))
        depth, length = depth + open_brackets(text), length + len(text)
        if marker or markers:
            markers += "".join(_MARKER.findall(text))
        if depth <= 0 and len(markers) != 1:
            yield held[0][0], "\n".join(part for _, part in held)
            held, depth, length, markers = [], 0, 0, ""
    yield from held
