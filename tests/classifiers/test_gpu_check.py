"""benchmarks/gpu.py, with the CPU in the GPU's place."""

import importlib
from pathlib import Path

import pytest
import torch

import classifiers


@pytest.fixture
def gpu(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "benchmarks")
    monkeypatch.chdir(tmp_path)
    yield importlib.import_module("gpu")
    torch.compiler.set_stance("default")


@pytest.mark.filterwarnings("ignore:.*fp16 is not supported")
def test_the_dry_run_passes_every_check_and_leaves_only_its_model(gpu, capsys):
    gpu.main(minutes=0, dry_run=True)
    table = capsys.readouterr().out
    assert table.count("| ok |") == len(list(gpu.checks(gpu.CPU)))
    assert table.count("| met |") + table.count("| missed |") == 2
    assert len(classifiers.load("runs/bilstm-1").names) == 36
    assert list(Path().glob("*/*")) == [Path("runs/bilstm-1")]


def test_a_wrong_result_fails_the_run_and_stops_nothing(gpu, monkeypatch, capsys):
    def differing():
        stuck, right = (gpu.trained_weights("bilstm", learning_rate=rate) for rate in (1e-30, 1e-2))
        return gpu.moved_alike("bilstm", stuck, right, gpu.AGREEMENT["16-mixed"])

    monkeypatch.setattr(gpu, "checks", lambda device: [("first", differing), ("second", lambda: "equal")])
    with pytest.raises(SystemExit, match=r"failed: first$"):
        gpu.main(minutes=0, dry_run=True)
    table = capsys.readouterr().out
    assert "cosine 0.000" in table and "| second | ok | equal |" in table
