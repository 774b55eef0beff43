"""CPU time for each kind of code, on random prime alternating knots, beside Regina and SnapPy's Spherogram.

The peers only build a link from a list. knotgym also redraws it as a grid.
"""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import regina
import spherogram
from timing import best_seconds, print_table

from knotgym import Diagram, parse

LARGEST_FOR_PEERS = 1000
PEERS: dict[str, tuple[Callable[[Any], object] | None, ...]] = {
    "pd": (regina.Link.fromPD, spherogram.Link),
    "dt": (regina.Link.fromDT, lambda code: spherogram.DTcodec([tuple(code)]).link()),
    "gauss": (regina.Link.fromGauss, None),
    "braid": (None, lambda word: spherogram.Link(braid_closure=word)),
}


def random_codes(crossings: int, rng: np.random.Generator) -> dict[str, list[Any]]:
    while True:
        word = [1, -2, 1, -2, *rng.choice([1, -2], crossings - 4).tolist()]
        with contextlib.suppress(ValueError):  # most closures are links
            pd = Diagram.from_braid(word).to_pd()
            link = regina.Link.fromPD(pd)
            return {
                "pd": pd,
                "dt": list(map(int, link.dt().split())),
                "gauss": link.gaussData(),
                "braid": word,
            }


def microseconds(convert: Callable[[Any], object] | None, code: Any, crossings: int) -> str:
    if convert is None:
        return "–"
    calls = max(1, 1000 // crossings)
    seconds = best_seconds(lambda: [convert(code) for _ in range(calls)], repeats=3)
    return f"{seconds / calls * 1e6:,.0f}"


def rows() -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    for crossings in (12, 1000, 100_000):
        for kind, code in random_codes(crossings, rng).items():
            peers = PEERS[kind] if crossings <= LARGEST_FOR_PEERS else (None, None)
            yield [
                kind,
                f"{crossings:,}",
                microseconds(getattr(Diagram, f"from_{kind}"), code, crossings),
                microseconds(parse, f"{kind}: {code}", crossings),
                *(microseconds(peer, code, crossings) for peer in peers),
            ]


if __name__ == "__main__":
    print_table(
        ["code", "crossings", "from a list, µs", "from text, µs", "Regina, µs", "Spherogram, µs"], rows()
    )
