import gymnasium as gym
import numpy as np
import pytest

from knotgym import Diagram, Move
from knotgym.envs.wrappers import MatrixObservation, TokenObservation, VectorTokenObservation
from knotgym.grid.tokens import tokens

pytestmark = [
    pytest.mark.parametrize("env_id", ["Unknotting-v0", "SliceGenus-v0"]),
    pytest.mark.parametrize("invariants", [False, True]),
]


def test_the_matrix_shows_the_diagram(env_id, invariants):
    env = MatrixObservation(gym.make(env_id, max_size=16, invariants=invariants))
    matrix, _ = env.reset(seed=0)
    diagram = Diagram.from_array(env.unwrapped.state.observation[0, :32])
    assert matrix in env.observation_space and matrix.sum() == 2 * diagram.size
    assert (matrix[:, : diagram.size].argmax(2) == diagram.to_array()).all()


def test_tokens_renumber_only_the_isotopies(env_id, invariants):
    plain, env = (gym.make(env_id, max_size=16, invariants=invariants) for _ in range(2))
    env, rng = TokenObservation(env), np.random.default_rng(0)
    (observation, _), (graph, info) = plain.reset(seed=0), env.reset(seed=0)
    for _ in range(60):
        [features], _, [isotopies] = tokens(observation[None, :32])
        assert graph in env.observation_space and (graph["features"] == features).all()
        action = rng.choice(np.flatnonzero(info["action_mask"]))
        observation = plain.step(isotopies[action] if action < len(isotopies) else action)[0]
        graph, _, _, _, info = env.step(action)
        assert not info["illegal_action"] and (info["action_mask"] == env.action_masks()).all()
    assert info["cost"] > 0


def test_a_surgery_is_a_move_under_vector_tokens_too(env_id, invariants):
    envs = VectorTokenObservation(gym.make_vec(env_id, 2, invariants=invariants))
    envs.reset(seed=0, options={"diagram": "3_1"})
    surgery = Move("cross_rows" if env_id == "Unknotting-v0" else "saddle_rows", 0)
    info = envs.step([surgery, Move("translate_up")])[-1]
    assert (info["cost"] + info["components"]).tolist() == [2, 1]
