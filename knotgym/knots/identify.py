"""Name a knot by moving its diagram onto those of the table."""

import functools
import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import length_hint
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.threads import run_in_chunks
from knotgym.invariants.determinant import fingerprint_of
from knotgym.invariants.jones import jones_fingerprints
from knotgym.knots.diagram import Diagram
from knotgym.knots.parse import listed, read_many, read_one
from knotgym.knots.simplify import Simplification, simplify_drawings
from knotgym.passes.lookup import MOST_TABLE_PASSES, UNKNOWN, look_up_pds
from knotgym.passes.moves import DONE, FEWEST_KNOTTED_PASSES
from knotgym.passes.tidy import take_apart
from knotgym.proofs.certificate import Certificate
from knotgym.proofs.claims import Factors, Verdict
from knotgym.search.factoring import factorise, small_summands
from knotgym.search.simplifier import NAMING
from knotgym.search.solver import Settings, check_settings
from knotgym.table.knotinfo import load_knotinfo
from knotgym.table.minimal_diagrams import load_minimal_diagrams
from knotgym.table.names import Factor, image_rows, knot_names
from knotgym.table.small_knots import KNOT_NAMES

_DIRECT_EFFORT = 0.3
_DIRECT_SHARE, _GRID_SHARE = 0.1, 0.7  # of the time limit
_TABLE_SIZES = range(FEWEST_KNOTTED_PASSES // 2, MOST_TABLE_PASSES // 2 + 1)
_CHUNK = 64
_NOTHING, _UNKNOT = Factors((), False, ()), Factors((), True, ())
_SMALL_NAMES = frozenset(KNOT_NAMES)


class Identification:
    """Which knot it is, as far as moves have proved. The grid and the certificate are made when asked for.

    Attributes:
        timed_out: Whether `time_limit` ended the search.
    """

    __slots__ = ("_claim", "_code", "_lead_in", "_settings", "_simplification", "timed_out")

    def __init__(self, code: Any, settings: Settings, claim: Factors) -> None:
        self._code, self._settings, self._claim, self.timed_out = code, settings, claim, False
        self._lead_in: Certificate | None = None  # the grid's moves before the claim's steps, if any
        self._simplification: Simplification | None = None

    @property
    def name(self) -> str | None:
        """KnotInfo's name, or several joined by "#". It ignores mirror images."""
        return self._claim.name

    @property
    def factors(self) -> list[Factor]:
        """Each proved prime factor's name, and whether it is mirrored. With no `name`, more may exist."""
        return list(self._claim.factors)

    @property
    def mirrored(self) -> bool | None:
        """Whether a prime knot is the mirror image of the table's.

        None if the knot is its own mirror image, if the code does not tell the two apart, or if it is no
        prime of the table.
        """
        return self._claim.mirrored

    @property
    def is_unknot(self) -> bool | None:
        return self.simplification.is_unknot if self._claim.is_unknot is None else self._claim.is_unknot

    @property
    def simplification(self) -> Simplification:
        if self._simplification is None:
            settings = self._settings._replace(effort=min(self._settings.effort, 1.0))
            if self.name in _SMALL_NAMES:
                settings = settings._replace(options=settings.options | NAMING)
            (self._simplification,) = simplify_drawings([read_one(self._code)], settings, 1)
        return self._simplification

    @property
    def diagram(self) -> Diagram:
        """The smallest grid found."""
        return self.simplification.diagram

    @property
    def certificate(self) -> Certificate:
        """By Dynnikov's moves alone, where they prove as much."""
        claim = self._claim
        if claim.is_unknot is None or claim.name in _SMALL_NAMES:
            by_grid = self.simplification.certificate
            if by_grid.verdict.name == claim.name:
                return by_grid
        if self._lead_in:
            return self._lead_in.claiming(claim)
        drawing = read_one(self._code)
        return Certificate(drawing.code, drawing.rows, np.empty((0, 2), np.int32), drawing.rows, claim)

    @property
    def candidates(self) -> list[str]:
        """The name, or else the table's knots that the invariants allow. The knot may be none of those."""
        if self.name is not None:
            return [self.name]
        table, rows, names = load_knotinfo(), self.diagram.to_array(), knot_names()
        allowed = self.diagram.size >= table.arc_indices
        allowed[0] = self.is_unknot is None
        if value := fingerprint_of(rows):
            allowed &= table.fingerprints == value
        knots = [k for k in np.flatnonzero(allowed).tolist() if self._may_be_prime(names[k])]
        if knots and any(values := set(jones_fingerprints(rows))):
            knots = [knot for knot in knots if set(jones_fingerprints(image_rows(2 * knot))) == values]
        return [names[knot] for knot in knots]

    def _may_be_prime(self, name: str) -> bool:
        return [factor for factor, _ in self._claim.factors] in ([], [name])

    def __str__(self) -> str:
        return str(self.simplification.certificate.verdict if self._claim.is_unknot is None else self._claim)

    def __repr__(self) -> str:
        rest = f"factors={self.factors!r:.200}" if self.name else f"candidates={self.candidates}"
        return f"<Identification: name={self.name!r:.200}, mirrored={self.mirrored}, {rest}>"

    def _reroute_input(self) -> bool:
        """Try the input as it is, if its summands are small. Return whether that settles it."""
        drawing, settings = self._code, self._settings
        if (parts := small_summands(drawing.rows)) is None:
            return False
        if not parts:  # most random curves, which so need no table
            self._claim = _UNKNOT
            return True
        found = factorise(parts, _with_share(settings, _DIRECT_SHARE)._replace(effort=_DIRECT_EFFORT))
        self._claim = Factors.of(found.images, drawing.is_chiral, found.steps)
        return found.is_settled

    def _reroute_grid(self, simplified: Simplification, settings: Settings) -> bool:
        """Go on from the smallest grid. Return whether there is nothing left to try."""
        verdict, self.timed_out = simplified.certificate.verdict, simplified.timed_out
        if isinstance(verdict, Verdict) and verdict.name:
            factors = () if verdict.is_unknot else ((verdict.name, verdict.mirrored),)
            self._claim, self._simplification = Factors(factors, True, ()), simplified
            return True
        is_settled = False
        if (parts := take_apart(simplified.diagram.to_array())) is not None:
            found = factorise(parts, settings)
            claim = Factors.of(found.images, self._code.is_chiral, found.steps)
            if claim.is_whole or len(claim.factors) > len(self._claim.factors):
                self._claim, self._lead_in = claim, simplified.certificate
            is_settled = found.is_settled
            self.timed_out = (self.timed_out or found.timed_out) and not is_settled
        self._simplification = None if self.name in _SMALL_NAMES else simplified
        return is_settled or self.timed_out


def _with_share(settings: Settings, share: float) -> Settings:
    return settings._replace(time_limit=settings.time_limit * share) if settings.time_limit else settings


def _unsettled(
    settles: Callable[[int], bool], pending: list[Identification], threads: int | None
) -> list[Identification]:
    """Those for whose index `settles` is false."""
    outcomes = [False] * len(pending)

    def work(part: slice) -> None:
        outcomes[part] = map(settles, range(len(pending))[part])

    run_in_chunks(work, len(pending), _CHUNK, threads)
    return [found for found, is_settled in zip(pending, outcomes, strict=True) if not is_settled]


def _search_grids(
    pending: list[Identification], settings: Settings, threads: int | None
) -> list[Identification]:
    simplified = simplify_drawings(
        [found._code for found in pending], _with_share(settings, _GRID_SHARE), threads
    )
    rest = _with_share(settings, 1 - _GRID_SHARE - _DIRECT_SHARE)
    threads = 1 if settings.effort > 1 else threads  # Ctrl-C ends a long rerouting only in this thread
    return _unsettled(lambda index: pending[index]._reroute_grid(simplified[index], rest), pending, threads)


def _search(pending: list[Identification], settings: Settings, threads: int | None) -> None:
    """A grid's search knows only the small knots and cannot end early, so a high effort comes last."""
    began = time.monotonic()
    if pending:
        pending = _search_grids(pending, settings._replace(effort=min(settings.effort, 1.0)), threads)
    if pending and settings.effort > 1:
        left = max(0.5, 1 - (time.monotonic() - began) / (settings.time_limit or math.inf))
        _search_grids(pending, _with_share(settings, left), threads)


@functools.cache
def _prime(image: int) -> Factors:
    return Factors.of([image], True, [DONE])


def _look_up_array(pds: NDArray[Any], settings: Settings) -> list[Identification | None]:
    """For each of the PD codes [count, crossings, 4] that is a diagram of the table as it stands."""
    if pds.ndim != 3 or pds.shape[1] not in _TABLE_SIZES or pds.shape[2] != 4 or pds.dtype.kind != "i":
        return [None] * len(pds)
    pds = np.array(pds, np.int64, order="C")  # the results keep it
    images = look_up_pds(pds.reshape(len(pds), 4 * pds.shape[1]), *load_minimal_diagrams()).tolist()
    return [
        None if image == UNKNOWN else Identification(pd, settings, _prime(image))
        for pd, image in zip(pds, images, strict=True)
    ]


def _look_up(codes: Any, settings: Settings) -> list[Any]:
    if isinstance(codes, np.ndarray):
        return _look_up_array(codes, settings)
    results: list[Any] = [None] * len(codes)
    by_length = defaultdict[int, list[int]](list)
    for index, code in enumerate(codes):
        if type(code) in (list, np.ndarray) and length_hint(code) in _TABLE_SIZES:
            by_length[len(code)].append(index)
    for indices in by_length.values():
        try:
            pds = np.array([codes[index] for index in indices])
        except ValueError:
            continue  # ragged, which the reader will explain
        for index, found in zip(indices, _look_up_array(pds, settings), strict=True):
            results[index] = found
    return results


def identify(
    code: Any, seed: int | None = 0, *, effort: float = 1, time_limit: float | None = None
) -> Identification:
    """Name a prime knot of up to 13 crossings, or a sum of such, with a proof.

    The arguments are those of `simplify`.
    """
    settings = check_settings(seed, effort, time_limit, stabilise=True)
    found = Identification(read_one(code), settings, _NOTHING)
    if not found._reroute_input():
        _search([found], settings, 1)
    return found


def identify_many(
    codes: Iterable[Any],
    seed: int | None = 0,
    *,
    effort: float = 1,
    time_limit: float | None = None,
    threads: int | None = None,
) -> list[Identification]:
    """`identify` for each code, with the same results. The arguments are those of `simplify_many`.

    `codes` may also be an array [count, crossings, 4] of PD codes.
    """
    settings, codes = check_settings(seed, effort, time_limit, stabilise=True), listed(codes)
    results = _look_up(codes, settings)
    missing = [index for index, found in enumerate(results) if found is None]
    pending = [Identification(drawing, settings, _NOTHING) for drawing in read_many(codes, only=missing)]
    for index, found in zip(missing, pending, strict=True):
        results[index] = found
    _search(_unsettled(lambda index: pending[index]._reroute_input(), pending, threads), settings, threads)
    return results
