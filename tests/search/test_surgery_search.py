import numpy as np

from knotgym import Diagram
from knotgym.search import surgery_solver


def test_paths_stay_short_however_long_the_search(monkeypatch):
    frontiers, new_frontier = [], surgery_solver.new_frontier
    monkeypatch.setattr(
        surgery_solver, "new_frontier", lambda *args: frontiers.append(new_frontier(*args)) or frontiers[-1]
    )
    rows = Diagram.from_name("7_4").to_array()
    assert surgery_solver.cheapest_path(rows, False, 1, 1, np.uint64(0), 0.1, lambda: False).cost == 2
    nodes, depths = frontiers[-1].nodes, [0]
    for parent in nodes["parent"][1 : np.flatnonzero(nodes["lines"])[-1]]:
        depths.append(depths[parent] + 1)
    assert nodes["visits"].max() > 1000
    assert max(depths) <= 32
