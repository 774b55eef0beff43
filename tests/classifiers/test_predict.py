import itertools
import json
from pathlib import Path

import numpy as np
import pytest
import regina

import classifiers
import knotgym
from classifiers import evaluate, rejection
from classifiers.knots import shrinking
from classifiers.knots.other_knots import LOOKALIKES, other_knots
from classifiers.knots.splits import load_split
from classifiers.knots.views import advance
from knotgym import Diagram

RUN = Path(__file__).parent.parent / "fixtures" / "classifiers-v1" / "bilstm"


@pytest.fixture(scope="module")
def shipped():
    return classifiers.load("knots")


def jones_up_to_mirror(diagram):
    link = regina.Link.fromPD(diagram.to_pd()) if diagram.to_pd() else regina.Link(1)
    link.simplify()
    first = str(link.jones())
    link.reflect()
    return {first, str(link.jones())}


def test_shipped_model_names_table_knots_of_either_chirality(shipped):
    diagrams = [Diagram.from_name(name) for name in shipped.names]
    diagrams += [diagram.mirror() for diagram in diagrams]
    assert shipped.classify(diagrams) == 2 * list(shipped.names)
    assert 0.9 < shipped.predict(diagrams).sum(1).min() <= shipped.predict(diagrams).sum(1).max() <= 1


@pytest.mark.parametrize("split", ["paper", "mixed", "foreign"])
def test_shipped_model_is_accurate_with_and_without_shrinking(shipped, split):
    diagrams, labels = load_split(split, 360)
    names = [shipped.names[label] for label in labels]
    assert shipped.classify(diagrams) == shipped.classify(diagrams, shrink=False) == names


@pytest.mark.parametrize("name", LOOKALIKES.values())
def test_knots_with_a_classs_alexander_polynomial_get_no_name(shipped, name):
    diagrams, _ = knotgym.sample(10, 30, knots=name, symmetry=True, seed=0)
    assert shipped.classify(diagrams) == 10 * [None]
    assert shipped.classify(diagrams[:1], tta=3) == [None]
    assert None not in shipped.classify(diagrams, shrink=False)


def test_knots_that_it_never_trained_on_rarely_get_a_name(shipped):
    grids = other_knots("test", shipped.names).grids[::3]
    assert np.mean(shipped.predict(grids).max(1) > 0.5) < 0.005


@pytest.mark.parametrize("failures", [1, 2])
def test_a_diagram_that_is_left_too_large_keeps_its_likeliest_class(shipped, failures, monkeypatch):
    """If the first search fails, a second follows. If that fails too, the class is no longer sure."""
    calls, shrink = itertools.count(), shrinking.shrink

    def failing(diagrams, *arguments):
        unchanged = diagrams.copy(), np.full(len(diagrams), diagrams.shape[2])
        return unchanged if next(calls) < failures else shrink(diagrams, *arguments)

    monkeypatch.setattr(shrinking, "shrink", failing)
    diagrams, labels = knotgym.sample(50, 20, seed=0)
    probabilities = shipped.predict(diagrams)
    assert probabilities.argmax(1).tolist() == labels.tolist()
    assert set(probabilities.max(1) > 0.5) == {failures == 1}


def test_a_model_that_cannot_reject_shares_out_the_whole_chance():
    model, diagrams = classifiers.load(RUN), [Diagram.from_name("11n_34")]
    probabilities = model.predict(diagrams)
    assert not model.rejects
    assert probabilities.sum() == pytest.approx(1)
    assert np.array_equal(probabilities, model.predict(diagrams, shrink=False))
    assert model.classify(diagrams) == [None]  # as this barely trained model is unsure


def test_the_rejection_command_sets_the_model_beside_scripts(capsys):
    rejection.main(["--count", "2"])
    rows = {line.split()[0]: line.split()[2:] for line in capsys.readouterr().out.splitlines()}
    assert rows["foreign"][:2] == ["100.00%", "100.00%"]
    assert rows["Conway"] == ["0.00%", "100.00%", "0.00%", "100.00%"]
    assert rows["granny"] == ["0.00%", "100.00%", "100.00%", "100.00%"]


