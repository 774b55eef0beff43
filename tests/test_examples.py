import re
import runpy
from pathlib import Path

import pytest

from classifiers.knots.csv_file import read_numbered
from knotgym import Diagram

EXAMPLES = Path(__file__).parent.parent / "examples"


def test_play_reaches_the_arc_index(capsys):
    runpy.run_path(str(EXAMPLES / "play.py"))
    assert "Size 7 after" in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore:.* is set to None")
def test_minari_reads_back_what_was_recorded(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    runpy.run_path(str(EXAMPLES / "record_minari.py"))["main"](episodes=5)
    assert "5 of 5 episodes solved" in capsys.readouterr().out


def test_the_scripts_for_the_surgery_envs_beat_chance(capsys):
    runpy.run_path(str(EXAMPLES / "script_a_surgery_agent.py"))["main"](count=20)
    printed = capsys.readouterr().out
    scores = re.findall(r"(\d+)% optimal, against (\d+)%", printed)
    assert [int(ours) > int(chance) + 20 for ours, chance in scores] == [True, True]
    assert "has unknotting number at most" in printed and "has slice genus at most" in printed


def test_each_way_of_extending_stands_alone_in_30_lines_of_public_names():
    page = (EXAMPLES.parent / "docs" / "extending.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert len(blocks) == 3
    for block in blocks:
        assert len(block.splitlines()) <= 30 and not re.search(r"[. ]_\w", block)
        exec(block, {})


def test_knotinfos_csv_holds_the_signatures_of_its_codes(tmp_path):
    runpy.run_path(str(EXAMPLES / "knotinfo_csv.py"))["main"](tmp_path / "knots.csv", most_crossings=6)
    grids, signatures = read_numbered(str(tmp_path / "knots.csv"), None, "signature")
    assert [Diagram(*rows).signature() for rows in grids] == signatures == [0, -2, 0, -2, 0]
