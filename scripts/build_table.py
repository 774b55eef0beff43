"""Rebuild knotgym/data/knots.json from KnotInfo: `python scripts/build_table.py` (needs the dev extra).

KnotInfo lists a minimal grid and a PD code for each knot, not always of the same mirror image.
We keep the grid, reflected where needed to match the PD code.
"""

import json
from pathlib import Path

import regina
import snappy
from database_knotinfo import link_list

from knotgym.codes.grids import grid_to_rows
from knotgym.codes.planar import grid_to_pd

CREDIT = "C. Livingston and A. H. Moore, KnotInfo: Table of Knot Invariants, knotinfo.org"


def oriented_signature(pd: list[list[int]]) -> str:
    link = snappy.Link(pd)
    link.simplify()
    return link.exterior().high_precision().isometry_signature(of_link=True, ignore_orientation=False)


def same_chiral_knot(pd: list[list[int]], other: list[list[int]]) -> bool:
    """For two diagrams of a table knot: whether they are the same mirror image."""
    link = regina.Link.fromPD(pd)
    jones = regina.Laurent(link.jones())  # a copy: Regina overwrites its own on reflection
    if jones != regina.Laurent(regina.Link.fromPD(other).jones()):
        return False
    link.reflect()
    if jones != link.jones():
        return True
    # The Jones polynomial is blind here, but these knots are all hyperbolic.
    return oriented_signature(pd) == oriented_signature(other)


def build() -> dict[str, list[list[int]]]:
    knots = {"0_1": [[1, 0], [0, 1]]}
    for entry in link_list()[2:251]:
        rows = grid_to_rows(json.loads(entry["grid_notation"]))
        pd = json.loads(entry["pd_notation"])
        images = [rows, rows.shape[1] - 1 - rows]
        rows = next(image for image in images if same_chiral_knot(grid_to_pd(image).tolist(), pd))
        assert rows.shape[1] == int(entry["arc_index"]), entry["name"]
        knots[entry["name"]] = rows.tolist()
    return knots


if __name__ == "__main__":
    lines = ",\n".join(f'"{name}": {json.dumps(rows)}' for name, rows in build().items())
    target = Path(__file__).parent.parent / "knotgym" / "data" / "knots.json"
    target.write_text(f'{{"version": 1, "source": "{CREDIT}", "knots": {{\n{lines}\n}}}}\n')
