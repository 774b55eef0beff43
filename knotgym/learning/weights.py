"""Weights and checkpoints: one safetensors file each, with a versioned JSON header. Loading runs no code."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from knotgym.files.formats import check_format, format_header
from knotgym.files.output import atomic_write

# Version 2 adds a knot model's classes to its weights, and the loss scaler's state to a checkpoint.
# Version 3 of the weights adds kinds of network that earlier releases cannot rebuild from a config.
WEIGHTS_VERSION, CHECKPOINT_VERSION = 3, 2
WEIGHTS_FILE, CHECKPOINT_FILE = "weights.safetensors", "checkpoint.safetensors"

Config = dict[str, Any]
Module = TypeVar("Module", bound=nn.Module)


def _write(path: str | Path, header: Config, tensors: Mapping[str, Tensor]) -> None:
    # Copies, because safetensors refuses tensors that share memory, as an LSTM's do on a GPU.
    copies = {name: tensor.detach().cpu().contiguous().clone() for name, tensor in tensors.items()}
    with atomic_write(path) as file:
        file.write(safetensors.torch.save(copies, {"knotgym": json.dumps(header)}))


def _read(path: Path, kind: str, version: int, models: tuple[str, ...]) -> tuple[Config, dict[str, Tensor]]:
    if not path.is_file():
        raise FileNotFoundError(f"there is no {kind} file at {path}")
    try:
        with safetensors.safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {}).get("knotgym", "null"))
            check_format(header, kind, version, path)
            tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
    except (safetensors.SafetensorError, json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"{path} is truncated, or is not a knotgym {kind} file ({error})") from None
    if header.get("model") not in models:
        raise ValueError(f"{path} holds a {header.get('model')!r} model, not {' or '.join(models)}")
    return header, tensors


def save_weights(path: str | Path, model: str, config: Config, tensors: Mapping[str, Tensor]) -> None:
    """Store a `state_dict`, with the name of its kind of `model` and the JSON `config` that rebuilds it."""
    _write(path, {**format_header("weights", WEIGHTS_VERSION), "model": model, "config": config}, tensors)


def load_weights(
    path: str | Path,
    builders: Mapping[str, Callable[[Config], Module]],
    from_version_1: Callable[[Config], Config] = dict,
) -> tuple[Module, Config]:
    """Rebuild a model from a weights file or a run folder, on the CPU and in evaluation mode.

    `builders` maps each accepted kind of model to the function that makes one from its config.
    `from_version_1` adds what a config of that version lacks.
    """
    path = Path(path, WEIGHTS_FILE) if Path(path).is_dir() else Path(path)
    header, tensors = _read(path, "weights", WEIGHTS_VERSION, tuple(builders))
    try:
        config = from_version_1(header["config"]) if header["version"] == 1 else header["config"]
        with torch.random.fork_rng(devices=[]):
            module = builders[header["model"]](config)
        module.load_state_dict(tensors)
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise ValueError(f"{path} is damaged: its tensors and its config do not fit ({error})") from None
    return module.eval(), config


def save_checkpoint(path: str | Path, model: str, state: Config) -> None:
    """Store nested dicts and lists of tensors and JSON values, such as an optimiser's `state_dict`."""
    tensors: dict[str, Tensor] = {}

    def encode(value: object) -> object:
        if isinstance(value, Tensor):
            name = str(len(tensors))
            tensors[name] = value
            return {"tensor": name}
        if isinstance(value, Mapping):  # as pairs, because JSON would turn integer keys into text
            return {"items": [[key, encode(item)] for key, item in value.items()]}
        return [encode(item) for item in value] if isinstance(value, list | tuple) else value

    header = {**format_header("checkpoint", CHECKPOINT_VERSION), "model": model, "state": encode(state)}
    _write(path, header, tensors)


def load_checkpoint(path: str | Path, model: str) -> Config:
    """The state that `save_checkpoint` stored in a file, or in a run folder. Tuples come back as lists."""
    path = Path(path, CHECKPOINT_FILE) if Path(path).is_dir() else Path(path)
    header, tensors = _read(path, "checkpoint", CHECKPOINT_VERSION, (model,))

    def decode(value: Any) -> Any:
        if not isinstance(value, dict):
            return [decode(item) for item in value] if isinstance(value, list) else value
        return tensors[value["tensor"]] if "tensor" in value else {k: decode(v) for k, v in value["items"]}

    try:
        return dict(decode(header["state"]))
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise ValueError(f"{path} is damaged: its state cannot be read ({error!r})") from None
