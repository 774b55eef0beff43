import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

from classifiers import words
from classifiers.record import read_history
from classifiers.words import compare
from classifiers.words.baseline import equality_operator, fit_logistic
from classifiers.words.data import Split, WordData
from classifiers.words.job import WordJob
from classifiers.words.model import EqualityFeatures
from classifiers.words.report import GUESS, verdict
from classifiers.words.scores import score
from classifiers.words.settings import PRESETS
from knotgym.words.patterns import PADDING

MODELS = ("combinatorial", "character", "combined", "equality")


def data_with(*sizes, copies=1):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    split = Split([str(place) for place in range(len(labels))] * copies, np.tile(labels, copies))
    return WordData([f"class {number}" for number in range(len(sizes))], 4, split, split, split)


def verdict_on(sizes, copies=1, **right):
    """Each model gets right[model][c] words of class c right. The others always answer the first class."""
    answers = {}
    for model in MODELS:
        hits = right.get(model, (sizes[0], 0))
        given = np.repeat([0, 1, 1, 0], [hits[0], sizes[0] - hits[0], hits[1], sizes[1] - hits[1]])
        answers[model] = np.tile(given, copies)
    return verdict(answers, data_with(*sizes, copies=copies))


def test_the_verdict_sees_a_model_that_halves_the_errors_on_a_rare_class():
    found = verdict_on((800, 25), character=(800, 12))
    assert "character has the best balanced accuracy: 74.0% against 50.0%" in found
    assert "patterns alone are not clearly" in found
    assert "rarest class has 25" in found
    assert "give 50% of" in verdict_on((800, 25), character=(800, 12), equality=(800, 6))


def test_the_verdict_on_balanced_classes():
    assert "give 50% of" in verdict_on((500, 500), combinatorial=(350, 350), character=(450, 450))
    assert "No model" in verdict_on((500, 500), combinatorial=(260, 260))


def test_luck_on_a_few_words_is_no_evidence_however_often_they_are_copied():
    assert "No model" in verdict_on((800, 1), combined=(760, 1))
    assert "No model" in verdict_on((80, 2), copies=50, combined=(60, 2))


@pytest.mark.parametrize(
    ("sizes", "rates"), [((800, 25), (0.97, 0.03)), ((800, 3), (0.9, 0.1)), ((300, 20, 5), (0.6, 0.2, 0.2))]
)
def test_blind_guesses_seldom_pass_for_learning(sizes, rates):
    generator, data = np.random.default_rng(1), data_with(*sizes)
    guesses = generator.choice(len(sizes), (150, sum(sizes)), p=rates)
    assert sum("No model" not in verdict({"equality": given}, data) for given in guesses) <= 3


def test_scores_leave_out_a_class_without_words():
    found = score(np.array([0, 0, 1, 2, 0]), np.array([0, 0, 0, 2, 2]), list("abc"))
    assert found == (0.6, pytest.approx(7 / 12), {"a": 2 / 3, "b": None, "c": 0.5})
    assert score(np.arange(0), np.arange(0), ["a"]) == (None, None, {"a": None})


def test_a_rare_class_weighs_as_much_as_a_common_one_but_not_in_the_papers_recipe():
    def pull_on_logits(preset):
        logits = torch.zeros(100, 2, requires_grad=True)
        job = WordJob(replace(PRESETS[preset], padded_side=None), data_with(90, 10))
        job.loss(lambda _: logits, (None, torch.from_numpy(job.data.train.labels))).backward()
        return logits.grad[:, 1].sum().item()

    assert pull_on_logits("default") == pytest.approx(0, abs=1e-6)
    assert pull_on_logits("paper") == pytest.approx(0.4)


def test_the_comparison_reports_each_class_of_an_unbalanced_file(tmp_path, capsys):
    """The rare words end as they start. So do enough common ones that plain accuracy favours guessing."""
    drawn = map("".join, np.random.default_rng(0).choice(list("abcdefghij"), (2100, 5)))
    rows = [(w, "common") if place < 2000 else (w[:4] + w[0], "$rare\x1b") for place, w in enumerate(drawn)]
    (tmp_path / "words.csv").write_text("word,label\n" + "".join(f"{w},{label}\n" for w, label in rows))
    run = tmp_path / "run"
    compare.main(["--csv", str(tmp_path / "words.csv"), "--steps", "2", "--out", str(run)])
    printed, stored = capsys.readouterr().out, json.loads((run / "test.json").read_text())
    assert "patterns alone give 100%" in printed and "recall of $rare  (10)" in printed
    assert "\x1b" not in printed
    assert (stored["version"], stored["class_words"]["test"]["$rare\x1b"]) == (2, 10)
    assert stored["accuracy"]["equality"]["test"] < stored["accuracy"][GUESS]["test"]
    assert stored["recall"][GUESS]["test"] == {"$rare\x1b": 0, "common": 1}
    assert stored["balanced_accuracy"]["equality"]["test"] > 0.9
    answers = words.load(run / "equality").classify(word for word, _ in rows)
    assert balanced_accuracy_score([label for _, label in rows], answers) > 0.9
    last = read_history(run / "combined")[-1]
    assert last["balanced_accuracy"] == pytest.approx((last["common_recall"] + last["$rare\x1b_recall"]) / 2)


def padded_words(seed, count, length):
    generator = np.random.default_rng(seed)
    letters = generator.integers(3, size=(count, length), dtype=np.int16)
    letters[np.arange(length) >= generator.integers(length + 1, size=(count, 1))] = PADDING
    return letters, EqualityFeatures(length)(torch.from_numpy(letters)).double().numpy()


@settings(max_examples=20, deadline=None)
@given(st.integers(0, 99), st.integers(1, 1200), st.integers(2, 9))
def test_the_equality_operator_is_the_models_matrix(seed, count, length):
    letters, matrix = padded_words(seed, count, length)
    operator, generator = equality_operator(letters), np.random.default_rng(seed)
    by_pair, by_word = generator.normal(size=(matrix.shape[1], 2)), generator.normal(size=count)
    np.testing.assert_allclose(operator @ by_pair, matrix @ by_pair, atol=1e-9)
    np.testing.assert_allclose(operator.T @ by_word, matrix.T @ by_word, atol=1e-9)


@pytest.mark.parametrize("class_weights", [(0.5, 3.0), (1.0, 0.5, 2.0)])
def test_the_baseline_is_scikit_learns_logistic_regression(class_weights):
    letters, matrix = padded_words(0, 600, 5)
    labels = (matrix[:, 1] + (np.arange(600) % 5 == 0) + matrix[:, 7]).astype(int) % len(class_weights)
    peer = LogisticRegression(C=0.1, class_weight=dict(enumerate(class_weights)), tol=1e-8, max_iter=1000)
    weights, biases = fit_logistic(equality_operator(letters), labels, np.array(class_weights), 0.1)
    found = softmax(np.pad(matrix @ weights.T + biases, ((0, 0), (1, 0))), axis=1)
    np.testing.assert_allclose(found, peer.fit(matrix, labels).predict_proba(matrix), atol=3e-3)
