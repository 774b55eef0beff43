"""Labelled words from WordCombinatorics-v0, for supervised learning."""

import numpy as np
from numpy.typing import NDArray

from knotgym.checks import check_integer
from knotgym.compiled.rng import draw_seeds, spawn_seeds
from knotgym.envs.game import States
from knotgym.envs.word import DISTANCES, PATTERNS, WORDS, WordGame
from knotgym.words import Task
from knotgym.words.patterns import Letters

_MAX_ROUNDS = 100


def _roll_out(game: WordGame, states: States) -> Letters:
    """The words in the class that the scripted policy reaches from `states`."""
    reached = []
    for _ in range(2 * game.task.length):
        solved = states[DISTANCES] == 0
        reached.append(states[WORDS][solved])
        if solved.all():
            break
        states = tuple(array[~solved] for array in states)
        actions = game.task.best_actions(states[PATTERNS])
        if (
            len(actions) != len(states[PATTERNS])
            or not 0 <= actions.min() <= actions.max() < game.action_space.n
        ):
            raise ValueError("the task's best_actions must return one action in range for each pattern")
        game.step(states, actions)
    return np.concatenate(reached)


def labelled_words(
    task: str | Task, count: int, seed: int | None = None
) -> tuple[Letters, NDArray[np.int64]]:
    """Words [count, length] and their labels, which alternate between 0 and 1 (in the task's class).

    Label 0 goes to the environment's starts. Label 1 goes to draws that were in the class already and,
    where those are too few, to the ends of the scripted policy's rollouts from other starts.
    """
    game = WordGame(task)
    half = (check_integer("count", count, 1, 10**8) + 1) // 2
    streams = spawn_seeds(seed, 2 * half)
    outside = game.start(draw_seeds(streams[:half]), {})[WORDS]
    inside = outside[:0]
    for _ in range(_MAX_ROUNDS):
        draws = game.draw(draw_seeds(streams))
        solved_first = np.argsort(draws[DISTANCES] > 0, kind="stable")[: half - len(inside)]
        inside = np.concatenate([inside, _roll_out(game, tuple(array[solved_first] for array in draws))])
        if len(inside) == half:
            break
    else:
        raise ValueError("the scripted policy seldom reaches the task's class: override best_actions or draw")
    np.random.default_rng(streams[0]).shuffle(inside)  # short rollouts end first
    return np.stack([outside, inside], axis=1).reshape(2 * half, -1)[:count], np.arange(count) % 2
