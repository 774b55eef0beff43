"""Step the environment at random for a long time, and check that no knot changes type and memory stays flat.

Run it with numba's bounds checks on: `NUMBA_BOUNDSCHECK=1 python scripts/soak.py` (needs the dev extra).
"""

import resource

import gymnasium as gym
import numpy as np
import regina
import tyro
from tqdm import trange

from knotgym import KNOT_NAMES, Diagram

ENVS, EPISODE_STEPS = 500, 2000


def jones(diagram: Diagram) -> str:
    link = regina.Link.fromPD(diagram.to_pd())
    link.simplify()
    return str(link.jones()) if link.size() else "1"


def main(steps: int = 10**8, max_size: int = 20) -> None:
    """Actions are uniform over the whole action space, so many are illegal."""
    starts = {"knots": KNOT_NAMES[1:], "symmetry": True}
    envs = gym.make_vec(
        "KnotDiagram-v0", ENVS, max_size=max_size, generator=starts, max_episode_steps=EPISODE_STEPS + 1
    )
    rng, illegal, peaks = np.random.default_rng(0), 0, []
    rounds = max(2, steps // (ENVS * EPISODE_STEPS))
    for seed in trange(rounds):
        envs.reset(seed=seed * ENVS, options={"target_size": 2})  # out of reach, so no episode ends
        before = [jones(diagram) for diagram in envs.diagrams]
        for _ in range(EPISODE_STEPS):
            illegal += envs.step(rng.integers(envs.single_action_space.n, size=ENVS))[-1][
                "illegal_action"
            ].sum()
        if [jones(Diagram(diagram.x, diagram.o)) for diagram in envs.diagrams] != before:
            raise SystemExit(f"a knot changed type in round {seed}")
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
    print(
        f"{rounds * ENVS * EPISODE_STEPS:,} steps, {illegal:,} of them illegal; no Jones polynomial changed"
    )
    print(f"peak memory: {peaks[1]:.0f} MB after 2 rounds, {peaks[-1]:.0f} MB after {rounds}")


if __name__ == "__main__":
    tyro.cli(main)
