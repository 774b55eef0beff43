"""Labelled words from WordCombinatorics-v0, for supervised learning."""

import numpy as np
from numpy.typing import NDArray

from knotgym.checks import check_integer
from knotgym.compiled.rng import draw_seeds, spawn_seeds
from knotgym.envs.arguments import checked_actions
from knotgym.envs.state import taken
from knotgym.envs.word import draw_starts, draw_words, make_task
from knotgym.envs.word_rules import WordPosition, WordRules
from knotgym.words import Task
from knotgym.words.patterns import Letters

_MAX_ROUNDS = 100


def _roll_out(rules: WordRules, position: WordPosition) -> Letters:
    """The words in the class that the scripted policy reaches from `position`."""
    reached = []
    for _ in range(2 * rules.length):
        solved = position.distances == 0
        reached.append(position.words[solved])
        if solved.all():
            break
        position = taken(position, np.flatnonzero(~solved))
        count, chosen = len(position.words), rules.task.best_actions(position.patterns.copy())
        try:
            actions = checked_actions(chosen, count, rules.action_count)
        except ValueError as error:
            message = "the task's best_actions must return one action in range for each pattern"
            raise ValueError(f"{message}: {error}") from None
        rules.play(position, actions, np.zeros(count, np.bool_))
    return np.concatenate(reached)


def labelled_words(
    task: str | Task, count: int, seed: int | None = None
) -> tuple[Letters, NDArray[np.int64]]:
    """Words [count, length] and their labels, which alternate between 0 and 1 (in the task's class).

    Label 0 goes to the environment's starts. Label 1 goes to draws that were in the class already and,
    where those are too few, to the ends of the scripted policy's rollouts from other starts.
    """
    rules = WordRules.of(make_task(task))
    half = (check_integer("count", count, 1, 10**8) + 1) // 2
    streams = spawn_seeds(seed, 2 * half)
    outside = draw_starts(rules, draw_seeds(streams[:half])).words
    inside = outside[:0]
    for _ in range(_MAX_ROUNDS):
        draws = draw_words(rules, draw_seeds(streams))
        solved_first = np.argsort(draws.distances > 0, kind="stable")[: half - len(inside)]
        inside = np.concatenate([inside, _roll_out(rules, taken(draws, solved_first))])
        if len(inside) == half:
            break
    else:
        raise ValueError("the scripted policy seldom reaches the task's class: override best_actions or draw")
    np.random.default_rng(streams[0]).shuffle(inside)  # short rollouts end first
    return np.stack([outside, inside], axis=1).reshape(2 * half, -1)[:count], np.arange(count) % 2
