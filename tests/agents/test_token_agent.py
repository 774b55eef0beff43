import json
import shutil
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sb3_contrib import MaskablePPO

import knotgym
from agents import pretrained
from agents.episodes import mean_moves, play
from agents.scripted import GreedyAgent
from agents.tokens import network as network_module
from agents.tokens import train
from agents.tokens.network import MODEL, TokenNetwork
from agents.tokens.policy import TokenAgent, TokenPolicy
from agents.vec_env import NativeVecEnv
from knotgym.envs.tiers import load_pool
from knotgym.envs.wrappers import MatrixObservation, TokenObservation
from knotgym.grid.tokens import tokens
from knotgym.learning.weights import load_checkpoint

FIXTURE = Path(__file__).parent.parent / "fixtures" / "token-agent-v2"
TINY = "--tiers easy --envs 5 --width 4 --layers 2 --batch-size 4 --steps 8".split()  # noqa: SIM905
QUICK = {"n_steps": 4, "n_epochs": 1, "batch_size": 4}
seeded = settings(max_examples=20, deadline=None, derandomize=True)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def untrained():
    torch.manual_seed(0)
    return TokenNetwork(8, 3)


def unknot(size, seed):
    return knotgym.sample(1, size, 100, knots=["0_1"], seed=seed)[0][0]


def assess(network, diagrams, max_size):
    """Logits [count, axis, line, move] and values, for rows [2, size] of any sizes."""
    padded = [np.pad(rows, ((0, 0), (0, max_size - rows.shape[1])), constant_values=-1) for rows in diagrams]
    features, neighbours, _ = map(torch.tensor, tokens(np.reshape(padded, (len(padded), -1))))
    logits, values = network(features, neighbours)
    return logits[:, 4:].view(len(padded), 2, max_size, 6), values


@seeded
@given(st.integers(2, 45), st.integers(0, 99), st.integers(0, 44), st.integers(0, 44))
def test_a_translation_only_reorders_the_outputs(size, seed, down, across):
    rows = unknot(size, seed)
    logits, values = assess(untrained(), [rows, np.roll((rows + across) % size, down, 1)], size)
    expected = torch.stack([logits[0, 0].roll(down, 0), logits[0, 1].roll(across, 0)])
    torch.testing.assert_close((logits[1], values[1]), (expected, values[0]))


@seeded
@given(st.integers(2, 45), st.integers(0, 99))
def test_rows_and_columns_are_treated_alike(size, seed):
    rows = unknot(size, seed)
    logits, _ = assess(untrained(), [rows, rows.argsort(1)], size)
    torch.testing.assert_close(logits[1], logits[0].flip(0))


@seeded
@given(st.integers(2, 30), st.integers(2, 30), st.integers(30, 200))
def test_padding_and_other_diagrams_change_nothing(size, other_size, max_size):
    network, rows = untrained(), unknot(size, 0)
    logits, values = assess(network, [unknot(other_size, 1), rows], max_size)
    torch.testing.assert_close((logits[1:, :, :size], values[1:]), assess(network, [rows], size))


@pytest.mark.parametrize("size", [2, 3, 4, 12])
def test_the_gradient_of_a_trade_is_that_of_a_gather(size, monkeypatch):
    def gradients():
        network = untrained()
        assess(network, [unknot(size, 0), unknot(size, 1)], size)[0].square().sum().backward()
        return [layer.send.weight.grad for layer in network.layers]

    ours = gradients()
    monkeypatch.setattr(
        network_module, "trade", lambda sent, wires: sent.view(len(wires), -1)[wires].view(sent.shape)
    )
    torch.testing.assert_close(ours, gradients())


def test_the_agent_plays_as_the_policy_does_on_tokens_alone():
    agent, plain = TokenAgent(untrained()), gym.make("KnotDiagram-v0")
    wrapped = TokenObservation(gym.make("KnotDiagram-v0"))
    on_plain, on_tokens = agent.to_maskable_ppo(plain), agent.to_maskable_ppo(wrapped)
    (observation, info), (graph, graph_info) = plain.reset(seed=3), wrapped.reset(seed=3)
    for _ in range(8):
        choose = {"deterministic": True, "action_masks": info["action_mask"]}
        action, _ = agent.predict(observation, **choose)
        assert on_plain.predict(observation, **choose)[0] == action
        token_action, _ = on_tokens.predict(graph, deterministic=True, action_masks=graph_info["action_mask"])
        (observation, *_, info), (graph, *_, graph_info) = plain.step(action), wrapped.step(token_action)
        assert plain.unwrapped.diagram == wrapped.unwrapped.diagram


