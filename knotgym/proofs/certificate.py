"""Proofs that can be saved, and checked from the input to the verdict without any search."""

import hashlib
import json
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from knotgym.codes.pd import pd_array
from knotgym.files.formats import format_header
from knotgym.grid.moves import MIN_SIZE
from knotgym.grid.packed_moves import Runs, sizes_along
from knotgym.grid.validity import check_grid
from knotgym.proofs.checker import check
from knotgym.proofs.claims import Claim
from knotgym.proofs.history import History
from knotgym.proofs.schema import KIND, StoredGrid, read_fields
from knotgym.proofs.stages import Stage, stages

MAX_LISTED_ACTIONS = 20_000_000


class Certificate:
    """An input, its starting grid, the moves from there, the grid that they reach, and a claim."""

    __slots__ = ("_code", "_digest", "_end", "_runs", "_start", "verdict")

    def __init__(
        self,
        code: str | NDArray[np.int64] | None,
        start: NDArray[np.int32],
        runs: Runs,
        end: NDArray[np.int32],
        verdict: Claim,
        digest: str | None = None,
    ) -> None:
        self._code, self._start, self._runs, self._end, self._digest = code, start, runs, end, digest
        self.verdict: Any = verdict

    @property
    def input(self) -> str | list[list[int]]:
        """The text, the PD code, or the grid's x and o that the verdict is about."""
        code = self._start if self._code is None else self._code
        return code if isinstance(code, str) else code.tolist()

    @property
    def start(self) -> NDArray[np.int32]:
        """The first grid's x and o, [2, size]."""
        return self._start.copy()

    @property
    def end(self) -> NDArray[np.int32]:
        return self._end.copy()

    @property
    def moves(self) -> History:
        return History(self._runs, self._start.shape[1])

    def actions(self) -> list[int]:
        """The moves as `KnotDiagram-v0` actions. A surgery's is negative."""
        moves = self.moves
        if len(moves) > MAX_LISTED_ACTIONS:
            raise ValueError(f"{len(moves):,} actions are too many for a list: loop over .moves instead")
        return list(moves.actions())

    def claiming(self, verdict: Claim) -> "Certificate":
        """The same moves, with another claim."""
        return Certificate(self._code, self._start, self._runs, self._end, verdict)

    def stages(self) -> list[Stage]:
        """Each surgery, with the grid on which it is made. The certificate is verified first."""
        return list(stages(self._start, self._runs, self.verify()))

    def verify(self) -> Any:
        """Return the verdict, or raise a ValueError that names the first step that does not hold."""
        check(self.verdict, None if self._code is None else self.input, self._start, self._runs, self._end)
        if self._digest not in (None, _digest_of(self._content())):
            raise ValueError("the certificate was altered after it was written: its sha256 does not match")
        return self.verdict

    def _content(self) -> dict[str, Any]:
        start, end = (dict(zip("xo", rows.tolist(), strict=True)) for rows in (self._start, self._end))
        return format_header(KIND, self.verdict.version) | {
            "verdict": msgspec.to_builtins(self.verdict),
            "input": start if self._code is None else self.input,
            "start": start,
            "moves": self._runs.ravel().tolist(),
            "end": end,
        }

    def to_json(self) -> str:
        """One line of text, in the earliest version of the format that can hold the claim."""
        content = self._content()
        return json.dumps(content | {"sha256": self._digest or _digest_of(content)}, separators=(",", ":"))

    @classmethod
    def from_json(cls, text: str | bytes) -> "Certificate":
        """Read a certificate, or raise a ValueError. Only `verify` says whether it is true."""
        fields = read_fields(text)
        start, end = _read_grid(fields.start, "start"), _read_grid(fields.end, "end")
        if isinstance(fields.input, StoredGrid):
            if fields.input != fields.start:
                raise ValueError("the starting grid is not the grid of the input")
            code = None
        else:
            code = fields.input if isinstance(fields.input, str) else pd_array(fields.input)
        return cls(code, start, _read_runs(fields.moves, start.shape[1]), end, fields.verdict, fields.sha256)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Certificate) and self.to_json() == other.to_json()

    def __repr__(self) -> str:
        return f"<Certificate: size {self._start.shape[1]} to {self._end.shape[1]}, {self.verdict}>"


def _digest_of(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def _read_grid(grid: StoredGrid, field: str) -> NDArray[np.int32]:
    try:
        if len(grid.x) != len(grid.o):
            raise ValueError(f"x has {len(grid.x)} rows, but o has {len(grid.o)}")
        rows = np.array([grid.x, grid.o], np.int32)
        check_grid(rows, links=True)
    except ValueError as error:
        raise ValueError(f"the certificate's {field!r} is not a grid: {error}") from None
    return rows


def _read_runs(numbers: list[int], size: int) -> Runs:
    if len(numbers) % 2:
        raise ValueError("the certificate's 'moves' must be pairs of an action and a length")
    runs = np.array(numbers, np.int32).reshape(-1, 2)
    lengths, sizes = np.abs(runs[:, 1]), sizes_along(runs, size)
    faulty = (lengths == 0) | (lengths >= sizes[:-1]) | (sizes[1:] < MIN_SIZE)
    if faulty.any():
        raise ValueError(f"run {faulty.argmax() + 1:,} of the certificate's moves does not fit its grid")
    return runs