@pytest.mark.parametrize("source", [RUN, "knots"])
@pytest.mark.parametrize("tta", [False, 3])
def test_a_prediction_does_not_depend_on_its_neighbours(source, tta):
    classifier, (padded, _) = classifiers.load(source), knotgym.sample(12, (11, 15), 100, seed=0)
    alone = [classifier.predict([Diagram.from_array(rows)], tta)[0] for rows in padded]
    np.testing.assert_allclose(classifier.predict(padded, tta), alone, rtol=1e-4, atol=1e-9)


def test_tta_averages_views_and_keeps_the_input():
    classifier, diagrams = classifiers.load(RUN), knotgym.sample(4, 15, 100, seed=0)[0].astype(np.int32)
    before, views = diagrams.copy(), classifier.predict_views(diagrams)
    singles = [next(views) for _ in range(16)]
    assert np.array_equal(singles[0], classifier.predict(diagrams))
    assert not np.allclose(singles[0], singles[1])
    np.testing.assert_allclose(classifier.predict(diagrams, tta=True), np.mean(singles, 0), rtol=1e-5)
    assert np.array_equal(diagrams, before)


def test_views_and_the_foreign_split_show_their_labelled_knots():
    foreign, foreign_labels = load_split("foreign")
    assert np.bincount(foreign_labels).tolist() == 36 * [100]
    views, labels = knotgym.sample(36, 14, 100, seed=1)
    views = views.astype(np.int32)
    advance(views, np.full(36, 14, np.int32), 100, True, True, np.arange(36, dtype=np.uint64))
    for rows, label in [
        *zip(views, labels, strict=True),
        *zip(foreign[::25], foreign_labels[::25], strict=True),
    ]:
        expected = jones_up_to_mirror(Diagram.from_name(knotgym.KNOT_NAMES[label]))
        assert jones_up_to_mirror(Diagram.from_array(rows)) == expected


def test_bad_input_names_its_cause(shipped):
    trefoil = Diagram.from_name("3_1")
    assert shipped.predict([], tta=True).shape == (0, 36)
    with pytest.raises(TypeError, match="list of diagrams"):
        shipped.predict(trefoil)
    with pytest.raises(ValueError, match="not a permutation"):
        shipped.predict(np.zeros((1, 2, 5), int))
    with pytest.raises(ValueError, match="over the limit"):
        shipped.predict(knotgym.sample(1, 1001, 0)[0])
    with pytest.raises(ValueError, match="tta must be"):
        shipped.predict([trefoil], tta=-1)
    with pytest.raises(SystemExit, match="no spanning-tree heads"):
        evaluate.main(["trees", "--model", str(RUN)])
    with pytest.raises(SystemExit, match="write the experiment first"):
        evaluate.main(["--model", str(RUN), "report"])


@pytest.mark.parametrize(
    ("arguments", "holds"),
    [
        (["splits"], lambda numbers: numbers["foreign"]["with TTA"] == 1),
        (["report"], lambda numbers: np.sum(numbers["confusion"]) == 4),
        (["moves", "--model", RUN], lambda numbers: np.shape(numbers["accuracy"]) == (14, 16)),
        (["tta", "--model", RUN], lambda numbers: len(numbers["running mean"]) == 101),
        (["trees", "--count", 100], lambda numbers: max(numbers["trained"]["correlation"]) > 0.99),
        (["curves", "--model", RUN], lambda numbers: numbers[str(RUN)][-1]["step"] == 20),
    ],
)
def test_each_experiment_saves_numbers_and_a_figure(arguments, holds, tmp_path):
    experiment, *flags = map(str, arguments)
    evaluate.main([experiment, "--count", "4", *flags, "--out", str(tmp_path)])
    assert holds(json.loads((tmp_path / "numbers.json").read_text()))
    assert (tmp_path / f"{experiment}.png").read_bytes().startswith(b"\x89PNG")
