"""Shrink a diagram by Dynnikov's moves, and prove what can be proved on the way."""

import json
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Any

import numpy as np

from knotgym.codes.drawn_code import DrawnCode
from knotgym.codes.pd import MAX_CROSSINGS
from knotgym.codes.planar import grid_to_pd
from knotgym.grid.components import count_components
from knotgym.grid.crossings import count_crossings
from knotgym.grid.moves import MIN_SIZE, Rows
from knotgym.invariants.determinant import fingerprint_of
from knotgym.invariants.jones import jones_shows_knotted
from knotgym.knots.diagram import Diagram
from knotgym.knots.parse import read_many, read_one
from knotgym.knots.reading import offers_links
from knotgym.passes.sequence import Passes, joined, to_pd
from knotgym.passes.tidy import take_apart, tidy_drawing
from knotgym.proofs.certificate import Certificate
from knotgym.proofs.claims import UNKNOT, Factors, Verdict, WiderVerdict, link_verdict, table_verdict
from knotgym.proofs.history import History
from knotgym.search.factoring import factorise, small_summands
from knotgym.search.solver import Outcome, Settings, check_settings, solve, solve_many
from knotgym.table.names import sum_rows

_WORTH_TIDYING = 2_000  # lines and crossings, past which a grid's moves are slow to do what tidying does
_HUGE_SUM = 5_000  # lines
_DEFAULTS = check_settings(0, 1, None, stabilise=True)


class Simplification:
    """The smallest diagram found, and the certificate that leads to it.

    Attributes:
        start: The input as a grid. A large one is tidied first, if that halves its crossings.
        diagram: The smallest grid found.
        is_unknot: True at size 2; False where a table diagram or an invariant proves it; else None.
        is_unlink: The same for a link, where the proof is a grid with no crossing. For a knot, `is_unknot`.
        is_minimal: Whether it is proved that this knot has no smaller grid.
        timed_out: Whether `time_limit` ended the search.
    """

    __slots__ = (
        "_fewest",
        "_given",
        "_settings",
        "certificate",
        "diagram",
        "is_minimal",
        "is_unknot",
        "is_unlink",
        "start",
        "timed_out",
    )

    def __init__(
        self,
        drawing: DrawnCode,
        outcome: Outcome,
        settings: Settings = _DEFAULTS,
        given: DrawnCode | None = None,
        factors: Factors | None = None,
    ) -> None:
        """The search started from `drawing`: what was `given`, or that tidied. `factors` are of its end."""
        rows, given = outcome.rows, given or drawing
        self.start, self.diagram = Diagram._from_valid_rows(drawing.rows), Diagram._from_valid_rows(rows)
        self._given, self._settings, self.timed_out = given.rows, settings, not outcome.finished
        self._fewest: Passes | Rows | None = None
        size, code = rows.shape[1], given.code
        verdict: Any
        if size > MIN_SIZE and count_components(rows) > 1:
            verdict = link_verdict(rows)
            self.is_unknot: bool | None = False
            self.is_unlink, self.is_minimal = verdict.is_unlink, size == drawing.floor
        else:
            verdict = UNKNOT if size == MIN_SIZE else factors or _judge(drawing, outcome)
            self.is_unknot = self.is_unlink = verdict.is_unknot
            self.is_minimal = size in (MIN_SIZE, drawing.floor) or (verdict.name is not None and not factors)
            if given is not drawing and not factors:
                verdict = WiderVerdict(verdict.is_unknot, verdict.name, verdict.mirrored)
        if given is not drawing and code is None:
            code = f"grid: {json.dumps(given.rows.tolist())}"
        self.certificate = Certificate(code, drawing.rows, outcome.runs, rows, verdict)

    @property
    def moves(self) -> History:
        """The `Move`s from `start` to `diagram`, as a sequence."""
        return self.certificate.moves

    @property
    def size_before(self) -> int:
        return self._given.shape[1]

    @property
    def size_after(self) -> int:
        return self.diagram.size

    @property
    def crossings_before(self) -> int:
        return count_crossings(self._given)

    @property
    def crossings_after(self) -> int:
        """The crossings of `pd`, which are never more than the input's."""
        fewest = self._fewest_crossings()
        return len(fewest) // 2 if fewest.ndim == 1 else count_crossings(fewest)

    @property
    def pd(self) -> list[list[int]]:
        """The PD code of the diagram of fewest crossings found, which need not be the smallest grid's.

        The unknot's is one kink, since other programs read [] as empty.
        """
        fewest = self._fewest_crossings()
        return (to_pd(fewest) if fewest.ndim == 1 else grid_to_pd(fewest)).tolist()

    def _fewest_crossings(self) -> Passes | Rows:
        """Reroute whichever of the first and the last grid has fewer once tidied. A link stays a grid."""
        if self._fewest is None:
            grids = self.diagram.to_array(), self.start.to_array()
            is_knot = self.diagram.size > MIN_SIZE and self.diagram.components == 1
            options = [parts for parts in map(take_apart, grids) if parts is not None] if is_knot else []
            self._fewest = min(grids, key=count_crossings)
            if options:
                found = factorise(min(options, key=lambda parts: sum(map(len, parts))), self._settings)
                self._fewest = joined(found.summands) if found.summands else sum_rows([])
        return self._fewest

    def __repr__(self) -> str:
        verdict = "is_unknot" if self.diagram.components == 1 else "is_unlink"
        return (
            f"<Simplification: size {self.size_before} to {self.size_after}, "
            f"crossings {self.crossings_before} to {self.crossings_after}, "
            f"{len(self.moves):,} moves, {verdict}={self.is_unlink}>"
        )


