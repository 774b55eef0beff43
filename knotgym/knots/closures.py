"""The knots of an open chain, such as a protein."""

from collections import Counter
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from knotgym.checks import check_integer
from knotgym.codes.curves.polygon import random_closures
from knotgym.codes.drawn_code import draw_pd
from knotgym.compiled.rng import as_stream
from knotgym.knots.identify import identify_many

_BATCH = 256


def closure_shares(
    points: ArrayLike,
    count: int = 200,
    seed: int | None = 0,
    *,
    effort: float = 1,
    time_limit: float | None = None,
    threads: int | None = None,
) -> dict[str | None, float]:
    """The share of each knot among random closures of an open chain [n, 3], the commonest first.

    Each closure joins both ends to a random point far away. Names ignore mirror images, and None stands for
    the closures that got no name. The other arguments are those of `identify_many`.
    """
    count = check_integer("count", count, 1, 10**7)
    drawings = map(draw_pd, random_closures(points, count, np.random.default_rng(as_stream(seed))))
    names = Counter[str | None]()
    while batch := list(islice(drawings, _BATCH)):
        results = identify_many(batch, seed, effort=effort, time_limit=time_limit, threads=threads)
        names.update(result.name for result in results)
    return {name: times / count for name, times in names.most_common()}
