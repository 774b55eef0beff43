"""Script an agent for Unknotting-v0 and one for SliceGenus-v0, score them, and check a proof that each made.

A player takes a game and a batch of states, and returns the next states. It may try moves in the game first.
"""

import numpy as np

import knotgym
from agents.surgery import RandomPlayer, is_optimal, one_try
from knotgym.envs.surgery_pools import load_knots

rng = np.random.default_rng(0)


def best_child(game, state, badness):
    """Ties fall at random, so a state with no good surgery wanders until one appears."""
    children, parents, _ = game.expand(state)
    order = np.lexsort((badness(state[parents], children) + rng.random(len(children)) / 2, parents))
    return children[order[np.searchsorted(parents[order], np.arange(len(state)))]]


def unknotter(game, state):
    """Change the crossing that leaves the smallest grid, but wait a while for one that removes two lines."""

    def badness(before, after):
        price = np.maximum(1.5 - before.steps / 40, -1.5)
        return after.size + price * (after.cost - before.cost)

    return best_child(game, state, badness)


def slicer(game, state):
    """Split into links whose determinant is 0, which may bound disks, and else join again at once."""

    def badness(before, after):
        components, signature, log_determinant = after.observation[:, -3:].T
        joins_left = (abs(signature) + (components - 1) * (log_determinant > 0)) / 2
        is_changed = (after.observation[:, -3:] != before.observation[:, -3:]).any(axis=1)
        return after.size - 2 * components + 2 * (after.cost + joins_left) - is_changed * before.steps / 20

    return best_child(game, state, badness)


def main(count: int = 100) -> None:
    for env_id, player in ("Unknotting-v0", unknotter), ("SliceGenus-v0", slicer):
        game = knotgym.make(env_id, invariants=True, moves="no_stabilisation", max_episode_steps=100)
        knots = load_knots(env_id).where(slice(count))
        last, by_chance = (one_try(each, game, knots) for each in (player, RandomPlayer(seed=0)))
        print(f"{env_id}: {is_optimal(last).mean():.0%} optimal, against {is_optimal(by_chance).mean():.0%}")
        index = np.flatnonzero(last.is_success)[-1]
        print(f"  {knots.names[index]} has {last[index].certificates[0].verify()}")


if __name__ == "__main__":
    main()
