"""What each surgery of a diagram would do to its invariants, with no game stepped and nothing simplified."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agents.surgeon.residues import is_square, may_be_slice, may_be_square, whole
from knotgym.compiled.jit import jit, jit_step, jit_without_allocation
from knotgym.compiled.records import Record, record_type
from knotgym.grid.actions import allows_surgery
from knotgym.grid.components import has_linking, label_components
from knotgym.grid.features import torus_distance
from knotgym.grid.kinds import CROSS, SADDLE, action_of
from knotgym.grid.move_sets import SLICING, UNKNOTTING
from knotgym.grid.moves import (
    COLUMNS,
    ROWS,
    Grid,
    Rows,
    X,
    ends,
    following,
    interleave,
    load,
    new_grid,
    share_an_end,
    wrap,
)
from knotgym.grid.surgeries import saddle
from knotgym.invariants.signature import small_signature
from knotgym.invariants.surgery_polynomials import (
    POINTS,
    Circle,
    Reals,
    bases_at,
    interpolate,
    invert,
    new_circle,
    values_after,
)
from knotgym.invariants.surgery_values import Cofactors, new_cofactors, prepare

_SURGERIES = UNKNOTTING.bits | SLICING.bits
_POINT = 31_415_926  # at which a nullity is taken
_LARGEST_FEATURE = 1e30
_FINE_BASES = bases_at((np.arange(32) + 0.5) * np.pi / 32)


def _floats(names: str) -> dict[str, type]:
    return dict.fromkeys(names.split(), np.float32)


# Of the link that a surgery would leave. Whatever a mirror would negate is taken with the signature's sign.
FIELDS = record_type(
    # The surgery's cost, and that with a lower bound on the rest. The norm is the sum of |coefficients|.
    **_floats("cost least_cost components signature determinant norm degree"),
    # `conway` is that polynomial's second coefficient, or the linking number of two components.
    **_floats("is_trivial is_zero passes_fox_milnor is_square has_arf by_3 by_5 conway alternates"),
    **_floats("roots first_root last_root"),  # on the unit circle, where the Levine-Tristram signatures jump
    **_floats("leading second"),  # coefficients
    # Whether the linking form lets one surgery of either sign reach determinant 1, or a square.
    **_floats("reaches_one reaches_minus_one reaches_square reaches_minus_square common_factor"),
    **_floats("twists_passing least_twisted_norm"),  # of the knots that twisting a splitting band gives
    **_floats("old_least_cost old_signature old_determinant old_norm old_degree old_is_zero"),
    **_floats("old_conway old_roots size"),
    **_floats("is_surgery handedness interleaves shorter longer nearer farther smallest_piece tangle"),
    **_floats("least_reach most_reach nearest_corner next_corner"),  # that the two lines have, once they pass
    coefficients=(np.float32, POINTS),
    values=(np.float32, POINTS),
)
FEATURES = FIELDS.itemsize // 4


class Surgeries(NamedTuple):
    """The surgeries worth a look in a batch of diagrams. Each diagram's rows begin with one for itself."""

    firsts: NDArray[np.int64]  # [diagrams]: that row
    owners: NDArray[np.int64]  # [rows], the index of each one's diagram
    actions: NDArray[np.int64]  # [rows], counted from the end, so negative; 0 in a diagram's own row
    rows: NDArray[np.record]  # of FIELDS

    @property
    def features(self) -> NDArray[np.float32]:
        """[rows, FEATURES]"""
        return self.rows.view(np.float32).reshape(-1, FEATURES)


class _Bench(NamedTuple):
    grid: Grid
    circle: Circle
    cofactors: Cofactors
    labels: NDArray[np.int32]  # [3, capacity]: the components of the grid, and two rows to spare
    values: Reals
    coefficients: Reals
    old_coefficients: Reals
    twisted: Reals


