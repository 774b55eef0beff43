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

from knotgym.grid.atlas import Slots, Traits, chart
from knotgym.grid.crossings import tb_difference
from knotgym.grid.jit import run_in_chunks, thread_count
from knotgym.grid.rng import as_stream
from knotgym.grid.runs import Runs
from knotgym.grid.search import NAMING, STABILISING, search_all
from knotgym.grid.slides import LIMIT, new_tally
from knotgym.knots.diagram import Diagram
from knotgym.knots.source import Source
from knotgym.knots.table import ARC_INDICES, KNOT_NAMES, TABLE
from knotgym.knots.verdict import table_fingerprints

_QUICK_WORK, _QUICK_SIZE = 2_000_000, 2_000
_UNLIMITED = 2**62
_CHUNK = 64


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


def check_settings(
    seed: int | None, effort: float, time_limit: float | None, stabilise: bool, naming: bool = False
) -> Settings:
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
        STABILISING * bool(stabilise) + NAMING * naming,
    )


@functools.cache
def _atlas() -> tuple[Slots, Traits]:
    gaps = [tb_difference(knot._to_grid(), knot.size) for knot in map(Diagram.from_name, KNOT_NAMES)]
    return chart(TABLE, ARC_INDICES), np.column_stack([table_fingerprints(), ARC_INDICES, gaps])


def _search(sources: Sequence[Source], settings: Settings, tally: NDArray[np.int64]) -> list[Outcome]:
    rows = np.concatenate([source.rows for source in sources], axis=None)
    jobs = np.array([(source.rows.shape[1], source.floor) for source in sources], np.int64)
    fields, runs = search_all(rows, jobs, settings.seed, settings.effort, settings.options, *_atlas(), tally)
    outcomes, start = [], 0
    for source, (size, knot, fingerprint, first, count, finished) in zip(
        sources, fields.tolist(), strict=True
    ):
        end = rows[start : start + source.rows.size].reshape(2, -1)[:, :size].copy()
        outcomes.append(Outcome(end, runs[first : first + count].copy(), knot, fingerprint, bool(finished)))
        start += source.rows.size
    return outcomes


def _search_in_workers(sources: Sequence[Source], settings: Settings, threads: int | None) -> list[Outcome]:
    tallies = [new_tally(_UNLIMITED) for _ in sources]

    def work(source: Source, tally: NDArray[np.int64]) -> Outcome:
        seconds = min(settings.time_limit or math.inf, threading.TIMEOUT_MAX)
        timer = threading.Timer(seconds, tally.put, (LIMIT, -1))
        timer.start()
        try:
            return _search([source], settings, tally)[0]
        finally:
            timer.cancel()

    # Compile here, where Ctrl-C reaches the compiler and the clock has not started.
    _search([min(sources, key=lambda source: source.rows.size)], settings, new_tally(-1))
    with ThreadPoolExecutor(thread_count(threads)) as pool:
        try:
            return list(pool.map(work, sources, tallies))
        finally:
            for tally in tallies:
                tally[LIMIT] = -1


def _is_quick(source: Source, settings: Settings) -> bool:
    return settings.time_limit is None and source.rows.shape[1] <= _QUICK_SIZE


def solve(source: Source, settings: Settings) -> Outcome:
    if _is_quick(source, settings):
        (outcome,) = _search([source], settings, new_tally(_QUICK_WORK))
        if outcome.finished:
            return outcome
    return _search_in_workers([source], settings, 1)[0]


def solve_many(sources: Sequence[Source], settings: Settings, threads: int | None) -> list[Outcome]:
    outcomes: dict[int, Outcome] = {}
    quick = [index for index, source in enumerate(sources) if _is_quick(source, settings)]

    def work(part: slice) -> None:
        found = _search([sources[index] for index in quick[part]], settings, new_tally(_QUICK_WORK))
        outcomes.update(
            (i, outcome) for i, outcome in zip(quick[part], found, strict=True) if outcome.finished
        )

    _atlas()
    run_in_chunks(work, len(quick), min(_CHUNK, 1 + len(quick) // (4 * thread_count(threads))), threads)
    if slow := [index for index in range(len(sources)) if index not in outcomes]:
        found = _search_in_workers([sources[index] for index in slow], settings, threads)
        outcomes.update(zip(slow, found, strict=True))
    return [outcomes[index] for index in range(len(sources))]
