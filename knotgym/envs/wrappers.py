"""Other views of the observation, for single envs and, in `Vector...` form, for vector envs."""

from collections.abc import Callable, Iterable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.spaces import Box, Dict
from gymnasium.vector import VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space
from gymnasium.wrappers.vector import VectorizeTransformObservation
from numpy.typing import DTypeLike, NDArray

from knotgym.envs.arguments import checked_action, checked_actions
from knotgym.envs.rules import Info, Masks
from knotgym.grid.kinds import SURGERIES, action_count
from knotgym.grid.move import Move
from knotgym.grid.moves import PADDING
from knotgym.grid.tokens import FEATURE_NAMES, NEIGHBOUR_NAMES, Tokens, tokens


class _View:
    """A change of observation that works with or without a batch axis."""

    def space(self, observations: Any, actions: Any) -> gym.Space[Any]:
        raise NotImplementedError

    def view(self, observation: Any, info: Info) -> Any:
        """It may put another "action_mask" in `info`."""
        raise NotImplementedError


def _max_size(what: str, observations: Any, actions: Any) -> int:
    if not isinstance(observations, Box) or len(observations.shape) != 1 or observations.low[0] != PADDING:
        raise ValueError(f"{what} made from a knot env's own observations, not from {observations}")
    # A surgery env's observation goes on after the diagram, with the cost, which is never padding.
    max_size = int(np.cumprod(observations.low == PADDING).sum()) // 2
    has_extras = observations.shape[0] > 2 * max_size
    if actions.n != action_count(max_size) + SURGERIES * max_size * has_extras:
        raise ValueError(f"{what} made for one diagram and its moves, not for {observations} and {actions}")
    return max_size


class _Matrix(_View):
    def space(self, observations: Any, actions: Any) -> Box:
        self._side = _max_size("the matrix is", observations, actions)
        return Box(0, 1, (2, self._side, self._side), np.float32)

    def view(self, observation: Any, info: Info) -> NDArray[np.float32]:
        side = self._side
        columns = observation[..., : 2 * side].reshape(*observation.shape[:-1], 2, side, 1)
        return (columns == np.arange(side, dtype=observation.dtype)).astype(np.float32)


class _Masked(_View):
    mask_dtype: Any

    def space(self, observations: Any, actions: Any) -> Dict:
        return Dict(observations=observations, action_mask=Box(0, 1, (actions.n,), self.mask_dtype))

    def view(self, observation: Any, info: Info) -> dict[str, Any]:
        return {"observations": observation, "action_mask": info["action_mask"].astype(self.mask_dtype)}


