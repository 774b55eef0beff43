import numpy as np
import pytest
import regina
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import knotgym
from classifiers.knots.counts import CountingHeads, count_kinds
from classifiers.knots.geometry import crossing_signs, rows_along_knot
from classifiers.knots.other_knots import LOOKALIKES, other_knots
from classifiers.knots.shrinking import shrink
from classifiers.knots.trees import MAX_LEVEL, RotaryHeads, TabulatedHeads, soften


def draw(count, size, seed, **options):
    return torch.from_numpy(knotgym.sample(count, size, 500, symmetry=True, seed=seed, **options)[0]).long()


def as_link(rows):
    return regina.Link.fromPD(knotgym.Diagram.from_array(rows.numpy()).to_pd())


@settings(max_examples=20)
@given(st.integers(11, 24), st.integers(0, 2**32))
def test_geometry_agrees_with_regina(size, seed):
    diagrams = draw(1, size, seed)
    signs, link = crossing_signs(diagrams), as_link(diagrams[0])
    assert (signs.abs().sum(), signs.sum()) == (link.size(), link.writhe())
    rows, (x, o) = rows_along_knot(diagrams)[0], diagrams[0]
    assert sorted(rows.tolist()) == list(range(size))
    assert torch.equal(x[rows], o[rows.roll(-1)])


def tabulated_at(t):
    heads, powers = TabulatedHeads(1), t ** np.arange(-MAX_LEVEL, MAX_LEVEL + 1)
    heads.crossings[0] = torch.view_as_real(torch.tensor(np.outer([1 - t, 1 - 1 / t], powers)))
    heads.phases[0] = torch.tensor(np.angle(powers))
    return heads


def rotary_at(t):
    heads = RotaryHeads(1)
    heads.crossings[0], heads.angles[0] = torch.view_as_real(torch.tensor([1 - t, 1 - 1 / t])), np.angle(t)
    return heads


@pytest.mark.parametrize("heads_at", [tabulated_at, rotary_at])
@torch.no_grad()
def test_tree_heads_can_express_the_alexander_polynomial(heads_at):
    t = np.exp(0.9j)
    heads, diagrams = heads_at(t), draw(30, 16, seed=0)
    for rows, output in zip(diagrams, heads(diagrams), strict=True):
        link = as_link(rows)
        link.simplify()
        polynomial = link.alexander()
        value = sum(polynomial[power].longValue() * t**power for power in range(polynomial.degree() + 1))
        assert output.item() == pytest.approx(soften(torch.tensor(abs(value)).log()).item(), abs=1e-3)


@pytest.mark.parametrize("kind", [TabulatedHeads, RotaryHeads])
@torch.no_grad()
def test_untrained_tree_heads_are_no_invariant(kind):
    torch.manual_seed(0)
    assert kind(8)(draw(50, 30, seed=0, knots="0_1")).std(0).min() > 0.1


@settings(max_examples=20)
@given(st.integers(11, 24), st.integers(0, 2**32))
def test_counts_hold_the_size_and_the_thurston_bennequin_number(size, seed):
    diagrams = draw(1, size, seed)
    positive, negative, *corners = count_kinds(diagrams)[0].tolist()
    assert (positive + negative, sum(corners)) == (as_link(diagrams[0]).size(), 2 * size)
    expected = knotgym.Diagram.from_array(diagrams[0].numpy()).thurston_bennequin()
    assert positive - negative - (corners[0] + corners[3]) / 2 == expected


@pytest.mark.parametrize("build", [lambda: RotaryHeads(4), lambda: CountingHeads(2, 2)])
def test_rows_whose_x_is_on_their_o_change_no_head(build):
    torch.manual_seed(0)
    heads, diagrams = build(), draw(10, 12, seed=0)
    padded = torch.cat([diagrams, torch.arange(12, 15).expand(10, 2, -1)], 2)
    torch.testing.assert_close(heads(padded), heads(diagrams), atol=1e-4, rtol=0)


@settings(max_examples=10)
@given(st.sampled_from(["8_18", "9_42", "11n_19", "3_1#4_1"]), st.integers(0, 2**32))
def test_shrinking_keeps_the_knot_and_reaches_its_arc_index(name, seed):
    start, diagrams = knotgym.Diagram.from_name(name), knotgym.sample(1, 30, knots=name, seed=seed)[0]
    smaller, sizes = shrink(diagrams, np.array([seed], np.uint64), kicks=200)
    assert sizes.tolist() == [start.size]
    assert as_link(torch.from_numpy(smaller[0])).homfly() == regina.Link.fromPD(start.to_pd()).homfly()


def test_the_shares_part_the_other_knots_and_keep_the_lookalikes_for_testing():
    classes = knotgym.KNOT_NAMES[:36]
    shares = {share: other_knots(share, classes) for share in ("training", "validation", "test")}
    names = {share: {knots.names[label] for label in knots.labels} for share, knots in shares.items()}
    everything = set().union(*names.values())
    assert sum(map(len, names.values())) == len(everything)
    assert {name for name in everything if "#" not in name} == set(knotgym.knot_names()[36:])
    assert {"3_1#10_165", "6_3#7_7", "3_1#3_1#3_1#4_1"} <= everything
    assert {knotgym.identify(name).name for name in LOOKALIKES.values()} <= names["test"]
    knots = shares["training"]
    for place in range(0, len(knots.labels), 500):
        assert knotgym.identify(knotgym.Diagram(*knots.rows(place))).name == knots.names[knots.labels[place]]
