import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import kill_while_writing
import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from agents import pretrained, train, tune_rule
from agents.episodes import mean_moves, play
from agents.interface import moves_of
from agents.move_scorer import MODEL
from agents.scripted import TUNED_WEIGHTS, GreedyAgent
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


def test_tuning_prints_the_rules_weights(capsys):
    tune_rule.main(generations=1, population=2, diagrams=2)
    assert json.loads(capsys.readouterr().out.splitlines()[-1]).keys() == TUNED_WEIGHTS.keys()
