"""Is a beam search worth its states? Compare it with as many states' worth of tries of its own guide.

`agents/beam.py` is the search, written on a stateless game.
"""

import numpy as np

from agents import pretrained
from agents.beam import BeamPlayer
from agents.episodes import mean_moves
from agents.evaluate import play_benchmark
from agents.instances import load_benchmark


def main(tier: str = "hard", count: int = 10, width: int = 32) -> None:
    agent, benchmark = pretrained.load("unknotter", seed=0), load_benchmark(tier, limit=count)
    searched = play_benchmark(BeamPlayer(agent, width, seed=0), benchmark)
    budget = int(np.mean([episode.states for episode in searched]))
    results = {
        "One try": play_benchmark(agent, benchmark),
        f"The best try within {budget:,} states": play_benchmark(agent, benchmark, budget),
        f"A beam of {width}, which made as many": searched,
    }
    for name, episodes in results.items():
        print(f"{name}: {mean_moves(episodes):.1f} moves")


if __name__ == "__main__":
    main()
