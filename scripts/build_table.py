"""Rebuild the shipped knot tables from KnotInfo: `python scripts/build_table.py` (needs the dev extra).

KnotInfo lists a minimal grid and a PD code for each knot, not always of the same mirror image.
We keep the grid, reflected where needed to match the PD code.
"""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
import regina
import snappy
from database_knotinfo import link_list
from tqdm import tqdm

from knotgym.codes.grids import grid_to_rows
from knotgym.codes.planar import grid_to_pd
from knotgym.grid.moves import PADDING
from knotgym.invariants.determinant import fingerprint_of
from knotgym.search import table_neighbours
from knotgym.table.knotinfo import CHIRAL, FILE, SAME, SAME_IF_REVERSED, KnotInfo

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


def minimal_grid(entry: dict[str, str]) -> list[list[int]]:
    if entry["name"] == "0_1":
        return [[1, 0], [0, 1]]
    rows, pd = grid_to_rows(json.loads(entry["grid_notation"])), json.loads(entry["pd_notation"])
    assert rows.shape[1] == int(entry["arc_index"]), entry["name"]
    images = [rows, rows.shape[1] - 1 - rows]
    return next(image for image in images if same_chiral_knot(grid_to_pd(image).tolist(), pd)).tolist()


def bounds(text: str) -> list[int]:
    """From "2" or "[1,3]". The unknot's cell can be empty."""
    known = json.loads(text or "0")
    return known if isinstance(known, list) else [known, known]


def mirroring(entry: dict[str, str]) -> int:
    kind = entry["symmetry_type"].strip()
    if kind in ("chiral", "reversible"):
        return CHIRAL
    return SAME_IF_REVERSED if kind == "negative amphicheiral" else SAME


def main() -> None:
    entries = link_list()[1:]
    grids = {entry["name"]: minimal_grid(entry) for entry in tqdm(entries)}
    package = Path(__file__).parent.parent / "knotgym"
    lines = ",\n".join(f'"{name}": {json.dumps(rows)}' for name, rows in list(grids.items())[:250])
    (package / "data" / "knots.json").write_text(
        f'{{"version": 1, "source": "{CREDIT}", "knots": {{\n{lines}\n}}}}\n'
    )
    sizes = [len(x) for x, _ in grids.values()]
    padded = [
        [columns + [PADDING] * (max(sizes) - len(columns)) for columns in rows] for rows in grids.values()
    ]
    numbers = (
        [int(entry["crossing_number"]) for entry in entries],
        sizes,
        padded,
        [bounds(entry["unknotting_number"]) for entry in entries],
        [bounds(entry["smooth_four_genus"]) for entry in entries],
        list(map(mirroring, entries)),
    )
    fingerprints = np.array([fingerprint_of(np.array(rows, np.int32)) for rows in grids.values()], np.int32)
    table = KnotInfo(np.array(list(grids)), *(np.array(column, np.int8) for column in numbers), fingerprints)
    source = f"{CREDIT}, version {version('database_knotinfo')}"
    np.savez_compressed(package / FILE, source=source, **table._asdict())
    np.savez_compressed(package / table_neighbours.FILE, **table_neighbours.survey()._asdict())


if __name__ == "__main__":
    main()
