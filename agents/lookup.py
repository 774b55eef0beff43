"""From what a user types to an agent."""

import pkgutil
from collections.abc import Callable
from pathlib import Path

from agents.interface import FunctionAgent, Predictor
from agents.scripted import GreedyAgent, RandomAgent, RuleAgent, SimplifierAgent

SCRIPTED: dict[str, Callable[[int | None], Predictor]] = {
    "random": RandomAgent,
    "greedy": GreedyAgent,
    "rule": RuleAgent,
    "simplifier": SimplifierAgent,
}
BUILT_IN = (*SCRIPTED, "untrained", "unknotter")


def find_agent(name: str, seed: int | None = None) -> Predictor:
    """A built-in agent, a run folder or weights file, or `module:callable`.

    The callable is a `function(observation, action_mask) -> action`, an object with SB3's `predict`, or
    a class of either.
    """
    if name in SCRIPTED:
        return SCRIPTED[name](seed)
    if name in BUILT_IN or Path(name).exists():
        from agents import pretrained  # only these need torch

        return pretrained.untrained(seed) if name == "untrained" else pretrained.load(name, seed)
    if ":" not in name:
        raise ValueError(
            f"{name} is no run folder, module:callable or built-in agent ({', '.join(BUILT_IN)})"
        )
    try:
        found = pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot load the agent {name}: {error}") from None
    found = found() if isinstance(found, type) else found
    if hasattr(found, "predict"):
        return found
    if not callable(found):
        raise ValueError(
            f"{name} is a {type(found).__name__}: it cannot be called, and has no predict method"
        )
    return FunctionAgent(found)
