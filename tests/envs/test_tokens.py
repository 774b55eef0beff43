import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from oracles import diagrams

import knotgym
from knotgym import Diagram, Move
from knotgym.envs.wrappers import TokenObservation, VectorTokenObservation
from knotgym.grid.tokens import FEATURE_NAMES, tokens

ID, MAX_SIZE = "KnotDiagram-v0", 16
GAME = knotgym.make(ID, max_size=MAX_SIZE)


@given(diagrams())
def test_tokens_match_their_definition(diagram):
    state, size = GAME.init([0], diagram=diagram), diagram.size
    [features], [neighbours], [actions] = tokens(state.observation)
    assert sorted(actions) == list(range(GAME.action_space.n))
    legal = set(diagram.legal_moves())
    for axis, (lines, name) in enumerate([(diagram, "row"), (diagram.dual(), "column")]):
        own, across = axis * MAX_SIZE, (1 - axis) * MAX_SIZE
        assert not features[own + size : own + MAX_SIZE].any()
        assert (np.arange(own + size, own + MAX_SIZE) == neighbours[own + size : own + MAX_SIZE].T).all()
        for line, (x, o) in enumerate(zip(lines.x, lines.o, strict=True)):
            token, span = own + line, (x - o) % size
            expected = [own + (line - 1) % size, own + (line + 1) % size, across + x, across + o]
            assert neighbours[token].tolist() == expected
            blocked = Move(f"exchange_{name}s", line) not in legal
            expected = [1, axis, line / size, x / size, o / size, span / size, span in (1, size - 1), blocked]
            assert features[token] == pytest.approx(np.array(expected))
            row = o if axis else line
            assert list(map(Move.from_action, actions[4 + 6 * token :][:6])) == [
                Move(f"exchange_{name}s", line),
                Move(f"destabilise_{name}", line),
                *(Move(f"stabilise_{'xo'[axis]}_{corner}", row) for corner in ("nw", "ne", "sw", "se")),
            ]
    assert features.shape[1] == len(FEATURE_NAMES)


def test_the_wrapper_plays_the_renumbered_actions():
    env = TokenObservation(gym.make(ID, max_size=6))
    observation, info = env.reset(options={"diagram": "3_1"})
    assert observation in env.observation_space and np.array_equal(info["action_mask"], env.action_masks())
    snapshot, [actions] = env.unwrapped.get_state(), tokens(env.unwrapped.state.observation).actions
    trefoil = Diagram.from_name("3_1")
    for action, legal in enumerate(info["action_mask"]):
        for given_as in action, Move.from_action(actions[action]):
            env.unwrapped.set_state(snapshot)
            assert env.step(given_as)[4]["illegal_action"] == (not legal)
            assert env.unwrapped.diagram == (trefoil.apply(actions[action]) if legal else trefoil)
    with pytest.raises(ValueError, match="out of range"):
        env.step(-1)


def test_the_vector_wrapper_matches_the_single():
    settings = {"max_size": 8, "max_episode_steps": 3}
    native = VectorTokenObservation(gym.make_vec(ID, 3, autoreset_mode="SameStep", **settings))
    singles = gym.vector.SyncVectorEnv(
        [lambda: TokenObservation(gym.make(ID, **settings))] * 3, autoreset_mode="SameStep"
    )
    np.testing.assert_equal(native.reset(seed=0)[0], singles.reset(seed=0)[0])
    for actions in np.random.default_rng(0).integers(100, size=(9, 3)):
        (*result, info), (*expected, wanted) = native.step(actions), singles.step(actions)
        np.testing.assert_equal((result, native.action_masks()), (expected, wanted["action_mask"]))
    np.testing.assert_equal(info["final_info"]["action_mask"], wanted["final_info"]["action_mask"])
    np.testing.assert_equal(list(info["final_obs"]), list(wanted["final_obs"]))
