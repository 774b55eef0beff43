"""What every registered environment promises."""

import copy
import pickle
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from stable_baselines3.common.env_checker import check_env as sb3_check_env

import knotgym
from knotgym.envs.tiers import TIERS, tier_id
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


def test_the_game_plays_the_single_envs_episodes(env_id):
    game, env = knotgym.make(env_id), gym.make(env_id).unwrapped
    state, (observation, info) = game.init([3]), env.reset(seed=3)
    for action in np.random.default_rng(0).integers(0, 40, 40):
        assert np.array_equal(state.observation[0], observation)
        for key, value in info.items():
            assert np.array_equal(getattr(state, key)[0], value)
        for name in "key", "reward", "terminated", "steps", "illegal_action":
            assert getattr(env.state, name) == getattr(state, name)
        if state.terminated:
            break
        state = game.step(state, [action])
        observation, reward, terminated, _, info = env.step(action)
        assert (state.reward, state.terminated) == (reward, terminated)


def test_expand_makes_each_legal_move_once_and_leaves_the_parents(env_id):
    game = knotgym.make(env_id)
    state = game.init(range(4))
    before = pickle.dumps(state)
    children, parents, actions = game.expand(state)
    assert np.array_equal((parents, actions), state.action_mask.nonzero())
    assert pickle.dumps(children) == pickle.dumps(game.step(state[parents], actions))
    assert not children.illegal_action.any() and pickle.dumps(state) == before
    assert [len(part) for part in game.expand(state[:0])] == [0] * 3


def test_a_subclass_is_obeyed_by_every_shell(env_id):
    class Generous(type(knotgym.make(env_id))):
        def init(self, seeds, **options):
            return super().init([0] * len(seeds), **options)

        def step(self, state, actions):
            return super().step(state, actions).replace(reward=7, terminated=True, is_success=False)

    game = knotgym.make(env_id, game_type=Generous)
    env, envs = gym.make(env_id, game_type=Generous), gym.make_vec(env_id, 1, game_type=Generous)
    assert np.array_equal(env.reset(seed=1)[0], envs.reset(seed=2)[0][0])
    for _, reward, terminated, _, info in env.step(0), envs.step([0]):
        assert (reward, terminated, info["is_success"]) == (7, True, False)
    assert set(game.expand(game.init([0]))[0].reward) == {7}


def test_reset_takes_the_envs_own_observations(env_id):
    for count in 1, 2, 3:
        envs = gym.make_vec(env_id, count)
        observations, option = envs.reset(seed=0)[0], envs.game.option_names[0]
        for given in observations, observations.tolist(), list(observations.astype(np.float32)):
            assert np.array_equal(envs.reset(options={option: given})[0], observations)
        assert (envs.reset(options={option: observations[-1]})[0] == observations[-1]).all()
    assert np.array_equal(gym.make(env_id).reset(options={option: observations[0]})[0], observations[0])
    for bad in observations + 0.5, observations + np.int64(2**16), observations[:2]:
        with pytest.raises(ValueError, match=r"not whole|not a permutation|alphabet|2 entries"):
            envs.reset(options={option: bad})


def test_writing_to_what_is_handed_out_changes_nothing(env_id):
    def spoil(value):
        for part in value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else ():
            spoil(part)
        if isinstance(value, np.ndarray) and value.dtype != object:
            value.flags.writeable = True
            value[...] = 99

    def vandal(before, after):
        rewards = after.reward.copy()
        for state in before, after:
            spoil(
                tuple(getattr(state, name) for name in (*info, "observation", "terminated", "steps", "key"))
            )
        return rewards

    info = gym.make(env_id).reset()[1]
    for make, action in (gym.make, 5), (partial(gym.make_vec, num_envs=2), [5, 6]):
        twin, *others = (make(env_id, max_episode_steps=4, **each) for each in ({}, {}, {"reward": vandal}))
        expected = [twin.reset(seed=0), *(twin.step(action) for _ in range(9))]
        for env in others:
            for step, wanted in enumerate(expected):
                result = env.step(action) if step else env.reset(seed=0)
                assert data_equivalence(result, wanted, exact=True)
                spoil(result)


def test_states_that_users_keep_outlive_an_autoreset(env_id):
    kept = []

    def keep(before, after):
        kept.append((after, pickle.dumps(after)))
        return 0

    envs = gym.make_vec(env_id, 2, max_episode_steps=3, reward=keep)
    envs.reset(seed=0)
    for step in range(8):
        envs.step([4, 5])
        keep(None, envs.state)
        if step == 0:
            envs.reset(options={"reset_mask": np.array([True, False])})
    assert all(pickle.dumps(state) == before for state, before in kept)


def test_threads_that_share_a_vector_env_take_turns(env_id):
    envs, twin = (gym.make_vec(env_id, 300, max_episode_steps=30) for _ in range(2))
    envs.reset(seed=0), twin.reset(seed=0)
    actions = np.random.default_rng(0).integers(0, 60, 300)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(envs.step, [actions] * 200))
    for _ in range(200):
        twin.step(actions)
    assert data_equivalence(envs.step(actions), twin.step(actions), exact=True)


def test_only_the_first_ids_have_integer_observations(env_id):
    """A new tier is KnotDiagram-v0 with other starts, so that one policy plays them all."""
    first = {"KnotDiagram-v0", *map(tier_id, TIERS), "WordCombinatorics-v0"}
    assert gym.make(env_id).observation_space.dtype == (np.int16 if env_id in first else np.float32)


def test_forked_workers_run_after_the_parent_has(env_id):
    native = gym.make_vec(env_id, 2)
    expected = native.reset(seed=0)[0], native.step([4, 5])[0]
    forked = gym.make_vec(env_id, 2, vectorization_mode="async")
    assert np.array_equal((forked.reset(seed=0)[0], forked.step([4, 5])[0]), expected)
    forked.close()
