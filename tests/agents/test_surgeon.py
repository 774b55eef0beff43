import json
import runpy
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
from agents.surgeon import train
from agents.surgeon.features import describe_surgeries
from agents.surgeon.residues import jacobi, may_be_square
from agents.surgeon.starts import MAX_SIZE, HeldOut, random_knots
from agents.surgeon.wandering import WanderAgent, is_obstructed, read_observations
from agents.surgery import as_player, is_optimal, one_try
from agents.vec_env import NativeVecEnv
from knotgym import Diagram
from knotgym.envs.surgery_pools import load_knots
from knotgym.grid.validity import checked_sizes
from knotgym.invariants.fox_milnor import forbids_slice

UNKNOTTING, SLICING = "Unknotting-v0", "SliceGenus-v0"
SHIPPED = {UNKNOTTING: "crossing-changer", SLICING: "slicer"}
both_envs = pytest.mark.parametrize("env_id", SHIPPED)


def described(game, state):
    batch = read_observations(state.observation, game.action_space.n)
    return describe_surgeries(batch.diagrams, batch.sizes, game.env_id == SLICING)


def surgeries_made(game, state):
    """The rows of all surgeries, and the states that they lead to."""
    found = described(game, state)
    real = found.actions < 0
    return found.rows[real], game.step(state[found.owners[real]], found.actions[real] % game.action_space.n)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.integers(-500, 500), st.integers(1, 1000))
def test_squares_are_told_as_by_trying_every_residue(value, modulus):
    primes = [p for p in range(3, modulus + 1) if modulus % p == 0 and all(p % q for q in range(2, p))]
    squares = [any((root * root - value) % p == 0 for root in range(p)) for p in primes]
    assert [jacobi(value, p) >= 0 for p in primes] == squares
    assert may_be_square(value, modulus)[0] == all(squares)


