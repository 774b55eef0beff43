"""CPU time from the points of closed Gaussian polygons to a diagram."""

from collections.abc import Iterator

import numpy as np
from timing import best_seconds, print_table

import knotgym
from knotgym.grid.crossings import count_crossings


def gaussian_polygons(count: int, edges: int) -> np.ndarray:
    steps = np.random.default_rng(edges).normal(size=(count, edges, 3))
    return np.cumsum(steps - steps.mean(axis=1, keepdims=True), axis=1)


def row(edges: int) -> Iterator[str]:
    polygons = gaussian_polygons(max(1, 50_000 // edges), edges)
    yield f"{edges:,}"
    seconds = best_seconds(lambda: list(map(knotgym.Diagram.from_curve, polygons)), repeats=3)
    yield f"{seconds / len(polygons) * 1e3:.3f}"
    crossings = [count_crossings(knotgym.Diagram.from_curve(each).to_array()) for each in polygons]
    yield f"{np.mean(crossings):,.0f}"


if __name__ == "__main__":
    print_table(["edges", "from_curve, ms", "crossings left"], (list(row(10**k)) for k in range(2, 6)))
