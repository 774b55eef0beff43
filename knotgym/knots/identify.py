"""Name a knot by moving its diagram onto one in the table."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from knotgym.invariants.determinant import fingerprint_of
from knotgym.knots.parse import read_many, read_one
from knotgym.knots.simplify import Simplification
from knotgym.search.solver import check_settings, solve, solve_many
from knotgym.table.small_knots import ARC_INDICES, KNOT_NAMES, table_fingerprints


class Identification:
    """What a `Simplification` says about which knot it is.

    Attributes:
        name: KnotInfo's name, if the moves reached that knot's table diagram up to symmetry; else None.
        mirrored: Whether the knot is the mirror image of the table's. None if there is no name, if the
            knot is its own mirror image, or if the code does not tell the two apart.
        diagram: The smallest grid found.
    """

    __slots__ = ("certificate", "diagram", "is_unknot", "mirrored", "name", "simplification")

    def __init__(self, simplification: Simplification) -> None:
        self.simplification, self.diagram = simplification, simplification.diagram
        self.certificate = simplification.certificate
        verdict = self.certificate.verdict
        self.is_unknot, self.name, self.mirrored = verdict.is_unknot, verdict.name, verdict.mirrored

    @property
    def candidates(self) -> list[str]:
        """The table knots that the invariants allow. Without a name, the knot may be none of them."""
        if self.name is not None:
            return [self.name]
        allowed = self.diagram.size >= ARC_INDICES
        allowed[0] = self.is_unknot is None
        if value := self.simplification._fingerprint or fingerprint_of(self.diagram.to_array()):
            allowed &= table_fingerprints() == value
        return [KNOT_NAMES[knot] for knot in np.flatnonzero(allowed)]

    def __repr__(self) -> str:
        return f"<Identification: name={self.name!r}, mirrored={self.mirrored}, candidates={self.candidates}>"


def identify(
    code: Any, seed: int | None = 0, *, effort: float = 1, time_limit: float | None = None
) -> Identification:
    """Name a knot of up to 10 crossings, with a proof. The arguments are those of `simplify`."""
    settings = check_settings(seed, effort, time_limit, stabilise=True, naming=True)
    drawing = read_one(code)
    return Identification(Simplification(drawing, solve(drawing, settings)))


def identify_many(
    codes: Iterable[Any],
    seed: int | None = 0,
    *,
    effort: float = 1,
    time_limit: float | None = None,
    threads: int | None = None,
) -> list[Identification]:
    """`identify` for each code, with the same results. The arguments are those of `simplify_many`."""
    settings = check_settings(seed, effort, time_limit, stabilise=True, naming=True)
    drawings = read_many(codes)
    return list(map(Identification, map(Simplification, drawings, solve_many(drawings, settings, threads))))
