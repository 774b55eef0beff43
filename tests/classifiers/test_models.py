import numpy as np
import pytest
import regina
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import knotgym
from classifiers.knots.geometry import crossing_signs, rows_along_knot
from classifiers.knots.trees import MAX_LEVEL, TreeHeads, soften


def draw(count, size, seed, **options):
    return torch.from_numpy(knotgym.sample(count, size, 500, symmetry=True, seed=seed, **options)[0]).long()


def as_link(rows):
    return regina.Link.fromPD(knotgym.Diagram.from_array(rows.numpy()).to_pd())


@settings(max_examples=20)
@given(st.integers(11, 24), st.integers(0, 2**32))
def test_geometry_agrees_with_regina(size, seed):
    diagrams = draw(1, size, seed)
    signs, link = crossing_signs(diagrams), as_link(diagrams[0])
    assert (signs.abs().sum(), signs.sum()) == (link.size(), link.writhe())
    rows, (x, o) = rows_along_knot(diagrams)[0], diagrams[0]
    assert sorted(rows.tolist()) == list(range(size))
    assert torch.equal(x[rows], o[rows.roll(-1)])


@torch.no_grad()
def test_tree_heads_can_express_the_alexander_polynomial():
    t, heads = np.exp(0.9j), TreeHeads(1)
    powers = t ** np.arange(-MAX_LEVEL, MAX_LEVEL + 1)
    heads.crossings[0] = torch.view_as_real(torch.tensor(np.outer([1 - t, 1 - 1 / t], powers)))
    heads.phases[0] = torch.tensor(np.angle(powers))
    diagrams = draw(30, 16, seed=0)
    for rows, output in zip(diagrams, heads(diagrams), strict=True):
        link = as_link(rows)
        link.simplify()
        polynomial = link.alexander()
        value = sum(polynomial[power].longValue() * t**power for power in range(polynomial.degree() + 1))
        assert output.item() == pytest.approx(soften(torch.tensor(abs(value)).log()).item(), abs=1e-3)


@torch.no_grad()
def test_untrained_tree_heads_are_no_invariant():
    torch.manual_seed(0)
    assert TreeHeads(8)(draw(50, 30, seed=0, knots="0_1")).std(0).min() > 0.1
