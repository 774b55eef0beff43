import pytest
import torch
from safetensors.torch import load_file

import classifiers
import knotgym
from classifiers import train_transformer
from classifiers.record import read_history


def train(flags, folder):
    train_transformer.main([*flags.split(), "--validation-count", "40", "--out", str(folder)])
    return classifiers.load(folder)


def test_a_model_of_own_knots_learns_to_refuse_all_others(tmp_path, capsys):
    """8_20 and 10_140 share their Alexander polynomial with each other and with the granny knot."""
    model = train("--knots 8_20 10_140 --mixing paper --sizes 11 11 --batch-size 8 --steps 400", tmp_path)
    assert "of the diagrams of other, held-out knots got a class" in capsys.readouterr().out
    assert read_history(tmp_path)[-1]["accuracy"] == 1
    for knot, name in {"8_20": "8_20", "10_140": "10_140", "3_1#3_1": None, "6_2": None, "0_1": None}.items():
        assert set(model.classify(knotgym.sample(5, 25, knots=knot, symmetry=True, seed=0)[0])) == {name}


def test_a_resumed_run_reaches_the_same_weights(tmp_path):
    flags = "--trees 1 --decay 0 --no-curriculum --precision bf16-mixed --steps"
    train(f"{flags} 4", tmp_path / "whole")
    train(f"{flags} 2", tmp_path / "parts")
    train_transformer.main(["--resume", str(tmp_path / "parts"), "--steps", "4"])
    whole, parts = (load_file(tmp_path / run / "weights.safetensors") for run in ("whole", "parts"))
    torch.testing.assert_close(parts, whole, rtol=0, atol=0)


@pytest.mark.parametrize("flags", ["--no-rejects", "--layers 1 --width 16"])
def test_a_model_that_cannot_reject_gets_the_softmax_recipe(flags, tmp_path):
    model = train(f"{flags} --trees 1 --steps 1", tmp_path)
    assert not model.rejects
    assert model.config["learning_rate"] == train_transformer.PRESETS["softmax"].learning_rate
