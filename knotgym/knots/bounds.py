"""Proved bounds on the unknotting number and the slice genus."""

import functools
import math
import time
from collections.abc import Callable, Iterable, Sequence
from threading import Event
from typing import Any, ClassVar, TypeVar

import numpy as np

from knotgym.checks import check_integer
from knotgym.codes.drawn_code import DrawnCode
from knotgym.compiled.threads import run_in_chunks, thread_count
from knotgym.grid.crossings import count_crossings
from knotgym.invariants.alexander import alexander
from knotgym.invariants.fox_milnor import forbids_slice
from knotgym.invariants.signature import signature
from knotgym.knots.parse import read_many, read_one
from knotgym.knots.simplify import Simplification
from knotgym.proofs.certificate import Certificate
from knotgym.proofs.claims import Bound, GenusBound, UnknottingBound
from knotgym.proofs.stages import Witness, crossing_to_change
from knotgym.search.solver import Outcome, Settings, check_settings, solve_many
from knotgym.search.surgery_solver import cheapest_path

MAX_SIZE, MAX_CROSSINGS = 100, 400  # of the simplified grid
_SIMPLIFIER_EFFORT = 0.1  # the search shrinks its own diagrams further
_INSTANT_SIZE = 300  # such a diagram takes the simplifier no time worth counting
_CHUNK = 8

Target = int | None


class Bounds:
    """What is proved of an invariant. It is known only if the two bounds meet.

    Attributes:
        lower: A lower bound, from the invariant that `lower_reason` names; None there means that it is 0.
        upper: An upper bound, which `certificate` proves. Both are None if the time ran out first.
        timed_out: Whether `time_limit` ended the search.
    """

    __slots__ = ("certificate", "lower", "lower_reason", "timed_out", "upper")
    claim: ClassVar[type[Bound]]

    def __init__(self) -> None:
        self.lower, self.timed_out = 0, False
        self.lower_reason: str | None = None
        self.upper: int | None = None
        self.certificate: Certificate | None = None

    def _find_lower(self, simplification: Simplification) -> None:
        if half_signature := abs(signature(simplification.diagram.to_array())) // 2:
            self.lower, self.lower_reason = half_signature, "signature"
        elif reason := self._why_not_zero(simplification):
            self.lower, self.lower_reason = 1, reason

    def _find_upper(
        self,
        drawing: DrawnCode,
        simplified: Outcome,
        target: Target,
        settings: Settings,
        is_over: Callable[[], bool],
    ) -> None:
        is_slicing = self.claim is GenusBound
        path = cheapest_path(
            simplified.rows, is_slicing, self.lower, target, settings.seed, settings.effort, is_over
        )
        if path:
            # Only a search can show that a sum's DT code is one knot, so the claim is about its grid.
            code, runs = (
                None if drawing.free_summands else drawing.code,
                np.vstack([simplified.runs, path.runs]),
            )
            self.upper = path.cost
            self.certificate = Certificate(code, drawing.rows, runs, path.end, self.claim(path.cost))
        self.timed_out = is_over() and (path is None or path.cost > max(self.lower, target or 0))

    @staticmethod
    def _why_not_zero(simplification: Simplification) -> str | None:
        raise NotImplementedError

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: lower={self.lower}, upper={self.upper}>"


class UnknottingNumber(Bounds):
    __slots__ = ()
    claim = UnknottingBound

    @staticmethod
    def _why_not_zero(simplification: Simplification) -> str | None:
        return "knotted" if simplification.is_unknot is False else None

    @property
    def witness(self) -> Witness | None:
        """PD codes, each with a crossing's index. Changing it gives the next knot, and at last the unknot."""
        return None if self.certificate is None else list(map(crossing_to_change, self.certificate.stages()))


class SliceGenus(Bounds):
    __slots__ = ()
    claim = GenusBound

    @staticmethod
    def _why_not_zero(simplification: Simplification) -> str | None:
        return "Fox-Milnor" if forbids_slice(alexander(simplification.diagram.to_array())) else None


AnyBounds = TypeVar("AnyBounds", bound=Bounds)


def _bound(
    kind: type[AnyBounds],
    drawing: DrawnCode,
    simplified: Outcome,
    target: Target,
    settings: Settings,
    is_over: Callable[[], bool],
) -> AnyBounds | ValueError:
    result, size = kind(), simplified.rows.shape[1]
    crossings = count_crossings(simplified.rows)
    if size <= MAX_SIZE and crossings <= MAX_CROSSINGS:
        result._find_lower(Simplification(drawing, simplified))
        result._find_upper(drawing, simplified, target, settings, is_over)
    elif simplified.finished:
        return ValueError(
            f"the knot simplifies to size {size:,} with {crossings:,} crossings, "
            f"over this search's limits of {MAX_SIZE} and {MAX_CROSSINGS}"
        )
    result.timed_out |= not simplified.finished
    return result


