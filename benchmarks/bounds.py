"""The searches for unknotting numbers and slice genera, on one core: `python benchmarks/bounds.py`.

Each time runs from a PD code to the result and its certificate as JSON. Every certificate is then verified,
and every bound is compared with KnotInfo's.
"""

import json
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import snappy
import tyro
from database_knotinfo import link_list
from spherogram.links.bands.search import ribbon_concordant_links
from spherogram.sage_helper import _within_sage
from timing import print_table

import knotgym
from knotgym.invariants.fox_milnor import forbids_slice
from knotgym.table.knotinfo import load_knotinfo

PUBLISHED = (30, 45, 80, 221, 436, 447, 636, 1439, 1587, 2251, 2379, 2639, 2809, 2907, 3033, 3108, 3370, 3589)
PUBLISHED += (3733, 4025, 4237)
SUMS = (("4_1", "9_10", False), ("3_1", "10_6", True), ("5_1", "8_2", True))
STRETCH_EFFORT = 700  # about 30 minutes
MORE_EFFORT, PEER_KNOTS, SEEDS = 20, 15, 5
Part = Literal["unknotting", "published", "ribbon", "genus", "fourteen", "controls", "stretch"]
Row = tuple[str, str]


class Knot(NamedTuple):
    name: str
    crossings: int
    pd: list[list[int]]
    unknotting_number: list[int]  # lower and upper bound
    slice_genus: list[int]


def knots() -> list[Knot]:
    table, codes = load_knotinfo(), [row["pd_notation"] or "[]" for row in link_list()[1:]]
    columns = table.names, table.crossing_numbers, table.unknotting_numbers, table.slice_genera
    rows = zip(codes, *(column.tolist() for column in columns), strict=True)
    return [Knot(name, crossings, json.loads(pd), u, g) for pd, name, crossings, u, g in rows][1:]


def timed(search: Callable[..., Any], pd: list[list[int]], **settings: Any) -> tuple[Any, float]:
    began = time.process_time()
    result = search(pd, **settings)
    text = result.certificate.to_json()
    seconds = time.process_time() - began
    assert knotgym.Certificate.from_json(text).verify().at_most == result.upper
    return result, seconds


def against_knotinfo(invariant: str, table: Sequence[Knot]) -> Iterator[Row]:
    search = getattr(knotgym, invariant)
    for title, part in (
        ("to 12", [k for k in table if k.crossings < 13]),
        ("of 13", [k for k in table if k.crossings == 13]),
    ):
        missed, seconds, exact, retried = 0, 0.0, 0, 0.0
        for knot in part:
            (lower, upper), (result, spent) = getattr(knot, invariant), timed(search, knot.pd)
            assert result.lower <= upper and result.upper >= lower, knot.name
            missed, seconds, exact = missed + (result.upper > upper), seconds + spent, exact + result.is_exact
        still_missed = 0
        for knot in part:
            upper = getattr(knot, invariant)[1]
            result, spent = timed(search, knot.pd, target=upper, effort=MORE_EFFORT)
            still_missed, retried = still_missed + (result.upper > upper), retried + spent
        what, count = f"`{invariant}`, {len(part):,} knots {title} crossings", len(part)
        yield (
            what,
            f"KnotInfo's upper bound on all but {missed}, mean {1000 * seconds / count:.1f} ms; "
            f"the bounds meet for {exact / count:.0%}",
        )
        yield (
            f"the same, with that target and effort {MORE_EFFORT}",
            f"all but {still_missed}, mean {1000 * retried / count:.1f} ms",
        )


def connected_sum(first: str, second: str, mirrored: bool) -> list[list[int]]:
    links = [snappy.Link(knotgym.Diagram.from_name(name).to_pd()) for name in (first, second)]
    return [
        list(crossing)
        for crossing in links[0].connected_sum(links[1].mirror() if mirrored else links[1]).PD_code()
    ]


def published(table: Sequence[Knot]) -> Iterator[Row]:
    codes = [knot.pd for knot in table if knot.name in [f"13n_{number}" for number in PUBLISHED]]
    cases = [(f"u ≤ 2 for the {len(codes)} published knots of 13 crossings, together", codes, 2)]
    cases += [(f"u ≤ 3 for {a} # {b}{' mirrored' * m}", [connected_sum(a, b, m)], 3) for a, b, m in SUMS]
    for what, codes, target in cases:
        runs = [
            [timed(knotgym.unknotting_number, pd, target=target, seed=seed) for pd in codes]
            for seed in range(SEEDS)
        ]
        met = sum(all(result.upper <= target for result, _ in run) for run in runs)
        times = [sum(seconds for _, seconds in run) for run in runs]
        yield (
            what,
            f"on {met} of {SEEDS} seeds, median {statistics.median(times):.2f} s, slowest {max(times):.2f} s",
        )


