"""WordCombinatorics-v0: bring a word into a task's class with few edits.

docs/word-combinatorics.md describes the spaces, rewards and arguments.
"""

import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from knotgym.compiled.rng import draw_seeds
from knotgym.envs.game import Game, Info, States, one_for_each, reward_weights
from knotgym.envs.shell import Shell
from knotgym.envs.single import GameEnv
from knotgym.envs.vector import Flags, GameVectorEnv
from knotgym.words import HardPalindrome, Palindrome, Password, Task
from knotgym.words.edits import legal_edits, play_edits, score_edits
from knotgym.words.patterns import Letters, patterns_of
from knotgym.words.task import Seeds

TASKS = {"palindrome": Palindrome, "palindrome-hard": HardPalindrome, "password": Password}
WORDS, PATTERNS, DISTANCES, STREAMS = range(4)  # the arrays of a state
_MAX_DRAWS = 1000
_FRAME_PIXELS = 320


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


class WordGame(Game):
    """States are words and patterns [envs, length], distances [envs], and streams for fresh letters."""

    option_names = ("word",)

    def __init__(self, task: str | Task = "palindrome", reward: str = "shaped", **settings: Any) -> None:
        self.task = make_task(task, **settings)
        self.weights = reward_weights(reward)
        self.observation_space = Box(0, self.task.fresh - 1, (self.task.length,), np.int16)
        self.action_space = Discrete(self.task.length * self.task.choices)

    def _distances(self, patterns: Letters) -> NDArray[np.int64]:
        distances = np.asarray(self.task.distance(patterns))
        if distances.shape != (len(patterns),) or distances.dtype.kind not in "iub":
            raise ValueError("the task's distance must return one integer for each pattern")
        return distances.astype(np.int64)

    def _states_of(self, words: Letters, streams: Seeds) -> States:
        patterns = patterns_of(words)
        return words, patterns, self._distances(patterns), streams

    def draw(self, seeds: Seeds) -> States:
        """The task's draws as states, whether in its class or not."""
        streams, task = seeds.copy(), self.task
        words = np.array(task.draw(draw_seeds(streams)), np.int16, order="C")
        if words.shape != (len(seeds), task.length) or words.min() < 0 or words.max() >= len(task.alphabet):
            raise ValueError(f"the task must draw places in its alphabet, of shape {len(seeds), task.length}")
        return self._states_of(words, streams)

    def start(self, seeds: Seeds, options: Mapping[str, Any]) -> States:
        if "word" in options:
            words = one_for_each("word", options["word"], len(seeds))
            return self._states_of(self.task.from_text(words), seeds.copy())
        states = self.draw(seeds)
        for _ in range(_MAX_DRAWS):
            solved = np.flatnonzero(states[DISTANCES] == 0)
            if not len(solved):
                return states
            for array, redrawn in zip(states, self.draw(states[STREAMS][solved]), strict=True):
                array[solved] = redrawn
        raise ValueError(f"{_MAX_DRAWS:,} draws in a row were in the task's class already: override its draw")

    def step(self, states: States, actions: NDArray[np.int64]) -> tuple[NDArray[np.float64], Flags, Flags]:
        words, patterns, distances, streams = states
        illegal = play_edits(
            words, patterns, distances, streams, actions, self.task.choices, len(self.task.alphabet)
        )
        rewards, solved = score_edits(distances, self._distances(patterns), *self.weights)
        return rewards, solved, illegal

    def observe(self, states: States) -> tuple[Letters, Info]:
        masks = legal_edits(states[PATTERNS], self.task.choices, len(self.task.alphabet))
        return states[PATTERNS].copy(), {"action_mask": masks, "distance": states[DISTANCES].copy()}

    def observe_one(self, states: States) -> tuple[Letters, Info]:
        masks = legal_edits(states[PATTERNS], self.task.choices, len(self.task.alphabet))
        return states[PATTERNS][0].copy(), {"action_mask": masks[0], "distance": states[DISTANCES].item()}

    def render(self, states: States, index: int, mode: str) -> str | NDArray[np.uint8]:
        """The word, or its equality matrix: dark where two positions hold the same letter."""
        if mode == "ansi":
            return self.task.to_text(states[WORDS][index : index + 1])[0]
        pixels = states[PATTERNS][index, np.arange(_FRAME_PIXELS) * self.task.length // _FRAME_PIXELS]
        return np.where((pixels[:, None] == pixels)[..., None], (31, 58, 95), 255).astype(np.uint8)


class _WordShell(Shell):
    game_type = WordGame
    game: WordGame

    @property
    def task(self) -> Task:
        return self.game.task


class WordCombinatoricsEnv(_WordShell, GameEnv):
    @property
    def word(self) -> str:
        return self.task.to_text(self.states[WORDS])[0]


class WordCombinatoricsVectorEnv(_WordShell, GameVectorEnv):
    @property
    def words(self) -> list[str]:
        return self.task.to_text(self.states[WORDS])
