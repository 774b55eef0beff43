"""Play WordCombinatorics-v0's baselines; time it, the tensor and the CNN's first layer, on one thread.

Also score the shortcuts on long hard palindromes.
The peers are the definition in plain Python, Gymnasium's SyncVectorEnv and torch's dense convolution.
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby

import gymnasium as gym
import numpy as np
import torch
from timing import best_seconds, print_table

from classifiers.words.data import task_data
from classifiers.words.first_layer import first_layer_in_torch, first_layer_on_cpu
from classifiers.words.inputs import Layout
from classifiers.words.scores import score
from knotgym.envs.word import TASKS
from knotgym.envs.word_stream import labelled_words
from knotgym.words import HardPalindrome, combinatorics

GENERATOR = np.random.default_rng(1)


def plain_python(word: str) -> dict[tuple[str, str], Counter[str]]:
    """The products of non-empty subwords, by walking each diagonal."""
    subwords = {word[start:end] for end in range(len(word) + 1) for start in range(end)}
    products = {(lam, mu): Counter[str]() for lam in subwords for mu in subwords}
    for (lam, mu), product in products.items():
        for shift in range(1 - len(mu), len(lam)):
            diagonal = zip(lam[max(shift, 0) :], mu[max(-shift, 0) :], strict=False)
            for matching, cells in groupby(diagonal, lambda cell: cell[0] == cell[1]):
                letters = [letter for letter, _ in cells]
                product["".join(letters) if matching else ""] += 1 if matching else len(letters)
    return products


def random_words(count: int, length: int) -> list[str]:
    return ["".join(word) for word in GENERATOR.choice(list("abcdefghijklmnop"), (count, length))]


def tensor_rows() -> Iterator[tuple[str, float]]:
    for count, length in ((1000, 5), (100, 20), (3, 40), (1, 64)):
        words = random_words(count, length)
        seconds = best_seconds(lambda words=words: [combinatorics(word).nnz for word in words], 2)
        yield f"`combinatorics`, {length} letters out of 16", seconds / count
    yield (
        "the definition in plain Python, 20 letters",
        best_seconds(partial(plain_python, *random_words(1, 20)), 1),
    )


def environment_rows() -> Iterator[tuple[str, float]]:
    for name, count, mode in (("`make_vec`", 1024, None), ("`SyncVectorEnv`", 16, "sync")):
        envs = gym.make_vec("WordCombinatorics-v0", count, vectorization_mode=mode)
        envs.reset(seed=0)
        actions = [envs.action_space.sample() for _ in range(200)]
        seconds = best_seconds(lambda envs=envs, actions=actions: [envs.step(row)[1] for row in actions], 2)
        yield f"an env's step in {name} of {count:,}", seconds / count / len(actions)
    yield (
        "a word of `labelled_words`",
        best_seconds(partial(labelled_words, "palindrome", 20_000, 0)) / 20_000,
    )


def first_layer_rows() -> Iterator[tuple[str, float]]:
    layout, layer = Layout(20, 20, aligned=False, normalised=False), torch.nn.Conv2d(211, 32, 3)
    words = GENERATOR.integers(16, size=(2, 20), dtype=np.int16)
    images = [layout.image(layout.subwords(word), 210) for word in words]
    dense = torch.from_numpy(np.array([combinatorics(word).to_dense(211) for word in words], np.float32))
    forwards = {
        "numba": partial(first_layer_on_cpu, images, 210, layer.weight, layer.bias),
        "`embedding_bag`": partial(first_layer_in_torch, images, 210, layer.weight, layer.bias),
        "dense": lambda: torch.max_pool2d(layer(dense.permute(0, 3, 1, 2)), 2).relu(),
    }
    for name, forward in forwards.items():
        seconds = best_seconds(lambda forward=forward: forward().sum().backward(), 3)
        yield f"first layer, forward and backward for a 20-letter word: {name}", seconds / len(words)


def baseline_rows(episodes: int = 1000) -> Iterator[list[str]]:
    for task in TASKS:
        envs = gym.make_vec("WordCombinatorics-v0", episodes, task=task)
        row = [f"`{task}`"]
        for scripted in (False, True):
            patterns, info = envs.reset(seed=0)
            edits = np.full(episodes, np.inf)
            for step in range(1, envs.spec.max_episode_steps + 1):
                mask = info["action_mask"]
                at_random = (GENERATOR.random(mask.shape) * mask).argmax(axis=1)
                patterns, _, solved, _, info = envs.step(
                    envs.task.policy(patterns) if scripted else at_random
                )
                edits[solved] = np.minimum(edits[solved], step)
            row.append(f"{np.isfinite(edits).mean():.1%}")
        yield [*row, f"{edits.mean():.2f}"]


def shortcut_rows() -> Iterator[list[str]]:
    """Rules that learn nothing, on the test words of `compare --task palindrome-hard --max-length 100`."""
    data = task_data(HardPalindrome(100), 2, 1000, seed=0)
    rules = {
        "the first and last letters are equal": lambda word: word[0] == word[-1],
        "each letter occurs an even number of times": lambda word: not any(word.count(c) % 2 for c in word),
        "the word equals its reverse": lambda word: word == word[::-1],
    }
    for name, rule in rules.items():
        found = score(np.array(list(map(rule, data.test.words)), np.int64), data.test.labels, data.classes)
        yield [name, *(f"{figure:.1%}" for figure in (found.balanced_accuracy, *found.recall.values()))]


if __name__ == "__main__":
    print_table(["rule", "balanced accuracy", "recall of others", "of palindromes"], shortcut_rows())
    print()
    print_table(["task", "random legal edits solve", "the script solves", "its mean edits"], baseline_rows())
    print()
    torch.set_num_threads(1)
    timings = (row for rows in (tensor_rows, environment_rows, first_layer_rows) for row in rows())
    print_table(["work", "CPU ms"], ([name, f"{1000 * seconds:.4g}"] for name, seconds in timings))
