"""Edits of a word, until it is in a task's class."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from knotgym.envs.rules import Actions, Flags, Frame, Info, Masks, Rules, Seeds
from knotgym.words import Task
from knotgym.words.edits import edit_and_mask, legal_edits, play_edits
from knotgym.words.patterns import Letters, pattern_keys, patterns_of

_FRAME_PIXELS = 320
_SHAPE = ("length", "alphabet", "choices", "fresh")


class WordPosition(NamedTuple):
    words: Letters
    patterns: Letters
    distances: NDArray[np.int64]
    streams: Seeds  # for fresh letters


@dataclass(frozen=True)
class WordRules(Rules[WordPosition]):
    """The sizes are kept here, since a task's attributes can be assigned to."""

    length: int
    alphabet: str
    choices: int = field(repr=False)
    task_name: str
    task_settings: tuple[tuple[str, Any], ...]
    task: Task = field(compare=False, repr=False)

    @classmethod
    def of(cls, task: Task) -> "WordRules":
        length, alphabet, choices = task.checked_shape()
        settings = tuple(
            (name, value)
            for name, value in vars(task).items()
            if isinstance(value, str | int | float) and not name.startswith("_") and name not in _SHAPE
        )
        return cls(length, alphabet, choices, type(task).__qualname__, settings, task)

    @property
    def action_count(self) -> int:
        return self.length * self.choices

    def observation_space(self) -> Box:
        return Box(0, self.choices - 2, (self.length,), np.int16)

    def distances(self, patterns: Letters) -> NDArray[np.int64]:
        distances = np.asarray(self.task.distance(patterns.copy()))
        if distances.shape != (len(patterns),) or distances.dtype.kind not in "iub":
            raise ValueError("the task's distance must return one integer for each pattern")
        return distances.astype(np.int64)

    def position_of(self, words: Any, streams: Seeds, source: str) -> WordPosition:
        """From a user's array of places in the alphabet. `source` begins the error."""
        words, shape = np.array(words, order="C"), (len(streams), self.length)
        if words.shape != shape or not ((words >= 0) & (words < len(self.alphabet))).all():
            raise ValueError(f"{source} places in its alphabet, of shape {shape}")
        words = words.astype(np.int16, copy=False)
        patterns = patterns_of(words)
        return WordPosition(words, patterns, self.distances(patterns), streams)

    def play(self, position: WordPosition, actions: Actions, ended: Flags) -> tuple[NDArray[Any], Flags]:
        words, patterns, distances, streams = position
        illegal = play_edits(words, patterns, ended, streams, actions, self.choices, len(self.alphabet))
        progress = distances - self.distances(patterns)
        distances -= progress
        return progress, illegal

    def ending(self, position: WordPosition) -> tuple[Flags, Flags]:
        solved = np.logical_not(position.distances)
        return solved, solved.copy()

    def observations(self, position: WordPosition) -> Letters:
        return position.patterns.copy()

    def masks(self, position: WordPosition) -> Masks:
        return legal_edits(position.patterns, self.choices, len(self.alphabet))

    def describe(self, position: WordPosition) -> Info:
        return {"distance": position.distances.copy()}

    def keys(self, position: WordPosition) -> NDArray[np.uint64]:
        return pattern_keys(position.patterns)

    def render(self, position: WordPosition, index: int, mode: str) -> Frame:
        """The word, or its equality matrix: dark where two positions hold the same letter."""
        if mode == "ansi":
            return self.task.to_text(position.words[index : index + 1].copy())[0]
        pixels = position.patterns[index, np.arange(_FRAME_PIXELS) * self.length // _FRAME_PIXELS]
        return np.where((pixels[:, None] == pixels)[..., None], (31, 58, 95), 255).astype(np.uint8)


class WordShortcut:
    """Its point is a position of one word."""

    def __init__(self, rules: WordRules) -> None:
        self.rules, self.action_count, self.alphabet_size = rules, rules.action_count, len(rules.alphabet)

    def point_of(self, position: WordPosition) -> WordPosition:
        return position

    def position_of(self, point: WordPosition) -> WordPosition:
        return point

    def step(self, point: WordPosition, action: int, ended: bool) -> tuple[WordPosition, Letters, int, Info]:
        words, patterns, streams = point.words.copy(), point.patterns.copy(), point.streams.copy()
        mask = np.zeros(self.action_count, np.int8)
        illegal = edit_and_mask(words, patterns, ended, streams, action, self.alphabet_size, mask)
        distances = self.rules.distances(patterns)
        distance = distances.item()
        after, progress = WordPosition(words, patterns, distances, streams), point.distances.item() - distance
        info = {
            "action_mask": mask,
            "distance": distance,
            "is_success": not distance,
            "illegal_action": illegal,
        }
        return after, patterns[0].copy(), progress, info
