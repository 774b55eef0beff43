"""The CUDA stream, in numba's simulator, which has to be chosen before numba is imported."""

import os
import subprocess
import sys

import pytest

from knotgym.grid import cuda

SCRIPT = """
import numpy as np
from knotgym.grid import cuda
from knotgym.compiled.rng import spawn_seeds
from knotgym.knots.sample import Scrambler

seeds = spawn_seeds(5, 40)
for settings in [(None, 28, 99, True, False), (None, (12, 70), 50, False, True), ("3_1", 5, 9, True, False)]:
    scrambler = Scrambler(*settings)
    expected, labels = scrambler(seeds)
    diagrams, choices = np.zeros(expected.shape, np.int64), np.zeros(len(seeds), np.int64)
    options = scrambler.min_size, scrambler.moves, scrambler.external, scrambler.symmetry
    cuda.rollouts(scrambler.starts, scrambler.start_sizes, *options, seeds.view(np.int64), diagrams, choices)
    np.testing.assert_array_equal(diagrams, expected)
    np.testing.assert_array_equal(scrambler.labels[choices], labels)
"""


def test_the_kernel_gives_the_cpus_diagrams():
    environment = {**os.environ, "NUMBA_ENABLE_CUDASIM": "1"}
    result = subprocess.run([sys.executable, "-c", SCRIPT], env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(("target", "usable"), [("Built-in", False), ("NVIDIA", True)])
def test_a_toolkit_without_numba_cuda_is_not_enough(target, usable, monkeypatch):
    monkeypatch.setattr(cuda.cuda, "is_available", lambda: True)
    monkeypatch.setattr(cuda.cuda, "implementation", target)
    assert cuda.is_available.__wrapped__() is usable


@pytest.mark.parametrize("count", [1, 64, 129, 2048, 4097, 10**6])
def test_a_launch_covers_its_batch_in_as_many_blocks_as_numba_wants(count):
    blocks, threads = cuda.launch_shape(count)
    assert blocks >= 128 and threads <= 32
    assert 0 <= blocks * threads - count < blocks
