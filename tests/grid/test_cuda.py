"""The CUDA stream, in numba's simulator, which has to be chosen before numba is imported."""

import os
import subprocess
import sys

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
