"""The bounds that improve on KnotInfo's, and the sweep that finds them."""

import json
import re
import runpy
from pathlib import Path

import pytest
from oracles import knotinfo
from witnesses import unties

from knotgym import Certificate
from knotgym.proofs.stages import crossing_to_change
from knotgym.table.knotinfo import load_knotinfo

ROOT = Path(__file__).parent.parent
RESULTS = sorted((ROOT / "results" / "unknotting_number").glob("*.json"))


@pytest.mark.parametrize("path", RESULTS, ids=lambda path: path.stem)
def test_a_result_verifies_and_snappy_confirms_it(path):
    certificate, table = Certificate.from_json(path.read_bytes()), load_knotinfo()
    lower, upper = table.unknotting_numbers[table.names.tolist().index(path.stem)]
    witness = list(map(crossing_to_change, certificate.stages()))
    assert lower <= len(witness) == certificate.verify().at_most < upper
    assert unties(json.loads(knotinfo()[path.stem]["pd_notation"]), witness)


def test_the_page_lists_exactly_the_results():
    tables = "".join(re.findall(r"^\|.*", (ROOT / "docs" / "new-bounds.md").read_text("utf-8"), re.MULTILINE))
    assert set(re.findall(r"\b1\d[an]?_\d+", tables)) == {path.stem for path in RESULTS}
    assert len(list((ROOT / "results").glob("*/*"))) == len(RESULTS)


def test_the_sweep_keeps_a_gain_and_goes_on_where_it_was(tmp_path):
    script, log = runpy.run_path(str(ROOT / "scripts" / "sweep_open_cases.py")), tmp_path / "log.jsonl"
    settings = script["Settings"](effort=0.05, only=("13n_221", "10_11"), out=tmp_path, log=log)
    script["main"](settings)
    proof = Certificate.from_json((tmp_path / "unknotting_number" / "13n_221.json").read_bytes())
    assert proof.verify().at_most == 2
    lines = log.read_text().split("\n")[1:-1]
    assert len(lines) == 3  # 13n_221 is tried again, for 1
    log.write_text("\n".join(lines)[:-9])  # as a kill may leave it
    script["main"](settings)
    assert [line.endswith("}") for line in log.read_text().splitlines()] == [True, True, False, True]
