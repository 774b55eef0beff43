"""WordCombinatorics-v0: bring a word into a task's class with few edits.

docs/word-combinatorics.md describes the spaces, rewards and arguments.
"""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from knotgym.compiled.rng import draw_seeds
from knotgym.envs.arguments import check_entries, observations_in
from knotgym.envs.game import Game
from knotgym.envs.rewards import Reward
from knotgym.envs.rules import Seeds
from knotgym.envs.shell import Shell
from knotgym.envs.single import GameEnv
from knotgym.envs.state import State, overwrite
from knotgym.envs.vector import GameVectorEnv
from knotgym.envs.word_rules import WordPosition, WordRules, WordShortcut
from knotgym.words import HardPalindrome, Palindrome, Password, Task

TASKS = {"palindrome": Palindrome, "palindrome-hard": HardPalindrome, "password": Password}
_MAX_DRAWS = 1000


def make_task(task: str | Task, **settings: Any) -> Task:
    """A built-in task by name, with its `length`, `alphabet` or `threshold`; or a `Task`, as it is."""
    if isinstance(task, Task):
        if settings:
            raise ValueError(f"give {', '.join(settings)} to the task's constructor, not to the environment")
        return task
    if not isinstance(task, str) or task not in TASKS:
        raise ValueError(f"task must be a Task or one of {', '.join(TASKS)}, not {task!r}")
    known = inspect.signature(TASKS[task]).parameters
    for name in settings:
        if name not in known:
            raise ValueError(f"the {task} task takes {' and '.join(known)}, not {name}")
    return TASKS[task](**settings)


def draw_words(rules: WordRules, seeds: Seeds) -> WordPosition:
    """The task's draws, whether in its class or not."""
    streams = seeds.copy()
    return rules.position_of(rules.task.draw(draw_seeds(streams)), streams, "the task must draw")


def draw_starts(rules: WordRules, seeds: Seeds) -> WordPosition:
    """For each seed, its first draw that is outside the class."""
    position = draw_words(rules, seeds)
    for _ in range(_MAX_DRAWS):
        solved = (position.distances == 0).nonzero()[0]
        if not len(solved):
            return position
        overwrite(position, solved, draw_words(rules, position.streams[solved]))
    raise ValueError(f"{_MAX_DRAWS:,} draws in a row were in the task's class already: override its draw")


class WordState(State):
    """It has `distance` too. `key` is equal for words with one pattern."""

    _rules: WordRules

    @property
    def words(self) -> list[str]:
        return self._rules.task.to_text(self._position.words.copy())


class WordGame(Game):
    option_names = ("word",)
    state_type = WordState
    _rules: WordRules

    def __init__(
        self,
        task: str | Task = "palindrome",
        reward: Reward = "shaped",
        generator: Callable[[Seeds], Any] | None = None,
        **settings: Any,
    ) -> None:
        rules = WordRules.of(make_task(task, **settings))
        super().__init__(
            rules, reward, getattr(rules.task, "episode_end", None), generator, WordShortcut(rules)
        )

    @property
    def task(self) -> Task:
        return self._rules.task

    def _start(self, seeds: Seeds, options: Mapping[str, Any]) -> WordPosition:
        if "word" in options:
            return self._given(options["word"], seeds)
        if self.generator is None:
            return draw_starts(self._rules, seeds)
        return self._given(self.generator(seeds.copy()), seeds)

    def _given(self, words: Any, seeds: Seeds) -> WordPosition:
        """One word for all or one for each, as text or as places in the alphabet, which a pattern is too."""
        places: Any = observations_in("word", words, len(seeds), self._rules.length)
        if places is None:
            listed = words if isinstance(words, list | tuple | np.ndarray) else [words] * len(seeds)
            check_entries("word", len(listed), len(seeds))
            places = self.task.from_text(listed)
        return self._rules.position_of(places, seeds, "a word must be text, or")


class _WordShell(Shell):
    game_type = WordGame
    _game: WordGame

    @property
    def task(self) -> Task:
        return self._game.task


class WordCombinatoricsEnv(_WordShell, GameEnv):
    @property
    def word(self) -> str:
        return self.state.words[0]


class WordCombinatoricsVectorEnv(_WordShell, GameVectorEnv):
    @property
    def words(self) -> list[str]:
        return self.state.words
