"""Checks of a bound's witness that use SnapPy and Regina alone."""

import regina
import snappy
from spherogram.links.bands.search import are_same_link


def changed(pd, index):
    link = regina.Link.fromPD(pd)
    link.change(link.crossing(index))
    return link.pdData()


def is_unknot(pd):
    """The unknot alone has the group Z."""
    return snappy.Link(pd).exterior().fundamental_group().num_relators() == 0


def is_same_knot(pd, other):
    """Up to mirror image: by an isometry or, if they are not hyperbolic, by a shared triangulation."""
    links = snappy.Link(pd), snappy.Link(other)
    for link in links:
        link.simplify("global")
    return are_same_link(*links, tries=100)


def unties(pd, witness):
    for code, index in witness:
        if not is_same_knot(pd, code):
            return False
        pd = changed(code, index)
    return is_unknot(pd)
