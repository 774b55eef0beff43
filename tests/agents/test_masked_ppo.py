import gymnasium as gym
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sb3_contrib import MaskablePPO
from stable_baselines3.common.buffers import RolloutBuffer

from agents import pretrained
from agents.episodes import mean_moves, play
from agents.masked_ppo import (
    ActorCritic,
    MlpAgent,
    Settings,
    advantages_of,
    main,
    sample,
    train,
)
from knotgym.envs.tiers import load_pool

IDS = [name for name, spec in gym.registry.items() if str(spec.entry_point).startswith("knotgym.")]


def ignore(*_):
    pass


def test_the_command_learns_the_easy_tier(tmp_path):
    main(Settings(steps=30_000), tmp_path / "run")
    agent = pretrained.load(tmp_path / "run", 0)
    episodes = play(agent, load_pool("easy").diagrams[:200], "UnknotEasy-v0", target_size=2)
    assert mean_moves(episodes) < 7.5  # random legal moves take 28
    with pytest.raises(FileExistsError):
        main(Settings(), tmp_path / "run")


@pytest.mark.parametrize("env_id", IDS)
def test_it_trains_and_plays_legally_on_every_id(env_id):
    network = train(Settings(env_id, steps=40, envs=3, batch_size=5, entropy_weight=0.01, width=8), ignore)
    observation, info = gym.make(env_id).reset(seed=0)
    for deterministic in (False, True):
        action, _ = MlpAgent(network).predict(observation, None, None, deterministic, info["action_mask"])
        assert np.ndim(action) == 0 and info["action_mask"][action]


def test_the_seed_fixes_the_run():
    first, again, other = (train(Settings(steps=200, envs=4, seed=seed), ignore) for seed in (1, 1, 2))
    torch.testing.assert_close(first.state_dict(), again.state_dict(), rtol=0, atol=0)
    assert not torch.equal(first.actor[0].weight, other.actor[0].weight)


def test_steps_that_only_reset_are_not_counted():
    counts = []
    train(Settings(steps=60, envs=1, rollout=1), lambda network, steps, mean_return: counts.append(steps))
    assert set(np.diff(counts)) == {0, 1}


def test_the_network_is_that_of_sb3():
    envs = gym.make_vec("UnknotEasy-v0", 5)
    observations, info = envs.reset(seed=0)
    theirs, ours = MaskablePPO("MlpPolicy", "UnknotEasy-v0").policy, ActorCritic([20], 124, 64)
    ours.actor.load_state_dict(
        torch.nn.Sequential(*theirs.mlp_extractor.policy_net, theirs.action_net).state_dict()
    )
    ours.critic.load_state_dict(
        torch.nn.Sequential(*theirs.mlp_extractor.value_net, theirs.value_net).state_dict()
    )
    seen, masks = torch.tensor(observations).float(), torch.tensor(info["action_mask"]).bool()
    expected = theirs.get_distribution(seen, masks).distribution.probs
    torch.testing.assert_close(ours.logits(seen, masks).softmax(1), expected)
    torch.testing.assert_close(ours.critic(seen), theirs.predict_values(seen))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(["on", "on", "terminated", "truncated"]), min_size=1, max_size=8))
def test_advantages_are_those_of_sb3(outcomes):
    """SB3 resets within the step, and adds the final state's value to a truncated episode's last reward."""
    rng, gamma = np.random.default_rng(len(outcomes)), 0.9
    rows = [row for outcome in outcomes for row in ([outcome] if outcome == "on" else [outcome, "reset"])]
    rows = np.array(rows)[:, None]
    rewards, values = rng.normal(size=rows.shape), rng.normal(size=(len(rows) + 1, 1))
    ended, real = np.isin(rows, ["terminated", "truncated"]), rows[:, 0] != "reset"
    ours = advantages_of(*map(torch.tensor, (rewards, values, rows == "terminated", ended)), gamma, 0.8)

    space = gym.spaces.Discrete(2)
    buffer = RolloutBuffer(len(outcomes), space, space, "cpu", gae_lambda=0.8, gamma=gamma)
    buffer.rewards[:] = (rewards + gamma * values[1:] * (rows == "truncated"))[real]
    buffer.values[:], buffer.episode_starts[1:] = values[:-1][real], ended[real][:-1]
    buffer.compute_returns_and_advantage(torch.tensor(values[-1]), ended[real][-1])
    np.testing.assert_allclose(ours[real], buffer.advantages, atol=1e-5)


def test_samples_follow_the_probabilities():
    logits = torch.tensor([0.0, 0.2, 0.0, 0.8, 0.0]).log().expand(20_000, -1)
    counts = sample(logits, torch.Generator().manual_seed(0))[:, 0].bincount(minlength=5)
    assert counts[::2].sum() == 0 and counts[1] == pytest.approx(4000, abs=200)


def test_bad_input_is_refused(tmp_path):
    for name, value in ("steps", 0), ("width", 10**6), ("gamma", 1.5), ("learning_rate", float("nan")):
        with pytest.raises(ValueError, match=name):
            Settings(**{name: value})
    for env_id in "UnknotEasy", "CartPole-v1":
        with pytest.raises(ValueError, match=f"there is no env '{env_id}' in knotgym"):
            main(Settings(env_id), tmp_path / "run")
    assert not (tmp_path / "run").exists()
    agent = MlpAgent(ActorCritic([20], 124, 4))
    with pytest.raises(ValueError, match=r"reads observations \[20\], not \[48\]"):
        agent.predict(np.zeros(48), action_masks=np.ones(292))
    with pytest.raises(ValueError, match="action_masks"):
        agent.predict(np.zeros(20))
