"""Users' diagrams, from an option or a generator, as checked arrays."""

from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from knotgym.envs.arguments import check_entries, observations_in
from knotgym.grid.moves import PADDING
from knotgym.grid.validity import LinkError
from knotgym.knots.diagram import stack
from knotgym.knots.parse import parse

# Valid padded rows [count, 2, width], and their sizes.
Stack = tuple[NDArray[np.int32], NDArray[np.int32]]


def generated_diagrams(diagrams: Any, count: int) -> Stack:
    rows, sizes = _knots(diagrams.copy() if isinstance(diagrams, np.ndarray) else diagrams)
    if len(sizes) != count:
        raise ValueError(f"the generator returned {len(sizes)} diagrams for {count} seeds")
    return rows, sizes


def given_diagrams(name: str, option: Any, count: int, max_size: int) -> Stack:
    """One knot for all envs, or one for each: as a `Diagram`, a code or an observation."""
    first, depth = option, 0
    while depth < 2 and not isinstance(first, str) and _length(first):
        first, depth = first[0], depth + 1
    if depth and not _is_wide_grid(option, max_size):
        observations = observations_in(name, option, count, 2 * max_size)
        if observations is not None:
            return _knots(observations.reshape(count, 2, max_size))
    # A PD code or a grid is a list too, but of lists of numbers.
    if depth == 0 or isinstance(first, Number):
        rows, sizes = _knots([parse(option, links=True)])
        return rows.repeat(count, axis=0), sizes.repeat(count)
    check_entries(name, len(option), count)
    return _knots([parse(code, links=True) for code in option])


def checked_integers(name: str, option: Any, count: int, least: int, most: int) -> NDArray[np.int32]:
    checked = np.empty(count, np.int32)
    if type(option) is int and least <= option <= most:
        checked.fill(option)
        return checked
    given = np.asarray(option)
    if given.shape in ((), (count,)) and given.dtype.kind in "iu":
        values = given.ravel().tolist()
        if not values or least <= min(values) <= max(values) <= most:
            checked[:] = given
            return checked
    raise ValueError(
        f"{name} must be an integer from {least} to {most:,}, or one for each env, not {given.tolist()!r:.60}"
    )


def _length(option: Any) -> int:
    """Of a list, an array or a tensor; 0 for all else."""
    return len(option) if isinstance(option, list | tuple) or getattr(option, "ndim", None) else 0


def _is_wide_grid(option: Any, max_size: int) -> bool:
    """Whether two rows as wide as observations are x and o. No observation is so large, or lacks an o."""
    if len(option) != 2 or _length(option[0]) != 2 * max_size:
        return False
    x = option[0]
    return isinstance(x[0], Number) and (x[max_size] == PADDING or max(x) >= max_size)


def _knots(diagrams: Any) -> Stack:
    """Links are refused here and not by `parse`, whose advice, `links=True`, is no use to an env."""
    try:
        return stack(diagrams)
    except LinkError as error:
        raise LinkError(f"this environment starts only from knots: {error}") from None
