"""Spreading compiled work over cores."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import numba

from knotgym.checks import check_integer


def thread_count(threads: int | None) -> int:
    """`threads`, or the cores that this process may use when it is None."""
    cores = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    return cores if threads is None else check_integer("threads", threads, 1, 4096)


def run_in_chunks(
    work: Callable[[slice], object], count: int, chunk: int, threads: int | None, ending: Event | None = None
) -> None:
    """Call `work` on consecutive slices of range(count), spread over threads.

    Numba's `parallel=True` would kill forked children, and chunks let Ctrl-C through. `ending` is set
    before the threads are waited for, so that long chunks can stop early.
    """
    parts = [slice(start, start + chunk) for start in range(0, count, chunk)]
    workers = min(thread_count(threads), len(parts))
    if workers <= 1:
        for part in parts:
            work(part)
        return
    pool = ThreadPoolExecutor(workers)
    try:
        list(pool.map(work, parts))
    finally:
        if ending:
            ending.set()
        pool.shutdown(cancel_futures=True)
