import json
from pathlib import Path

import numpy as np
import pytest
import regina

import classifiers
import knotgym
from classifiers import evaluate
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
    probabilities = shipped.predict(diagrams + [diagram.mirror() for diagram in diagrams])
    assert probabilities.argmax(1).tolist() == 2 * list(range(36))
    np.testing.assert_allclose(probabilities.sum(1), 1, rtol=1e-5)


@pytest.mark.parametrize("split", ["paper", "mixed", "foreign"])
def test_shipped_model_is_accurate(shipped, split):
    diagrams, labels = (part[:360] for part in load_split(split))
    assert np.mean(shipped.predict(diagrams).argmax(1) == labels) > 0.98


@pytest.mark.parametrize("tta", [False, 3])
def test_a_prediction_does_not_depend_on_its_neighbours(tta):
    classifier, (padded, _) = classifiers.load(RUN), knotgym.sample(12, (11, 15), 100, seed=0)
    alone = [classifier.predict([Diagram.from_array(rows)], tta)[0] for rows in padded]
    np.testing.assert_allclose(classifier.predict(padded, tta), alone, rtol=1e-4)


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
    advance(views, 100, True, True, np.arange(36, dtype=np.uint64))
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
