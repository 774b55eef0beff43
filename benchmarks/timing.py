"""What the benchmarks share: a clock, a fresh interpreter and a table."""

import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Iterable, Sequence


def best_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The shortest of several timings, after one call that compiles and warms the caches."""
    work()
    return min(timeit.repeat(work, number=1, repeat=repeats, timer=time.perf_counter))


def run_python(*arguments: str, **options: object) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True, **options)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Markdown, a row as soon as it is measured."""
    print("|", " | ".join(header), "|")
    print("|", " --- |" * len(header), sep="")
    for row in rows:
        print("|", " | ".join(row), "|", flush=True)
