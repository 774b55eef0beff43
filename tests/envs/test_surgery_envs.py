"""The rules of Unknotting-v0 and SliceGenus-v0. `test_contract` has what they share with the other envs."""

import json
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest
import regina
from hypothesis import given, settings
from hypothesis import strategies as st

import knotgym
from agents.scripted import RandomAgent
from agents.surgery import GreedyPlayer, RandomPlayer, as_player, is_optimal, one_try
from knotgym import Certificate, Diagram, Move, State
from knotgym.envs.surgery_pools import KnotStarts, load_knots
from knotgym.grid.kinds import KINDS
from knotgym.table.knotinfo import load_knotinfo

UNKNOTTING, SLICING = "Unknotting-v0", "SliceGenus-v0"
pytestmark = pytest.mark.parametrize("env_id", [UNKNOTTING, SLICING])
SURGERIES = "cross", "saddle", "death"


def some_knots(env_id, count, tier="table"):
    knots = load_knots(env_id, tier)
    return knots.where(np.linspace(0, len(knots.names) - 1, count).astype(int))


def wandered(game, count, steps):
    state, player = game.init(range(count)), RandomPlayer("exchange", *SURGERIES, seed=0)
    for _ in range(steps):
        state = player(game, state)
    return state[~state.terminated]


def test_an_action_is_the_move_that_it_is_named_for(env_id):
    game, plain = knotgym.make(env_id, simplify=False), knotgym.make("KnotDiagram-v0", max_size=32)
    moves = list(map(game.move_of, range(game.action_space.n)))
    assert list(map(game.action_of, moves)) == list(range(len(moves)))
    assert [move.action for move in moves[: plain.action_space.n]] == list(range(plain.action_space.n))
    family = {kind.name: kind.family for kind in KINDS}
    refused = ("saddle", "death") if env_id == UNKNOTTING else ("cross",)
    starts = State.concatenate([game.init([0], diagram="3_1"), wandered(game, 3, 30)])
    made = set()
    for index, diagram in enumerate(starts.diagrams):
        after = game.step(starts[[index] * len(moves)], moves)
        for move, result, illegal in zip(moves, after.diagrams, after.illegal_action, strict=True):
            assert starts.action_mask[index][move] == (not illegal)
            if family[move.kind] in refused:
                assert illegal
            elif illegal:
                with pytest.raises(ValueError, match="not a legal move"):
                    diagram.apply(move)
            else:
                assert result == diagram.apply(move)
                made.add(family[move.kind])
        assert after.components.tolist() == [each.components for each in after.diagrams]
    assert made >= {"exchange", "stabilise", "translate", "saddle" if env_id == SLICING else "cross"}


def test_every_shell_takes_a_move_and_none_mistakes_one_beyond_the_grid(env_id):
    env, envs = gym.make(env_id), gym.make_vec(env_id, 2)
    mask = env.reset(seed=0)[1]["action_mask"]
    envs.reset(seed=[0, 0])
    action = np.flatnonzero(mask)[-1]
    move = envs.game.move_of(action)
    assert move.action < 0
    for beyond in Move("exchange_rows", 32), Move("cross_rows", 32), Move("death", 10**30), move.action:
        for shell, bad in (env, beyond), (envs, [beyond, 0]):
            with pytest.raises(ValueError, match="out of range"):
                shell.step(bad)
    observation, *_, info = env.step(move)
    assert not info["illegal_action"] and (envs.step([move, action])[0] == observation).all()


@pytest.mark.parametrize("simplify", [True, False])
def test_no_short_series_of_moves_earns_anything_but_the_prize_at_the_end(env_id, simplify):
    """Every series of four moves from three small starts, which include all the loops of that length."""
    game = knotgym.make(env_id, max_size=6, simplify=simplify, generator=lambda seeds: None)
    twisted_unknot = Diagram([1, 2, 0], [0, 1, 2])
    state = game.init(range(3), diagram=[Diagram.from_name("3_1"), Diagram.from_name("4_1"), twisted_unknot])
    costs = set()
    for _ in range(4):
        children, parents, _ = game.expand(state)
        assert np.array_equal(children.reward, children.terminated * 0.5**children.cost)
        assert np.isin(children.cost - state.cost[parents], (0, 1)).all()
        ended = children[children.terminated]
        assert not game.step(ended, np.full(len(ended), 8)).reward.any()
        costs |= set(ended.cost.tolist())
        state = children[np.unique(children.key + children.cost.astype(np.uint64), return_index=True)[1]]
    assert costs >= ({0, 1} if simplify else {0})


