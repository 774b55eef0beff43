import itertools
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from hypothesis import given
from oracles import diagrams

import knotgym
from knotgym import Diagram, Move, State
from knotgym.envs.goal import GoalGame

ID = "KnotDiagram-v0"
GAME = knotgym.make(ID, max_size=12)
TREFOIL, KINKED = Diagram.from_name("3_1"), Diagram.from_name("0_1").apply(Move("stabilise_x_nw", 0))


@pytest.mark.parametrize("indices", [2, -1, slice(None, None, -2), [3, 3, 0], [], np.arange(5) % 2 == 0])
def test_a_state_is_indexed_as_its_arrays_are(indices):
    state = GAME.step(GAME.init(range(5)), [8, 0, 100, 9, 4])
    rows = np.atleast_1d(np.arange(5)[indices])
    for each in state[indices], State.concatenate([state[:0], *state[indices]]):
        for name in "observation", "action_mask", "key", "reward", "illegal_action", "size":
            assert np.array_equal(getattr(each, name), getattr(state, name)[rows])


@pytest.mark.parametrize("indices", [5, [0, -6], [True, False], 1.0, (0, 1), [[0]], "size"])
def test_a_bad_index_is_refused(indices):
    with pytest.raises(IndexError):
        GAME.init(range(5))[indices]


def test_a_state_cannot_be_changed():
    state = GAME.init([0])
    with pytest.raises(ValueError, match="read-only"):
        state.size[0] = 1000
    with pytest.raises(AttributeError, match="replace"):
        state.size = np.array([1000])
    rewards = np.ones(1)
    other, rewards[0] = state.replace(reward=rewards), 2
    assert (state.reward, other.reward) == (0, 1)
    with pytest.raises(ValueError, match="finite"):
        state.replace(reward=np.nan)


def test_a_state_goes_only_to_games_with_its_rules():
    state = pickle.loads(pickle.dumps(GAME.init([0])))
    assert knotgym.make(ID, max_size=12, reward="step").step(state, [0]).reward == -1
    others = [{"max_size": 13}, {"max_size": 12, "moves": "strict"}, {"max_size": 12, "game_type": GoalGame}]
    for game in *(knotgym.make(ID, **settings) for settings in others), knotgym.make("WordCombinatorics-v0"):
        for call in game.expand, game.render, lambda state, game=game: game.step(state, [0]):
            with pytest.raises(ValueError, match="another game"):
                call(state)
    with pytest.raises(ValueError, match="another game"):
        State.concatenate([state, knotgym.make("UnknotEasy-v0").init([0])])
    with pytest.raises(TypeError, match="expected a State"):
        GAME.step(state.observation, [0])


def test_seeds_are_exact_and_checked():
    seeds = [1, 2**63 + 1, 2**64 - 1]
    assert GAME.init(seeds).diagrams == [GAME.init(seed).diagrams[0] for seed in seeds]
    for bad in [-1], [0.5], [[1]], "1":
        with pytest.raises(ValueError, match="seed must be"):
            GAME.init(bad)


@pytest.mark.parametrize("reward", ["sparse", lambda before, after: after.is_success])
def test_an_ended_state_stays_and_earns_no_more(reward):
    game = knotgym.make(ID, reward=reward, max_episode_steps=2)
    first = game.step(game.init([0], diagram=KINKED), [Move("destabilise_row", 1)])
    second = game.step(first, [Move("stabilise_x_nw", 0)])
    assert (first.reward, first.terminated, first.truncated) == (1, True, False)
    assert (second.reward, second.is_success, second.truncated, second.size) == (0, True, True, 2)
    assert len(game.expand(first)[0]) == 0


def translations(diagram):
    rows = diagram.to_array()
    shifts = itertools.product(range(diagram.size), repeat=2)
    return [Diagram(*(np.roll(rows, down, axis=1) + right) % diagram.size) for down, right in shifts]


@given(diagrams())
def test_translations_share_a_key(diagram):
    images = translations(diagram)
    assert len(set(knotgym.make(ID).init(range(len(images)), diagram=images).key)) == 1


def test_among_all_small_knots_only_translations_share_a_key():
    knots = []
    for size in range(2, 6):
        for x, o in itertools.product(itertools.permutations(range(size)), repeat=2):
            if all(map(int.__ne__, x, o)) and (diagram := Diagram(x, o, links=True)).components == 1:
                knots.append(diagram)
    classes = {}
    for key, diagram in zip(GAME.init(range(len(knots)), diagram=knots).key, knots, strict=True):
        classes.setdefault(key, []).append(diagram)
    assert all(set(members) == set(translations(members[0])) for members in classes.values())


def test_a_goal_is_observed_and_reached():
    goal = TREFOIL.apply(Move("stabilise_x_ne", 2))
    settings = {"game_type": GoalGame, "max_size": 7, "render_mode": "ansi"}
    env = gym.make(ID, generator=lambda seeds: ([TREFOIL] * len(seeds), [goal] * len(seeds)), **settings)
    check_env(env.unwrapped, skip_render_check=True)
    start, _ = env.reset()
    assert [Diagram.from_array(half) for half in np.split(start, 2)] == [TREFOIL, goal]
    assert env.step(Move("stabilise_x_nw", 2))[1:3] == (0.9, False)
    env = gym.make(ID, **settings)
    for options in {"diagram": start}, {"diagram": TREFOIL, "goal": goal}:
        assert np.array_equal(env.reset(options=options)[0], start)
        assert env.step(Move("stabilise_x_ne", 2))[1:3] == (0.9, True)
    with pytest.raises(ValueError, match="both diagram and goal"):
        env.reset(options={"diagram": TREFOIL})
