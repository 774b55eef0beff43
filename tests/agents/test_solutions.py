from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knotgym
from agents.episodes import play
from agents.scripted import GreedyAgent
from agents.solutions import fewest_moves, shortened
from knotgym import Diagram
from knotgym.envs.tiers import load_pool
from knotgym.grid.kinds import actions_of_family

MEDIUM = load_pool("medium", "training")


def after(diagram, actions):
    return reduce(Diagram.apply, np.asarray(actions).tolist(), diagram)


def at_size(row, size):
    """Where a stored solution first has that size."""
    removed = np.cumsum(actions_of_family("destabilise", 24)[MEDIUM.solutions[row]])
    length = np.argmax(removed == MEDIUM.sizes[row] - size) + 1
    return after(Diagram.from_array(MEDIUM.diagrams[row]), MEDIUM.solutions[row][:length])


def optimum_by_the_game(diagram):
    """Breadth first through every move of the env, translations too, with nothing pruned."""
    game = knotgym.make("KnotDiagram-v0", max_size=diagram.size, moves="no_stabilisation")
    state, seen = game.init([0], diagram=diagram), set()
    while not state.terminated.any():
        children = game.expand(state)[0]
        fresh = {row.tobytes(): index for index, row in enumerate(children.observation)}
        state = children[[fresh[key] for key in fresh.keys() - seen]]
        seen |= fresh.keys()
    return state.steps[0]


def test_optima_and_bounds_agree_with_a_plain_search():
    small = [at_size(row, 8) for row in range(200)]
    needy = [diagram for diagram in small if fewest_moves(diagram).lower > 6][:3]
    needy += [max(small, key=lambda diagram: fewest_moves(diagram).lower)]
    optima = list(map(optimum_by_the_game, [*needy, *small[:2]]))
    assert max(optima) >= 8
    for diagram, optimum in zip([*needy, *small[:2]], optima, strict=True):
        lower, solution = fewest_moves(diagram)
        assert (lower, len(solution), after(diagram, solution).size) == (optimum, optimum, 2)
        assert all(6 <= fewest_moves(diagram, states).lower <= optimum for states in (1, 30))
        assert fewest_moves(diagram, below=optimum) == (optimum, None)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 3999), st.integers(9, 13))
def test_the_optimum_is_that_of_the_best_next_diagram_and_one(row, size):
    diagram = at_size(row, size)
    moves = diagram.legal_moves("no_stabilisation")
    own, *others = (fewest_moves(each, 3000) for each in (diagram, *map(diagram.apply, moves)))
    if own.solution is not None:
        assert min(len(each.solution) for each in others if each.solution is not None) >= own.lower - 1
        assert min(each.lower for each in others) < own.lower


def test_a_knot_has_no_solution():
    with pytest.raises(ValueError, match="knotted"):
        fewest_moves(Diagram.from_name("3_1").apply(8))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 3999), st.integers(0, 400), st.integers(0, 2**64 - 1))
def test_shortened_actions_reach_the_same_size(row, length, seed):
    diagram = Diagram.from_array(MEDIUM.diagrams[row])
    actions = MEDIUM.solutions[row][:length]
    shorter = shortened(diagram, actions, 5, seed)
    assert len(shorter) <= len(actions) and after(diagram, shorter).size == after(diagram, actions).size


def test_a_random_walks_solutions_shrink_by_over_half():
    diagrams = list(map(Diagram.from_array, MEDIUM.diagrams[:5]))
    for diagram, episode in zip(diagrams, play(GreedyAgent(0), diagrams, max_moves=5000), strict=True):
        assert len(shortened(diagram, episode.actions, 30)) < len(episode.actions) / 2


@pytest.mark.parametrize("action", [0, 8, -1, 10**12, 6])
def test_only_legal_exchanges_and_destabilisations_are_shortened(action):
    with pytest.raises(ValueError, match="move 1 is no legal"):
        shortened(Diagram.from_array(MEDIUM.diagrams[0]), [action])
