from functools import reduce

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import knotgym
from knotgym import Diagram, State
from knotgym.envs.metered import MeteredGame

GAME = knotgym.make("UnknotMedium-v0")
STARTS = GAME.init(range(3))


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(0, 2**32))
def test_any_search_is_counted_and_its_paths_replay(seed):
    game, rng, made = MeteredGame(GAME, STARTS), np.random.default_rng(seed), np.zeros(3, int)
    state, owners = game.starts, np.arange(3)
    for _ in range(4):
        children, parents, _ = game.expand(state)
        stepped = game.step(state, state.action_mask.argmax(axis=1))
        owners = np.concatenate([owners[parents], owners])
        made += np.bincount(owners, minlength=3)
        kept = rng.permutation(len(owners))[:5]
        state, owners = State.concatenate([children, stepped])[kept], owners[kept]
    assert game.spent.tolist() == made.tolist() and game.start_of(state).tolist() == owners.tolist()
    paths = zip(game.actions_to(state), owners, strict=True)
    assert [reduce(Diagram.apply, path, STARTS.diagrams[owner]) for path, owner in paths] == state.diagrams


def test_states_past_the_budget_have_ended():
    game = MeteredGame(GAME, STARTS, [2, 1000, 0])
    children, parents, _ = game.expand(game.starts)
    legal = int(STARTS.action_mask[1].sum())
    assert np.bincount(parents[~children.terminated], minlength=3).tolist() == [2, legal, 0]
    assert game.states_left(game.starts).tolist() == [0, 1000 - legal, 0] and not children.is_success.any()


def test_other_states_are_refused():
    game = MeteredGame(GAME, STARTS)
    with pytest.raises(ValueError, match="not made by the metered game"):
        game.expand(STARTS)
    with pytest.raises(ValueError, match="no new starts"):
        game.init([0])
