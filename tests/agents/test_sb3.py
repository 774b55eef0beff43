import gymnasium as gym
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from agents import pretrained
from agents.interface import moves_of
from agents.network import LinePolicy
from agents.scripted import GreedyAgent
from agents.vec_env import NativeVecEnv
from knotgym import Diagram


def test_the_vec_env_matches_sb3s_own():
    ours = NativeVecEnv("UnknotEasy-v0", 8, max_episode_steps=8)
    theirs = DummyVecEnv([lambda: gym.make("UnknotEasy-v0", max_episode_steps=8)] * 8)
    ours.seed(3), theirs.seed(3)
    observations, agent, endings = ours.reset(), GreedyAgent(0), set()
    assert (observations == theirs.reset()).all()
    for _ in range(40):
        assert (get_action_masks(ours) == get_action_masks(theirs)).all()
        actions, _ = agent.predict(observations, action_masks=get_action_masks(ours))
        (observations, rewards, ended, infos), expected = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal((observations, rewards, ended), expected[:3])
        for env in np.flatnonzero(ended):
            np.testing.assert_equal(infos[env], {key: expected[3][env][key] for key in infos[env]})
            endings.add((len(infos[env]), infos[env]["TimeLimit.truncated"]))
    assert endings == {(3, True), (3, False)}


def test_the_vec_env_takes_options_and_renders():
    envs, trefoil = NativeVecEnv("KnotDiagram-v0", 2, render_mode="rgb_array"), Diagram.from_name("3_1")
    envs.set_options({"diagram": trefoil})
    assert [Diagram.from_array(row) for row in envs.reset()] == [trefoil] * 2
    assert envs.render().ndim == 3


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
    assert not torch.equal(model.policy.network.score.weight.cpu(), agent.network.score.weight)
    assert (agent.score(moves_of(observations)) == scores).all()
    for each in (agent, model):
        _, lengths = evaluate_policy(each, envs, 16, deterministic=False, return_episode_rewards=True)
        assert np.median(lengths) < 100
