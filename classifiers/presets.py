"""A training command's flags, read on top of a preset or of a stored run."""

import argparse
import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import tyro

from classifiers.settings import Settings

AnySettings = TypeVar("AnySettings", bound=Settings)


def parse_settings(
    model: str, presets: Mapping[str, AnySettings], description: str | None, args: Sequence[str] | None = None
) -> AnySettings:
    """Read flags on top of `--preset NAME`, or on top of the settings of the run that `--resume` names.

    Without either, the preset is "gpu" if there is one and CUDA will be used, and otherwise the first.
    """
    import torch

    from knotgym.learning.resuming import stored_settings

    first = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    first.add_argument("--preset", choices=list(presets))
    first.add_argument("--resume", type=Path)
    first.add_argument("--device", default="auto")
    chosen, flags = first.parse_known_args(args)
    on_gpu = "gpu" in presets and chosen.device != "cpu" and torch.cuda.is_available()
    default = presets[chosen.preset or ("gpu" if on_gpu else next(iter(presets)))]
    if chosen.resume and not chosen.preset:
        default = stored_settings(chosen.resume, model, default)
    if any(flag.partition("=")[0] == "--steps" for flag in flags):
        # A clock that was not typed must not cut them short.
        default = dataclasses.replace(default, minutes=None)
    default = dataclasses.replace(default, resume=chosen.resume)
    description = f"{description}\n\n--preset {{{','.join(presets)}}} sets the defaults of all the flags."
    flags += ["--device", chosen.device]
    return tyro.cli(type(default), default=default, args=flags, description=description)
