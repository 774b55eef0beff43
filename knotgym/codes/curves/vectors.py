"""Points and directions as tuples, which compiled code keeps in registers."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from knotgym.compiled.jit import jit_inline

Points: TypeAlias = NDArray[np.float64]  # [point, 3]. Edge i leads from point i to the next
Vector: TypeAlias = tuple[float, float, float]

MARGIN = 2.0**-42


@jit_inline
def point(points: Points, index: int) -> Vector:
    return points[np.uintp(index), 0], points[np.uintp(index), 1], points[np.uintp(index), 2]


@jit_inline
def put(points: Points, index: int, vector: Vector) -> None:
    points[index, 0], points[index, 1], points[index, 2] = vector


@jit_inline
def minus(u: Vector, v: Vector) -> Vector:
    return u[0] - v[0], u[1] - v[1], u[2] - v[2]


@jit_inline
def times(u: Vector, factor: float) -> Vector:
    return u[0] * factor, u[1] * factor, u[2] * factor


@jit_inline
def dot(u: Vector, v: Vector) -> float:
    return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]


@jit_inline
def cross(u: Vector, v: Vector) -> Vector:
    return u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]


@jit_inline
def taxicab(u: Vector) -> float:
    """A cheap bound on the length, from above."""
    return abs(u[0]) + abs(u[1]) + abs(u[2])


@jit_inline
def lower(u: Vector, v: Vector) -> Vector:
    return min(u[0], v[0]), min(u[1], v[1]), min(u[2], v[2])


@jit_inline
def upper(u: Vector, v: Vector) -> Vector:
    return max(u[0], v[0]), max(u[1], v[1]), max(u[2], v[2])
