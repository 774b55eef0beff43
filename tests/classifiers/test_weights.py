import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import save_file

import classifiers
from classifiers import train_bilstm
from classifiers.record import read_history
from knotgym import Diagram
from knotgym.learning.weights import save_checkpoint, save_weights

FIXTURES = Path(__file__).parent.parent / "fixtures" / "classifiers-v1"
WEIGHTS = FIXTURES / "bilstm" / "weights.safetensors"


@pytest.mark.parametrize("model", ["bilstm", "transformer"])
def test_version_1_weights_predict_as_they_did(model):
    stored = json.loads((FIXTURES / "predictions.json").read_text())
    probabilities = classifiers.load(FIXTURES / model).predict([Diagram(stored["x"], stored["o"])])
    np.testing.assert_allclose(probabilities[0], stored[model], rtol=1e-3)


def test_a_version_1_run_resumes(tmp_path):
    run = shutil.copytree(FIXTURES / "bilstm", tmp_path / "run")
    before = read_history(run)
    train_bilstm.main(["--resume", str(run), "--steps", str(before[-1]["step"] + 1)])
    assert read_history(run)[:-1] == before


@pytest.mark.parametrize("length", [0, 7, 100, -1])
def test_truncated_weights_are_refused(length, tmp_path):
    (tmp_path / "cut").write_bytes(WEIGHTS.read_bytes()[:length])
    with pytest.raises(ValueError, match="truncated"):
        classifiers.load(tmp_path / "cut")


def newer(path):
    save_file({}, path, {"knotgym": json.dumps({"format": "knotgym-weights", "version": 2})})


@pytest.mark.parametrize(
    ("write", "cause"),
    [
        (newer, "newer than this release"),
        (lambda path: save_file({"a": torch.ones(1)}, path), "not a knotgym weights file"),
        (lambda path: torch.save({"a": torch.ones(1)}, path), "not a knotgym weights file"),
        (lambda path: save_checkpoint(path, "bilstm", {}), "not a knotgym weights file"),
        (lambda path: save_weights(path, "other", {}, {}), "holds a 'other' model"),
        (lambda path: save_weights(path, "bilstm", {"width": 2, "dual": False}, {}), "damaged"),
        (lambda path: save_weights(path, "bilstm", {"width": 10**6, "dual": False}, {}), "width must be"),
    ],
)
def test_foreign_and_newer_files_are_refused(write, cause, tmp_path):
    write(tmp_path / "file")
    with pytest.raises(ValueError, match=cause):
        classifiers.load(tmp_path / "file")


def test_a_missing_model_is_named():
    with pytest.raises(FileNotFoundError, match=r'knot is not .* "knots"'):
        classifiers.load("knot")