@pytest.mark.parametrize("wrappers", [[], [TokenObservation]])
def test_fine_tuning_goes_on_after_save_and_load_at_another_size(wrappers):
    agent = TokenAgent(untrained())
    model = agent.to_maskable_ppo(NativeVecEnv("UnknotEasy-v0", 2, wrappers), **QUICK).learn(8)
    assert not torch.equal(model.policy.network.embed.weight, agent.network.embed.weight)
    model.save("model")
    model.policy.save("policy")
    larger = NativeVecEnv("KnotDiagram-v0", 2, wrappers, max_size=170)
    spaces = {"observation_space": larger.observation_space, "action_space": larger.action_space}
    loaded = MaskablePPO.load("model", larger, custom_objects=spaces)
    for policy in loaded.policy, TokenPolicy.load("policy"):
        torch.testing.assert_close(policy.state_dict(), model.policy.state_dict())
    assert not torch.equal(loaded.learn(8).policy.network.embed.weight, model.policy.network.embed.weight)


def test_the_critic_does_not_train_the_policy():
    network = untrained()
    assess(network, [unknot(9, 0)], 9)[1].sum().backward()
    trained = {name.split(".")[0] for name, weight in network.named_parameters() if weight.grad is not None}
    assert trained == {"value"}


def test_a_short_run_beats_the_greedy_rule():
    train.main("--tiers medium --steps 6000 --envs 120 --batch-size 32 --width 32 --layers 2".split())  # noqa: SIM905
    agent = pretrained.load("runs/token-agent-1", 0)
    diagrams = load_pool("medium").diagrams[:20]
    trained, greedy = (play(each, diagrams, "UnknotMedium-v0", 400) for each in (agent, GreedyAgent(0)))
    assert mean_moves(trained) < 0.7 * mean_moves(greedy)


def test_the_seed_fixes_the_run():
    for run, seed in ("first", "1"), ("again", "1"), ("other", "2"):
        train.main([*TINY, "--seed", seed, "--out", run])
    first, again, other = (load_checkpoint(run, MODEL)["network"] for run in ("first", "again", "other"))
    torch.testing.assert_close(first, again, rtol=0, atol=0)
    assert not torch.equal(first["embed.weight"], other["embed.weight"])


def test_a_stored_run_still_scores_the_same_and_resumes():
    logits, _ = assess(pretrained.load(FIXTURE).network, [load_pool("easy").diagrams[0]], 10)
    expected = json.loads((FIXTURE / "logits.json").read_text())
    np.testing.assert_allclose(logits[0, :, :8].detach(), expected, atol=1e-4)
    shutil.copytree(FIXTURE, "run")
    train.main(["--resume", "run", "--steps", "12"])
    after, before = (load_checkpoint(run, MODEL) for run in ("run", FIXTURE))
    assert (after["steps"], after["optimizers"][1]["state"][0]["step"]) == (12, 3)
    torch.testing.assert_close(after["network"], before["network"], atol=0.01, rtol=0)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--out run", "not an empty folder"),
        ("--resume run --layers 3", "this run has layers 2"),
        ("--tiers harder", "tier must be"),
        ("--resume nowhere", "there is no checkpoint"),
    ],
)
def test_training_refuses_clearly(flags, message):
    shutil.copytree(FIXTURE, "run")
    with pytest.raises(SystemExit, match=message):
        train.main([*TINY, *flags.split()])
    assert not Path("runs").exists()


def test_the_shipped_agent_unties_hard_diagrams_where_it_may_stabilise():
    episodes = play(pretrained.load("token-unknotter", 0), load_pool("hard").diagrams[:6], max_size=48)
    assert all(episode.solved for episode in episodes)


@pytest.mark.parametrize(
    ("name", "env_id", "wrappers"),
    [
        ("token-unknotter", "Unknotting-v0", [TokenObservation]),
        ("token-unknotter", "UnknotEasy-v0", [MatrixObservation]),
        ("unknotter", "SliceGenus-v0", []),
        ("unknotter", "UnknotEasy-v0", [TokenObservation]),
    ],
)
def test_a_policy_refuses_an_env_that_it_cannot_read(name, env_id, wrappers):
    with pytest.raises(ValueError, match="plays KnotDiagram-v0 and the unknot tiers"):
        pretrained.load(name).to_maskable_ppo(NativeVecEnv(env_id, 2, wrappers=wrappers))
