import os
import subprocess
import sys

PROGRAM = """
import gymnasium, knotgym
from knotgym import slice_genus, unknotting_number
env = gymnasium.make("KnotDiagram-v0", generator={"moves": 20})
print(env.reset(seed=0)[0], *env.step(8)[:3], knotgym.sample(2, 12, 20, seed=0))
print(gymnasium.make("WordCombinatorics-v0").reset(seed=0)[0])
for search in unknotting_number, slice_genus:
    print(search("braid: 1 1 2 -1 -3 2 -3").certificate.verify())
print(knotgym.Diagram.from_name("5_2").alexander())
"""


def test_plain_python_gives_the_compiled_results():
    plain, compiled = (
        subprocess.run(
            [sys.executable, "-c", PROGRAM],
            env=os.environ | {"NUMBA_DISABLE_JIT": disabled},
            capture_output=True,
            text=True,
        )
        for disabled in "10"
    )
    assert (plain.returncode, plain.stdout) == (0, compiled.stdout), plain.stderr
    assert "slice genus at most 0" in plain.stdout
