"""From a trained network to an SB3 model that goes on training it."""

from typing import Any

from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import GymEnv
from torch import nn


def maskable_ppo_from(
    network: nn.Module,
    policy: type[MaskableActorCriticPolicy],
    shape: dict[str, Any],
    env: GymEnv | str,
    settings: dict[str, Any],
) -> MaskablePPO:
    """`shape` holds the `policy_kwargs` that build a network like this one, as the policy's `network`."""
    policy_kwargs = settings.get("policy_kwargs", {}) | shape
    model = MaskablePPO(policy, env, **settings | {"policy_kwargs": policy_kwargs})
    model.policy.network.load_state_dict(network.state_dict())  # type: ignore[union-attr]
    return model
