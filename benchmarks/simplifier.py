"""The simplifier against SnapPy, on one core, from a PD code as a list to the result with its certificate.

KnotInfo's codes need no files. The others are CSV or JSON Lines files of PD codes.
"""

import json
import time
import tracemalloc
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

import snappy
import tyro
from database_knotinfo import link_list
from timing import best_seconds, print_table

import knotgym
from knotgym.codes.pd import pd_array
from knotgym.files.code_files import read_codes

PD = list[list[int]]
Row = tuple[str, str, str]
Result = TypeVar("Result")

SEEDS = 20


def read(path: Path) -> dict[str, PD]:
    entries = read_codes(path, kind="pd")
    return {entry.name or f"line {entry.line}": pd_array(entry.read().value).tolist() for entry in entries}


def timed(work: Callable[[Any], Result], inputs: Iterable[Any]) -> tuple[list[Result], list[float]]:
    """Each input's result and its CPU seconds, from a single call."""
    results, seconds = [], []
    for each in inputs:
        start = time.process_time()
        results.append(work(each))
        seconds.append(time.process_time() - start)
    return results, seconds


def snappy_solves(pd: PD) -> bool:
    link = snappy.Link(pd)
    link.simplify("global")
    return not link.crossings


def against_snappy(label: str, results: list[Any], seconds: list[float], peer_inputs: list[PD]) -> Row:
    solved = [result.is_unknot is True for result in results]
    peer_solved, peer_seconds = timed(snappy_solves, peer_inputs)
    ours, theirs = median(seconds) * 1e3, median(peer_seconds) * 1e3
    return (
        label,
        f"{sum(solved)} of {len(solved)} solved, median {ours:.3f} ms: {theirs / ours:,.0f}x faster",
        f"{sum(peer_solved)} of {len(peer_solved)} solved, median {theirs:,.0f} ms",
    )


def very_hard_rows(path: Path) -> Iterator[Row]:
    codes = list(read(path).values())
    yield against_snappy("very hard unknots", *timed(knotgym.simplify, codes), codes)


def named_rows(path: Path) -> Iterator[Row]:
    codes = read(path)
    runs = {
        name: timed(lambda seed, pd=pd: knotgym.simplify(pd, seed), range(SEEDS))
        for name, pd in codes.items()
    }
    solved = sum(result.is_unknot is True for results, _ in runs.values() for result in results)
    slowest = max(max(seconds) for _, seconds in runs.values())
    yield (
        f"named unknots, {SEEDS} seeds",
        f"{solved} of {SEEDS * len(codes)} solved, slowest {slowest * 1e3:.2f} ms",
        "",
    )
    largest = "Haken" if "Haken" in codes else max(codes, key=lambda name: len(codes[name]))
    yield against_snappy(f"{largest}, {len(codes[largest])} crossings", *runs[largest], [codes[largest]] * 3)


def polygon_rows(path: Path) -> Iterator[Row]:
    for pd in read(path).values():
        results, seconds = timed(lambda seed, pd=pd: knotgym.simplify(pd, seed), range(5))
        tracemalloc.start()
        knotgym.simplify(pd)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        sizes = f"size {results[0].size_after} ({knotgym.simplify(pd, effort=100).size_after} at effort 100)"
        yield (
            f"polygon, {len(pd):,} crossings",
            f"{sizes}, {median(seconds) * 1e3:.1f} ms, {peak / 1e6:.1f} MB",
            "",
        )


def knotinfo_rows() -> Iterator[Row]:
    knots = [knot for knot in link_list()[1:] if knot["pd_notation"]]
    codes = [json.loads(knot["pd_notation"]) for knot in knots]
    results, seconds = timed(knotgym.simplify, codes)
    reached = sum(
        result.size_after == int(knot["arc_index"]) for result, knot in zip(results, knots, strict=True)
    )
    yield (
        "KnotInfo's PD codes",
        f"arc index on {reached:,} of {len(knots):,}, mean {sum(seconds) / len(knots) * 1e3:.2f} ms",
        "",
    )
    small = [knotgym.parse(pd) for pd in codes[:249]]
    seconds_each = best_seconds(lambda: [diagram.alexander() for diagram in small]) / len(small)
    yield "`alexander` of table knots", f"mean {seconds_each * 1e3:.3f} ms", ""


def rows(very_hard: Path | None, named: Path | None, polygons: Path | None) -> Iterator[Row]:
    knotgym.simplify([[1, 5, 2, 4], [3, 1, 4, 6], [5, 3, 6, 2]])  # compiles
    knotgym.simplify("8_19")
    for measure, path in ((very_hard_rows, very_hard), (named_rows, named), (polygon_rows, polygons)):
        if path:
            yield from measure(path)
    yield from knotinfo_rows()


def main(very_hard: Path | None = None, named: Path | None = None, polygons: Path | None = None) -> None:
    """Print the table of docs/simplifier.md.

    Args:
        very_hard: DeepMind's very_hard_unknots.csv, as published.
        named: Classic hard unknots, with a name for each.
        polygons: Projections of random polygons.
    """
    print_table(("input", "knotgym", 'SnapPy `simplify("global")`'), rows(very_hard, named, polygons))


if __name__ == "__main__":
    tyro.cli(main)
