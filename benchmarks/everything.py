"""Time each feature through each interface, at the usual size and at ten times it (needs the dev extra).

`python benchmarks/everything.py` prints CPU time on one thread. `--seed` draws other inputs, and `--only`
picks interfaces.
"""

import json
import os
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Literal

import gymnasium as gym
import numpy as np
import torch
import tyro
from environment import random_policy, single_steps_per_second, solving_policy, vector_steps_per_second
from sb3_contrib import MaskablePPO
from timing import best_seconds, cpu_clock, print_table, run_python

import classifiers
import knotgym
from agents import pretrained
from agents.vec_env import NativeVecEnv
from knotgym import Diagram
from knotgym.grid.tokens import tokens
from knotgym.knots.diagram import _shrunk

Timings = Iterator[tuple[str, float]]
SIZE, WORD_LENGTH = 30, 6  # ten times each is still within every limit


def scrambled(count: int, scale: int, seed: int) -> list[Diagram]:
    """Table knots of any of the 250 types, mixed much more deeply than the training stream's."""
    size = SIZE * scale
    grids, _ = knotgym.sample(count, size, 20 * size**2, knots=knotgym.KNOT_NAMES, symmetry=True, seed=seed)
    return [Diagram.from_array(grid) for grid in grids]


def knot_settings(scale: int) -> dict[str, object]:
    return {"max_size": 40 * scale, "generator": {"size": SIZE * scale}}


def time_each(work: Callable[..., object], inputs: list) -> float:
    return best_seconds(lambda: [work(each) for each in inputs], repeats=2) / len(inputs)


