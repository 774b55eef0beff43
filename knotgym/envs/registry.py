"""The environment ids. Entry points are strings, so registering imports nothing."""

import gymnasium as gym


def _register(env_id: str, entry_point: str, max_episode_steps: int, **kwargs: object) -> None:
    gym.register(
        env_id,
        entry_point=f"knotgym.envs.{entry_point}Env",
        vector_entry_point=f"knotgym.envs.{entry_point}VectorEnv",
        max_episode_steps=max_episode_steps,
        # The environments make these checks themselves, and each wrapper would add a tenth to a step.
        order_enforce=False,
        disable_env_checker=True,
        kwargs=kwargs,
    )


def register_environments() -> None:
    _register("KnotDiagram-v0", "knot:KnotDiagram", 200)
    for tier in ("easy", "medium", "hard", "expert"):
        _register(f"Unknot{tier.title()}-v0", "tiers:Unknot", 1000, tier=tier)
    _register("Unknotting-v0", "surgery:Unknotting", 1000)
    _register("SliceGenus-v0", "surgery:SliceGenus", 1000)
    _register("WordCombinatorics-v0", "word:WordCombinatorics", 100)
