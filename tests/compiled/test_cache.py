import os
import subprocess
import sys

import pytest

HEADER = "from knotgym.compiled.jit import jit\n"
SHOW = "import caller; print(caller.outer(), sum(caller.outer.stats.cache_hits.values()))"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "caller.py").write_text(
        f"{HEADER}from callee import inner\n@jit\ndef outer(): return inner()\n"
    )

    def run(value, before=""):
        """The result, and whether it came from the cache."""
        (tmp_path / "callee.py").write_text(f"{HEADER}@jit\ndef inner(): return {value}\n")
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-c", before + SHOW]
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, check=True, text=True
        ).stdout.split()

    return run


def test_the_cache_serves_until_a_callee_is_edited(run):
    assert [run(1), run(1), run(22)] == [["1", "0"], ["1", "1"], ["22", "0"]]


def test_a_damaged_entry_is_compiled_again(run, tmp_path):
    run(1)
    for entry in tmp_path.glob("cache/knotgym/*/*"):
        entry.write_bytes(entry.read_bytes()[:100])
    assert [run(1), run(1)] == [["1", "0"], ["1", "1"]]


def test_a_full_disk_only_costs_time(run, tmp_path):
    assert run(1, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200)); ") == ["1", "0"]
    assert not list(tmp_path.glob("cache/knotgym/*/*"))


def test_only_our_folders_that_are_long_unused_are_removed(run, tmp_path):
    old, recent, foreign = (tmp_path / "cache/knotgym" / name for name in ("a" * 16, "b" * 16, "notes"))
    for folder in old, recent, foreign:
        (folder / "inner").mkdir(parents=True)
    for folder in old, foreign:
        os.utime(folder, (0, 0))
    run(1)
    assert [folder.exists() for folder in (old, recent, foreign)] == [False, True, True]
