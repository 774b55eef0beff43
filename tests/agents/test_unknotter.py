import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sb3_contrib import MaskablePPO

import knotgym
from agents import pretrained
from agents.episodes import play, solve_rate
from agents.interface import moves_of
from agents.network import NetworkAgent
from agents.unknotter import ppo, train
from agents.unknotter.network import MODEL, LineNetwork
from agents.vec_env import NativeVecEnv
from knotgym import Move
from knotgym.envs.tiers import load_pool
from knotgym.grid.features.lines import PARALLEL_PORTS, PORTS, describe_lines
from knotgym.learning.weights import load_checkpoint

FIXTURE = Path(__file__).parent.parent / "fixtures" / "unknotter-v3"
seeded = settings(derandomize=True, deadline=None, max_examples=20)


def scrambled(size, seed):
    return knotgym.sample(1, size, 300, knots="0_1", seed=seed)[0][0]


def padded(diagrams, max_size):
    wide = [np.pad(rows, ((0, 0), (0, max_size - rows.shape[1])), constant_values=-1) for rows in diagrams]
    return moves_of(np.reshape(wide, (len(wide), -1)))


@seeded
@given(st.integers(2, 70), st.integers(0, 1000))
def test_wires_join_neighbours_and_lines_that_share_a_marker(size, seed):
    rows = scrambled(size, seed)
    moves = padded([scrambled(5, 0), rows], 70)
    lines = describe_lines(moves.diagrams, moves.sizes, moves.owners, moves.actions, moves.features)
    assert (lines.wires[lines.wires] == np.arange(len(lines.wires))).all()
    met = (lines.wires // PORTS).reshape(-1, PORTS)[10:] - 10
    for row in range(size):
        assert met[row, :PARALLEL_PORTS].tolist() == [(row + gap) % size for gap in (1, -1, 2, -2)]
        assert set(met[row, PARALLEL_PORTS:] - size) == set(rows[:, row])
    for slot, action in zip(
        lines.slots[moves.owners == 1] - 20, moves.actions[moves.owners == 1], strict=True
    ):
        move = Move.from_action(action)
        assert divmod(slot, 2) == (size * ("column" in move.kind) + move.line, "destabilise" in move.kind)


@seeded
@given(st.integers(5, 40), st.integers(0, 1000))
def test_scores_ignore_padding_and_the_rest_of_the_batch(size, seed):
    torch.manual_seed(0)
    network, rows = LineNetwork(12, 2), scrambled(size, seed)
    alone, together = padded([rows], size), padded([scrambled(30, 1), rows, scrambled(9, 2)], 50)
    scores, values = network(together)
    torch.testing.assert_close((scores[together.owners == 1], values[1:2]), network(alone), atol=1e-4, rtol=0)


def test_a_large_batch_is_scored_in_parts():
    agent, moves = pretrained.load(), moves_of(load_pool("hard").diagrams[:250].reshape(250, -1))
    np.testing.assert_allclose(agent.score(moves), agent.network(moves)[0].detach(), atol=1e-3)


def test_advantages_stop_at_the_ends_of_episodes():
    rewards, values = np.ones((3, 3)), np.full((3, 3), 10.0)
    solved, cut = np.zeros((2, 3, 3), bool)
    solved[1, 1] = cut[1, 2] = True
    error = 1 + 10 * ppo.DISCOUNT - 10
    last = np.array([error, 1 - 10, 0])
    expected = [error + ppo.DISCOUNT * ppo._TRACE * last, last]
    np.testing.assert_allclose(ppo._advantages(rewards, values, solved, cut), expected)


def test_a_run_repeats_and_starts_as_well_as_the_rule(tmp_path):
    flags = ["--tiers", "medium", "--redrawn", "3", "--width", "6", "--batch-size", "8", "--batches", "1"]
    for name in "ab":
        train.main([*flags, "--steps", "300", "--out", str(tmp_path / name)])
    first, second = (pretrained.load(tmp_path / name, seed=0) for name in "ab")
    torch.testing.assert_close(first.network.state_dict(), second.network.state_dict(), atol=0, rtol=0)
    assert solve_rate(play(first, load_pool("medium").diagrams[:10], max_moves=150)) == 1


def test_a_stored_run_still_scores_the_same_and_resumes(tmp_path):
    """The scores pin the features too: weights mean nothing if those change."""
    moves = padded(
        [load_pool("hard").diagrams[0], knotgym.sample(1, 40, 3000, knots="0_1", seed=0)[0][0]], 40
    )
    assert moves.is_locked.any() and not moves.is_locked.all()
    expected = json.loads((FIXTURE / "scores.json").read_text())
    np.testing.assert_allclose(pretrained.load(FIXTURE).score(moves), expected, atol=1e-4)
    run = shutil.copytree(FIXTURE, tmp_path / "run")
    before = load_checkpoint(run, MODEL)
    train.main(["--resume", str(run), "--steps", str(before["steps"] + 1)])
    after = load_checkpoint(run, MODEL)
    assert after["optimizers"][1]["state"][0]["step"] == before["optimizers"][1]["state"][0]["step"] + 24
    with pytest.raises(SystemExit, match="this run has width 6"):
        train.main(["--resume", str(run), "--width", "12"])


def test_it_fine_tunes_at_another_size_after_sb3s_save_and_load(tmp_path):
    agent, small, large = (
        pretrained.load(),
        NativeVecEnv("UnknotMedium-v0", 4),
        NativeVecEnv("UnknotHard-v0", 4),
    )
    agent.to_maskable_ppo(small, n_steps=8, batch_size=32, n_epochs=1, seed=0).save(tmp_path / "model")
    spaces = {"observation_space": large.observation_space, "action_space": large.action_space}
    model = MaskablePPO.load(tmp_path / "model", large, custom_objects=spaces)
    torch.testing.assert_close(model.policy.network.cpu().state_dict(), agent.network.state_dict())
    tuned = model.learn(64).policy.network
    assert not torch.equal(tuned.head.weight.cpu(), agent.network.head.weight)
    assert solve_rate(play(NetworkAgent(tuned, seed=0), load_pool("hard").diagrams[:5])) == 1
