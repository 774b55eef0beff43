"""Answers from programs that we did not write, and diagrams to ask them about."""

import functools

import numpy as np
import regina
from database_knotinfo import link_list
from hypothesis import strategies as st

from knotgym import Diagram


def jones(knot, mirrored=False):
    """Regina's Jones polynomial of a Diagram or of a PD code with labels from 1, as text."""
    link = regina.Link.fromPD(knot.to_pd() if isinstance(knot, Diagram) else knot)
    if link.isEmpty():
        return "1"
    if mirrored:
        link.reflect()
    link.simplify()
    return str(link.jones())


@functools.cache
def knotinfo():
    """KnotInfo's rows by name, the unknot first."""
    return {row["name"]: row for row in link_list()[1:]}


@functools.cache
def linkinfo():
    """LinkInfo's rows by name, one for each orientation."""
    return {row["name"]: row for row in link_list(proper_links=True)[1:]}


@st.composite
def link_diagrams(draw, max_size=10):
    """Any diagram, of one component or more."""
    size = draw(st.integers(2, max_size))
    rows, columns = (draw(st.permutations(range(size))) for _ in range(2))
    x, o, first = [0] * size, [0] * size, 0
    while first < size:
        last = first + draw(st.integers(2, 6))
        last = size if last >= size - 1 else last
        for step in range(first, last):
            x[rows[step]], o[rows[step]] = columns[step], columns[step - 1 if step > first else last - 1]
        first = last
    return Diagram(x, o, links=True)


@st.composite
def diagrams(draw, max_size=9):
    """Any knot diagram: visit the rows in one order and the columns in another."""
    size = draw(st.integers(2, max_size))
    rows, columns = (draw(st.permutations(range(size))) for _ in range(2))
    x, o = [0] * size, [0] * size
    for step, row in enumerate(rows):
        x[row], o[row] = columns[step], columns[step - 1]
    return Diagram(x, o)


def on_the_lattice(diagram):
    """Unit steps along the grid, with the columns one level above the rows."""
    corners, row = [], 0
    for _ in range(diagram.size):
        x, o = diagram.x[row], diagram.o[row]
        corners += [(o, -row, 1), (o, -row, 0), (x, -row, 0), (x, -row, 1)]
        row = diagram.o.index(x)
    edges = zip(np.array(corners), np.roll(corners, -1, axis=0), strict=True)
    return np.vstack([np.linspace(a, b, abs(b - a).sum(), endpoint=False).round() for a, b in edges]).astype(
        int
    )