def python(scale: int, seed: int) -> Timings:
    diagrams = scrambled(100 // scale, scale, seed)
    codes = [diagram.to_pd() for diagram in diagrams]
    words = np.random.default_rng(seed).integers(16, size=(20 // scale, WORD_LENGTH * scale)).tolist()
    draw_many = partial(knotgym.sample, 1000, SIZE * scale, seed=seed, threads=1)
    yield "`sample`, a diagram", best_seconds(draw_many) / 1000
    yield "`Diagram(x, o)`", time_each(lambda rows: Diagram(*rows), [(d.x, d.o) for d in diagrams])
    yield "`Diagram.legal_moves`", time_each(Diagram.legal_moves, diagrams)
    yield "`Diagram.apply`", time_each(lambda diagram: diagram.apply(8), diagrams)
    yield "`Diagram.to_pd`", time_each(Diagram.to_pd, diagrams)
    # A diagram remembers its simplification, which a repeat would then skip.
    yield (
        "`Diagram.alexander`",
        time_each(lambda diagram: (_shrunk.cache_clear(), diagram.alexander()), diagrams),
    )
    yield "`parse` of that PD code, as text", time_each(knotgym.parse, list(map(str, codes)))
    yield "`simplify` of that PD code", time_each(knotgym.simplify, codes)
    yield "`identify`", time_each(knotgym.identify, diagrams)
    texts = [knotgym.identify(code).certificate.to_json() for code in codes]
    yield (
        "read and verify a certificate",
        time_each(lambda t: knotgym.Certificate.from_json(t).verify(), texts),
    )
    yield "`words.combinatorics`", time_each(knotgym.words.combinatorics, words)
    classify = partial(classifiers.load("knots").predict, diagrams)
    yield "the shipped classifier, a diagram of a batch", best_seconds(classify, 2) / len(diagrams)


def single_env(scale: int, seed: int) -> Timings:
    yield "knot step", 1 / single_steps_per_second("KnotDiagram-v0", 2000, **knot_settings(scale))
    yield "word step", 1 / single_steps_per_second("WordCombinatorics-v0", 2000, length=WORD_LENGTH * scale)
    for mode in ("ansi", "rgb_array"):
        env = gym.make("KnotDiagram-v0", render_mode=mode, **knot_settings(scale))
        observation, info = env.reset(seed=seed)
        yield f"render as `{mode}`", best_seconds(env.render, 2)
    game, agent = env.unwrapped, pretrained.load("unknotter")
    yield "reset", time_each(lambda _: env.reset(), [None] * 100)
    yield "`get_state` and `set_state`", time_each(lambda _: game.set_state(game.get_state()), [None] * 100)
    choose = partial(agent.predict, action_masks=info["action_mask"])
    yield "the shipped agent's `predict`", time_each(choose, [observation] * 20)


def vector_env(scale: int, seed: int) -> Timings:
    for name, policy in ("random", random_policy), ("solving", solving_policy):
        yield f"knot step, {name} policy", 1 / vector_steps_per_second(policy, 60, **knot_settings(scale))
    words = {"env_id": "WordCombinatorics-v0", "length": WORD_LENGTH * scale}
    yield "word step", 1 / vector_steps_per_second(random_policy, 60, **words)
    observations, info = gym.make_vec("KnotDiagram-v0", 64, **knot_settings(scale)).reset(seed=seed)
    choose = partial(pretrained.load("unknotter").predict, observations, action_masks=info["action_mask"])
    yield "the shipped agent's `predict`, an env", best_seconds(choose, 2) / 64


def stateless(scale: int, seed: int) -> Timings:
    game = knotgym.make("KnotDiagram-v0", **knot_settings(scale))
    state = game.init(range(seed, seed + 40 // scale))
    children = game.expand(state)[0]
    yield "`expand`, a child", best_seconds(partial(game.expand, state)) / len(children)
    for name in "observation", "action_mask", "key":
        seconds = best_seconds(lambda name=name: getattr(children.replace(), name))
        yield f"a state's `{name}`", seconds / len(children)
    yield "a state's `tokens`", best_seconds(partial(tokens, children.observation[:500])) / 500


def sb3(scale: int, seed: int) -> Timings:
    envs = NativeVecEnv("KnotDiagram-v0", 64, **knot_settings(scale))
    envs.reset()
    step = time_each(
        lambda action: (envs.step(np.full(64, action)), envs.env_method("action_masks")), [4] * 50
    )
    yield "`NativeVecEnv` step with masks, an env", step / 64
    model = MaskablePPO("MlpPolicy", envs, n_steps=8, seed=seed)
    yield "MaskablePPO with `MlpPolicy`, a training step", best_seconds(partial(model.learn, 512), 1) / 512


def commands(folder: Path, scale: int, seed: int) -> Iterator[tuple[str, list[str]]]:
    codes = [json.dumps(diagram.to_pd()) for diagram in scrambled(100, scale, seed)]
    one, many, proofs = (str(folder / name) for name in ("one.txt", "many.txt", "proofs.jsonl"))
    Path(one).write_text(codes[0])
    Path(many).write_text("\n".join(codes))
    quietly = ["--threads", "1", "--overwrite"]
    yield "`simplify`, one code", ["simplify", one, *quietly]
    yield "`identify`, 100 codes", ["identify", many, "--certificate", proofs, *quietly]
    yield "`verify`, 100 certificates", ["verify", proofs]
    yield "`draw`, a PNG", ["draw", one, "-o", str(folder / "knot.png"), "--overwrite"]
    yield (
        "`sample`, 10,000 diagrams",
        ["sample", str(folder / "set.npz"), "--size", str(SIZE * scale), *quietly],
    )


def command_line(scale: int, seed: int) -> Timings:
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in commands(Path(folder), scale, seed):
            yield name, best_seconds(partial(run_python, "-m", "knotgym.cli", *arguments), 1)


def first_call(scale: int, seed: int) -> Timings:
    """Each in a new process with an empty cache, so numba compiles."""
    make = f"gym.make('KnotDiagram-v0', **{knot_settings(scale)})"
    for name, code in {
        "make, reset, step": f"env = {make}; env.reset(); env.step(0)",
        "`identify` of a PD code": f"knotgym.identify({scrambled(1, scale, seed)[0].to_pd()})",
        "`words.combinatorics`": f"knotgym.words.combinatorics('abacab' * {scale})",
    }.items():
        with tempfile.TemporaryDirectory() as cache:
            script = f"import gymnasium as gym, knotgym; {code}".encode()
            work = partial(run_python, "-", input=script, env=os.environ | {"NUMBA_CACHE_DIR": cache})
            yield name, timeit.timeit(work, number=1, timer=cpu_clock)


INTERFACES = {
    each.__name__: each for each in (python, single_env, vector_env, stateless, sb3, command_line, first_call)
}


def readable(seconds: float) -> str:
    unit, name = next(
        (unit, name) for unit, name in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")) if unit <= max(seconds, 1e-6)
    )
    return f"{seconds / unit:.3g} {name}"


def main(only: tuple[Literal[*INTERFACES], ...] = tuple(INTERFACES), seed: int = 2027) -> None:
    torch.set_num_threads(1)
    rows = (
        (interface.replace("_", " "), name, readable(usual), readable(tenfold))
        for interface in only
        for (name, usual), (_, tenfold) in zip(
            *(INTERFACES[interface](scale, seed) for scale in (1, 10)), strict=True
        )
    )
    print_table(("interface", "work", "usual size", "ten times"), rows)


if __name__ == "__main__":
    tyro.cli(main)
