"""Given a trainer's module and flags, run it, and kill it halfway through its third checkpoint."""

import os
import runpy
import signal
import sys
from pathlib import Path

replace, written = Path.replace, []


def replace_or_die(partial, target):
    written.append(target.name)
    if written.count("checkpoint.safetensors") == 3:
        os.truncate(partial, partial.stat().st_size // 2)
        os.kill(os.getpid(), signal.SIGKILL)
    return replace(partial, target)


if __name__ == "__main__":
    Path.replace = replace_or_die
    runpy.run_module(sys.argv.pop(1), run_name="__main__")