def peer_seconds(pd: list[list[int]]) -> float:
    """With its filters where Sage is installed. A failure counts as the time that it took."""
    began = time.process_time()
    with suppress(ValueError):  # its signature filter gives up on a split diagram
        ribbon_concordant_links(snappy.Link(pd), max_bands=1, filter_for_plausibly_slice=_within_sage)
    return time.process_time() - began


def ribbon(table: Sequence[Knot]) -> Iterator[Row]:
    ribbons = [knot for knot in table if knot.slice_genus[1] == 0]
    runs = [timed(knotgym.slice_genus, knot.pd, target=0) for knot in ribbons]
    proved, times = sum(result.upper == 0 for result, _ in runs), [seconds for _, seconds in runs]
    yield (
        f"KnotInfo's {len(ribbons)} ribbon knots, with target 0",
        f"{proved} proved, median {1000 * statistics.median(times):.2f} ms, {sum(times):.2f} s in all",
    )
    step = len(ribbons) // PEER_KNOTS
    peer_seconds(ribbons[0].pd)  # loads its census
    ours = statistics.median(
        timed(knotgym.slice_genus, k.pd, target=0)[1] for k in ribbons[step // 2 :: step]
    )
    peer = statistics.median(peer_seconds(knot.pd) for knot in ribbons[step // 2 :: step])
    yield (
        f"{PEER_KNOTS} of them, against SnapPy's `ribbon_concordant_links` "
        f"{'with' if _within_sage else 'without'} Sage",
        f"median {1000 * ours:.2f} ms against {1000 * peer:.0f} ms: {peer / ours:.0f}x",
    )


def fourteen() -> Iterator[Row]:
    census = snappy.HTLinkExteriors(knots_vs_links="knots", crossings=14)
    codes = [knotgym.Diagram.from_dt(knot.DT_code()[0]).to_pd() for knot in census]
    began = time.process_time()
    allowed = [pd for pd in codes if not forbids_slice(knotgym.Diagram.from_pd(pd).alexander())]
    seconds = time.process_time() - began
    runs = [timed(knotgym.slice_genus, pd, target=0, effort=0.03) for pd in allowed]
    seconds += sum(spent for _, spent in runs)
    yield (
        f"SnapPy's {len(codes):,} knots of 14 crossings, with target 0 and effort 0.03",
        f"{len(allowed):,} pass Fox–Milnor "
        f"and {sum(result.upper == 0 for result, _ in runs):,} are ribbon, in {seconds:.0f} s",
    )


def controls(table: Sequence[Knot]) -> Iterator[Row]:
    for invariant in "unknotting_number", "slice_genus":
        search, tried, false = getattr(knotgym, invariant), 0, 0
        for knot in table:
            if lower := getattr(knot, invariant)[0]:
                result, _ = timed(search, knot.pd, target=lower - 1, effort=0.002)
                tried, false = tried + 1, false + (result.upper < lower)
        yield f"`{invariant}`, asked for one under KnotInfo's lower bound", f"met for {false} of {tried:,}"


def stretch() -> Iterator[Row]:
    pd = connected_sum("7_1", "7_1", True)
    result, seconds = timed(knotgym.unknotting_number, pd, target=5, effort=STRETCH_EFFORT)
    yield "u ≤ 5 for 7_1 # its mirror image", f"u ≤ {result.upper} after {seconds:.0f} s"


def main(
    parts: tuple[Part, ...] = ("unknotting", "published", "ribbon", "genus", "fourteen", "controls"),
) -> None:
    table = knots()
    knotgym.slice_genus("6_1").certificate.verify(), knotgym.unknotting_number(table[1].pd)  # compiles
    rows = {
        "unknotting": against_knotinfo("unknotting_number", table),
        "published": published(table),
        "ribbon": ribbon(table),
        "genus": against_knotinfo("slice_genus", table),
        "fourteen": fourteen(),
        "controls": controls(table),
        "stretch": stretch(),
    }
    print_table(("work", "result"), (row for part in parts for row in rows[part]))


if __name__ == "__main__":
    tyro.cli(main)
