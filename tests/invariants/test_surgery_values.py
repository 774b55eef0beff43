from hypothesis import given
from oracles import link_diagrams

from knotgym.grid.actions import allows_surgery, make_surgery
from knotgym.grid.kinds import CROSS, DEATH
from knotgym.grid.move_sets import SLICING, UNKNOTTING
from knotgym.invariants.determinant import _FINGERPRINT_POINT, fingerprint
from knotgym.invariants.surgery_values import new_cofactors, prepare, value_after


@given(link_diagrams(max_size=16))
def test_each_value_is_the_fingerprint_after_that_surgery(diagram):
    grid, size = diagram._to_grid(), diagram.size
    work = new_cofactors(size, int(_FINGERPRINT_POINT))
    is_singular = prepare(grid, size, work) > 0
    assert is_singular == (fingerprint(grid, size) == 0)
    for kind in () if is_singular else range(CROSS, DEATH):
        for line in range(size):
            if allows_surgery(grid, size, kind, line, UNKNOTTING.bits | SLICING.bits):
                after = grid.copy()
                make_surgery(after, size, kind, line)
                assert value_after(after, size, (kind - CROSS) % 2, line, work) == fingerprint(after, size)
