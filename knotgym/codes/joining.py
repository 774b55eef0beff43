"""Put together a code that line ends or a table's delimiter have broken up."""

import re
from collections.abc import Iterable, Iterator

from knotgym.spreadsheet import MAX_LINE

COMMENTS = ("#", "//", "```")

_NEW_CODE = re.compile(r'[\[({]\s*[\[({"]|(pd|dt|gauss|braid)\b|[0-9]+_', re.IGNORECASE)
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


def whole_codes(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Number the lines, and join those of a wrapped code. Lines after a cut-off code stay apart."""
    held: list[tuple[int, str]] = []
    depth = length = 0
    markers = ""  # "x" or "o" while a grid still lacks its other line
    for number, line in enumerate(lines, 1):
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
