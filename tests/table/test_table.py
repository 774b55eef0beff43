import json
import runpy
from pathlib import Path

import pytest
from oracles import jones, knotinfo

from knotgym import KNOT_NAMES, Diagram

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


def test_the_script_rebuilds_the_table():
    assert SCRIPT["build"]() == {name: Diagram.from_name(name).to_array().tolist() for name in KNOT_NAMES}


@pytest.mark.parametrize(("name", "cause"), [("8_22", "end at 8_21"), ("granny", "0_1 to 10_165")])
def test_unknown_names_are_refused(name, cause):
    with pytest.raises(ValueError, match=cause):
        Diagram.from_name(name)
