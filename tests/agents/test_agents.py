from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

import knotgym
from agents import pretrained
from agents.episodes import mean_moves, median_moves, play, solve_rate
from agents.lookup import BUILT_IN, find_agent
from agents.scripted import GreedyAgent, RandomAgent, SimplifierAgent
from knotgym import Diagram, Move
from knotgym.envs.tiers import load_pool
from knotgym.envs.wrappers import TokenObservation


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize("moves", ["all", "internal+strict"])
def test_agents_make_legal_moves_and_repeat_with_their_seed(name, moves):
    def trail():
        env = gym.make("KnotDiagram-v0", moves=moves, generator={"knots": "5_2", "size": 12})
        agent, (observation, info) = find_agent(name, seed=1), env.reset(seed=0)
        for _ in range(30):
            action, _ = agent.predict(observation, action_masks=info["action_mask"])
            assert info["action_mask"][action]
            observation, _, solved, _, info = env.step(action)
            yield action
            if solved:
                break

    assert list(trail()) == list(trail())


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_diagram_with_no_exchange_still_gets_a_legal_move(name):
    [episode] = play(find_agent(name, 0), [Diagram.from_name("3_1")], max_moves=5, target_size=2, max_size=5)
    assert (episode.solved, episode.final_size, len(episode.actions)) == (False, 5, 5)
    assert episode.actions.max() < 4


def test_a_knot_is_solved_at_its_arc_index():
    diagrams, labels = knotgym.sample(30, 9, moves=5, knots=["0_1", "3_1", "4_1"], seed=0)
    episodes = play(GreedyAgent(0), diagrams)
    assert solve_rate(episodes) == 1
    sizes = {knotgym.KNOT_NAMES[label]: each.final_size for label, each in zip(labels, episodes, strict=True)}
    assert sizes == {"0_1": 2, "3_1": 5, "4_1": 6}
    assert {episode.final_size for episode in play(GreedyAgent(0), diagrams, target_size=7)} == {7}


def test_play_takes_wrappers_and_tells_an_end_from_a_success():
    def destabilise(observations, action_masks):
        assert observations["features"].shape[1:] == (20, 8)
        by_token = action_masks[:, 4:].reshape(len(action_masks), 20, 6)
        return 4 + (by_token * [1, 2, 0, 0, 0, 0]).reshape(len(by_token), -1).argmax(1), None

    agent, unknots = SimpleNamespace(predict=destabilise), knotgym.sample(5, 6, 0, knots="0_1", seed=0)[0]
    episodes = play(agent, unknots, "UnknotEasy-v0", wrappers=[TokenObservation])
    assert [(episode.solved, len(episode.actions)) for episode in episodes] == [(True, 4)] * 5
    episodes = play(GreedyAgent(0), unknots, task=lambda state: (state.steps == 2, False))
    assert [(episode.solved, len(episode.actions)) for episode in episodes] == [(False, 2)] * 5


def test_random_is_uniform_and_greedy_keeps_its_order():
    env = gym.make("UnknotMedium-v0")
    observation, info = env.reset(seed=0)
    observations, masks = np.tile(observation, (4000, 1)), np.tile(info["action_mask"], (4000, 1))
    counts = np.bincount(
        RandomAgent(0).predict(observations, action_masks=masks)[0], minlength=masks.shape[1]
    )
    assert counts / 4000 == pytest.approx(masks[0] / masks[0].sum(), abs=0.02)
    assert set(GreedyAgent(0).predict(observations, action_masks=masks)[0]) == set(
        np.flatnonzero(masks[0])[4:]
    )
    masks[:, Move("destabilise_column", 3).action] = 1
    assert set(GreedyAgent(0).predict(observations, action_masks=masks)[0]) == {
        Move("destabilise_column", 3).action
    }


def test_the_simplifier_agent_plays_a_certificate():
    diagram = Diagram.from_array(load_pool("hard").diagrams[0])
    [episode] = play(SimplifierAgent(0), [diagram], max_moves=10**5)
    assert (
        episode.actions.tolist() == knotgym.simplify(diagram, seed=0, stabilise=False).certificate.actions()
    )


def test_the_shipped_agent_meets_its_target_and_beats_its_rivals():
    diagrams = load_pool("hard").diagrams[:100]
    trained, rule = (play(find_agent(name, 0), diagrams) for name in ("unknotter", "rule"))
    assert solve_rate(trained) >= 0.95 and median_moves(trained) <= 300
    assert median_moves(trained) < median_moves(rule)
    assert mean_moves(play(pretrained.untrained(0), diagrams[:10])) > 2 * mean_moves(trained)


def test_the_shipped_agent_unties_size_170_and_ignores_padding():
    diagrams = knotgym.sample(2, 170, 20_000, knots="0_1", seed=0)[0]
    tight, roomy = (play(pretrained.load(seed=0), diagrams, max_size=size) for size in (170, 300))
    assert solve_rate(tight) == 1
    assert [episode.actions.tolist() for episode in tight] == [episode.actions.tolist() for episode in roomy]


@pytest.mark.parametrize(
    ("observation", "mask", "message"),
    [
        ([0, 1, 1, 0], None, "pass action_masks"),
        ([0, 1, 1, 0], [1] * 27, r"must have shape \[28\]"),
        ([0, 1, 1], [1] * 28, "expected"),
        ([0, 0, 1, 0], [1] * 28, "not a permutation"),
    ],
)
def test_bad_input_to_predict_is_named(observation, mask, message):
    with pytest.raises(ValueError, match=message):
        pretrained.load().predict(observation, action_masks=mask)
