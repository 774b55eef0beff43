"""What the benchmarks share: a clock, a fresh interpreter and a table."""

import resource
import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Sequence


def cpu_clock() -> float:
    """CPU seconds of this process and its finished children, so that other programs count for little."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def best_seconds(
    work: Callable[[], object], repeats: int = 5, clock: Callable[[], float] = cpu_clock
) -> float:
    """The least time of several calls, after one that compiles and warms the caches."""
    work()
    return min(timeit.repeat(work, number=1, repeat=repeats, timer=clock))


def run_python(*arguments: str, **options: object) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, **options)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Markdown, a row as soon as it is measured."""
    print("|", " | ".join(header), "|")
    print("|", " --- |" * len(header), sep="")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
