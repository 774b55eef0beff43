"""Saving a run so that it can be killed at any moment, and picking it up again."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

import tyro
from torch import Tensor, nn

from knotgym.files.output import remove_partial_files
from knotgym.learning.runs import new_run_folder
from knotgym.learning.settings import RunSettings
from knotgym.learning.weights import (
    CHECKPOINT_FILE,
    WEIGHTS_FILE,
    Config,
    load_checkpoint,
    save_checkpoint,
    save_weights,
)

AnySettings = TypeVar("AnySettings", bound=RunSettings)


def open_run_folder(name: str, settings: RunSettings) -> Path:
    """A new folder, or the resumed run's own, cleared of what it was writing when it was killed."""
    if not (resumed := settings.resume):
        return new_run_folder(name, settings.out)
    folder = resumed if resumed.is_dir() else resumed.parent
    remove_partial_files(folder)
    return folder


def check_finite(tensors: Iterable[Tensor], step: int) -> None:
    if not all(tensor.isfinite().all() for tensor in tensors):
        raise ValueError(f"training diverged before step {step:,}: try a lower --learning-rate")


def save_run(folder: Path, model: str, module: nn.Module, config: Config, state: Config) -> None:
    """Write the weights with their `config`, and a checkpoint of `state`, whose "settings" are the run's."""
    # The checkpoint comes last: whenever the run is killed, the weights are at least as new.
    save_weights(folder / WEIGHTS_FILE, model, config, module.state_dict())
    save_checkpoint(folder / CHECKPOINT_FILE, model, state)


def stored_settings(run: Path, model: str, defaults: AnySettings) -> AnySettings:
    """A run's settings. Those that are newer than its checkpoint come from `defaults`."""
    return defaults.with_config(load_checkpoint(run, model)["settings"])


def parse_flags(
    defaults: AnySettings, model: str, args: Sequence[str] | None, description: str | None
) -> AnySettings:
    """A command's settings. With --resume, the flags apply on top of that run's own."""
    settings = tyro.cli(type(defaults), args=args, default=defaults, description=description)
    if not settings.resume:
        return settings
    return tyro.cli(type(defaults), args=args, default=stored_settings(settings.resume, model, defaults))


def resumed_state(model: str, settings: RunSettings) -> Config | None:
    """The checkpoint that `settings.resume` names, if any, provided that `settings` continue it."""
    if not settings.resume:
        return None
    state = load_checkpoint(settings.resume, model)
    settings.check_continues(state["settings"])
    return state
