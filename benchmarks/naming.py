"""Naming and fewest crossings on one core. Needs the dev extra and `pip install pythonknot`."""

import json
import time
from collections.abc import Callable, Iterator
from importlib import resources
from typing import Any

import numpy as np
import snappy
from database_knotinfo import link_list
from numpy.typing import NDArray
from pythonknot.alexander_poly import knot_type
from timing import best_seconds, print_table, run_python

import knotgym
from knotgym import Diagram
from knotgym.compiled.rng import spawn_seeds
from knotgym.grid.scramble import rollouts
from knotgym.table.knotinfo import load_knotinfo

Row = tuple[str, str]

POLYGONS = {100: 4000, 500: 2000, 1000: 500}  # how many of each number of edges
HYPERBOLIC = "all tetrahedra positively oriented", "contains negatively oriented tetrahedra"


def timed(work: Callable[[Any], Any], inputs: list[Any]) -> tuple[list[Any], float]:
    """The results, and the mean CPU milliseconds of one, after a few that compile."""
    list(map(work, inputs[:50]))
    start = time.process_time()
    return list(map(work, inputs)), (time.process_time() - start) / len(inputs) * 1e3


def relabelled(pds: NDArray[np.int64], generator: np.random.Generator) -> NDArray[np.int64]:
    return np.array([generator.permutation(generator.permutation(2 * len(pd))[pd - 1]) for pd in pds])


def minimal_rows() -> Iterator[Row]:
    generator, knots = np.random.default_rng(0), link_list()[251:]
    arrays = [
        relabelled(
            np.array([json.loads(k["pd_notation"]) for k in knots if k["crossing_number"] == count]),
            generator,
        )
        for count in ("11", "12", "13")
    ]
    for label, batches in (("arrays", arrays), ("lists", [[pd for pds in arrays for pd in pds.tolist()]])):

        def names(batches: Any = batches) -> list[str | None]:
            return [found.name for pds in batches for found in knotgym.identify_many(pds, threads=1)]

        assert names() == [knot["name"] for knot in knots]
        yield (
            f"minimal PD codes of 11 to 13 crossings, relabelled, as {label}",
            f"{len(knots) / best_seconds(names):,.0f} a second",
        )


def scrambled_rows() -> Iterator[Row]:
    table = load_knotinfo()
    starts, sizes = table.grids[::2].astype(np.int32), table.arc_indices[::2].astype(np.int32)
    grids, choices = np.empty((10_000, 2, 35), np.int16), np.empty(10_000, np.int64)
    rollouts(starts, sizes, 35, 20_000, True, True, spawn_seeds(0, len(grids)), grids, choices)
    diagrams = list(map(Diagram.from_array, grids))
    names, mean = timed(lambda diagram: knotgym.identify(diagram).name, diagrams)
    named = np.count_nonzero(table.names[2 * choices] == names)
    yield "table knots scrambled to size 35", f"{named:,} of {len(names):,} named, mean {mean:.3f} ms"
    pds, mean = timed(lambda diagram: knotgym.simplify(diagram).pd, diagrams)
    reached = np.count_nonzero(np.maximum(table.crossing_numbers[2 * choices], 1) == list(map(len, pds)))
    yield "the same, `simplify(...).pd`", f"{reached:,} at the crossing number, mean {mean:.3f} ms"


def is_beyond_table(knot: snappy.Link) -> bool:
    """Whether SnapPy finds it hyperbolic, and so prime, with the volume of none of the candidates."""
    exterior = knot.exterior()
    volume, candidates = exterior.volume(), map(Diagram.from_name, knotgym.identify(knot).candidates)
    return (
        exterior.solution_type() in HYPERBOLIC
        and volume > 2
        and all(abs(snappy.Link(each.to_pd()).exterior().volume() - volume) > 1e-6 for each in candidates)
    )


def has_factor_beyond_table(diagram: Diagram) -> bool:
    return any(map(is_beyond_table, snappy.Link(knotgym.simplify(diagram).pd).deconnect_sum()))


def polygon_rows() -> Iterator[Row]:
    generator = np.random.default_rng(0)
    for edges, count in POLYGONS.items():
        steps = generator.normal(size=(count, edges, 3))
        polygons = list(np.cumsum(steps - steps.mean(axis=1, keepdims=True), axis=1))
        names, mean = timed(
            lambda points: knotgym.identify(Diagram.from_curve(points, closed=True)).name, polygons
        )
        _, peer = timed(lambda points: knot_type(points, threads=1), polygons[: count // 5])
        unnamed = [points for points, name in zip(polygons, names, strict=True) if name is None]
        beyond = sum(has_factor_beyond_table(Diagram.from_curve(points, closed=True)) for points in unnamed)
        yield (
            f"{count:,} Gaussian polygons of {edges:,} edges, from points",
            f"{1 - len(unnamed) / count:.1%} named, mean {mean:.3f} ms; "
            f"pythonknot {peer:.3f} ms, {peer / mean:.1f}x; "
            f"{beyond} of the {len(unnamed)} unnamed have a factor beyond the table",
        )


def large_rows() -> Iterator[Row]:
    generator, codes = np.random.default_rng(0), {}
    for strands in (3, 10):
        word = generator.integers(1, strands, 49_990) * generator.choice([-1, 1], 49_990)
        codes[f"a word and its inverse on {strands} strands"] = np.r_[word, 1:strands, -word[::-1]]
    codes["a sum of 33,333 trefoils"] = np.repeat(np.arange(1, 33_334), 3)
    for label, letters in codes.items():
        code = f"braid: {letters.tolist()}"
        result = knotgym.simplify(code)
        simplifying = best_seconds(lambda code=code: knotgym.simplify(code).pd, 2)
        naming = best_seconds(lambda code=code: knotgym.identify(code).name, 2)
        yield (
            f"{label}, as text",
            f"{result.crossings_before:,} crossings to {result.crossings_after:,} in {simplifying:.2f} s; "
            f"named in {naming:.2f} s",
        )


def command_rows() -> Iterator[Row]:
    path = resources.files("database_knotinfo") / "csv_data" / "knotinfo_data_complete.csv"
    seconds = best_seconds(lambda: run_python("-m", "knotgym.cli", "identify", str(path), "--threads=1"), 2)
    yield "`knotgym identify` on KnotInfo's CSV, 89 MB", f"{seconds:.1f} s"


if __name__ == "__main__":
    measures = minimal_rows, scrambled_rows, polygon_rows, large_rows, command_rows
    print_table(("work", "result"), (row for measure in measures for row in measure()))
