"""What `simplify` and `identify` say of a result: as JSON fields, and as cells for people."""

import json
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from knotgym.codes.pd import MAX_CROSSINGS
from knotgym.files.text import printable
from knotgym.knots.identify import Identification
from knotgym.knots.simplify import Simplification

_MOST_CROSSINGS_IN_A_CELL = 20


class Report(NamedTuple):
    fields: Callable[[Simplification], dict[str, Any]]
    cells: Callable[[Simplification, bool], list[str]]  # the flag asks for cells short enough for a table
    widths: dict[str, int]  # of the cells, by heading
    naming: bool = False  # whether the search goes on from a minimal grid to the table's

    def row(self, line: object, name: str | None, cells: Iterable[str]) -> str:
        padded = (cell.ljust(width) for cell, width in zip(cells, self.widths.values(), strict=True))
        return "  ".join([f"{line:>6}", printable(name or "-").ljust(16), *padded]).rstrip()


def _simplify_fields(result: Simplification) -> dict[str, Any]:
    names = ("is_unknot", "is_minimal", "timed_out", "size_before", "size_after", "crossings_before")
    crossings = result.crossings_after
    return {name: getattr(result, name) for name in names} | {
        "crossings_after": crossings,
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


def _identify_fields(result: Simplification) -> dict[str, Any]:
    found = Identification(result)
    return {
        "knot": found.name,
        "mirrored": found.mirrored,
        "is_unknot": found.is_unknot,
        "candidates": found.candidates,
        "timed_out": result.timed_out,
    }


def _identify_cells(result: Simplification, short: bool) -> list[str]:
    found = Identification(result)
    if found.name:
        return [str(found.certificate.verdict), "proved"]
    candidates = found.candidates
    allowed = f"{len(candidates)} table knots" if short and len(candidates) > 8 else ", ".join(candidates)
    status = f"not proved; the invariants allow {allowed}" if candidates else "not in the table"
    return [str(found.certificate.verdict), status + (" (timed out)" if result.timed_out else "")]


SIMPLIFY = Report(
    _simplify_fields, _simplify_cells, {"verdict": 24, "size": 19, "crossings": 12, "moves": 7, "PD code": 0}
)
IDENTIFY = Report(_identify_fields, _identify_cells, {"knot": 24, "status": 0}, naming=True)
