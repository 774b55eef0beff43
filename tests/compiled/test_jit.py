import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from knotgym.compiled.threads import run_in_chunks


def test_an_edited_callee_is_not_served_from_the_cache(tmp_path):
    header = "from knotgym.compiled.jit import jit\n"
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
    assert len(list(tmp_path.glob("cache/knotgym/*/*"))) == 4


def test_an_interrupt_drops_the_chunks_that_are_waiting(monkeypatch):
    submit, submitted, done, released = ThreadPoolExecutor.submit, [], [], threading.Event()

    def interrupted_submit(pool, *job):
        if len(submitted) == 50:
            submitted[-1].add_done_callback(lambda _: released.set())
            raise KeyboardInterrupt
        submitted.append(submit(pool, *job))
        return submitted[-1]

    monkeypatch.setattr(ThreadPoolExecutor, "submit", interrupted_submit)
    with pytest.raises(KeyboardInterrupt):
        run_in_chunks(lambda part: done.append(released.wait(0.5)), count=100, chunk=1, threads=2)
    assert len(done) < 50
