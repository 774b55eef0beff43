"""The features against slow definitions that make the moves."""

import functools
import itertools

import numpy as np
import pytest
from feature_definitions import describe_plainly
from hypothesis import given, settings
from hypothesis import strategies as st

import knotgym
from agents.interface import moves_of
from knotgym import Diagram
from knotgym.envs.tiers import load_pool
from knotgym.grid.features import MOVE_FEATURE_NAMES
from knotgym.grid.features.chains import count_chains, find_chains, measure
from knotgym.grid.move import Move

MEDIUM = [Diagram.from_array(rows) for rows in load_pool("medium").diagrams[:6]]


def scramble(size, seed):
    return Diagram.from_array(knotgym.sample(1, size, knots=["0_1", "3_1", "5_2"], seed=seed)[0][0])


@functools.cache
def interleaved(diagram, a, b):
    size = diagram.size
    (p, q), ends = (
        sorted((diagram.x[a % size], diagram.o[a % size])),
        (diagram.x[b % size], diagram.o[b % size]),
    )
    return not {p, q} & set(ends) and sum(p < end < q for end in ends) == 1


@functools.cache
def chains(diagram, start, end):
    later = range(start + 1, end + 1)
    return (
        1
        if start == end
        else sum(chains(diagram, row, end) for row in later if interleaved(diagram, start, row))
    )


def fewest_exchanges(diagram, order):
    """Breadth first over the orders of some rows, until the first and the last are neighbours."""
    first, last, frontier, seen = order[0], order[-1], {order}, {order}
    for cost in itertools.count():
        if not frontier or any(each.index(last) == each.index(first) + 1 for each in frontier):
            return cost if frontier else None
        frontier = {
            (*each[:at], each[at + 1], each[at], *each[at + 2 :])
            for each in frontier
            for at in range(len(order) - 1)
            if not interleaved(diagram, each[at], each[at + 1])
        } - seen
        seen |= frontier


def describe(diagram):
    moves = moves_of(diagram.to_array().reshape(1, -1))
    features = [dict(zip(MOVE_FEATURE_NAMES, row, strict=True)) for row in moves.features]
    return dict(zip(moves.actions.tolist(), features, strict=True))


def goals(diagram):
    """For each edge and way round, its axis's diagram and its two lines."""
    for lines in (diagram, diagram.dual()):
        for row in range(diagram.size):
            other = lines.o.index(lines.x[row])
            for start, end in ((row, other), (other, row)):
                yield lines, start, start + (end - start) % diagram.size


@settings(max_examples=60, deadline=None)
@given(st.integers(9, 16), st.integers(0, 2**32), st.integers(0, 8), st.integers(2, 6))
def test_blockers_and_costs_match_a_search(size, seed, start, span):
    diagram = scramble(size, seed)
    links, reach = np.empty((2, 2 * size), np.int64)
    find_chains(diagram._to_grid(), size, 0, links, reach)
    counts = np.empty((2, span + 1), np.float32)
    count_chains(links, start, span, *counts)
    assert counts[0, span] == counts[1, 0] == chains(diagram, start, start + span)
    blockers, cost, steps = measure(reach, start, span)
    between = range(start + 1, start + span)
    assert blockers == sum(
        chains(diagram, start, row) * chains(diagram, row, start + span) > 0 for row in between
    )
    order = tuple(range(start, start + span + 1))
    assert fewest_exchanges(diagram, order) == (None if blockers else cost)
    if not blockers:
        for gap in range(span):
            swapped = (*order[:gap], order[gap + 1], order[gap], *order[gap + 2 :])
            left = swapped[swapped.index(order[0]) : swapped.index(order[-1]) + 1]
            legal = not interleaved(diagram, order[gap], order[gap + 1])
            assert steps >> gap & 1 == (legal and fewest_exchanges(diagram, left) == cost - 1)


def assert_as_defined(diagram):
    """Return the names of the move features that are not zero everywhere."""
    moves, whole = describe_plainly(diagram)
    found = describe(diagram)
    assert found.keys() == moves.keys()
    for action, features in moves.items():
        assert features.keys() <= set(MOVE_FEATURE_NAMES)
        expected = {name: features.get(name, 0) for name in MOVE_FEATURE_NAMES}
        assert found[action] == pytest.approx(expected, abs=1e-4), action
    assert moves_of(diagram.to_array().reshape(1, -1)).diagram_features[0] == pytest.approx(whole, abs=1e-4)
    return {name for features in moves.values() for name, value in features.items() if value}


def test_every_feature_is_as_defined():
    hard = Diagram.from_array(load_pool("hard").diagrams[0])
    diagrams = [*MEDIUM[:3], hard, scramble(30, 0), scramble(130, 0)]  # the last is wider than the window
    assert set().union(*map(assert_as_defined, diagrams)) == set(MOVE_FEATURE_NAMES)


@given(st.integers(2, 16), st.integers(0, 2**32))
def test_the_features_of_small_diagrams_are_as_defined(size, seed):
    knots = ["0_1", "3_1", "4_1", "5_2"][: max(1, size - 3)]
    assert_as_defined(Diagram.from_array(knotgym.sample(1, size, knots=knots, seed=seed)[0][0]))


@pytest.mark.parametrize("size", [7, 12, 40, 170])
def test_the_moves_described_are_the_legal_ones(size):
    diagram = scramble(size, seed=size)
    legal = {move.action for move in diagram.legal_moves("no_stabilisation") if move.line is not None}
    described = describe(diagram)
    assert described.keys() == legal
    for action, features in described.items():
        assert features["removes_line"] == (diagram.apply(action).size < size)
        assert np.isfinite(list(features.values())).all()


def test_new_links_and_opens_foretell_the_move():
    def links(diagram):
        pairs = list(itertools.combinations(range(diagram.size), 2))
        return sum(interleaved(lines, *pair) for lines in (diagram, diagram.dual()) for pair in pairs)

    openings = 0
    for diagram in MEDIUM:
        for action, features in describe(diagram).items():
            after = diagram.apply(action)
            assert 2 * features["new_links"] == links(after) - links(diagram)
            if features["opens"]:
                openings += 1
                assert any(chains(*goal) == 0 for goal in goals(after))
    assert openings


def test_the_medium_tier_is_locked():
    assert all(chains(*goal) for diagram in MEDIUM[:4] for goal in goals(diagram))


@pytest.mark.parametrize("diagram", [*MEDIUM[:3], scramble(30, 0)])
def test_features_do_not_depend_on_the_cut_or_the_axis(diagram):
    def sorted_features(image):
        return np.sort(moves_of(image.to_array().reshape(1, -1)).features, axis=0)

    for image in (diagram.apply(Move("translate_up")), diagram.apply(Move("translate_left")), diagram.dual()):
        np.testing.assert_allclose(sorted_features(image), sorted_features(diagram), atol=1e-5)


def test_observations_that_are_no_knot_never_reach_the_kernel():
    with pytest.raises(ValueError, match="out of range"):
        moves_of(np.array([[0, 900, 1, 0]]))
