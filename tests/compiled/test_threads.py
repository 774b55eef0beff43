import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from knotgym.compiled.threads import run_in_chunks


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