@both_envs
def test_the_features_are_the_invariants_of_each_result(env_id):
    game = knotgym.make(env_id, invariants=True, simplify=False)
    state = game.init(range(12))
    for _ in range(2):  # the second round joins the links that the first made
        rows, after = surgeries_made(game, state)
        components, signature, log_determinant = after.observation[:, -3:].T
        known = (rows["determinant"] > 0) & (rows["old_is_zero"] == 0)
        assert not after.illegal_action.any() and known.sum() > 100
        assert (rows["components"] == components).all()
        assert (rows["signature"] == abs(signature))[known].all()
        assert np.allclose(np.log2(1 + rows["determinant"])[known], log_determinant[known])
        assert (rows["cost"] == after.cost - state.cost[0]).all()
        state = after[:: len(after) // 12]
    for row, observation in zip(rows[known][::5], after.observation[known][::5], strict=True):
        assert row["passes_fox_milnor"] != forbids_slice(Diagram.from_array(observation[:64]).alexander())


@both_envs
def test_no_bound_or_obstruction_contradicts_knotinfo(env_id):
    game = knotgym.make(env_id)
    state = game.init(range(150))
    found = described(game, state)
    assert (found.rows["least_cost"][found.firsts] <= state.best_known).all()
    rows, after = surgeries_made(game, state)
    one_more = described(game, after)
    finishes = (one_more.rows["least_cost"] == 1) & (one_more.rows["cost"] == 1)
    can_finish = np.maximum.reduceat(finishes, one_more.firsts) & (rows["is_zero"] == 0)
    assert can_finish.sum() > 50 and is_obstructed(rows).sum() > 20
    assert not (can_finish & is_obstructed(rows)).any()


@both_envs
def test_the_shipped_agent_beats_the_script_on_knots_that_it_never_saw(env_id):
    game, knots = knotgym.make(env_id), load_knots(env_id)
    knots = knots.where(knots.crossing_numbers == 13).where(slice(None, None, 25))
    agents = pretrained.load(SHIPPED[env_id], seed=0), WanderAgent(seed=0)
    learned, scripted = (one_try(as_player(agent), game, knots) for agent in agents)
    assert (
        is_optimal(learned).mean() > max(0.85, is_optimal(scripted).mean())
        and is_optimal(scripted).mean() > 0.6
    )
    assert learned[0].certificates[0].verify().at_most == learned.cost[0]


@pytest.mark.parametrize(
    "env_id, knot, cost", [(UNKNOTTING, "7_1", 3), (SLICING, "6_1", 0), (SLICING, "5_1", 2)]
)
def test_one_agent_plays_two_single_envs_in_turn(env_id, knot, cost):
    agent = pretrained.load(SHIPPED[env_id], seed=0)
    envs = gym.make(env_id, max_size=15), gym.make(env_id, max_size=40, invariants=True)
    playing = {env: env.reset(seed=0, options={"diagram": knot}) for env in envs}
    while playing:
        for env, (observation, info) in list(playing.items()):
            action = agent.predict(observation, action_masks=info["action_mask"])[0]
            observation, _, terminated, truncated, info = env.step(action)
            assert not (truncated or info["illegal_action"])
            playing[env] = observation, info
            if terminated:
                assert playing.pop(env)[1]["cost"] == cost


def test_a_large_knot_gets_finite_scores():
    rows = np.random.default_rng(0).permutation(120)
    game = knotgym.make(SLICING, max_size=120)
    state = game.init([0], diagram=Diagram(rows, (rows + 1) % 120))
    assert np.isfinite(pretrained.load("slicer").score(described(game, state))).all()


@both_envs
def test_the_policy_fine_tunes_and_loads_at_another_size(env_id, tmp_path):
    agent = pretrained.load(SHIPPED[env_id])
    model = agent.to_maskable_ppo(NativeVecEnv(env_id, 8, max_size=20), n_steps=16, n_epochs=1, seed=0)
    model.learn(128).save(tmp_path / "model")
    first, tuned = agent.network.layers[0].weight, model.policy.network.layers[0].weight
    assert not torch.equal(first, tuned)
    envs = NativeVecEnv(env_id, 8, max_size=26)
    spaces = {"observation_space": envs.observation_space, "action_space": envs.action_space}
    loaded = MaskablePPO.load(tmp_path / "model", envs, custom_objects=spaces)
    assert torch.equal(loaded.policy.network.layers[0].weight, tuned)
    game = knotgym.make(env_id, max_size=26, max_episode_steps=60)
    last = one_try(as_player(loaded.learn(128)), game, load_knots(env_id).where(slice(30)))
    assert is_optimal(last).mean() > 0.6


def test_another_env_is_refused_by_name():
    agent = pretrained.load("slicer")
    for env_id, message in (UNKNOTTING, "plays SliceGenus-v0"), ("KnotDiagram-v0", "plays Unknotting-v0 or"):
        observation, info = gym.make(env_id).reset(seed=0)
        with pytest.raises(ValueError, match=message):
            agent.predict(observation, action_masks=info["action_mask"])
    with pytest.raises(ValueError, match="needs the legal moves"):
        agent.predict(observation)


def test_evaluation_knots_are_held_out_in_any_diagram():
    is_held_out, rng = HeldOut(UNKNOTTING), np.random.default_rng(0)
    for tier in "table", "hard":
        knots = load_knots(UNKNOTTING, tier).where(slice(-20, None))
        mirrored = np.where(
            knots.diagrams < 0, -1, knots.diagrams.max((1, 2), keepdims=True) - knots.diagrams
        )
        assert is_held_out(mirrored.astype(np.int32), checked_sizes(mirrored)).all()
    diagrams = random_knots(rng, 40, 4)
    assert diagrams.shape == (40, 2, MAX_SIZE) and is_held_out(diagrams, checked_sizes(diagrams)).mean() < 0.2


def test_training_repeats_itself_and_learns(tmp_path):
    for name in "first", "second":
        train.main(
            f"--rounds 20 --episodes 64 --width 32 --learning-rate 0.02 --out {tmp_path / name}".split()
        )
    first, second = (pretrained.load(tmp_path / name, seed=0) for name in ("first", "second"))
    assert all(map(torch.equal, first.network.parameters(), second.network.parameters()))
    game = knotgym.make(UNKNOTTING)
    found = described(game, game.init(range(100)))
    shortfalls = -first.score(found) - found.rows["least_cost"]
    assert shortfalls[found.rows["norm"] > 100].mean() > shortfalls[found.rows["norm"] < 10].mean() + 0.1


def test_both_ways_of_the_example_meet_every_target(capsys):
    threads = torch.get_num_threads()
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "value_before_search.py"))["main"](count=5)
    torch.set_num_threads(threads)
    assert capsys.readouterr().out.count(", 0 over the targets") == 8


def test_stored_weights_give_the_scores_that_they_gave():
    folder, game = Path(__file__).parents[1] / "fixtures" / "surgeon-v3", knotgym.make(SLICING)
    scores = pretrained.load(folder).score(described(game, game.init([0, 1], diagram=["8_20", "9_42"])))
    assert np.allclose(scores, json.loads((folder / "scores.json").read_text()), atol=1e-4)
