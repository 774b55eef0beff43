import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor, VecNormalize

from agents import pretrained
from agents.interface import moves_of
from agents.network import LinePolicy
from agents.scripted import GreedyAgent
from agents.vec_env import NativeVecEnv
from knotgym import Diagram
from knotgym.envs.generators import DiagramPool
from knotgym.envs.word_wrappers import CombinatoricsObservation
from knotgym.envs.wrappers import MatrixObservation, TokenObservation


def test_the_vec_env_matches_sb3s_own():
    ours = NativeVecEnv("UnknotEasy-v0", 8, max_episode_steps=8)
    theirs = DummyVecEnv([lambda: Monitor(gym.make("UnknotEasy-v0", max_episode_steps=8))] * 8)
    ours.seed(3), theirs.seed(3)
    observations, agent, endings = ours.reset(), GreedyAgent(0), set()
    assert (observations == theirs.reset()).all()
    for _ in range(40):
        assert (get_action_masks(ours) == get_action_masks(theirs)).all()
        actions, _ = agent.predict(observations, action_masks=get_action_masks(ours))
        (observations, rewards, ended, infos), expected = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal((observations, rewards, ended), expected[:3])
        for env, (info, wanted) in enumerate(zip(infos, expected[3], strict=True)):
            if ended[env]:
                for each in info, wanted:
                    del each["episode"]["t"]
                assert info.pop("episode") == pytest.approx(wanted.pop("episode"))
                endings.add(info["TimeLimit.truncated"])
            np.testing.assert_equal(info, wanted)
        np.testing.assert_equal(ours.reset_infos, theirs.reset_infos)
    assert endings == {True, False}


def test_the_vec_env_takes_options_and_renders():
    envs, trefoil = NativeVecEnv("KnotDiagram-v0", 2, render_mode="rgb_array"), Diagram.from_name("3_1")
    envs.set_options({"diagram": trefoil})
    assert [Diagram.from_array(row) for row in envs.reset()] == [trefoil] * 2
    assert envs.render().ndim == 3
    observations = envs.reset()
    envs.set_options([{"diagram": row} for row in observations[::-1]])
    assert np.array_equal(envs.reset(), observations[::-1])


@pytest.mark.parametrize("env_id", ["KnotDiagram-v0", "WordCombinatorics-v0"])
def test_normalised_observations_are_stored_unrounded(env_id):
    envs, seen = VecNormalize(NativeVecEnv(env_id, 4)), []

    def watch(local, _):
        seen.append(local["self"]._last_obs)
        return True

    model = MaskablePPO("MlpPolicy", envs, n_steps=8, batch_size=32, n_epochs=1, seed=0).learn(32, watch)
    stored = model.rollout_buffer.observations
    np.testing.assert_array_equal(np.sort(stored, axis=None), np.sort(seen, axis=None))
    assert (stored % 1 != 0).mean() > 0.5


def test_episodes_are_logged_with_a_monitor_and_without():
    def logged(envs):
        model = MaskablePPO("MlpPolicy", envs, n_steps=10, batch_size=20, n_epochs=1).learn(20)
        return list(model.ep_info_buffer)

    plain = logged(NativeVecEnv("UnknotHard-v0", 2, max_episode_steps=5, reward="step"))
    assert [(episode["r"], episode["l"]) for episode in plain] == [(-5, 5)] * 4
    monitored = VecMonitor(NativeVecEnv("UnknotHard-v0", 2, max_episode_steps=5), info_keywords=("size",))
    assert [30 < episode["size"] <= 40 for episode in logged(monitored)] == [True] * 4


class Halved(gym.ObservationWrapper):
    def observation(self, observation):
        return observation // 2