def _judge(drawing: DrawnCode, outcome: Outcome) -> Verdict:
    if outcome.knot >= 0 and (named := table_verdict(outcome.rows, outcome.knot, drawing.is_chiral)):
        return named
    if drawing.floor > MIN_SIZE or outcome.fingerprint > 1:
        return Verdict(False, None, None)
    if outcome.finished:
        if not outcome.fingerprint and (fingerprint_of(outcome.rows) or fingerprint_of(drawing.rows)) > 1:
            return Verdict(False, None, None)
        if jones_shows_knotted(outcome.rows):
            return WiderVerdict(False, None, None)
    return Verdict(None, None, None)


def _tidied_if_worthwhile(drawing: DrawnCode) -> DrawnCode:
    crossings = count_crossings(drawing.rows) if drawing.rows.shape[1] > _WORTH_TIDYING else 0
    is_large = _WORTH_TIDYING < crossings <= MAX_CROSSINGS
    return (is_large and tidy_drawing(drawing, crossings // 2)) or drawing


def _huge_sum(given: DrawnCode, drawing: DrawnCode, settings: Settings) -> Simplification | None:
    """The grid of a huge sum of small knots stays as it is: moves would take long, and only entangle them."""
    rows = drawing.rows
    if rows.shape[1] <= _HUGE_SUM or count_components(rows) > 1 or not (parts := small_summands(rows)):
        return None
    found = factorise(parts, settings)
    factors = Factors.of(found.images, drawing.is_chiral, found.steps)
    unmoved = Outcome(rows, np.empty((0, 2), np.int32), -1, 0, not found.timed_out)
    return Simplification(drawing, unmoved, settings, given, factors) if factors.factors else None


def _simplify(given: DrawnCode, settings: Settings) -> Simplification:
    drawing = _tidied_if_worthwhile(given)
    return _huge_sum(given, drawing, settings) or Simplification(
        drawing, solve(drawing, settings), settings, given
    )


def simplify_drawings(
    given: Sequence[DrawnCode], settings: Settings, threads: int | None
) -> list[Simplification]:
    if len(given) == 1:
        return [_simplify(given[0], settings)]
    drawings = list(map(_tidied_if_worthwhile, given))
    sums = list(map(_huge_sum, given, drawings, repeat(settings)))
    outcomes = iter(
        solve_many([each for each, done in zip(drawings, sums, strict=True) if not done], settings, threads)
    )
    return [
        done or Simplification(drawing, next(outcomes), settings, original)
        for original, drawing, done in zip(given, drawings, sums, strict=True)
    ]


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
    settings = check_settings(seed, effort, time_limit, stabilise)
    return _simplify(read_one(code, links), settings)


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
    settings = check_settings(seed, effort, time_limit, stabilise)
    return simplify_drawings(read_many(codes, links), settings, threads)
