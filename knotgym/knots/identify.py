"""Name a knot by moving its diagram onto one in the table."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from knotgym.knots.simplify import Simplification
from knotgym.knots.solver import check_settings, solve, solve_many
from knotgym.knots.source import read_source, read_sources
from knotgym.knots.table import ARC_INDICES, KNOT_NAMES
from knotgym.knots.verdict import fingerprint_of, table_fingerprints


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
        self.is_unknot, self.name, self.mirrored = self.certificate.verdict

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
    source = read_source(code)
    return Identification(Simplification(source, solve(source, settings)))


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
    sources = read_sources(codes)
    return list(map(Identification, map(Simplification, sources, solve_many(sources, settings, threads))))
