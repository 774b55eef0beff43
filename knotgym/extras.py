"""A clear message when a command needs more than the base install."""

from importlib.util import find_spec

_LEARN = ("torch", "lightning_fabric", "safetensors", "sklearn", "matplotlib", "sb3_contrib")


def require_learn_extra() -> None:
    """Call before importing torch or SB3."""
    missing = [module for module in _LEARN if find_spec(module) is None]
    if missing:
        raise ModuleNotFoundError(
            f"this needs knotgym's learn extra ({missing[0]} is missing). "
            'In the checkout, run: pip install ".[learn]"'
        )
