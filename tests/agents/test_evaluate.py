import json
from functools import reduce
from pathlib import Path

import pytest
import regina

from agents import evaluate
from knotgym import Diagram
from knotgym.envs.tiers import load_pool

FIXTURE = Path(__file__).parent.parent / "fixtures" / "agent-v1"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def test_evaluation_reports_episodes_that_replay(capsys):
    Path("my_agents.py").write_text("def idle(observation, mask):\n    return 0\n")
    haken = regina.ExampleLink.gordian().pdData()  # an unknot with over 50 lines to remove
    Path("codes.csv").write_text(f'name,code\nkinks,"braid: 1 -2 3 2 -2"\nHaken,"{haken}"\nnone,[]\n')
    names = ["rule", str(FIXTURE), "my_agents:idle", "agents.scripted:GreedyAgent"]
    evaluate.main(["--on", "codes.csv", "--max-moves", "50", "--agents", *names])
    assert "| rule | 66.7% | 20.8% to 93.9% |" in capsys.readouterr().out
    folder = Path("runs/evaluation-1")
    assert (folder / "solve_rate.png").read_bytes().startswith(b"\x89PNG")
    assert list(json.loads((folder / "summary.json").read_text())["agents"]) == names
    rows = [json.loads(line) for line in (folder / "episodes.jsonl").read_text().splitlines()]
    assert [(row["instance"], row["solved"]) for row in rows[:3]] == [
        ("kinks", True),
        ("Haken", False),
        ("none", True),
    ]
    assert (len(rows), rows[1]["moves"], rows[2]["moves"]) == (12, 50, 0)
    evaluate.main(["--limit", "1", "--agents", "unknotter", "--out", "tier"])
    actions = json.loads(Path("tier/episodes.jsonl").read_text())["actions"]
    assert reduce(Diagram.apply, actions, Diagram.from_array(load_pool("medium").diagrams[0])).size == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--agents gredy", "no run folder, module:callable or built-in agent"),
        ("--agents nowhere:agent", "cannot load the agent"),
        ("--agents math:pi", "cannot be called"),
        ("--agents operator:is_", "one integer for each observation"),
        ("--agents bad.txt", "not a knotgym weights file"),
        ("--on harder", "no file, and no tier"),
        ("--on bad.txt", "line 2"),
        ("--max-size 10", "over --max-size 10"),
    ],
)
def test_evaluation_refuses_clearly(flags, message):
    Path("bad.txt").write_text("braid: 1 2\nPD[X[1,2,3]]\n")
    with pytest.raises(SystemExit, match=message):
        evaluate.main([*flags.split(), "--limit", "2"])


def test_a_knotted_diagram_is_not_counted_as_a_failure():
    Path("codes.txt").write_text("0_1\n3_1\n")
    with pytest.raises(SystemExit, match="line 2: this diagram is knotted"):
        evaluate.main(["--on", "codes.txt", "--agents", "greedy"])
