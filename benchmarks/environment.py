"""The sampler and KnotDiagram-v0 against their peers, on one core: `python benchmarks/environment.py`."""

import random
from collections.abc import Callable, Iterator

import GridPythonModule
import gymnasium as gym
import numpy as np
from numpy.typing import NDArray
from timing import best_seconds, print_table, run_python

import knotgym
from knotgym.grid.kinds import KINDS_PER_LINE, actions_of_family

SIZE, MOVES, ENVS = 28, 1000, 1024
Policy = Callable[[NDArray[np.int8], np.random.Generator], NDArray[np.int64]]


def peer_moves_per_second() -> float:
    """GridPythonModule on the same job: random exchanges, counting those that were made."""
    starts = knotgym.sample(4, SIZE, moves=0, seed=0)[0].tolist()

    def scramble() -> None:
        rng = random.Random(0)
        for grid in starts:
            made = 0
            while made < MOVES:
                commute = rng.choice((GridPythonModule.commute_rows, GridPythonModule.commute_columns))
                if moved := commute(grid, rng.randrange(SIZE - 1), interleaving="N"):
                    grid, made = moved, made + 1

    return len(starts) * MOVES / best_seconds(scramble, repeats=3)


def random_policy(masks: NDArray[np.int8], rng: np.random.Generator) -> NDArray[np.int64]:
    return (rng.random(masks.shape, np.float32) + masks).argmax(axis=-1)


def solving_policy(masks: NDArray[np.int8], rng: np.random.Generator) -> NDArray[np.int64]:
    """Destabilise if possible, else exchange at random."""
    max_size = masks.shape[-1] // KINDS_PER_LINE
    preference = 2 * actions_of_family("destabilise", max_size) + actions_of_family("exchange", max_size)
    return random_policy(masks * preference.astype(np.int8), rng)


def vector_steps_per_second(
    policy: Policy, steps: int = 400, env_id: str = "KnotDiagram-v0", **settings: object
) -> float:
    """Record the policy's actions, then time their replay: steps, masks and resets, but no policy."""
    envs = gym.make_vec(env_id, num_envs=ENVS, autoreset_mode="SameStep", **settings)
    rng, info, actions = np.random.default_rng(0), envs.reset(seed=0)[1], []
    for _ in range(steps):
        actions.append(policy(info["action_mask"], rng))
        info = envs.step(actions[-1])[-1]

    def replay() -> None:
        envs.reset(seed=0)
        for batch in actions:
            envs.step(batch)

    return steps * ENVS / best_seconds(replay)


def single_steps_per_second(env_id: str, steps: int = 10_000, **settings: object) -> float:
    """The same for one env under a random policy."""
    env = gym.make(env_id, **settings)
    env.action_space.seed(0)
    info, actions = env.reset(seed=0)[1], []
    for _ in range(steps):
        actions.append(int(env.action_space.sample(info.get("action_mask"))))
        _, _, terminated, truncated, info = env.step(actions[-1])
        if terminated or truncated:
            info = env.reset()[1]

    def replay() -> None:
        env.reset(seed=0)
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return steps / best_seconds(replay)


def seconds_per_child(parents: int = 256) -> float:
    """Every legal move of hard-tier states, with each child's observation and mask."""
    game = knotgym.make("UnknotHard-v0")
    state = game.init(range(parents))

    def expand() -> tuple[NDArray[np.int16], NDArray[np.int8]]:
        children = game.expand(state)[0]
        return children.observation, children.action_mask

    return best_seconds(expand, repeats=20) / state.action_mask.sum()


def comparisons() -> Iterator[tuple[str, ...]]:
    def row(what: str, ours: float, peer: float, target: str) -> tuple[str, ...]:
        return what, f"{ours:,.0f}", f"{peer:,.0f}", f"{ours / peer:,.1f}x", target

    peer = peer_moves_per_second()
    sampled = 8192 * MOVES / best_seconds(lambda: knotgym.sample(8192, SIZE, MOVES, seed=0, threads=1))
    yield row("`sample`, moves/s, against GridPythonModule", sampled, peer, "10,000x")
    for name, policy in ("random", random_policy), ("solving", solving_policy):
        yield row(
            f"vector env, {name} policy, steps/s, same peer", vector_steps_per_second(policy), peer, "200x"
        )
    single, cart_pole = single_steps_per_second("KnotDiagram-v0"), single_steps_per_second("CartPole-v1")
    yield row("single env, steps/s, against `CartPole-v1`", single, cart_pole, "2x")
    child = f"{1e6 * seconds_per_child():.2f} µs"
    yield "`expand`, a child with its observation and mask", child, "", child, "0.3 µs"
    first_step = "import gymnasium, knotgym; e = gymnasium.make('KnotDiagram-v0'); e.reset(); e.step(0)"
    ours = best_seconds(lambda: run_python("-c", first_step), repeats=3)
    imports = best_seconds(lambda: run_python("-c", "import gymnasium, numba"), repeats=3)
    what = "import, make, reset, step, against importing gymnasium and numba"
    yield what, f"{ours:.2f} s", f"{imports:.2f} s", f"{ours - imports:+.2f} s", "+1 s"


if __name__ == "__main__":
    print_table(("what", "knotgym", "peer", "result", "target"), comparisons())
