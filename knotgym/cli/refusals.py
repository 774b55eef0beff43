"""Report bad rows on standard error, with one message for a mistake that row after row repeats."""

import re
import sys

from knotgym.files.text import printable

_PARTICULARS = re.compile(r"'[^']*'|\[.*\]|[0-9]+")


class Refusals:
    def __init__(self) -> None:
        self.rows = self.messages = 0
        self._held: tuple[int, str] | None = None  # the first line and message of the current run
        self._last_line = 0

    def add(self, line: int, message: str) -> None:
        if self._held and _PARTICULARS.sub("", message) != _PARTICULARS.sub("", self._held[1]):
            self.flush()
        self._held, self._last_line = self._held or (line, message), line
        self.rows += 1

    def flush(self, prefix: str = "") -> None:
        """End the current run."""
        if self._held:
            line, message = self._held
            repeats = f" (and likewise each row to line {self._last_line})" * (self._last_line > line)
            sys.stdout.flush()
            print(f"error: {prefix}line {line}{repeats}: {printable(message)}", file=sys.stderr)
            self._held, self.messages = None, self.messages + 1