@jit_step
def _describe_roots(row: Record, is_even: bool, degree: int, coefficients: Reals) -> None:
    previous = 0.0
    for point, basis in enumerate(_FINE_BASES[int(is_even)]):
        value = 0.0
        for k in range(degree + 1):
            value += basis[k] * coefficients[k]
        if value * previous < 0:
            row.roots, row.first_root, row.last_root = row.roots + 1, row.first_root or point, point
        previous = value


@jit_without_allocation
def _describe_polynomial(row: Record, mirror: int, bench: _Bench) -> None:
    """From the values on the bench, and the row's components and signature."""
    values, coefficients, is_even = bench.values, bench.coefficients, int(row.components) % 2 == 0
    for point in range(POINTS):
        values[point] = min(max(values[point], -_LARGEST_FEATURE), _LARGEST_FEATURE)
    interpolate(values, is_even, coefficients)
    sign, degree = mirror if is_even else 1, 0
    for k in range(POINTS):
        row.values[k], row.coefficients[k] = sign * values[k], sign * coefficients[k]
        row.norm += abs(coefficients[k]) * (2 if k or is_even else 1)
        row.conway += row.coefficients[k] * (2 * k + 1 if is_even else k * k)
        degree = k if coefficients[k] else degree
    _describe_roots(row, is_even, degree, coefficients)
    determinant = abs(whole(values[-1]))
    row.signature *= mirror
    row.determinant, row.degree, row.leading = determinant, degree, row.coefficients[degree]
    row.second = row.coefficients[degree - 1] if degree else 0
    row.is_trivial, row.is_zero, row.alternates = row.norm == 1, row.norm == 0, row.norm == determinant
    row.is_square, row.has_arf = is_square(determinant), determinant % 8 in (3, 5)
    row.by_3, row.by_5 = determinant % 3 == 0, determinant % 5 == 0
    row.passes_fox_milnor = row.components == 1 and may_be_slice(coefficients)


@jit_without_allocation
def _least_cost(row: Record, is_slicing: bool) -> float:
    """A bound on what the link itself will cost. Only a link with the polynomial 0 can bound disks."""
    if row.components > 1:
        return math.ceil((abs(row.signature) + (0 if row.is_zero else row.components - 1)) / 2)
    return max(abs(row.signature) / 2, 1 - (row.passes_fox_milnor if is_slicing else row.is_trivial))


@jit_without_allocation
def _describe_link(row: Record, own: Record, mirror: int, is_slicing: bool, bench: _Bench) -> None:
    _describe_polynomial(row, mirror, bench)
    row.least_cost = row.cost + _least_cost(row, is_slicing)
    row.old_least_cost, row.old_determinant, row.old_is_zero = own.least_cost, own.determinant, own.is_zero
    row.old_norm, row.old_degree, row.size = own.norm, own.degree, own.size
    row.old_conway, row.old_roots = abs(own.conway) if own.components > 1 else own.conway, own.roots


@jit_step
def _describe_linking_form(row: Record, old_value: int) -> None:
    """The diagram is itself one surgery from the result, so its determinant is a value of that form."""
    determinant = whole(row.determinant)
    row.reaches_one, row.reaches_square = may_be_square(old_value, determinant)
    row.reaches_minus_one, row.reaches_minus_square = may_be_square(-old_value, determinant)
    row.common_factor = math.gcd(old_value, determinant) - 1


@jit_step
def _describe_twists(row: Record, bench: _Bench) -> None:
    """By the skein relation, for a knot that a saddle splits."""
    link, twisted = bench.coefficients, bench.twisted
    row.least_twisted_norm = _LARGEST_FEATURE
    for way in -2, -1, 1, 2:
        norm = 0.0
        for k in range(POINTS):
            twisted[k] = bench.old_coefficients[k] + way * ((link[k - 1] if k else -link[0]) - link[k])
            norm += abs(twisted[k]) * (2 if k else 1)
        row.twists_passing += may_be_slice(twisted)
        row.least_twisted_norm = min(row.least_twisted_norm, norm)


