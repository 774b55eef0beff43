import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

import classifiers
import knotgym
from classifiers import evaluate, train_bilstm, train_transformer
from classifiers.knots.jobs import BiLSTMJob
from classifiers.record import read_history
from classifiers.trainer import train
from knotgym import Diagram
from knotgym.learning.weights import load_checkpoint, save_checkpoint, save_weights

FIXTURES = Path(__file__).parent.parent / "fixtures" / "classifiers-v1"
WEIGHTS = FIXTURES / "bilstm" / "weights.safetensors"
VERSION_2 = FIXTURES.with_name("classifiers-v2")
REJECTING = FIXTURES.with_name("classifiers-v3") / "rejecting"
PAPER_NAMES, NUMBERS = knotgym.KNOT_NAMES[:36], tuple(f"class {label}" for label in range(36))


@pytest.mark.parametrize("model", ["bilstm", "transformer"])
def test_version_1_weights_predict_as_they_did(model):
    stored = json.loads((FIXTURES / "predictions.json").read_text())
    probabilities = classifiers.load(FIXTURES / model).predict([Diagram(stored["x"], stored["o"])])
    np.testing.assert_allclose(probabilities[0], stored[model], rtol=1e-3)


@pytest.mark.parametrize(
    ("stored", "names"), [(FIXTURES / "bilstm", PAPER_NAMES), (VERSION_2, ("5_1", "10_132", "3_1"))]
)
def test_a_stored_run_resumes_with_its_classes(stored, names, tmp_path):
    run = shutil.copytree(stored, tmp_path / "run")
    before = read_history(run)
    with pytest.raises(SystemExit, match="this run has knots"):
        train_bilstm.main(["--resume", str(run), "--knots", *reversed(names)])
    train_bilstm.main(["--resume", str(run), "--steps", str(before[-1]["step"] + 1)])
    assert read_history(run)[:-1] == before
    assert classifiers.load(run).names == classifiers.load(stored).names == names


def test_version_2_weights_predict_as_they_did():
    expected = json.loads((VERSION_2 / "predictions.json").read_text())
    found = classifiers.load(VERSION_2).predict([Diagram(expected["x"], expected["o"])])
    np.testing.assert_allclose(found[0], expected["bilstm"], rtol=1e-3)


@pytest.mark.parametrize("way", ["shrunk", "unshrunk"])
def test_version_3_weights_predict_as_they_did(way):
    expected = json.loads((REJECTING / "predictions.json").read_text())
    found = classifiers.load(REJECTING).predict(np.array(expected["diagrams"]), shrink=way == "shrunk")
    np.testing.assert_allclose(found, expected[way], atol=1e-4)


def test_a_stored_rejecting_run_resumes(tmp_path):
    run = shutil.copytree(REJECTING, tmp_path / "run")
    train_transformer.main(["--resume", str(run), "--steps", "2001"])
    assert read_history(run)[-1]["accuracy"] == 1
    assert classifiers.load(run).classify([Diagram.from_name(name) for name in ("8_5", "9_1")]) == [
        "8_5",
        None,
    ]


def test_a_run_from_before_rejection_resumes_without_it(tmp_path):
    flags = "--no-rejects --trees 1 --steps 1 --validation-count 1"
    train_transformer.main([*flags.split(), "--out", str(tmp_path)])
    state = load_checkpoint(tmp_path, "transformer")
    del state["settings"]["rejects"]
    save_checkpoint(tmp_path / "checkpoint.safetensors", "transformer", state)
    train_transformer.main(["--resume", str(tmp_path), "--steps", "2"])
    assert not classifiers.load(tmp_path).rejects


def test_a_model_of_other_knots_gives_their_names(tmp_path):
    flags = "--knots 10_132 trefoil --sizes 11 11 --moves 0 0 --steps 30 --width 8 --validation-count 1"
    flags += " --mixing paper"
    train_bilstm.main([*flags.split(), "--out", str(tmp_path)])
    model = classifiers.load(tmp_path)
    diagrams, labels = knotgym.sample(100, 11, 0, knots=["3_1", "10_132"], seed=0)
    guesses = np.array(model.names)[model.predict(diagrams).argmax(1)]
    assert np.mean(guesses == np.array(knotgym.KNOT_NAMES)[labels]) > 0.9
    with pytest.raises(SystemExit, match="report is for the 36 knots"):
        evaluate.main(["report", "--model", str(tmp_path)])


@pytest.mark.parametrize(("declared", "names"), [(("Conway", "other"), ("Conway", "other")), (None, NUMBERS)])
def test_a_jobs_own_labels_never_get_the_papers_names(declared, names, tmp_path):
    class Own(BiLSTMJob):
        classes = declared

        def batch(self, draw):
            return self.validation_set

        validation_set = torch.from_numpy(knotgym.sample(2, 11, 0, seed=0)[0]).long(), torch.arange(2)

    model = classifiers.load(train(Own(replace(train_bilstm.PRESETS["laptop"], steps=1, out=tmp_path))))
    assert model.names == names
    assert model.predict([Diagram.from_name("3_1")]).shape == (1, len(names))


@pytest.mark.parametrize(
    ("added", "names"),
    [
        ({}, PAPER_NAMES),
        ({"classes": ["Conway", "other"]}, ("Conway", "other", *NUMBERS[2:])),
        ({"classes": 2}, NUMBERS),
        ({"mutants": True}, NUMBERS),
    ],
)
def test_version_1_weights_get_the_names_that_their_settings_tell(added, names, tmp_path):
    header = json.loads(safe_open(WEIGHTS, "pt").metadata()["knotgym"])
    header["config"] |= added
    save_file(load_file(WEIGHTS), tmp_path / "file", {"knotgym": json.dumps(header)})
    assert classifiers.load(tmp_path / "file").names == names


@pytest.mark.parametrize("length", [0, 7, 100, -1])
def test_truncated_weights_are_refused(length, tmp_path):
    (tmp_path / "cut").write_bytes(WEIGHTS.read_bytes()[:length])
    with pytest.raises(ValueError, match="truncated"):
        classifiers.load(tmp_path / "cut")


def newer(path):
    save_file({}, path, {"knotgym": json.dumps({"format": "knotgym-weights", "version": 4})})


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
