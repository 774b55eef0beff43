"""The edge BiLSTM, and training on users' own knots."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import classifiers
import knotgym
from classifiers import evaluate, train_bilstm, train_transformer
from classifiers.job import Draw
from classifiers.knots.edges import edge_features
from classifiers.knots.jobs import BiLSTMJob
from classifiers.knots.shortcut import shortcut_score
from classifiers.record import read_history
from knotgym import Diagram
from knotgym.learning.muon import Muon

TINY = "--steps 2 --batch-size 8 --validation-count 20 --width 16 --device cpu".split()  # noqa: SIM905
FIXTURES = Path(__file__).parent.parent / "fixtures" / "classifiers-v3"
NAMES = knotgym.KNOT_NAMES[1:15]
TREFOIL = "[[1,5,2,4],[3,1,4,6],[5,3,6,2]]"


def job_of(**changes):
    return BiLSTMJob(replace(train_bilstm.PRESETS["laptop"], **{"batch_size": 12} | changes))


def first_batch(job):
    diagrams, targets = job.batch(Draw(0, 0, 0, 1, 0.0, torch.device("cpu")))
    return [Diagram(*rows) for rows in diagrams.numpy()], targets.tolist()


@pytest.fixture
def signatures(tmp_path):
    """Each knot thrice: by name, by PD code and mirrored."""
    lines = ["code,signature"]
    for name in NAMES:
        knot = Diagram.from_name(name)
        lines += [f"{name},{knot.signature()}", f'"{knot.to_pd()}",{knot.signature()}']
        lines += [f"m{name},{-knot.signature()}"]
    (path := tmp_path / "knots.csv").write_text("\n".join(lines))
    return str(path)


def test_no_total_of_the_edges_features_is_an_invariant():
    samples = knotgym.sample(400, 30, knots=["3_1", "5_2"], seed=0)
    totals, labels = edge_features(torch.from_numpy(samples[0]).long()).sum(0).numpy(), samples.places
    within = np.linalg.svd(totals[labels == 0] - totals[labels == 0].mean(0))
    constant = within.Vh[within.S < 1e-2]  # the combinations that never change within a knot
    gap = totals[labels == 0].mean(0) - totals[labels == 1].mean(0)
    assert np.abs(constant @ gap).max() < 1e-2


def test_muon_steps_as_torchs_does():
    torch.manual_seed(0)
    ours = [torch.nn.Parameter(torch.zeros(shape)) for shape in [(24, 8), (8, 16), (24, 8)]]
    theirs = [torch.nn.Parameter(each.detach().clone()) for each in ours]
    reference = torch.optim.Muon(theirs, 0.1, weight_decay=0.01, adjust_lr_fn="match_rms_adamw")
    optimizer = Muon(ours, 0.1)
    for _ in range(3):
        for one, other in zip(ours, theirs, strict=True):
            one.grad = other.grad = torch.randn_like(one)
        optimizer.step(), reference.step()
    torch.testing.assert_close(ours, theirs, atol=3e-3, rtol=0)


def test_the_shortcut_finds_a_leak_and_only_a_leak():
    leaky, even = (knotgym.sample(600, knots=["5_1", "10_132"], balanced=b, seed=0) for b in (False, True))
    assert shortcut_score(*leaky) > 0.95
    assert shortcut_score(*even) < 0.56


def test_mirror_images_are_classes_unless_they_are_the_same_knot():
    job = job_of(knots=(TREFOIL, "4_1", "5_2", "m5_2"), mirrors=True, symmetry=True)
    assert job.config()["classes"] == [TREFOIL, "4_1", "5_2", "m5_2", f"mirror of {TREFOIL}"]
    assert job.config()["symmetry"] is False
    expected = [Diagram.from_name(name).jones() for name in ("3_1", "4_1", "5_2", "m5_2", "m3_1")]
    diagrams, labels = first_batch(job)
    assert [diagram.jones() for diagram in diagrams] == [expected[label] for label in labels]


def test_own_knots_are_balanced_by_default_at_a_size_that_allows_it():
    job = job_of(knots=("7_1", "0_1"), batch_size=30)
    assert job.stream.sizes == (44, 49)
    assert {diagram.signature() for diagram in first_batch(job)[0]} == {-6, 0, 6}
    assert job_of(knots=("7_1", "0_1"), mixing="paper").stream.balance is job_of().stream.balance is None


def test_a_property_is_split_by_knot_and_never_mirrored(signatures):
    job = job_of(csv=signatures, number_column="signature", symmetry=True)
    training, validation = (
        [knotgym.identify(starts.rows(place)).name for place in range(len(starts.sizes))]
        for starts in (job.stream.training, job.stream.validation)
    )
    assert (len(training), len(validation)) == (33, 9)
    assert not set(training) & set(validation)
    diagrams, targets = first_batch(job)
    assert [diagram.signature() for diagram in diagrams] == targets


def test_every_label_keeps_a_knot_to_train_on(signatures):
    job = job_of(csv=signatures, label_column="Signature")
    assert set(job.task.targets[~job.task.is_held_out]) == set(range(len(job.task.classes)))
    assert job.task.is_held_out.any()


@pytest.mark.parametrize("name", ["edges", "number"])
def test_stored_models_predict_as_they_did(name):
    stored = json.loads((FIXTURES / name / "predictions.json").read_text())
    found = classifiers.load(FIXTURES / name).predict([Diagram(stored["x"], stored["o"])], shrink=False)
    np.testing.assert_allclose(found[0], stored["prediction"], rtol=1e-3)


def test_a_stored_run_resumes_and_prints_the_shortcut(tmp_path, capsys):
    run = shutil.copytree(FIXTURES / "edges", tmp_path / "run")
    train_bilstm.main(["--resume", str(run), "--steps", "501"])
    last = read_history(run)[-1]
    assert last["accuracy"] > 0.7 > 0.4 > last["shortcut_accuracy"]
    assert f"counts alone: {last['shortcut_accuracy']:.1%}" in capsys.readouterr().out


def test_a_model_of_own_knots_names_diagrams_unlike_those_it_saw():
    model, names = classifiers.load(FIXTURES / "edges"), ["m3_1", "0_1", "3_1"]
    knots = [*map(Diagram.from_name, names), Diagram(*knotgym.sample(1, 60, knots="3_1", seed=0)[0][0])]
    assert model.classify(knots, tta=True) == [*names, "3_1"]
    np.testing.assert_allclose(model.predict(knots[1:]), model.predict(knots)[1:], rtol=1e-4)
    assert model.predict([]).shape == (0, 3)


@pytest.mark.parametrize(("command", "flags"), [(train_bilstm, []), (train_transformer, ["--trees", "2"])])
def test_a_number_is_learned_evaluated_and_resumed(command, flags, signatures, tmp_path, capsys):
    run = str(tmp_path / "run")
    command.main([*TINY, *flags, "--csv", signatures, "--number-column", "signature", "--out", run])
    assert "9 held-out knots" in capsys.readouterr().out
    model = classifiers.load(run)
    assert (model.names, model.predict([Diagram.from_name("9_1")]).shape) == (("signature",), (1, 1))
    with pytest.raises(ValueError, match="predicts a number"):
        model.classify([Diagram.from_name("9_1")])
    evaluate.main(["splits", "--model", run, "--count", "10", "--out", str(tmp_path / "splits")])
    assert capsys.readouterr().out.count("counts alone") == 3
    assert json.loads((tmp_path / "splits" / "numbers.json").read_text())["balanced"]["one pass"] > 0
    command.main(["--resume", run, "--steps", "3"])
    (tmp_path / "knots.csv").write_text((tmp_path / "knots.csv").read_text() + "\n0_1,0")
    with pytest.raises(SystemExit, match="trained on other knots"):
        command.main(["--resume", run, "--steps", "4"])
    with pytest.raises(SystemExit, match="has changed"):
        evaluate.main(["splits", "--model", run])


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_task(tmp_path):
    (tmp_path / "clean").write_text(f'code,value\n"{TREFOIL}",-2\n4_1,0.5\n5_1,4\n')
    saved = f"My knots\r\n\r\nCode; Value \r\n{TREFOIL};\N{MINUS SIGN}2\r\n;\r\n4_1; 0,5\r\n5_1;+4,000\r\n"
    (tmp_path / "saved").write_bytes(saved.encode("utf-16"))
    clean, other = (job_of(csv=str(tmp_path / name), number_column="value") for name in ("clean", "saved"))
    assert clean.task.targets.tolist() == [-2, 0.5, 4]
    assert clean.task.checksum() == other.task.checksum()


@pytest.mark.parametrize(
    ("content", "flags", "cause"),
    [
        ("code,label\n3_1,a\n4_1,\n", "", "line 3: the column label is empty"),
        ("code,label\n3_1,yes\n4_1,Yes\n", "", "spelled almost like"),
        ("code,label\n3_1,a\n3_2,b\n", "", "line 3: no such knot"),
        ("code,label\n3_1,a\n4_1,a\n", "", "two or more labels"),
        ("code,kind\n3_1,a\n", "", "no header with the columns label"),
        ("name,label\n3_1,a\n", "", "give --column"),
        ("name,label,v\n3_1,a,1\n4_1,,\n", "", "file.csv has no column of codes"),
        (
            "code,label\n3_1,a\n8_19#8_19,b\n",
            "--mixing paper --sizes 8 9",
            "knot 2 of file.csv needs size 12",
        ),
        ("code;v\n3_1;2,500\n", "--number-column v", "'2,500' in the column v is not a plain number"),
        ("code,v\n3_1,nan\n", "--number-column v", "not a plain number"),
        ("", "--number-column v --label-column v", "not both"),
        ("", "--mirrors", "leave out --knots and --mirrors"),
        ("", "--no-external", "add --mixing paper"),
    ],
)
def test_a_bad_file_names_its_cause(content, flags, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file.csv").write_text(content)
    with pytest.raises(SystemExit) as stopped:
        train_bilstm.main([*TINY, "--csv", "file.csv", *flags.split()])
    assert cause in f"{stopped.value} {capsys.readouterr().err}"
    assert not (tmp_path / "runs").exists()
