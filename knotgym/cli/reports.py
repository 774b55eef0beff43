"""What each command says of a result: as JSON fields, and as cells for people."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from knotgym.codes.pd import MAX_CROSSINGS
from knotgym.files.text import printable
from knotgym.knots.identify import Identification
from knotgym.knots.simplify import Simplification
from knotgym.proofs.certificate import Certificate

_MOST_CROSSINGS_IN_A_CELL = 20


class Certified(Protocol):
    @property
    def certificate(self) -> Certificate | None: ...


Result = TypeVar("Result", bound=Certified)


@dataclass(frozen=True)
class Report(Generic[Result]):
    fields: Callable[[Result], dict[str, Any]]
    cells: Callable[[Result, bool], list[str]]  # the flag asks for cells short enough for a table
    widths: dict[str, int]  # of the cells, by heading

    def alone(self, result: Result) -> str:
        """For a single code: each cell on a line, after its heading."""
        cells = zip(self.widths, self.cells(result, False), strict=True)
        return "\n".join(f"{heading:<10} {cell}" for heading, cell in cells)

    def row(self, line: int, name: str | None, result: Result, headed: bool) -> str:
        """For a file of codes: a row of the table, under the headings if it is `headed`."""
        row = self._aligned(line, name, self.cells(result, True))
        return f"{self._aligned('line', 'name', self.widths)}\n{row}" if headed else row

    def _aligned(self, line: object, name: str | None, cells: Iterable[str]) -> str:
        padded = (cell.ljust(width) for cell, width in zip(cells, self.widths.values(), strict=True))
        return "  ".join([f"{line:>6}", printable(name or "-").ljust(16), *padded]).rstrip()


def _simplify_fields(result: Simplification) -> dict[str, Any]:
    names = (
        "is_unknot",
        "is_unlink",
        "is_minimal",
        "timed_out",
        "size_before",
        "size_after",
        "crossings_before",
    )
    crossings = result.crossings_after
    return {name: getattr(result, name) for name in names} | {
        "crossings_after": crossings,
        "components": result.diagram.components,
        "moves": len(result.moves),
        "pd": result.pd if crossings <= MAX_CROSSINGS else None,  # or no command could read it back
        "grid": result.diagram.to_array().tolist(),
    }


def _simplify_cells(result: Simplification, short: bool) -> list[str]:
    note = " (minimal)" if result.is_minimal else " (timed out)" if result.timed_out else ""
    crossings = result.crossings_after
    too_long = crossings > (_MOST_CROSSINGS_IN_A_CELL if short else MAX_CROSSINGS)
    return [
        str(result.certificate.verdict),
        f"{result.size_before} -> {result.size_after}{note}",
        f"{result.crossings_before} -> {crossings}",
        str(len(result.moves)),
        "(see --json)" if too_long else json.dumps(result.pd, separators=(",", ":")),
    ]


def _identify_fields(found: Identification) -> dict[str, Any]:
    return {
        "knot": found.name,
        "mirrored": found.mirrored,
        "factors": found.factors,
        "is_unknot": found.is_unknot,
        "candidates": found.candidates,
        "timed_out": found.timed_out,
    }


def _identify_cells(found: Identification, short: bool) -> list[str]:
    if found.name:
        return [str(found), "proved"]
    candidates = found.candidates
    allowed = f"{len(candidates)} table knots" if short and len(candidates) > 8 else ", ".join(candidates)
    status = f"not proved; the invariants allow {allowed}" if candidates else "no prime of the table"
    status = "a sum, of which a part has no name" if found.factors and not candidates else status
    return [str(found), status + " (timed out)" * found.timed_out]


SIMPLIFY = Report(
    _simplify_fields, _simplify_cells, {"verdict": 24, "size": 19, "crossings": 12, "moves": 7, "PD code": 0}
)
IDENTIFY = Report(_identify_fields, _identify_cells, {"knot": 24, "status": 0})
