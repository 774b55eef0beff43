"""What a step earns."""

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from knotgym.compiled.jit import jit_inline, jit_without_allocation
from knotgym.envs.rules import Flags


class Weights(NamedTuple):
    """For each step, for each unit of progress (which is negative if the step regresses), and for success."""

    step: float = 0.0
    progress: float = 0.0
    success: float = 0.0


REWARDS = {
    "shaped": Weights(step=-0.1, progress=1.0),
    "step": Weights(step=-1.0),
    "sparse": Weights(success=1.0),
}

# A name, weights, or a function of the states before and after.
Reward: TypeAlias = str | Mapping[str, float] | Sequence[float] | Callable[[Any, Any], ArrayLike]


def weights_of(reward: object, named: Mapping[str, Weights]) -> Weights:
    if isinstance(reward, str) and reward in named:
        return named[reward]
    values: Any = reward
    if isinstance(reward, Mapping) and reward.keys() <= set(Weights._fields):
        values = Weights(**reward)
    if (
        not isinstance(values, tuple | list | np.ndarray)
        or len(values) != len(Weights._fields)
        or not all(isinstance(value, Real) and math.isfinite(value) for value in values)
    ):
        raise ValueError(
            f"reward must be one of {', '.join(named)}, finite weights for {', '.join(Weights._fields)}, "
            f"or a function of the states before and after, not {reward!r}"
        )
    return Weights(*map(float, values))


@jit_inline
def earned(weights: tuple[float, ...], moved: bool, progress: float, success: bool) -> float:
    per_step, per_progress, per_success = weights
    return per_step * moved + per_progress * progress + per_success * success


@jit_without_allocation
def score(
    weights: tuple[float, ...],
    step_limit: int,
    had_ended: Flags,
    had_succeeded: Flags,
    progress: NDArray[Any],
    terminated: Flags,
    success: Flags,
    rewards: NDArray[np.float64],
    steps: NDArray[np.int64],
    truncated: Flags,
) -> None:
    """Count the step, and fill in `rewards` and `truncated`.

    An episode that had ended gets that ending again, and earns nothing. But a start at its goal is paid for
    success on its first step.
    """
    for index in range(len(steps)):
        steps[index] += 1
        truncated[index] = steps[index] >= step_limit
        if had_ended[index]:
            terminated[index], success[index] = True, had_succeeded[index]
        paid = not had_ended[index] or steps[index] == 1
        rewards[index] = earned(weights, not had_ended[index], progress[index], success[index]) if paid else 0
