"""CPU time for each invariant and export on KnotInfo's PD codes, beside Regina or Spherogram."""

import json
import time
from collections.abc import Callable
from typing import Any

import regina
import spherogram
from database_knotinfo import link_list
from timing import print_table

from knotgym import Diagram
from knotgym.knots.invariant_table import NAMES

# How to build the peer's link, which is not timed, and what to ask of it.
PEERS: dict[str, tuple[Callable[[Any], Any], Callable[[Any], object]]] = {
    "jones": (regina.Link.fromPD, regina.Link.jones),
    "alexander": (regina.Link.fromPD, regina.Link.alexander),
    "to_braid": (spherogram.Link, spherogram.Link.braid_word),
}


def microseconds(build: Callable[[Any], Any], work: Callable[[Any], object], codes: list[Any]) -> str:
    """One pass over new objects, since all three programs remember answers."""
    first, *others = map(build, codes)
    work(first)
    began = time.process_time()
    for knot in others:
        work(knot)
    return f"{(time.process_time() - began) / len(others) * 1e6:,.0f}"


if __name__ == "__main__":
    codes = [json.loads(row["pd_notation"]) for row in link_list()[:1:-20]]
    print_table(
        ["method", "µs", "peer, µs"],
        (
            [
                f"`{name}`",
                microseconds(Diagram.from_pd, getattr(Diagram, name), codes),
                microseconds(*PEERS[name], codes) if name in PEERS else "–",
            ]
            for name in (*NAMES, "to_dt", "to_braid")
        ),
    )