@pytest.mark.parametrize("simplify", [True, False])
def test_a_finished_episode_is_a_proof_of_its_cost(env_id, simplify):
    game = knotgym.make(env_id, simplify=simplify)
    knots = some_knots(env_id, 40) if simplify else load_knots(env_id).where(slice(10))
    player = RandomPlayer(seed=0) if simplify else RandomPlayer("exchange", "destabilise", *SURGERIES, seed=0)
    last = one_try(player, game, knots)
    assert last.is_success.mean() > 0.7 and (last.cost >= knots.lower)[last.is_success].all()
    for certificate, cost, rows in zip(last.certificates, last.cost, knots.diagrams, strict=True):
        if certificate:
            text = certificate.to_json()
            assert Certificate.from_json(text).verify().at_most == cost
            assert Diagram(*certificate.start) == Diagram.from_array(rows)
            lowered = json.loads(text)
            lowered["verdict"]["at_most"] -= 1
            with pytest.raises(ValueError, match="the moves prove" if cost else "at_most"):
                Certificate.from_json(json.dumps(lowered)).verify()
    assert [each is not None for each in last.certificates] == last.is_success.tolist()


@settings(max_examples=15, deadline=None, derandomize=True)
@given(seed=st.integers(0, 2**64 - 1), invariants=st.booleans())
def test_a_single_env_proves_what_its_game_does(env_id, seed, invariants):
    env = gym.make(env_id, invariants=invariants).unwrapped
    info, state, rng = env.reset(seed=seed)[1], env.game.init([seed]), np.random.default_rng(seed)
    assert env.state.certificates == [None]
    while not state.terminated:
        action = (rng.random(env.action_space.n) + 0.02 * info["action_mask"]).argmax()  # some are illegal
        (observation, reward, _, _, info), state = env.step(action), env.game.step(state, [action])
        assert np.array_equal(observation, state.observation[0]) and reward == state.reward
        assert observation in env.observation_space and observation[64] == info["cost"]
    assert env.step(8)[1:3] == (0, True)
    [certificate] = env.state.certificates
    assert [certificate] == state.certificates and certificate.verify().at_most >= info["best_known"]


def test_the_observation_decides_the_mask_the_reward_and_the_next_observation(env_id):
    game = knotgym.make(env_id, simplify=False)
    state = game.init([0], diagram="5_2", best_known=1)
    other = game.step(game.step(game.init([1], diagram="5_2"), [0]), [1])  # up, then down
    assert (state.best_known, other.best_known) == (1, -1)
    first, second = (game.expand(each)[0] for each in (state, other))
    for name in "observation", "action_mask", "reward", "terminated":
        assert np.array_equal(getattr(first, name), getattr(second, name))


def test_the_simplification_follows_the_seed(env_id):
    game = knotgym.make(env_id)
    state = game.init([0, 0, *range(1, 20)], diagram="10_100")
    after = game.step(state, [np.flatnonzero(state.action_mask[0])[-1]] * len(state))
    assert after.diagrams[0] == after.diagrams[1] and len(set(after.diagrams)) > 2
    assert (after.size <= state.size).all()


def test_the_invariants_are_reginas_and_outlast_dynnikovs_moves(env_id):
    game = knotgym.make(env_id, invariants=True, simplify=False)
    state = wandered(game, 60, 40)
    components, _, log_determinants = (before := state.observation[:, -3:]).T
    for diagram, count, logarithm in zip(state.diagrams, components, log_determinants, strict=True):
        link = regina.Link.fromPD(diagram.to_pd())
        link.simplify()
        jones = link.jones()  # in the square root of t
        value = sum(jones[k].longValue() * 1j ** (k % 4) for k in range(jones.minExp(), jones.maxExp() + 1))
        assert (count, round(2**logarithm) - 1) == (link.countComponents(), abs(value))
    assert env_id == UNKNOTTING or 0 < (log_determinants == 0).mean() < 1
    player = RandomPlayer("exchange", "translate", seed=1)
    for _ in range(30):
        state = player(game, state)
        assert np.array_equal(state.observation[:, -3:], before)
    assert game.init([0], diagram="3_1").observation[0, -3:].tolist() == [1, -2, 2]


