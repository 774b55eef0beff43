"""`sample` on any knots, and the balanced mixing."""

import hashlib
import pickle

import numpy as np
import pytest
import regina
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import jones
from sklearn.ensemble import HistGradientBoostingClassifier

import knotgym
from knotgym import Diagram
from knotgym.knots.balance import charges_of
from knotgym.knots.counts import CROSSINGS, EXCHANGES, TURNING, WRITHE, counts_of

KNOTS = ["m3_1", "3_1#m5_1", "11n_34", "braid: 1 1 1 2 -1 2", Diagram.from_name("8_19").to_pd()]


@pytest.mark.parametrize(
    ("options", "digest"),
    [
        ({}, "dbfe7db80e3b3cd8"),
        ({"size": (9, 30), "knots": ["10_132", "trefoil", "0_1"], "symmetry": True}, "7de94f581fa6f9da"),
    ],
)
def test_the_papers_stream_never_changes(options, digest):
    grids, labels = knotgym.sample(50, seed=0, **options)
    assert hashlib.sha256(grids.tobytes() + labels.tobytes()).hexdigest()[:16] == digest


@pytest.mark.parametrize("balanced", [False, True])
@pytest.mark.parametrize("symmetry", [False, True])
def test_each_diagram_shows_its_knot_and_says_if_it_is_mirrored(balanced, symmetry):
    knots = [*KNOTS, Diagram.from_name("5_2")]
    samples = knotgym.sample(30, knots=knots, symmetry=symmetry, balanced=balanced, seed=0)
    assert samples.names == (*KNOTS[:4], "knot 4", "knot 5")
    assert samples.mirrored.any() == symmetry
    for grid, label, mirrored in zip(*samples, samples.mirrored, strict=True):
        knot = knotgym.parse(knots[label])
        assert jones(Diagram(*grid)) == jones(knot.mirror() if mirrored else knot)


def test_table_names_keep_the_tables_labels_also_in_a_file(tmp_path):
    knots = ["11n_42", "0_1", "K11n34"]
    samples = pickle.loads(pickle.dumps(knotgym.sample(20, knots=knots, seed=0)))
    knotgym.save_dataset(tmp_path / "file.npz", samples)
    stored = knotgym.load_dataset(tmp_path / "file.npz")
    assert stored.names == knotgym.knot_names()
    assert [stored.names[label] for label in stored.labels] == [
        ["11n_42", "0_1", "11n_34"][place] for place in samples.places
    ]


@settings(max_examples=20)
@given(st.integers(11, 24), st.integers(0, 2**32))
def test_counts_agree_with_regina_and_the_legendrian_numbers(size, seed):
    diagram = Diagram(*knotgym.sample(1, size, 500, knots="8_5", symmetry=True, seed=seed)[0][0])
    counts, link = counts_of(diagram.to_array()), regina.Link.fromPD(diagram.to_pd())
    assert (counts[CROSSINGS], counts[WRITHE]) == (link.size(), link.writhe())
    assert counts[TURNING] % 4 == 0 and (counts[TURNING] // 4 + link.size()) % 2 == 1  # Whitney
    assert counts[EXCHANGES] == sum(move.kind.startswith("exchange") for move in diagram.legal_moves())
    tb, rotation = diagram.thurston_bennequin(), diagram.rotation_number()
    assert sorted(charges_of(diagram.to_array())[[0, 3]]) == sorted([-tb - rotation, -tb + rotation])


def shortcut_accuracy(knots, **options):
    samples = knotgym.sample(4000, knots=knots, seed=1, **options)
    counts = np.array([counts_of(grid.astype(np.int32)) for grid in samples[0]])
    legendrian = counts[:, :4] + np.outer(counts[:, WRITHE], [-1, 1, 1, -1])
    features, labels = np.c_[counts, legendrian, legendrian[:, 0] + legendrian[:, 3]], samples.places
    trees = HistGradientBoostingClassifier(max_iter=20).fit(features[:1500], labels[:1500])
    return trees.score(features[1500:], labels[1500:])


def test_counts_give_away_the_papers_labels():
    assert shortcut_accuracy(["5_1", "10_132"]) > 0.95


@pytest.mark.parametrize(
    ("knots", "symmetry"),
    [(["5_1", "10_132"], True), (["8_19", "m8_19"], False), (["0_1", "13a_100"], False)],
)
def test_counts_say_nothing_of_balanced_labels(knots, symmetry):
    assert shortcut_accuracy(knots, symmetry=symmetry, balanced=True) < 0.53


def test_a_seed_gives_the_same_counts_whichever_knot_it_draws():
    knots = ["0_1", "13a_4878", "m10_124"]
    first, second = (knotgym.sample(60, knots=order, balanced=True, seed=0) for order in (knots, knots[::-1]))
    pairs = zip(first[0].astype(np.int32), second[0].astype(np.int32), strict=True)
    assert sum(np.array_equal(counts_of(one), counts_of(other)) for one, other in pairs) >= 58


def test_balanced_diagrams_depend_on_the_seed_alone():
    grids = knotgym.sample(40, (36, 40), balanced=True, seed=7, threads=1)[0]
    assert np.array_equal(knotgym.sample(30, (36, 40), balanced=True, seed=7, threads=2)[0], grids[:30])
    assert {Diagram.from_array(grid).size for grid in grids} == set(range(36, 41))


def test_a_knot_too_large_to_balance_is_refused_as_such():
    with pytest.raises(ValueError, match="too large a knot for the balanced mixing"):
        knotgym.sample(1, knots="braid:" + " 1" * 201, symmetry=True, balanced=True)
