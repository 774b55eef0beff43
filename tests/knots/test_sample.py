from collections import Counter

import gymnasium as gym
import numpy as np
import pytest
import torch
from oracles import jones
from scipy.stats import chisquare

import knotgym
from knotgym import KNOT_NAMES, Diagram, Move
from knotgym.compiled.rng import spawn_seeds
from knotgym.grid.moves import new_grid
from knotgym.grid.scramble import exchange_randomly, rollout
from knotgym.table.small_knots import ARC_INDICES, TABLE


@pytest.mark.parametrize("external", [True, False])
def test_labels_are_right(external):
    grids, labels = knotgym.sample(150, size=28, external=external, seed=0)
    assert grids.shape == (150, 2, 28)
    assert 30 < len(set(labels)) <= 36
    for grid, label in zip(grids, labels, strict=True):
        assert jones(Diagram(*grid)) == jones(Diagram.from_name(KNOT_NAMES[label]))


def test_symmetry_gives_both_mirror_images():
    grids, labels = knotgym.sample(40, size=(9, 14), knots=["8_19"], symmetry=True, seed=0)
    knot = Diagram.from_name("8_19")
    assert {KNOT_NAMES[label] for label in labels} == {"8_19"}
    assert {jones(Diagram.from_array(grid)) for grid in grids} == {jones(knot), jones(knot.mirror())}
    assert {Diagram.from_array(grid).size for grid in grids} == set(range(9, 15))


@pytest.mark.parametrize("moves", ["all", "internal"])
def test_a_rollout_replays_through_the_environment(moves):
    external = moves == "all"
    grids, labels = knotgym.sample(5, size=28, moves=1000, external=external, seed=3)
    env = gym.make("KnotDiagram-v0", moves=moves, max_episode_steps=2000)
    for seed, grid, label in zip(spawn_seeds(3, 5), grids, labels, strict=True):
        trace = np.empty(28 - ARC_INDICES[label] + 1000, np.int32)
        rollout(new_grid(28), TABLE[:36], ARC_INDICES[:36], 28, 28, 1000, external, False, seed, trace)
        # An unknot starts at its target, so its first stabilisation is made outside the episode.
        env.reset(options={"diagram": Diagram.from_name(KNOT_NAMES[label]).apply(trace[0])})
        assert not any(env.step(action)[-1]["illegal_action"] for action in trace[1:])
        assert env.unwrapped.diagram == Diagram(*grid)


def test_each_exchange_is_uniform_among_the_legal_ones():
    diagram = Diagram(*knotgym.sample(1, size=14, seed=0)[0][0])
    trace, made = np.empty(1, np.int32), Counter()
    for seed in spawn_seeds(0, 4000):
        exchange_randomly(diagram._to_grid(), 14, 1, True, seed, trace)
        made[Move.from_action(trace[0])] += 1
    assert set(made) == {move for move in diagram.legal_moves() if move.kind.startswith("exchange")}
    assert chisquare(list(made.values())).pvalue > 0.001


def test_a_diagram_with_no_exchange_comes_back_as_it_was():
    assert Diagram(*knotgym.sample(1, size=5, knots="3_1")[0][0]) == Diagram.from_name("3_1")


def test_the_seed_alone_decides():
    grids, labels = knotgym.sample(900, seed=7, threads=1)
    for count, threads in (900, 3), (450, 2):
        again = knotgym.sample(count, seed=7, threads=threads)
        assert np.array_equal(again[0], grids[:count])
        assert np.array_equal(again[1], labels[:count])
    assert not {grid.tobytes() for grid in grids} & {g.tobytes() for g in knotgym.sample(900, seed=8)[0]}


class Stream(torch.utils.data.Dataset):
    def __len__(self):
        return 2

    def __getitem__(self, index):
        return knotgym.sample(500, seed=index, threads=2)[0]


def test_forked_data_loaders_work_after_a_kernel_has_run():
    expected = [Stream()[index] for index in range(2)]
    loader = torch.utils.data.DataLoader(Stream(), batch_size=None, num_workers=2, timeout=60)
    assert np.array_equal(np.stack(list(loader)), expected)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"size": 9}, "needs size 10"),
        ({"size": 10**6}, "size must be"),
        ({"size": (20, 15)}, "largest size"),
        ({"moves": -1}, "moves must be"),
        ({"knots": []}, "empty"),
        ({"knots": ["8_22"]}, "no such knot"),
        ({"knots": ["3_1", "[[1,2,3,4]]"]}, "knot 1: "),
        ({"knots": ["7_1", "m7_1"], "balanced": True, "size": 28}, "need size 44"),
        ({"balanced": True, "external": False}, "needs external"),
        ({"balanced": True, "size": 1001}, "size must be"),
        ({"seed": -1}, "seed must be"),
        ({"threads": 0}, "threads must be"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        knotgym.sample(1, **settings)
