"""Tune the scripted rule's weights by the cross-entropy method, so that the network has a fair rival."""

import json
from statistics import geometric_mean

import numpy as np
import tyro

from agents.episodes import Episode, play
from agents.scripted import RuleAgent
from knotgym.envs.tiers import load_pool, tier_id

FIRST_GUESS = {
    "relative_open_cost": 12.0,
    "relative_opening_cost": 3.0,
    "relative_best_key_gain": 1.0,
    "key_gain": 2.0,
    "key_loss": -2.0,
    "key_freed": 1.0,
    "key_spoilt": -1.0,
    "opens": 1.0,
    "closes": -2.0,
    "loosens": 1.0,
    "tightens": -1.0,
    "ties": -0.3,
    "new_links": -0.5,
    "new_length": -0.5,
    "new_nearness": 0.5,
    "frees_across": 0.3,
}


def _typical_moves(episodes: list[Episode]) -> float:
    """The geometric mean, which one unlucky episode sways less than it does the mean."""
    return geometric_mean(len(episode.actions) for episode in episodes)


def main(generations: int = 14, population: int = 24, diagrams: int = 96) -> None:
    """Print the weights that need the fewest moves on the hard tier's training pool.

    Args:
        generations: Rounds of sampling weights and keeping the best quarter.
        population: Weights sampled in a round.
        diagrams: How many each of them plays; new ones each round.
    """
    rng, pool = np.random.default_rng(0), load_pool("hard", "training").diagrams
    centre = np.array(list(FIRST_GUESS.values()))
    spread = np.abs(centre) * 0.5 + 0.3
    for _ in range(generations):
        starts, trials = rng.choice(pool, diagrams), rng.normal(centre, spread, (population, len(centre)))
        rules = [RuleAgent(0, dict(zip(FIRST_GUESS, trial, strict=True)), 1) for trial in trials]
        moves = np.array([_typical_moves(play(rule, starts, tier_id("hard"))) for rule in rules])
        best = trials[np.argsort(moves)[: -(-population // 4)]]
        # Measuring the spread from the old centre keeps it from collapsing while the centre still moves.
        centre, spread = best.mean(axis=0), 0.5 * spread + 0.5 * np.sqrt(((best - centre) ** 2).mean(axis=0))
        print(f"moves: best {moves.min():.1f}, median {np.median(moves):.1f}", flush=True)
    print(json.dumps(dict(zip(FIRST_GUESS, centre.round(2).tolist(), strict=True))))


if __name__ == "__main__":
    tyro.cli(main)
