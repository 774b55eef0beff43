"""Monte Carlo tree search, as in AlphaZero, on a batch of diagrams at once.

The shipped network gives priors and values. Each simulation adds a leaf to every tree, with one `game.step`.
"""

import numpy as np
import torch
import tyro

import knotgym
from agents import pretrained
from agents.episodes import mean_moves, play
from agents.interface import moves_of
from agents.unknotter.ppo import DISCOUNT, MOVES_PER_LINE
from knotgym import Diagram, Game, State
from knotgym.envs.tiers import load_pool

EXPLORATION, SHARPNESS = 16.0, 4  # chosen on the training pool
agent = pretrained.load("unknotter", seed=0)


@torch.inference_mode()
def assess(state: State) -> tuple[np.ndarray, np.ndarray]:
    """Priors [states, actions] and values [states]."""
    moves = moves_of(state.observation)
    scores, values = agent.network(moves)
    logits = torch.full(state.action_mask.shape, -torch.inf)
    logits[moves.owners, moves.actions] = scores
    return logits.softmax(1).numpy(), values[:, 0].numpy() * ~state.terminated


def visit_counts(game: Game, roots: State, simulations: int) -> np.ndarray:
    """[roots, actions]. Node `simulation * len(roots) + tree` is what a simulation adds to a tree."""
    count, nodes = len(roots), roots
    shape = (simulations + 1) * count, game.action_space.n
    priors, visits, totals, children = np.zeros(shape), np.zeros(shape), np.zeros(shape), np.full(shape, -1)
    values = np.zeros(len(priors))
    priors[:count], values[:count] = assess(roots)

    def choose(at: np.ndarray) -> np.ndarray:
        means = np.where(visits[at] > 0, totals[at] / np.maximum(visits[at], 1), values[at, None])
        bonus = priors[at] * np.sqrt(1 + visits[at].sum(1, keepdims=True)) / (1 + visits[at])
        return np.where(priors[at] > 0, means + EXPLORATION * bonus, -np.inf).argmax(1)

    for simulation in range(1, simulations + 1):
        parents, actions, path = np.arange(count), np.zeros(count, int), []
        trees = np.arange(count)  # those still on their way down
        while len(trees):
            actions[trees] = choose(parents[trees])
            path.append((trees, parents[trees], actions[trees]))
            below = children[parents[trees], actions[trees]]
            trees = trees[below >= 0]
            parents[trees] = below[below >= 0]
        leaves, new = game.step(nodes[parents], actions), simulation * count + np.arange(count)
        nodes, children[parents, actions] = State.concatenate([nodes, leaves]), new
        priors[new], values[new] = assess(leaves)
        returns = values[new]
        for trees, at, chosen in reversed(path):
            returns[trees] = nodes.reward[children[at, chosen]] + DISCOUNT * returns[trees]
            visits[at, chosen] += 1
            totals[at, chosen] += returns[trees]
    return visits[:count]


def solve(diagrams: list[Diagram], simulations: int = 32, max_moves: int = 1000) -> list[list[int]]:
    """The moves played from each diagram. They are sampled, since a sure policy can go round in a circle."""
    reward = {"step": -1, "progress": MOVES_PER_LINE}  # which the network's values predict
    game = knotgym.make("UnknotMedium-v0", max_size=max(diagram.size for diagram in diagrams), reward=reward)
    state, live = game.init(range(len(diagrams)), diagram=diagrams), np.arange(len(diagrams))
    rng, played = np.random.default_rng(0), [[] for _ in diagrams]
    for _ in range(max_moves):
        state, live = state[~state.terminated], live[~state.terminated]
        if not len(live):
            break
        visits = visit_counts(game, state, simulations)
        actions = (visits**SHARPNESS / rng.exponential(size=visits.shape)).argmax(1)
        state = game.step(state, actions)
        for diagram, action in zip(live, actions.tolist(), strict=True):
            played[diagram].append(action)
    return played


def main(count: int = 32, simulations: int = 32) -> None:
    diagrams = list(map(Diagram.from_array, load_pool("medium").diagrams[:count]))
    searched, alone = np.mean(list(map(len, solve(diagrams, simulations)))), mean_moves(play(agent, diagrams))
    print(f"{searched:.1f} moves on average by tree search, {alone:.1f} by the agent alone")


if __name__ == "__main__":
    tyro.cli(main)
