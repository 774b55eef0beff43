"""Script an agent: destabilise if you can, else favour the exchanges that shorten edges.

From this folder, `python -m agents.evaluate --agents greedy script_an_agent:shorten` compares it in full.
"""

import numpy as np

from agents.episodes import median_moves, play, solve_rate
from agents.interface import FunctionAgent
from agents.scripted import GreedyAgent
from knotgym import Diagram, Move
from knotgym.envs.tiers import load_pool

rng = np.random.default_rng(0)


def length(diagram: Diagram) -> int:
    """Of all the edges, each measured the shorter way round the torus."""
    gaps = np.abs(np.diff([diagram.to_array(), diagram.dual().to_array()], axis=1))
    return int(np.minimum(gaps, diagram.size - gaps).sum())


def shorten(observation: np.ndarray, action_mask: np.ndarray) -> Move:
    diagram = Diagram.from_array(observation)
    moves = [Move.from_action(action) for action in np.flatnonzero(action_mask)]
    if shrinking := [move for move in moves if move.kind.startswith("destabilise")]:
        return shrinking[0]
    exchanges = [move for move in moves if move.kind.startswith("exchange")] or moves
    return min(exchanges, key=lambda move: length(diagram.apply(move)) - 3 * rng.gumbel())


def main(count: int = 50) -> None:
    diagrams = load_pool("medium").diagrams[:count]
    for name, agent in (("greedy", GreedyAgent(seed=0)), ("shorten", FunctionAgent(shorten))):
        episodes = play(agent, diagrams, "UnknotMedium-v0")
        print(f"{name}: {solve_rate(episodes):.0%} solved, in a median of {median_moves(episodes):g} moves")


if __name__ == "__main__":
    main()
