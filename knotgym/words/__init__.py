"""Words up to a renaming of their letters: patterns, the combinatorics tensor, and tasks."""

from knotgym.words.palindrome import HardPalindrome, Palindrome
from knotgym.words.password import Password, password_strength
from knotgym.words.patterns import pattern
from knotgym.words.task import Task
from knotgym.words.tensor import MAX_LENGTH, Combinatorics, combinatorics

__all__ = [
    "MAX_LENGTH",
    "Combinatorics",
    "HardPalindrome",
    "Palindrome",
    "Password",
    "Task",
    "combinatorics",
    "password_strength",
    "pattern",
]
