"""What every registered environment promises."""

import copy
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from stable_baselines3.common.env_checker import check_env as sb3_check_env

import knotgym  # noqa: F401
from knotgym.envs.wrappers import MaskInObservation, VectorMaskInObservation

IDS = [spec.id for spec in gym.registry.values() if str(spec.entry_point).startswith("knotgym")]
pytestmark = pytest.mark.parametrize("env_id", IDS)


def play(env, steps=30):
    """Seeded actions, legal or not, with a reset now and then."""
    history = []
    for action in np.random.default_rng(0).integers(0, 40, steps):
        history.append(env.step(action))
        if history[-1][2] or len(history) % 10 == 0:
            history.append(env.reset())
    return history


def test_both_checkers_pass_without_a_warning(env_id):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gym.make(env_id).unwrapped)
        sb3_check_env(gym.make(env_id))


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_vector_env_plays_the_single_envs_episodes(env_id, mode):
    native = gym.make_vec(env_id, 6, max_episode_steps=7, autoreset_mode=mode)
    singles = gym.vector.SyncVectorEnv(
        [lambda: MaskInObservation(gym.make(env_id, max_episode_steps=7))] * 6, autoreset_mode=mode
    )
    native = VectorMaskInObservation(native)
    assert native.metadata["autoreset_mode"] == singles.metadata["autoreset_mode"]
    assert native.observation_space == singles.observation_space
    rng = np.random.default_rng(0)
    (observations, info), expected = native.reset(seed=5), singles.reset(seed=5)
    assert data_equivalence(observations, expected[0], exact=True)
    for _ in range(40):
        actions = (rng.random(info["action_mask"].shape) * (info["action_mask"] + 4)).argmax(axis=1)
        actions[0] = rng.integers(native.single_action_space.n)
        (*result, info), (*expected, expected_info) = native.step(actions), singles.step(actions)
        assert data_equivalence(result, expected, exact=True)
        assert_holds(info, expected_info)


def assert_holds(info, expected):
    for key, values in expected.items():
        if isinstance(values, dict):
            assert_holds(info[key], values)
        elif not key.startswith("_"):
            for env in np.flatnonzero(expected[f"_{key}"]):
                assert info[f"_{key}"][env]
                np.testing.assert_equal(info[key][env], values[env])


def test_copies_keep_the_state_and_the_random_stream(env_id):
    env = gym.make(env_id)
    env.reset(seed=1)
    env.step(5)
    snapshot = pickle.loads(pickle.dumps(env.unwrapped.get_state()))
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env)), gym.make(env_id), env]
    expected = play(env)
    for restored in copies[2:]:
        restored.reset()
        restored.unwrapped.set_state(snapshot)
    for other in copies:
        assert data_equivalence(play(other), expected, exact=True)


def test_a_vector_snapshot_keeps_the_step_counts(env_id):
    envs = gym.make_vec(env_id, 3, max_episode_steps=4)
    envs.reset(seed=0)
    envs.step([1, 2, 3])
    snapshot, clone = envs.get_state(), copy.deepcopy(envs)
    expected = [envs.step([4, 5, 6]) for _ in range(9)]
    envs.set_state(snapshot)
    for other in envs, clone:
        assert data_equivalence([other.step([4, 5, 6]) for _ in range(9)], expected, exact=True)
    with pytest.raises(ValueError, match="another kind, size or number"):
        gym.make_vec(env_id, 2).set_state(snapshot)


def test_the_mask_says_which_actions_are_illegal(env_id):
    env = gym.make(env_id).unwrapped
    before, info = env.reset(seed=2)
    snapshot = env.get_state()
    assert info["action_mask"].dtype == np.int8
    assert np.array_equal(info["action_mask"], env.action_masks())
    for action, legal in enumerate(info["action_mask"]):
        env.set_state(snapshot)
        after, _, _, _, outcome = env.step(action)
        assert outcome["illegal_action"] == (not legal)
        assert legal or np.array_equal(after, before)
        assert not np.shares_memory(outcome["action_mask"], info["action_mask"])


@pytest.mark.parametrize("action", [-1, 10**6, 2**70, 1.0, "1", None, [1, 2], np.array([1, 2])])
def test_a_bad_action_changes_nothing(env_id, action):
    env, envs = gym.make(env_id), gym.make_vec(env_id, 3)
    for shell, bad in (env, action), (envs, [action] * 3):
        shell.reset(seed=0)
        before = pickle.dumps(shell.unwrapped.get_state())
        with pytest.raises(ValueError, match="action"):
            shell.step(bad)
        with pytest.raises(ValueError, match="unknown option 'colour'"):
            shell.reset(seed=9, options={"colour": 1})
        assert pickle.dumps(shell.unwrapped.get_state()) == before


def test_stepping_needs_a_reset(env_id):
    with pytest.raises(gym.error.ResetNeeded):
        gym.make(env_id).step(0)
    with pytest.raises(gym.error.ResetNeeded):
        gym.make_vec(env_id, 2).step([0, 0])


def test_with_autoreset_disabled_the_user_resets(env_id):
    envs = gym.make_vec(env_id, 2, max_episode_steps=1, autoreset_mode="Disabled")
    envs.reset(seed=0)
    ended = envs.step([0, 0])[0]
    observations, _ = envs.reset(options={"reset_mask": np.array([True, False])})
    assert np.array_equal(observations[1], ended[1])
    with pytest.raises(ValueError, match="env 1 has ended"):
        envs.step([0, 0])


def test_forked_workers_run_after_the_parent_has(env_id):
    native = gym.make_vec(env_id, 2)
    expected = native.reset(seed=0)[0], native.step([4, 5])[0]
    forked = gym.make_vec(env_id, 2, vectorization_mode="async")
    assert np.array_equal((forked.reset(seed=0)[0], forked.step([4, 5])[0]), expected)
    forked.close()