class _Tokens(_View):
    unwrapped: Any

    def space(self, observations: Any, actions: Any) -> Dict:
        self._count = count = 2 * _max_size("tokens are", observations, actions)
        self._surgeries = np.arange(action_count(count // 2), actions.n)
        return Dict(
            features=Box(0, 1, (count, len(FEATURE_NAMES)), np.float32),
            neighbours=Box(0, count - 1, (count, len(NEIGHBOUR_NAMES)), np.int64),
        )

    def _tokens(self, observation: NDArray[Any]) -> Tokens:
        if observation.ndim == 1:
            return Tokens(*(part[0] for part in self._tokens(observation[None])))
        made = tokens(observation[:, : self._count])
        if not len(self._surgeries):
            return made
        return made._replace(
            actions=np.hstack([made.actions, np.tile(self._surgeries, (len(observation), 1))])
        )

    def view(self, observation: Any, info: Info) -> dict[str, Any]:
        features, neighbours, actions = self._tokens(observation)
        info["action_mask"] = np.take_along_axis(info["action_mask"], actions, -1)
        return {"features": features, "neighbours": neighbours}

    def _env_actions(self) -> NDArray[np.int64]:
        """[envs, actions]. They are read from the env as it stands, so that `set_state` is followed."""
        return self._tokens(self.unwrapped.state.observation).actions

    def _masks(self) -> Masks:
        return np.take_along_axis(self.unwrapped.state.action_mask, self._env_actions(), -1)


class _SingleView(_View, gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    def __init__(self, env: gym.Env[Any, Any]) -> None:
        gym.utils.RecordConstructorArgs.__init__(self)
        gym.Wrapper.__init__(self, env)
        self.observation_space = self.space(env.observation_space, env.action_space)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        return self.view(observation, info), info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        return self.view(observation, info), reward, terminated, truncated, info


class _VectorView(_View, VectorWrapper):
    def __init__(self, env: VectorEnv) -> None:
        VectorWrapper.__init__(self, env)
        self.single_observation_space = self.space(env.single_observation_space, env.single_action_space)
        self.observation_space = batch_space(self.single_observation_space, env.num_envs)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        observations, info = self.env.reset(seed=seed, options=options)
        return self.view(observations, info), info

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        observations, rewards, terminated, truncated, info = self.env.step(actions)
        for env in np.flatnonzero(info.get("_final_obs", ())):
            final_masks = info["final_info"]["action_mask"]
            final_info = {"action_mask": final_masks[env]}
            info["final_obs"][env] = self.view(info["final_obs"][env], final_info)
            final_masks[env] = final_info["action_mask"]
        return self.view(observations, info), rewards, terminated, truncated, info


class MatrixObservation(_Matrix, _SingleView):
    """A knot diagram as a picture: float32 [marker, row, column], 1 where an X (0) or an O (1) stands."""


class VectorMatrixObservation(_Matrix, _VectorView):
    """`MatrixObservation` for a vector env."""


class MaskInObservation(_Masked, _SingleView):
    """The observation as {"observations": ..., "action_mask": ...}, as RLlib and TorchRL want it."""

    def __init__(self, env: gym.Env[Any, Any], mask_dtype: DTypeLike = bool) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, mask_dtype=np.dtype(mask_dtype).name)
        self.mask_dtype = np.dtype(mask_dtype).type
        super().__init__(env)


class VectorMaskInObservation(_Masked, _VectorView):
    """`MaskInObservation` for a vector env."""

    def __init__(self, env: VectorEnv, mask_dtype: DTypeLike = bool) -> None:
        self.mask_dtype = np.dtype(mask_dtype).type
        super().__init__(env)


class TokenObservation(_Tokens, _SingleView):
    """A knot diagram as {"features": ..., "neighbours": ...}, with one token a line.

    Actions and masks are renumbered to match: 4 translations, then `4 + 6 * token + move`. Surgeries keep
    their numbers, and a `Move` its meaning.
    """

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        if not isinstance(action, Move):
            [actions] = self._env_actions()
            action = actions[checked_action(action, len(actions))]
        return super().step(action)

    def action_masks(self) -> Masks:
        return self._masks()[0]


class VectorTokenObservation(_Tokens, _VectorView):
    """`TokenObservation` for a vector env."""

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        table = self._env_actions()
        numbers = checked_actions(actions, len(table), table.shape[1], self.unwrapped.game._number_of)
        chosen = table[np.arange(len(table)), numbers]
        if np.asarray(actions).dtype == object:
            chosen = np.where([isinstance(action, Move) for action in actions], numbers, chosen)
        return super().step(chosen)

    def action_masks(self) -> Masks:
        return self._masks()


_VECTOR_FORMS: dict[Any, Any] = {
    MatrixObservation: VectorMatrixObservation,
    MaskInObservation: VectorMaskInObservation,
    TokenObservation: VectorTokenObservation,
}


def wrap_vector(envs: VectorEnv, wrappers: Iterable[Callable[[Any], Any]]) -> VectorEnv:
    """Apply each in turn: a function of a vector env, or the class of any observation wrapper."""
    for wrapper in wrappers:
        wrapper = _VECTOR_FORMS.get(wrapper, wrapper)
        if isinstance(wrapper, type) and issubclass(wrapper, gym.ObservationWrapper):
            envs = _EachObservation(envs, wrapper)
        elif isinstance(wrapper, type) and issubclass(wrapper, gym.Wrapper):
            raise ValueError(f"{wrapper.__name__} wraps a single env: give its form for vector envs")
        else:
            envs = wrapper(envs)
    return envs


class _EachObservation(VectorizeTransformObservation):
    """Gymnasium's calls the wrapper's `func`, which only a `TransformObservation` has."""

    def __init__(self, env: VectorEnv, wrapper: Any) -> None:
        super().__init__(env, wrapper)
        self.wrapper.func = getattr(self.wrapper, "func", self.wrapper.observation)
