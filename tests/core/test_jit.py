import os
import subprocess
import sys


def test_an_edited_callee_is_not_served_from_the_cache(tmp_path):
    header = "from knotgym.grid.jit import jit\n"
    (tmp_path / "caller.py").write_text(
        f"{header}from callee import inner\n@jit\ndef outer(): return inner()\n"
    )
    for value in 1, 22:
        (tmp_path / "callee.py").write_text(f"{header}@jit\ndef inner(): return {value}\n")
        result = subprocess.run(
            [sys.executable, "-c", "import caller; print(caller.outer())"],
            cwd=tmp_path,
            env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")},
            capture_output=True,
            check=True,
        )
        assert int(result.stdout) == value
    assert len(list(tmp_path.glob("cache/**/caller*.nbi"))) == 2