@functools.cache
def _compile() -> None:
    """So that no clock runs, and no thread is waited for, while the compiler does."""
    bound_all(SliceGenus, [read_one("4_1")], [None], check_settings(0, 1, None, True), 1)


def bound_all(
    kind: type[AnyBounds],
    drawings: Sequence[DrawnCode],
    targets: Sequence[Target],
    settings: Settings,
    threads: int | None,
) -> list[AnyBounds | ValueError]:
    """A result for each drawing, or the reason why it is refused."""
    if len(drawings) > (0 if settings.time_limit else 1):
        _compile()
    seconds, began, ending = settings.time_limit or math.inf, time.monotonic(), Event()
    simplifying = settings._replace(effort=_SIMPLIFIER_EFFORT, time_limit=settings.time_limit and seconds / 2)
    simplified = solve_many(drawings, simplifying, threads)
    spent = min(time.monotonic() - began, seconds / 2)
    results: list[Any] = [None] * len(drawings)

    def work(part: slice) -> None:
        for index in range(len(drawings))[part]:
            drawing = drawings[index]
            deadline = time.monotonic() + seconds - spent * (drawing.rows.shape[1] > _INSTANT_SIZE)
            is_over = functools.partial(_is_over, deadline, ending)
            results[index] = _bound(kind, drawing, simplified[index], targets[index], settings, is_over)

    chunk = min(_CHUNK, 1 + len(drawings) // (4 * _CHUNK * thread_count(threads)))
    run_in_chunks(work, len(drawings), chunk, threads, ending)
    return results


def _is_over(deadline: float, ending: Event) -> bool:
    return ending.is_set() or time.monotonic() > deadline


def check_target(target: object) -> Target:
    return None if target is None else check_integer("target", target, 0, 10**9)


def _one(kind: type[AnyBounds], code: Any, target: Target, settings: Settings) -> AnyBounds:
    (result,) = bound_all(kind, [read_one(code)], [check_target(target)], settings, 1)
    if isinstance(result, ValueError):
        raise result
    return result


def _many(
    kind: type[AnyBounds], codes: Iterable[Any], target: Any, settings: Settings, threads: int | None
) -> list[AnyBounds]:
    drawings = read_many(codes)
    targets = list(target) if isinstance(target, Iterable) else [target] * len(drawings)
    if len(targets) != len(drawings):
        raise ValueError(f"there are {len(targets):,} targets for {len(drawings):,} codes")
    results: list[Any] = bound_all(kind, drawings, list(map(check_target, targets)), settings, threads)
    for index, result in enumerate(results):
        if isinstance(result, ValueError):
            raise ValueError(f"code {index}: {result}")
    return results


def unknotting_number(
    code: Any, target: Target = None, seed: int | None = 0, effort: float = 1, time_limit: float | None = None
) -> UnknottingNumber:
    """Bound the fewest crossing changes that untie a knot. The search ends once the bounds meet.

    Args:
        code: A `Diagram`, or anything that `knotgym.parse` reads.
        target: An upper bound that is good enough. The search tries far longer for it, and stops there.
        seed: The same seed gives the same result, unless `time_limit` ends the search.
        effort: How long to go on without a gain, as a multiple of the default.
        time_limit: Seconds after which to return the bounds so far.

    Raises:
        ValueError: The code is not one knot, or is over the size limit.
    """
    return _one(UnknottingNumber, code, target, check_settings(seed, effort, time_limit, stabilise=True))


def slice_genus(
    code: Any, target: Target = None, seed: int | None = 0, effort: float = 1, time_limit: float | None = None
) -> SliceGenus:
    """Bound the smooth slice genus. An upper bound of 0 proves the knot ribbon.

    The arguments are those of `unknotting_number`.
    """
    return _one(SliceGenus, code, target, check_settings(seed, effort, time_limit, stabilise=True))


def unknotting_number_many(
    codes: Iterable[Any],
    target: Target | Iterable[Target] = None,
    seed: int | None = 0,
    effort: float = 1,
    time_limit: float | None = None,
    *,
    threads: int | None = None,
) -> list[UnknottingNumber]:
    """`unknotting_number` for each code, with the same results, on all cores unless `threads` says otherwise.

    `target` is one for all, or one for each. `time_limit` applies to each code.
    """
    return _many(
        UnknottingNumber, codes, target, check_settings(seed, effort, time_limit, stabilise=True), threads
    )


def slice_genus_many(
    codes: Iterable[Any],
    target: Target | Iterable[Target] = None,
    seed: int | None = 0,
    effort: float = 1,
    time_limit: float | None = None,
    *,
    threads: int | None = None,
) -> list[SliceGenus]:
    """`slice_genus` for each code. The arguments are those of `unknotting_number_many`."""
    return _many(SliceGenus, codes, target, check_settings(seed, effort, time_limit, stabilise=True), threads)
