import itertools

import numpy as np
import regina
import snappy
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import diagrams, jones, link_diagrams

from knotgym import Diagram
from knotgym.codes.drawn_code import draw_rows
from knotgym.codes.pd import pd_darts
from knotgym.passes.lookup import canonical_code, dt_code
from knotgym.passes.sequence import joined, to_pd, trace
from knotgym.passes.tidy import take_apart, tidy_drawing
from knotgym.proofs.factors import _rerouted
from knotgym.table.minimal_diagrams import load_minimal_diagrams


def passes_of(pd):
    return trace(pd_darts(np.array(pd)))


@given(diagrams(max_size=16))
def test_the_summands_are_prime_diagrams_whose_sum_is_the_knot(diagram):
    parts = take_apart(diagram.to_array())
    assert jones(to_pd(joined(parts)).tolist()) == jones(diagram)
    assert all(len(snappy.Link(to_pd(part).tolist()).deconnect_sum()) == 1 for part in parts)


@given(link_diagrams(max_size=14))
def test_tidying_keeps_the_link_and_leaves_regina_no_kink_or_bigon(diagram):
    tidied = Diagram(*tidy_drawing(draw_rows(diagram.to_array())).rows, links=True)
    assert (tidied.components, jones(tidied)) == (diagram.components, jones(diagram))
    link = regina.Link.fromPD(tidied.to_pd())
    assert not any(link.hasR2(crossing) for crossing in link.crossings())


@settings(max_examples=10)
@given(st.sampled_from(["3_1", "4_1", "8_20"]), st.integers(0, 99))
def test_every_rerouting_that_the_checker_allows_keeps_the_knot(name, first):
    (passes,) = take_apart((diagram := Diagram.from_name(name)).to_array())
    sides, allowed = range(2 * len(passes)), 0
    for count, crossings in itertools.product((1, 2), range(4 if len(passes) < 9 else 3)):
        for route in itertools.product(sides, repeat=crossings):
            result = _rerouted(passes, first % len(passes), iter((count, crossings, *route)))
            if result is not None:
                allowed += 1
                assert jones(to_pd(result).tolist()) == jones(diagram)
    assert allowed


@given(st.integers(0, 230_000), st.randoms())
def test_a_code_spells_the_diagram_however_it_is_labelled_and_seen(index, random):
    code = int(load_minimal_diagrams().codes[index])
    link = regina.Link.fromDT(dt_code(code))
    _, is_positive = canonical_code(passes_of(link.pdData()))
    link.rotate() if random.random() < 0.5 else link.reverse()
    pd = link.pdData()
    random.shuffle(pd)
    assert canonical_code(passes_of(pd))[0] == code
    assert canonical_code(passes_of(pd))[1] == is_positive or jones(pd) == jones(pd, mirrored=True)
