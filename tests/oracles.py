"""Answers from programs that we did not write, and diagrams to ask them about."""

import functools

import regina
from database_knotinfo import link_list
from hypothesis import strategies as st

from knotgym import Diagram


def jones(knot, mirrored=False):
    """Regina's Jones polynomial of a Diagram or of a PD code with labels from 1, as text."""
    link = regina.Link.fromPD(knot.to_pd() if isinstance(knot, Diagram) else knot)
    if link.size() == 0:
        return "1"
    if mirrored:
        link.reflect()
    link.simplify()
    return str(link.jones())


@functools.cache
def knotinfo():
    """KnotInfo's rows by name, the unknot first."""
    return {row["name"]: row for row in link_list()[1:]}


@st.composite
def diagrams(draw, max_size=9):
    """Any knot diagram: visit the rows in one order and the columns in another."""
    size = draw(st.integers(2, max_size))
    rows, columns = (draw(st.permutations(range(size))) for _ in range(2))
    x, o = [0] * size, [0] * size
    for step, row in enumerate(rows):
        x[row], o[row] = columns[step], columns[step - 1]
    return Diagram(x, o)
