"""Users' seeds, actions and options, as arrays that kernels can trust."""

import operator
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit_without_allocation
from knotgym.compiled.rng import as_stream
from knotgym.envs.rules import Actions, Seeds


def checked_seeds(seeds: Any) -> Seeds:
    """A new array, from one seed or a list."""
    if isinstance(seeds, np.ndarray) and seeds.ndim == 1 and seeds.dtype == np.uint64:
        return seeds.copy()
    # Not through numpy, which would round a list with seeds on both sides of 2**63.
    listed = seeds.tolist() if hasattr(seeds, "tolist") else seeds
    return np.array(
        list(map(as_stream, listed if isinstance(listed, list | tuple | range) else [listed])), np.uint64
    )


def checked_action(action: Any, action_count: int) -> int:
    try:
        number = operator.index(action)
    except TypeError:
        raise ValueError(f"an action is a single integer, not {action!r}") from None
    if not 0 <= number < action_count:
        raise ValueError(f"action {number} is out of range: actions run from 0 to {action_count - 1}")
    return number


@jit_without_allocation
def _first_outside(numbers: Actions, bound: int) -> int:
    for index in range(len(numbers)):
        if not 0 <= numbers[index] < bound:
            return index
    return -1


def checked_actions(
    actions: Any, count: int, action_count: int, number_of: Callable[[Any], int] = operator.index
) -> Actions:
    """A new array, with an action in range for each of `count` states."""
    given = np.asarray(actions)
    if given.dtype.hasobject:  # such as Moves
        with suppress(TypeError):
            given = np.array(list(map(number_of, actions)))
    if given.shape != (count,) or (count and given.dtype.kind not in "iu"):
        raise ValueError(f"actions must be integers of shape ({count},), not {given.dtype} {given.shape}")
    numbers = given.astype(np.int64)
    if (env := _first_outside(numbers, action_count)) >= 0:
        raise ValueError(
            f"action {given[env]} of env {env} is out of range: actions run from 0 to {action_count - 1}"
        )
    return numbers


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")


def check_entries(name: str, entries: int, count: int) -> None:
    if entries != count:
        raise ValueError(f"option {name!r} has {entries} entries, for {count} env{'s' * (count != 1)}")


def observations_in(name: str, option: Any, count: int, width: int) -> NDArray[np.int64] | None:
    """An option as a new array [count, width], if it is numbers of the shape [width] or [count, width]."""
    try:
        given = np.asarray(option)
    except ValueError:  # lists of unequal lengths
        return None
    if given.ndim not in (1, 2) or given.shape[-1] != width or given.dtype.kind not in "iuf":
        return None
    if given.ndim == 2:
        check_entries(name, len(given), count)
    with np.errstate(invalid="ignore"):
        numbers = given.astype(np.int64)
    if (numbers != given).any():
        raise ValueError(f"option {name!r} has entries that are not whole: was the observation rescaled?")
    return numbers if given.ndim == 2 else np.tile(numbers, (count, 1))
