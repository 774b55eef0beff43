import subprocess
import sys
from dataclasses import dataclass, replace

import numpy as np
import pytest
import torch

from knotgym.learning.command import learning_command
from knotgym.learning.resuming import open_run_folder, resumed_state, save_run, stored_settings
from knotgym.learning.settings import RunSettings
from knotgym.learning.weights import CHECKPOINT_FILE, load_checkpoint, save_checkpoint


@dataclass(frozen=True, kw_only=True)
class Settings(RunSettings):
    CHANGEABLE = ("steps",)

    steps: int = 1
    sizes: tuple[int, ...] = (1, 2)


def test_a_run_resumes_with_its_own_settings_and_in_its_own_folder(tmp_path):
    first = Settings(sizes=(3,), out=tmp_path)
    assert resumed_state("any", first) is None
    save_run(open_run_folder("any", first), "any", torch.nn.Linear(1, 1), {}, {"settings": first.to_config()})
    again = stored_settings(tmp_path, "any", Settings(resume=tmp_path / CHECKPOINT_FILE))
    assert again.sizes == (3,)
    assert open_run_folder("any", again) == tmp_path
    assert resumed_state("any", replace(again, steps=9)) == {"settings": {"steps": 1, "sizes": [3]}}
    with pytest.raises(ValueError, match=r"this run has sizes \[3\]"):
        resumed_state("any", replace(again, sizes=(4,)))
    with pytest.raises(ValueError, match="does not take: sizes, steps"):
        stored_settings(tmp_path, "any", RunSettings())


def test_checkpoints_keep_nested_state(tmp_path):
    state = {"plain": [1, None, "text", {"tensor": 2.5}], "by number": {3: {"moment": torch.arange(4.0)}}}
    save_checkpoint(tmp_path / "file", "any", state)
    loaded = load_checkpoint(tmp_path / "file", "any")
    assert loaded["plain"] == state["plain"]
    torch.testing.assert_close(loaded["by number"], state["by number"])


def test_running_out_of_memory_is_an_error_without_a_traceback():
    with pytest.raises(SystemExit, match="Unable to allocate"), learning_command():
        np.empty(2**60, np.uint8)


def test_envs_run_folders_and_settings_import_no_torch():
    script = """
import sys, gymnasium, knotgym
import knotgym.learning.command, knotgym.learning.runs, knotgym.learning.settings
specs = [spec for spec in gymnasium.registry.values() if "knotgym" in str(spec.entry_point)]
assert specs
for spec in specs:
    gymnasium.envs.registration.load_env_creator(spec.entry_point)
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
