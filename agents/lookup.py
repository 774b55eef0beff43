"""From what a user types to an agent."""

import pkgutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from agents.beam import BeamPlayer
from agents.episodes import is_player
from agents.instances import FREE, SURGERY_ENVS
from agents.interface import Agent, FunctionAgent
from agents.scripted import GreedyAgent, RandomAgent, RuleAgent, SimplifierAgent
from agents.shipped import SHIPPED
from agents.surgeon.wandering import WanderAgent
from agents.surgery import GreedyPlayer, RandomPlayer, by_bound, by_invariants, by_size

SCRIPTED: dict[str, Callable[[int | None], Any]] = {
    "random": RandomAgent,
    "greedy": GreedyAgent,
    "rule": RuleAgent,
    "rule-with-memory": lambda seed: RuleAgent(seed, locked_temperature=5, memory=True),
    "simplifier": SimplifierAgent,
}
BUILT_IN = (*SCRIPTED, "untrained", "unknotter")


SURGERY_SCRIPTS: dict[str, Callable[[int | None], Any]] = {
    "random": lambda seed: RandomPlayer(seed=seed),
    "random-surgeries": lambda seed: RandomPlayer("cross", "saddle", seed=seed),
    "by-size": lambda seed: GreedyPlayer(4, seed, by_size),
    "by-bound": lambda seed: GreedyPlayer(4, seed, by_bound(seed)),
    "by-invariants": lambda seed: GreedyPlayer(0, seed, by_invariants),
    "by-invariants-16": lambda seed: GreedyPlayer(16, seed, by_invariants),
    "wanderer": WanderAgent,
}


def built_in(env_id: str) -> tuple[str, ...]:
    return tuple(SURGERY_SCRIPTS) if env_id in SURGERY_ENVS else BUILT_IN


def find_agent(name: str, seed: int | None = None, env_id: str = FREE) -> Any:
    """A built-in or shipped agent, a run folder or weights file, or `module:callable`.

    The callable is a `function(observation, action_mask) -> action`, a `function(game, state) -> state`, an
    object with SB3's `predict`, or a class of one. `NAME@WIDTH` is a beam search that NAME guides.
    """
    guide, _, width = name.rpartition("@")
    if guide and width.isdecimal() and not Path(name).exists():
        agent = find_agent(guide, seed, env_id)
        if env_id in SURGERY_ENVS or not hasattr(agent, "score"):
            raise ValueError(f"{guide} cannot guide a beam, which needs a score for each move of an unknot")
        return BeamPlayer(agent, int(width), seed)
    scripts = SURGERY_SCRIPTS if env_id in SURGERY_ENVS else SCRIPTED
    if name in scripts:
        return scripts[name](seed)
    if name in (*BUILT_IN, *SURGERY_SCRIPTS) and name not in built_in(env_id):
        raise ValueError(f"{name} does not play {env_id}, whose agents are {', '.join(built_in(env_id))}")
    if name in (*BUILT_IN, *SHIPPED) or Path(name).exists():
        from agents import pretrained  # only these need torch

        agent = pretrained.untrained(seed) if name == "untrained" else pretrained.load(name, seed)
        _check_game(name, agent, env_id)
        return agent
    if ":" not in name:
        names = ", ".join(dict.fromkeys([*built_in(env_id), *SHIPPED]))
        raise ValueError(f"{name} is no run folder, module:callable or built-in agent ({names})")
    found = _resolve(name, "agent")
    found = found() if isinstance(found, type) else found
    if hasattr(found, "predict") or is_player(found):
        return found
    if not callable(found):
        raise ValueError(
            f"{name} is a {type(found).__name__}: it cannot be called, and has no predict method"
        )
    return FunctionAgent(found)


def _check_game(name: str, agent: Any, env_id: str) -> None:
    """A trained agent would refuse by itself, but only after the agents before it had played."""
    if isinstance(agent, Agent) and env_id in SURGERY_ENVS:
        raise ValueError(f"{name} does not play {env_id}: it unties unknots")
    if (own := getattr(agent.network, "env_id", env_id)) != env_id:
        raise ValueError(f"{name} does not play {env_id}: it plays {own}")


def find_wrapper(name: str) -> Any:
    """One of `knotgym.envs.wrappers` by its name, or `module:callable`."""
    if ":" not in name and not name.endswith("Observation"):
        raise ValueError(
            f"cannot load the wrapper {name}: name one such as TokenObservation, or module:callable"
        )
    return _resolve(name if ":" in name else f"knotgym.envs.wrappers:{name}", "wrapper")


def _resolve(name: str, what: str) -> Any:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"cannot load the {what} {name}: {error}") from None