def test_the_tiers_hold_each_knot_of_the_table_once(env_id):
    table = load_knotinfo()
    ranges = table.unknotting_numbers if env_id == UNKNOTTING else table.slice_genera
    parts = [load_knots(env_id, "table", "training"), load_knots(env_id), load_knots(env_id, "open")]
    assert sorted(np.concatenate([part.names for part in parts])) == sorted(table.names[1:])
    assert 0.19 < len(parts[1].names) / (len(parts[0].names) + len(parts[1].names)) < 0.21
    for part, is_open in zip(parts, (False, False, True), strict=True):
        rows = np.isin(table.names, part.names)
        assert np.array_equal(part.diagrams[:, :, :15], table.grids[rows])
        assert np.array_equal(np.transpose([part.lower, part.best_known]), ranges[rows])
        assert ((part.lower < part.best_known) == is_open).all()


def test_the_hard_knots_differ_and_have_their_values(env_id):
    splits = [load_knots(env_id, "hard", split) for split in ("training", "evaluation")]
    diagrams = [Diagram.from_array(rows) for knots in splits for rows in knots.diagrams]
    assert len({diagram.alexander() for diagram in diagrams}) == 500
    search = knotgym.unknotting_number if env_id == UNKNOTTING else knotgym.slice_genus
    knots = some_knots(env_id, 12, "hard")
    for rows, value in zip(knots.diagrams, knots.best_known.tolist(), strict=True):
        bounds = search(Diagram.from_array(rows), target=value)
        assert bounds.lower == bounds.certificate.verify().at_most == value


def test_starts_are_images_of_the_chosen_knots(env_id):
    knots = some_knots(env_id, 5)
    state = knotgym.make(env_id, generator=KnotStarts(knots)).init(range(60))
    expected = zip(map(Diagram.from_array, knots.diagrams), knots.best_known, strict=True)
    found = zip(state.diagrams, state.best_known, strict=True)
    assert {(d.alexander(), value) for d, value in found} == {(d.alexander(), value) for d, value in expected}
    assert len(set(state.diagrams)) > 50


def test_the_greedy_script_beats_chance_but_not_the_hard_tier(env_id):
    game = knotgym.make(env_id, invariants=True, max_episode_steps=200)

    def score(player, tier):
        return is_optimal(one_try(player, game, some_knots(env_id, 30, tier))).mean()

    greedy = GreedyPlayer(4, seed=0)
    assert score(greedy, "table") > 0.5 > max(score(RandomPlayer(seed=0), "table"), score(greedy, "hard"))
    with pytest.raises(ValueError, match="invariants=True"):
        one_try(greedy, knotgym.make(env_id), some_knots(env_id, 1))


def test_an_agent_with_predict_is_scored_by_one_try(env_id):
    agent = SimpleNamespace(predict=lambda _, action_masks: (RandomAgent(0).choose_any(action_masks), None))
    last = one_try(as_player(agent), knotgym.make(env_id, max_episode_steps=3), some_knots(env_id, 9))
    assert (last.truncated | last.terminated).all() and not last.illegal_action.any()
    assert last.best_known.tolist() == some_knots(env_id, 9).best_known.tolist()


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ({"tier": "easy"}, {}, "tier must be one of table, hard, open"),
        ({"tier": "hard", "max_size": 19}, {}, "size 20 is over max_size=19"),
        ({"reward": "shaped"}, {}, "reward must be one of halving"),
        ({"simplify": "no"}, {}, "simplify must be True or False"),
        ({"generator": {"size": 9}}, {}, "generator must be a function"),
        ({}, {"best_known": 1.5}, "best_known must be an integer"),
        ({}, {"diagram": "braid: 1 1"}, "starts only from knots"),
    ],
)
def test_bad_arguments_are_named(env_id, arguments, options, message):
    with pytest.raises(ValueError, match=message):
        gym.make(env_id, **arguments).reset(options=options)