@jit_without_allocation
def _way_ahead(grid: Grid, size: int, axis: int, line: int, step: int) -> tuple[int, int]:
    """Past its neighbour: the lines that a line can pass, and those before the first that shares an end."""
    (x, o), other, reach = ends(grid, axis, line), wrap(line + step, size), size
    for passed in range(size - 2):
        other = wrap(other + step, size)
        other_x, other_o = ends(grid, axis, other)
        if interleave(x, o, other_x, other_o):
            reach = min(reach, passed)
        if share_an_end(x, o, other_x, other_o):
            return min(reach, passed), passed
    return 0, size


@jit_step
def _describe_lines(row: Record, grid: Grid, size: int, axis: int, line: int) -> None:
    (x, o), (next_x, next_o) = ends(grid, axis, line), ends(grid, axis, following(line, size))
    lengths = torus_distance(x, o, size), torus_distance(next_x, next_o, size)
    gaps = torus_distance(x, next_x, size), torus_distance(o, next_o, size)
    row.shorter, row.longer, row.nearer, row.farther = min(lengths), max(lengths), min(gaps), max(gaps)
    row.is_surgery, row.interleaves = 1, interleave(x, o, next_x, next_o)
    first = _way_ahead(grid, size, axis, line, 1)
    second = _way_ahead(grid, size, axis, following(line, size), -1)
    row.least_reach, row.most_reach = min(first[0], second[0]), max(first[0], second[0])
    row.nearest_corner, row.next_corner = min(first[1], second[1]), max(first[1], second[1])


@jit_without_allocation
def _component_at(grid: Grid, axis: int, line: int, component_of: NDArray[np.int32]) -> int:
    return component_of[line if axis == ROWS else np.int64(grid[COLUMNS, X, line])]


@jit_without_allocation
def _tangle(grid: Grid, size: int, component: int, component_of: NDArray[np.int32]) -> tuple[int, int]:
    """A component's rows, and its crossings over the others or under them, whichever are fewer."""
    rows = under = over = 0
    for row in range(size):
        (x, o), is_own = ends(grid, ROWS, row), component_of[row] == component
        rows += is_own
        for column in range(min(x, o) + 1, max(x, o)):
            start, stop = ends(grid, COLUMNS, column)
            if min(start, stop) < row < max(start, stop) and is_own != (component_of[start] == component):
                under, over = under + is_own, over + (not is_own)
    return rows, min(under, over)


@jit_step
def _may_lead_to_disks(row: Record, size: int, axis: int, line: int, bench: _Bench) -> bool:
    """For a splitting saddle that leaves the polynomial 0. Most cut off a loop that plainly comes away."""
    grid, other, component_of = bench.grid, following(line, size), bench.labels[1]
    saddle(grid, axis, line, other)
    wanted = not has_linking(grid, size, component_of, bench.labels[2])
    if wanted:
        first = _tangle(grid, size, _component_at(grid, axis, line, component_of), component_of)
        second = _tangle(grid, size, _component_at(grid, axis, other, component_of), component_of)
        row.smallest_piece, row.tangle = min(first[0], second[0]), min(first[1], second[1])
        wanted = row.tangle > 0 and (
            row.components == 2 or prepare(grid, size, bench.cofactors) == row.components - 1
        )
    saddle(grid, axis, line, other)
    return wanted


