import json
import runpy
from pathlib import Path

import pytest
from oracles import jones, knotinfo

from knotgym import KNOT_NAMES, Diagram
from knotgym.table.knotinfo import load_knotinfo

SCRIPT = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "build_table.py"))


def test_names_sizes_and_chirality_are_knotinfos():
    assert list(KNOT_NAMES) == list(knotinfo())[:250]
    assert KNOT_NAMES[35] == "8_21"
    for name in KNOT_NAMES[1:]:
        diagram, row = Diagram.from_name(name), knotinfo()[name]
        assert diagram.size == int(row["arc_index"])
        assert jones(diagram) == jones(json.loads(row["pd_notation"])), name


@pytest.mark.parametrize("name", ["9_42", "10_48", "10_71", "10_91", "10_104", "10_125"])
def test_chirality_that_jones_cannot_see(name):
    signature, diagram = SCRIPT["oriented_signature"], Diagram.from_name(name)
    expected = signature(json.loads(knotinfo()[name]["pd_notation"]))
    assert signature(diagram.to_pd()) == expected != signature(diagram.mirror().to_pd())


def test_the_script_rebuilds_the_tables():
    table, rows = load_knotinfo(), list(knotinfo().values())
    assert table.names.tolist() == list(knotinfo())
    assert table.unknotting_numbers.tolist() == [SCRIPT["bounds"](row["unknotting_number"]) for row in rows]
    assert table.slice_genera.tolist() == [SCRIPT["bounds"](row["smooth_four_genus"]) for row in rows]
    for index in [*range(250), *range(250, len(rows), 97)]:
        diagram = Diagram.from_array(table.grids[index])
        assert diagram == Diagram(*SCRIPT["minimal_grid"](rows[index]))
        assert index >= 250 or diagram == Diagram.from_name(KNOT_NAMES[index])


@pytest.mark.parametrize(("name", "cause"), [("8_22", "end at 8_21"), ("granny", "0_1 to 10_165")])
def test_unknown_names_are_refused(name, cause):
    with pytest.raises(ValueError, match=cause):
        Diagram.from_name(name)
