import numpy as np
import regina
from hypothesis import assume, given
from oracles import diagrams, link_diagrams

from knotgym.grid.actions import allows_surgery, make_surgery
from knotgym.grid.kinds import CROSS, DEATH, SADDLE
from knotgym.grid.move_sets import SLICING, UNKNOTTING
from knotgym.invariants.determinant import fingerprint
from knotgym.invariants.signature import small_signature
from knotgym.invariants.surgery_polynomials import POINTS, interpolate, invert, new_circle, values_after


def values_of(grid, size):
    values, work = np.empty(POINTS), new_circle(size)
    return invert(grid, size, values, work), values, work


@given(diagrams(max_size=18))
def test_regina_agrees_on_a_knots_polynomial(diagram):
    polynomial = regina.Link.fromPD(pd).alexander() if (pd := diagram.to_pd()) else regina.Polynomial([1])
    expected = np.array([int(str(polynomial[power])) for power in range(polynomial.degree() + 1)])
    half, found = sum(expected) * expected[len(expected) // 2 :], np.empty(POINTS)
    assume(len(half) <= POINTS)
    interpolate(values_of(diagram._to_grid(), diagram.size)[1], False, found)
    assert np.trim_zeros(found, "b").tolist() == half.tolist()


@given(link_diagrams(max_size=16))
def test_the_last_value_is_the_determinant_with_the_signatures_sign(diagram):
    grid, size = diagram._to_grid(), diagram.size
    is_regular, values, _ = values_of(grid, size)
    signature, determinant = small_signature(grid, size)
    assert is_regular == (fingerprint(grid, size) != 0)
    assert round(values[-1]) == is_regular * determinant * (-1) ** ((signature + 1) // 2)


@given(link_diagrams(max_size=16))
def test_the_values_after_a_surgery_are_those_of_its_result(diagram):
    grid, size, found = diagram._to_grid(), diagram.size, np.empty(POINTS)
    is_regular, _, work = values_of(grid, size)
    for kind in range(CROSS, DEATH) if is_regular else ():
        for line in range(size):
            if allows_surgery(grid, size, kind, line, UNKNOTTING.bits | SLICING.bits):
                make_surgery(after := grid.copy(), size, kind, line)
                values_after(grid, size, (kind - CROSS) % 2, line, kind >= SADDLE, found, work)
                assert np.allclose(found, values_of(after, size)[1], atol=1e-4)
