"""Users' text: from bytes, and onto a terminal."""

import io
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any

import webencodings

_CHUNK = 1 << 16
_PAUSE_SECONDS = 0.002  # a writer that keeps up refills its pipe sooner

OnPause = Callable[[], object] | None


def _decoded(chunks: Iterable[bytes], source: object) -> Iterator[str]:
    """As UTF-8, or as a byte-order mark says."""
    try:
        yield from webencodings.iter_decode(chunks, "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        found = repr(error.object[max(error.start - 20, 0) : error.end + 20].strip())[1:]
        raise ValueError(f"{source} is not Unicode text, at {found}: save it as UTF-8 text or CSV") from None


def decode(content: bytes, source: object) -> str:
    return "".join(_decoded([content], source))


def _is_ready(file: Any) -> bool:
    with suppress(OSError):  # Windows can ask only sockets
        return bool(select.select([file], [], [], _PAUSE_SECONDS)[0])
    return False


def _pieces(file: Any, on_pause: OnPause) -> Iterator[bytes]:
    while chunk := file.read1(_CHUNK):
        yield from io.BytesIO(chunk)  # by lines, so that those before a bad byte are still read
        if on_pause and not _is_ready(file):
            on_pause()


def read_lines(path: str | Path, longest: int, on_pause: OnPause = None) -> Iterator[str]:
    """The lines of a file, or of standard input for "-", as they arrive. One over `longest` is cut short.

    `on_pause` is called before each wait for a pipe or a keyboard.
    """
    newlines, parts, room = io.IncrementalNewlineDecoder(None, translate=True), list[str](), longest + 1
    with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
        for index, text in enumerate(_decoded(_pieces(file, on_pause), path)):
            if index == 0 and "\0" in text:
                raise ValueError(f"{path} is not a text file: save it as UTF-8 text or CSV")
            *ends, rest = newlines.decode(text).split("\n")
            for end in ends:
                yield "".join([*parts, end[:room], "\n"])
                parts, room = [], longest + 1
            if rest := rest[:room]:
                parts.append(rest)
                room -= len(rest)
    if parts:
        yield "".join(parts)


def printable(text: str) -> str:
    """Users' text, without the control characters that a terminal would obey."""
    return text if text.isprintable() else "".join(c if c.isprintable() else " " for c in text)
