"""Shrink a diagram by Dynnikov's moves, and prove what can be proved on the way."""

from collections.abc import Iterable
from typing import Any

from knotgym.codes.drawn_code import DrawnCode
from knotgym.grid.crossings import count_crossings
from knotgym.grid.moves import MIN_SIZE
from knotgym.invariants.determinant import fingerprint_of
from knotgym.knots.diagram import Diagram
from knotgym.knots.parse import read_many, read_one
from knotgym.knots.reading import offers_links
from knotgym.proofs.certificate import Certificate
from knotgym.proofs.claims import UNKNOT, Verdict, link_verdict, table_verdict
from knotgym.proofs.history import History
from knotgym.search.solver import Outcome, check_settings, solve, solve_many


class Simplification:
    """The smallest diagram found, and the certificate that leads to it.

    Attributes:
        start: The input as a grid.
        diagram: The smallest grid found.
        is_unknot: True at size 2; False where a table diagram or an invariant proves it; else None.
        is_unlink: The same for a link, where the proof is a grid with no crossing. For a knot, `is_unknot`.
        is_minimal: Whether it is proved that this knot has no smaller grid.
        timed_out: Whether `time_limit` ended the search.
    """

    __slots__ = (
        "_fingerprint",
        "certificate",
        "diagram",
        "is_minimal",
        "is_unknot",
        "is_unlink",
        "start",
        "timed_out",
    )

    def __init__(self, drawing: DrawnCode, outcome: Outcome) -> None:
        self.start = Diagram._from_valid_rows(drawing.rows)
        self.diagram = Diagram._from_valid_rows(outcome.rows)
        self._fingerprint, self.timed_out = outcome.fingerprint, not outcome.finished
        size, components = self.diagram.size, self.diagram.components
        verdict: Any
        if components > 1:
            verdict = link_verdict(outcome.rows)
            self.is_unknot: bool | None = False
            self.is_unlink, self.is_minimal = verdict.is_unlink, size == drawing.floor
        else:
            verdict = UNKNOT if size == MIN_SIZE else self._judge(drawing, outcome)
            self.is_unknot = self.is_unlink = verdict.is_unknot
            self.is_minimal = verdict.name is not None or size == drawing.floor
        self.certificate = Certificate(drawing.code, drawing.rows, outcome.runs, outcome.rows, verdict)

    def _judge(self, drawing: DrawnCode, outcome: Outcome) -> Verdict:
        if outcome.knot >= 0 and (named := table_verdict(outcome.rows, outcome.knot, drawing.is_chiral)):
            return named
        if drawing.floor > MIN_SIZE:
            return Verdict(False, None, None)
        if outcome.finished and not self._fingerprint:
            self._fingerprint = fingerprint_of(outcome.rows) or fingerprint_of(drawing.rows)
        return Verdict(False if self._fingerprint > 1 else None, None, None)

    @property
    def moves(self) -> History:
        """The `Move`s from `start` to `diagram`, as a sequence."""
        return self.certificate.moves

    @property
    def size_before(self) -> int:
        return self.start.size

    @property
    def size_after(self) -> int:
        return self.diagram.size

    @property
    def crossings_before(self) -> int:
        return count_crossings(self.start.to_array())

    @property
    def crossings_after(self) -> int:
        return count_crossings(self.diagram.to_array())

    @property
    def pd(self) -> list[list[int]]:
        """The PD code of `diagram`. The unknot's is one kink, since other programs read [] as empty."""
        return self.diagram.to_pd()

    def __repr__(self) -> str:
        verdict = "is_unknot" if self.diagram.components == 1 else "is_unlink"
        return (
            f"<Simplification: size {self.size_before} to {self.size_after}, "
            f"crossings {self.crossings_before} to {self.crossings_after}, "
            f"{len(self.moves):,} moves, {verdict}={self.is_unlink}>"
        )


@offers_links
def simplify(
    code: Any,
    seed: int | None = 0,
    *,
    effort: float = 1,
    time_limit: float | None = None,
    stabilise: bool = True,
    links: bool = False,
) -> Simplification:
    """Search for the smallest grid of a knot. The search ends once the size is proved minimal.

    Args:
        code: A `Diagram`, or anything that `knotgym.parse` reads.
        seed: The same seed gives the same moves, unless `time_limit` ends the search.
        effort: How long to go on without a gain, as a multiple of the default.
        time_limit: Seconds after which to return the best diagram so far.
        stabilise: Whether the grid may grow on the way, by at most 3 over the best size so far.
        links: Accept a link, which is otherwise refused.

    Raises:
        ValueError: The code is not one knot, or is over the size limit.
    """
    settings, drawing = check_settings(seed, effort, time_limit, stabilise), read_one(code, links)
    return Simplification(drawing, solve(drawing, settings))


@offers_links
def simplify_many(
    codes: Iterable[Any],
    seed: int | None = 0,
    *,
    effort: float = 1,
    time_limit: float | None = None,
    stabilise: bool = True,
    links: bool = False,
    threads: int | None = None,
) -> list[Simplification]:
    """`simplify` for each code, with the same results, on all cores unless `threads` says otherwise.

    `codes` may be the array that `knotgym.sample` returns. `time_limit` applies to each code.
    """
    settings, drawings = check_settings(seed, effort, time_limit, stabilise), read_many(codes, links)
    return list(map(Simplification, drawings, solve_many(drawings, settings, threads)))
