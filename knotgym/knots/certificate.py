"""Proofs that can be saved, and checked from the input to the verdict without the simplifier."""

import hashlib
import json
import reprlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.grids import MAX_GRID_SIZE
from knotgym.codes.planar import is_same_diagram
from knotgym.files import check_format, format_header
from knotgym.grid.moves import MIN_SIZE, ROWS
from knotgym.grid.runs import Runs, replay
from knotgym.knots.certificate_fields import read_grid, read_input, read_json, read_runs, read_verdict
from knotgym.knots.diagram import Diagram
from knotgym.knots.history import History
from knotgym.knots.source import Source, read_source
from knotgym.knots.table import knot_index
from knotgym.knots.verdict import Verdict, fingerprint_of, table_verdict

VERSION = 1
MAX_LISTED_ACTIONS = 20_000_000
_FIELDS = ("format", "version", "input", "start", "moves", "end", "verdict", "sha256")
_CELLS_PER_CALL = 50_000_000  # Ctrl-C gets through between calls


class Certificate:
    """An input, its starting grid, the moves from there, the grid that they reach, and a verdict."""

    __slots__ = ("_code", "_digest", "_runs", "end", "start", "verdict")

    def __init__(
        self,
        code: str | NDArray[np.int64] | None,
        start: Diagram,
        runs: Runs,
        end: Diagram,
        verdict: Verdict,
        digest: str | None = None,
    ) -> None:
        self._code, self._runs, self._digest = code, runs, digest
        self.start, self.end, self.verdict = start, end, verdict

    @property
    def input(self) -> str | list[list[int]] | Diagram:
        """The text, PD code or grid that the verdict is about."""
        if self._code is None:
            return self.start
        return self._code if isinstance(self._code, str) else self._code.tolist()

    @property
    def moves(self) -> History:
        return History(self._runs, self.start.size)

    def actions(self) -> list[int]:
        """The moves as `KnotDiagram-v0` actions."""
        moves = self.moves
        if len(moves) > MAX_LISTED_ACTIONS:
            raise ValueError(f"{len(moves):,} actions are too many for a list: loop over .moves instead")
        return list(moves.actions())

    def verify(self) -> Verdict:
        """Return the verdict, or raise a ValueError that names the first step that does not hold."""
        try:
            source = read_source(self.input)
        except ValueError as error:
            raise ValueError(f"the certificate's input is not a knot: {error}") from None
        if not is_same_diagram(source.rows, self.start.to_array(), source.is_chiral):
            raise ValueError("the starting grid is not a drawing of the input")
        if self._replay() != self.end:
            raise ValueError("the moves do not reach the final grid")
        self._check_verdict(source)
        if self._digest not in (None, _digest_of(self._content())):
            raise ValueError("the certificate was altered after it was written: its sha256 does not match")
        return self.verdict

    def _replay(self) -> Diagram:
        size, largest = self.start.size, self.moves.largest_size
        if largest > 2 * MAX_GRID_SIZE:
            raise ValueError(
                f"the moves grow the grid to size {largest:,}, over the limit of {2 * MAX_GRID_SIZE:,}"
            )
        grid, chunk = self.start._to_grid(room=largest - size), _CELLS_PER_CALL // largest
        for first in range(0, len(self._runs), chunk):
            size, made = replay(grid, size, self._runs[first : first + chunk])
            if made >= 0:
                made += len(History(self._runs[:first], self.start.size))
                raise ValueError(f"move {made + 1:,} is not legal")
        return Diagram._from_valid_rows(grid[ROWS, :, :size])

    def _check_verdict(self, source: Source) -> None:
        is_unknot, name, mirrored = self.verdict
        end = self.end.to_array()
        if name is not None:
            proved = table_verdict(end, knot_index(name), source.is_chiral)
            if proved is None:
                raise ValueError(f"the final grid is not the table's diagram of {name}")
            if is_unknot not in (None, proved.is_unknot) or mirrored not in (None, proved.mirrored):
                raise ValueError(f"the final grid proves {proved}, not {self.verdict}")
        elif mirrored is not None:
            raise ValueError("the verdict says which mirror image the knot is, but names no knot")
        elif is_unknot and self.end.size > MIN_SIZE:
            raise ValueError(f"the verdict is the unknot, but the moves end at size {self.end.size}, not 2")
        elif is_unknot is False and not (
            source.floor > MIN_SIZE or (fingerprint_of(end) or fingerprint_of(self.start.to_array())) > 1
        ):
            raise ValueError("the verdict is knotted, but no invariant shows it")

    def _content(self) -> dict[str, Any]:
        def as_json(value: object) -> object:
            return {"x": value.x, "o": value.o} if isinstance(value, Diagram) else value

        return format_header("certificate", VERSION) | {
            "verdict": self.verdict._asdict(),
            "input": as_json(self.input),
            "start": as_json(self.start),
            "moves": self._runs.ravel().tolist(),
            "end": as_json(self.end),
        }

    def to_json(self) -> str:
        """One line of text."""
        content = self._content()
        return json.dumps(content | {"sha256": self._digest or _digest_of(content)}, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str | bytes) -> "Certificate":
        """Read a certificate, or raise a ValueError. Only `verify` says whether it is true."""
        fields = read_json(text)
        check_format(fields, "certificate", VERSION, "this")
        if missing := [field for field in _FIELDS if field not in fields]:
            raise ValueError(f"the certificate has no {missing[0]!r}")
        if extra := sorted(fields.keys() - _FIELDS):
            raise ValueError(f"the certificate has an unknown field, {reprlib.repr(extra[0])}")
        start, end = read_grid(fields["start"], "start"), read_grid(fields["end"], "end")
        if not isinstance(fields["sha256"], str) or not fields["sha256"]:
            raise ValueError("the certificate's 'sha256' must be text")
        code, runs = read_input(fields["input"], start), read_runs(fields["moves"], start.size)
        return cls(code, start, runs, end, read_verdict(fields["verdict"]), fields["sha256"])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Certificate) and self.to_json() == other.to_json()

    def __repr__(self) -> str:
        return f"<Certificate: size {self.start.size} to {self.end.size}, {self.verdict}>"


def _digest_of(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
