from collections import Counter

import gymnasium as gym
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import knotgym
from agents import swaps
from agents.episodes import mean_moves, play, solve_rate
from agents.interface import moves_of
from agents.scripted import RuleAgent
from knotgym import Diagram, Move
from knotgym.envs.tiers import load_pool


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(3, 12), st.integers(0, 1000))
def test_a_charge_counts_the_swaps_of_two_lines_since_the_last_removal(size, seed):
    diagram = Diagram.from_array(knotgym.sample(1, size, 100, knots="0_1", seed=seed)[0][0])
    rng, memories = np.random.default_rng(seed), swaps.new_memories(1, size)
    lines, swapped = {}, Counter()

    def pair(move):
        order = lines.setdefault(move.kind, list(range(diagram.size)))
        return move.kind, frozenset((order[move.line], order[(move.line + 1) % diagram.size]))

    for _ in range(60):
        found = moves_of(diagram.to_array().reshape(1, -1))
        moves = [Move.from_action(action) for action in found.actions]
        charged = swaps.charges(memories, found.sizes, found.owners, found.actions)
        assert charged.tolist() == [1.5 * swapped[pair(move)] for move in moves]
        weights = np.array([1 if "exchange" in move.kind else 0.05 for move in moves])
        move = moves[rng.choice(len(moves), p=weights / weights.sum())]
        swaps.remember(memories, found.sizes, np.array([move.action]))
        swapped[pair(move)] += 1
        order, after = lines[move.kind], (move.line + 1) % diagram.size
        order[move.line], order[after] = order[after], order[move.line]
        if "destabilise" in move.kind:
            lines, swapped = {}, Counter()
        diagram = diagram.apply(move)


def test_memory_ends_the_circles_of_a_sure_agent():
    class Sure(RuleAgent):
        def act(self, observations, masks, deterministic):
            return super().act(observations, masks, True)

    diagrams = load_pool("hard", "training").diagrams[:20]
    forgetful, remembering = (play(Sure(memory=memory), diagrams, max_moves=500) for memory in (False, True))
    assert solve_rate(forgetful) < solve_rate(remembering) == 1
    assert mean_moves(remembering) < mean_moves(play(RuleAgent(0), diagrams))


def test_an_episode_is_the_same_alone_in_a_shuffled_batch_and_taking_turns():
    def trails(batches):
        envs = [gym.make("UnknotExpert-v0") for _ in range(4)]
        seen, agent, made = (
            [env.reset(seed=seed) for seed, env in enumerate(envs)],
            RuleAgent(memory=True),
            [],
        )
        for step in range(80):
            for batch in batches(step):
                observations, masks = [seen[i][0] for i in batch], [seen[i][-1]["action_mask"] for i in batch]
                actions, _ = agent.predict(observations, action_masks=masks, deterministic=True)
                for index, action in zip(batch, actions, strict=True):
                    seen[index] = envs[index].step(action)
                    made.append((index, step, action))
        return sorted(made)

    together = trails(lambda step: [np.roll(range(4), step)])
    assert together == trails(lambda step: [[0], [1], [2], [3]])
    assert together[:80] == trails(lambda step: [[0]])


def test_abandoned_episodes_are_forgotten():
    agent, game = RuleAgent(0, memory=True), knotgym.make("UnknotMedium-v0")
    for first in range(0, 3000, 500):
        state = game.init(range(first, first + 500))
        agent.predict(state.observation, action_masks=state.action_mask)
    assert 500 < len(agent._episodes._by_diagram) <= 1024 + 500
