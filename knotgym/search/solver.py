"""Runs the search for users: on all cores, within a time limit, and open to Ctrl-C.

Compiled code hears no signals. So each diagram first gets a few milliseconds in the calling thread, which
is all that most need. The rest start again in a worker, whose limit the waiting thread can lower.
"""

import functools
import math
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knotgym.codes.drawn_code import DrawnCode
from knotgym.compiled.rng import as_stream
from knotgym.compiled.threads import run_in_chunks, thread_count
from knotgym.grid.moves import MIN_SIZE
from knotgym.grid.packed_moves import Runs
from knotgym.search.simplifier import SIZE, STABILISING, search_all
from knotgym.search.slides import LIMIT, new_tally
from knotgym.search.table_neighbours import NO_NEIGHBOURS, load_neighbours

_QUICK_WORK, _QUICK_SIZE = 2_000_000, 2_000
_UNLIMITED = 2**62
_CHUNK = 64
_WORTH_SHRINKING, _SHRINKING_EFFORT, _SHRINKING_WORK = 40, 0.25, 1_000_000_000


class Settings(NamedTuple):
    seed: np.uint64
    effort: float
    time_limit: float | None
    options: int


class Outcome(NamedTuple):
    rows: NDArray[np.int32]
    runs: Runs
    knot: int  # the table diagram reached, or -1
    fingerprint: int
    finished: bool


def check_settings(seed: int | None, effort: float, time_limit: float | None, stabilise: bool) -> Settings:
    if type(seed) is type(effort) is int and time_limit is None and type(stabilise) is bool:
        return _usual_settings(seed, effort, stabilise)
    return _checked_settings(seed, effort, time_limit, stabilise)


@functools.lru_cache(maxsize=16)
def _usual_settings(seed: int, effort: int, stabilise: bool) -> Settings:
    """Checking them anew would add a tenth to the time of a small search."""
    return _checked_settings(seed, effort, None, stabilise)


def _checked_settings(seed: int | None, effort: float, time_limit: float | None, stabilise: bool) -> Settings:
    for name, value in (("effort", effort), ("time_limit", 1 if time_limit is None else time_limit)):
        if (
            not isinstance(value, int | float | np.integer | np.floating)
            or isinstance(value, bool)
            or not 0 < value <= math.inf
        ):
            raise ValueError(f"{name} must be a number above 0, not {value!r}")
    return Settings(
        as_stream(seed),
        float(min(effort, _UNLIMITED)),
        None if time_limit is None else float(min(time_limit, _UNLIMITED)),
        STABILISING * bool(stabilise),
    )


def _run(
    rows: NDArray[np.int32], jobs: NDArray[np.int64], settings: Settings, tally: NDArray[np.int64]
) -> tuple[list[list[int]], Runs]:
    fields, runs = search_all(
        rows, jobs, settings.seed, settings.effort, settings.options, *load_neighbours(), tally
    )
    return fields.tolist(), runs


def _outcome(rows: NDArray[np.int32], fields: list[int], runs: Runs) -> Outcome:
    size, knot, fingerprint, first, count, finished = fields
    return Outcome(rows[:, :size].copy(), runs[first : first + count].copy(), knot, fingerprint, finished > 0)


def _search(drawings: Sequence[DrawnCode], settings: Settings, tally: NDArray[np.int64]) -> list[Outcome]:
    rows = np.concatenate([drawing.rows for drawing in drawings], axis=None)
    jobs = np.array([(drawing.rows.shape[1], drawing.floor) for drawing in drawings], np.int64)
    all_fields, runs = _run(rows, jobs, settings, tally)
    outcomes, start = [], 0
    for drawing, fields in zip(drawings, all_fields, strict=True):
        outcomes.append(_outcome(rows[start : start + drawing.rows.size].reshape(2, -1), fields, runs))
        start += drawing.rows.size
    return outcomes


def _search_in_workers(
    drawings: Sequence[DrawnCode], settings: Settings, threads: int | None
) -> list[Outcome]:
    tallies = [new_tally(_UNLIMITED) for _ in drawings]

    def work(drawing: DrawnCode, tally: NDArray[np.int64]) -> Outcome:
        seconds = min(settings.time_limit or math.inf, threading.TIMEOUT_MAX)
        timer = threading.Timer(seconds, tally.put, (LIMIT, -1))
        timer.start()
        try:
            return _search([drawing], settings, tally)[0]
        finally:
            timer.cancel()

    # Compile here, where Ctrl-C reaches the compiler and the clock has not started.
    _search([min(drawings, key=lambda drawing: drawing.rows.size)], settings, new_tally(-1))
    with ThreadPoolExecutor(thread_count(threads)) as pool:
        try:
            return list(pool.map(work, drawings, tallies))
        finally:
            for tally in tallies:
                tally[LIMIT] = -1


def _is_quick(drawing: DrawnCode, settings: Settings) -> bool:
    return settings.time_limit is None and drawing.rows.shape[1] <= _QUICK_SIZE


def solve(drawing: DrawnCode, settings: Settings) -> Outcome:
    if _is_quick(drawing, settings):
        rows, job = drawing.rows.copy(), np.array([(drawing.rows.shape[1], drawing.floor)])
        fields, runs = _run(rows.ravel(), job, settings, new_tally(_QUICK_WORK))
        if (outcome := _outcome(rows, fields[0], runs)).finished:
            return outcome
    return _search_in_workers([drawing], settings, 1)[0]


def solve_many(drawings: Sequence[DrawnCode], settings: Settings, threads: int | None) -> list[Outcome]:
    outcomes: dict[int, Outcome] = {}
    quick = [index for index, drawing in enumerate(drawings) if _is_quick(drawing, settings)]

    def work(part: slice) -> None:
        found = _search([drawings[index] for index in quick[part]], settings, new_tally(_QUICK_WORK))
        outcomes.update(
            (i, outcome) for i, outcome in zip(quick[part], found, strict=True) if outcome.finished
        )

    load_neighbours()
    run_in_chunks(work, len(quick), min(_CHUNK, 1 + len(quick) // (4 * thread_count(threads))), threads)
    if slow := [index for index in range(len(drawings)) if index not in outcomes]:
        found = _search_in_workers([drawings[index] for index in slow], settings, threads)
        outcomes.update(zip(slow, found, strict=True))
    return [outcomes[index] for index in range(len(drawings))]


def shrunk(rows: NDArray[np.int32], above: int = _WORTH_SHRINKING) -> NDArray[np.int32]:
    """A diagram of the same link to compute invariants on: a large one gets a short search first."""
    if rows.shape[1] <= above:
        return rows
    flat, jobs = rows.flatten(), np.array([[rows.shape[1], MIN_SIZE]], np.int64)
    outcomes, _ = search_all(
        flat, jobs, np.uint64(0), _SHRINKING_EFFORT, 0, *NO_NEIGHBOURS, new_tally(_SHRINKING_WORK)
    )
    return flat.reshape(2, -1)[:, : outcomes[0, SIZE]].copy()