@pytest.mark.parametrize(
    ("env_id", "settings", "wrapper"),
    [
        ("UnknotEasy-v0", {}, MatrixObservation),
        ("UnknotEasy-v0", {}, TokenObservation),
        ("UnknotEasy-v0", {}, Halved),
        ("WordCombinatorics-v0", {"length": 4}, CombinatoricsObservation),
    ],
)
def test_the_vec_env_takes_observation_wrappers(env_id, settings, wrapper):
    settings = settings | {"max_episode_steps": 3}
    ours = NativeVecEnv(env_id, 3, wrappers=[wrapper], **settings)
    theirs = DummyVecEnv([lambda: wrapper(gym.make(env_id, **settings))] * 3)
    ours.seed(1), theirs.seed(1)
    np.testing.assert_equal(ours.reset(), dict(start) if isinstance(start := theirs.reset(), dict) else start)
    for _ in range(7):
        masks = get_action_masks(ours)
        np.testing.assert_equal(masks, get_action_masks(theirs))
        actions = (masks * np.arange(masks.shape[1])).argmax(1)
        (observations, *_, infos), (expected, *_, wanted) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(observations, expected)
        np.testing.assert_equal(
            *([info.get("terminal_observation") for info in each] for each in (infos, wanted))
        )


def test_the_generator_is_swapped_through_sb3():
    pool = DiagramPool([Diagram.from_name("3_1")])
    native = VecMonitor(NativeVecEnv("UnknotEasy-v0", 2, max_episode_steps=1))
    dummy = DummyVecEnv([lambda: gym.make("UnknotEasy-v0", max_episode_steps=1)] * 2)
    native.reset(), dummy.reset()
    native.set_attr("generator", pool)
    dummy.env_method("set_wrapper_attr", "generator", pool)
    for envs in native, dummy:
        assert (envs.step(np.zeros(2, int))[0] >= 0).sum(1).tolist() == [10, 10]
        assert envs.get_attr("generator") == [pool] * 2
    with pytest.raises(AttributeError, match="not 'max_size'"):
        native.set_attr("max_size", 12)


def test_the_policy_samples_what_it_reports():
    envs = NativeVecEnv("UnknotMedium-v0", 1)
    model = MaskablePPO(LinePolicy, envs, seed=0, device="cpu")
    observations = torch.as_tensor(envs.reset()).repeat(3000, 1)
    masks = get_action_masks(envs).repeat(3000, 0)
    masks[:, np.flatnonzero(masks[0])[-1]] = 0
    with torch.no_grad():
        actions, values, log_probs = model.policy(observations, action_masks=masks)
        distribution = model.policy.get_distribution(observations, masks)
        again = model.policy.evaluate_actions(observations, actions, torch.as_tensor(masks))
    assert masks[0, actions].all() and actions.min() >= 4
    torch.testing.assert_close(again, (values, log_probs, distribution.entropy()))
    torch.testing.assert_close(log_probs, distribution.log_prob(actions))
    frequencies = np.bincount(actions, minlength=masks.shape[1]) / 3000
    assert frequencies == pytest.approx(distribution.distribution.probs[0].numpy(), abs=0.03)


def test_the_shipped_agent_loads_into_maskable_ppo_at_another_size():
    agent, envs = pretrained.load(), VecMonitor(NativeVecEnv("UnknotMedium-v0", 16, max_size=55))
    model = agent.to_maskable_ppo(envs, n_steps=8, batch_size=64, n_epochs=1, seed=0)
    observations, masks = envs.reset(), get_action_masks(envs)
    scores = agent.score(moves_of(observations))
    chosen = (
        each.predict(observations, deterministic=True, action_masks=masks)[0] for each in (agent, model)
    )
    np.testing.assert_equal(*chosen)
    model.learn(256)
    assert not torch.equal(model.policy.network.direct.weight.cpu(), agent.network.direct.weight)
    assert (agent.score(moves_of(observations)) == scores).all()
    for each in (agent, model):
        _, lengths = evaluate_policy(each, envs, 16, deterministic=False, return_episode_rewards=True)
        assert np.median(lengths) < 100