@jit_step
def _new_signature(signature: int, old_value: int, value: int, handedness: int) -> int:
    """The value at t = -1 has the sign of (-1) ** ceil(signature / 2). A saddle has no handedness."""
    if old_value == 0 or value == 0:
        return signature
    if handedness:
        return signature + 2 * handedness * ((old_value > 0) != (value > 0))
    return signature + (1 if (value > 0) == ((signature + 2) // 2 % 2 == 0) else -1)


@jit_without_allocation
def _mirror(signature: int, old_signature: int, handedness: int) -> int:
    return 1 if 100 * signature + 10 * old_signature + handedness >= 0 else -1


@jit_step
def _describe_surgery(
    row: Record, own: Record, signature: int, old_value: int, kind: int, line: int, bench: _Bench
) -> bool:
    """Returns whether it is worth a look. A link that cannot bound disks is only ever joined."""
    grid, size, is_saddle, component_of = bench.grid, int(own.size), kind >= SADDLE, bench.labels[0]
    axis, other = (kind - CROSS) % 2, following(line, size)
    joins = _component_at(grid, axis, line, component_of) != _component_at(grid, axis, other, component_of)
    if own.components > 1 and not (joins or own.is_zero):
        return False
    if own.is_zero:
        bench.values[:] = 0  # not known after a join
    else:
        values_after(grid, size, axis, line, is_saddle, bench.values, bench.circle)
    (x, o), next_x = ends(grid, axis, line), ends(grid, axis, other)[X]
    handedness = 0 if is_saddle else 1 if wrap(next_x - x, size) < wrap(o - x, size) else -1
    new_signature = _new_signature(signature, old_value, whole(bench.values[-1]), handedness)
    mirror = _mirror(new_signature, signature, handedness)
    row.cost, row.components = joins or not is_saddle, own.components + is_saddle * (-1 if joins else 1)
    row.signature, row.old_signature, row.handedness = new_signature, mirror * signature, mirror * handedness
    _describe_link(row, own, mirror, is_saddle, bench)
    _describe_lines(row, grid, size, axis, line)
    if row.is_zero:
        row.least_cost = max(row.cost, own.least_cost)
        return joins or (own.least_cost == 0 and _may_lead_to_disks(row, size, axis, line, bench))
    _describe_linking_form(row, old_value * (mirror if own.components > 1 else int(row.handedness) or 1))
    if is_saddle and own.components == 1:
        _describe_twists(row, bench)
    return True


@jit
def _describe_all(
    diagrams: Rows,
    sizes: NDArray[np.int32],
    is_slicing: bool,
    firsts: NDArray[np.int64],
    actions: NDArray[np.int64],
    rows: NDArray[np.record],
    blank: NDArray[np.record],
) -> int:
    """Returns the number of rows."""
    capacity, polynomials, count = sizes.max(), np.zeros((4, POINTS)), 0
    bench = _Bench(
        new_grid(capacity),
        new_circle(capacity),
        new_cofactors(capacity, _POINT),
        np.empty((3, capacity), np.int32),
        polynomials[0],
        polynomials[1],
        polynomials[2],
        polynomials[3],
    )
    for index, size in enumerate(sizes):
        load(bench.grid, diagrams[index], size)
        invert(bench.grid, size, bench.values, bench.circle)
        firsts[index], actions[count], rows[count] = count, 0, blank[0]
        own, signature, value = rows[count], small_signature(bench.grid, size)[0], whole(bench.values[-1])
        own.components = label_components(bench.grid, size, bench.labels[0])
        own.signature, own.old_signature, own.size = signature, abs(signature), size
        _describe_link(own, own, _mirror(signature, 0, 0), is_slicing, bench)
        for power in range(POINTS):
            bench.old_coefficients[power] = bench.coefficients[power]
        count += 1
        for choice in range(2 * size):
            kind, line = (SADDLE if is_slicing else CROSS) + choice % 2, choice // 2
            if allows_surgery(bench.grid, size, kind, line, _SURGERIES):
                actions[count], rows[count] = action_of(kind, line), blank[0]
                count += _describe_surgery(rows[count], own, signature, value, kind, line, bench)
    return count


def describe_surgeries(diagrams: Rows, sizes: NDArray[np.int32], is_slicing: bool) -> Surgeries:
    """The saddles or the crossing changes of valid padded `diagrams` [count, 2, width]."""
    most = 2 * int(sizes.sum()) + len(sizes)
    firsts, actions, rows = np.empty(len(sizes), np.int64), np.empty(most, np.int64), np.empty(most, FIELDS)
    count = _describe_all(diagrams, sizes, is_slicing, firsts, actions, rows, np.zeros(1, FIELDS))
    owners = np.repeat(np.arange(len(sizes)), np.diff(firsts, append=count))
    return Surgeries(firsts, owners, actions[:count], rows[:count])
