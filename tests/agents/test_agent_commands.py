import json
import shutil
import signal
import subprocess
import sys
from functools import reduce
from pathlib import Path

import kill_while_writing
import numpy as np
import pytest
import regina
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from agents import evaluate, pretrained, train, tune_rule
from agents.episodes import mean_moves, play
from agents.interface import moves_of
from agents.network import MODEL
from agents.scripted import TUNED_WEIGHTS, GreedyAgent
from knotgym import Diagram
from knotgym.envs.tiers import load_pool
from knotgym.learning.weights import load_checkpoint

FIXTURE = Path(__file__).parent.parent / "fixtures" / "agent-v1"
TINY = "--envs 4 --width 4 --batch-size 128 --checkpoint-every 128 --steps 512".split()  # noqa: SIM905


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def test_a_short_run_beats_the_greedy_rule():
    train.main(["--steps", "30000", "--envs", "64", "--batch-size", "256"])
    diagrams = load_pool("medium").diagrams[:30]
    trained, greedy = (
        play(agent, diagrams) for agent in (pretrained.load("runs/agent-1", 0), GreedyAgent(0))
    )
    assert mean_moves(trained) < mean_moves(greedy) / 2
    assert EventAccumulator("runs/agent-1").Reload().Scalars("rollout/ep_len_mean")


def test_a_run_killed_while_writing_loses_nothing_earlier():
    command = [
        sys.executable,
        kill_while_writing.__file__,
        "agents.train",
        *TINY,
        "--out",
        Path("killed").resolve(),
    ]
    died = subprocess.run(command, capture_output=True)
    assert died.returncode == -signal.SIGKILL and list(Path("killed").glob(".*.partial"))
    train.main([*TINY[:-1], "128", "--out", "first"])  # the same run, as far as its last whole checkpoint
    killed, first = (load_checkpoint(run, MODEL) for run in ("killed", "first"))
    assert killed["steps"] == 128
    torch.testing.assert_close(killed["network"], first["network"])
    train.main(["--resume", "killed"])
    resumed = load_checkpoint("killed", MODEL)
    assert (resumed["steps"], resumed["optimizer"]["state"][0]["step"]) == (512, 4)
    assert not list(Path("killed").glob(".*.partial"))


def test_a_stored_run_still_scores_the_same_and_resumes():
    """The scores pin the features too: weights mean nothing if those change."""
    moves = moves_of(load_pool("medium").diagrams[:2].reshape(2, -1))
    expected = json.loads((FIXTURE / "scores.json").read_text())
    np.testing.assert_allclose(pretrained.load(FIXTURE).score(moves), expected, atol=1e-4)
    shutil.copytree(FIXTURE, "run")
    train.main(["--resume", "run", "--steps", "640", "--learning-rate", "0.005"])
    after, before = (load_checkpoint(run, MODEL) for run in ("run", FIXTURE))
    assert (after["steps"], after["optimizer"]["state"][0]["step"]) == (640, 5)
    torch.testing.assert_close(after["network"], before["network"], atol=0.01, rtol=0)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--out run", "not an empty folder"),
        ("--resume run --width 8", "this run has width 4"),
        ("--resume nowhere", "there is no checkpoint"),
        ("--resume cut", "truncated"),
    ],
)
def test_training_refuses_clearly(flags, message):
    shutil.copytree(FIXTURE, "run")
    Path("cut").write_bytes((FIXTURE / "checkpoint.safetensors").read_bytes()[:-9])
    with pytest.raises(SystemExit, match=message):
        train.main(flags.split())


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


def test_tuning_prints_the_rules_weights(capsys):
    tune_rule.main(generations=1, population=2, diagrams=2)
    assert json.loads(capsys.readouterr().out.splitlines()[-1]).keys() == TUNED_WEIGHTS.keys()


def test_a_knotted_diagram_is_not_counted_as_a_failure():
    Path("codes.txt").write_text("0_1\n3_1\n")
    with pytest.raises(SystemExit, match="line 2: this diagram is knotted"):
        evaluate.main(["--on", "codes.txt", "--agents", "greedy"])
