"""A versioned id always plays the same. These digests are those of its first release."""

import hashlib

import gymnasium as gym
import numpy as np
import pytest

from knotgym.envs.surgery_pools import TIERS, load_knots
from knotgym.envs.tiers import SPLITS

KNOTS, WORDS = "KnotDiagram-v0", "WordCombinatorics-v0"
SMALL_KNOTS = {"knots": ["0_1", "3_1"], "size": (2, 8), "moves": 20, "symmetry": True}
CASES = [
    (KNOTS, {}, "a52bf5506326"),
    (KNOTS, {"max_size": 8, "reward": "sparse", "generator": SMALL_KNOTS}, "8d5c0b063599"),
    (KNOTS, {"max_size": 127, "moves": "internal+strict", "generator": {"size": (120, 127)}}, "bf8099e416ca"),
    (KNOTS, {"max_size": 130, "reward": "step", "generator": {"size": (125, 130)}}, "615a01962b48"),
    ("UnknotEasy-v0", {}, "085b6d95006e"),
    ("UnknotMedium-v0", {"split": "evaluation"}, "220872b163bc"),
    ("UnknotHard-v0", {}, "0f5957665fc7"),
    ("UnknotExpert-v0", {}, "f2d32911ccc7"),
    (WORDS, {}, "23e422ffbc50"),
    (WORDS, {"task": "palindrome-hard", "length": 4, "alphabet": "abc", "reward": "sparse"}, "627b185f9978"),
    (WORDS, {"task": "password", "length": 5, "threshold": 0.1, "reward": "step"}, "1c607af41e4f"),
    ("Unknotting-v0", {}, "4997ec9820d4"),
    ("Unknotting-v0", {"tier": "hard", "split": "evaluation", "invariants": True}, "92a3bbc2ce01"),
    ("Unknotting-v0", {"tier": "open", "simplify": False, "max_size": 16}, "e7cab9134cec"),
    ("SliceGenus-v0", {}, "a274db51c56b"),
    ("SliceGenus-v0", {"tier": "hard", "split": "evaluation", "invariants": True}, "ff0256ea6900"),
    ("SliceGenus-v0", {"tier": "open", "simplify": False, "max_size": 16}, "69bcb979c1fe"),
]


def spelt(value):
    """Types and dtypes count too."""
    if isinstance(value, dict):
        return [(key, spelt(value[key])) for key in sorted(value)]
    if isinstance(value, tuple) or (isinstance(value, np.ndarray) and value.dtype == object):
        return list(map(spelt, value))
    if isinstance(value, np.ndarray):
        return value.dtype.name, value.shape, (value + value.dtype.type(0)).tobytes()  # -0.0 becomes 0.0
    return type(value).__name__, value + 0 if isinstance(value, float) else value


def choose(masks, rng):
    """Mostly legal actions, with a knot's destabilisations favoured."""
    favour = 1 + (np.arange(masks.shape[-1]) % 12 // 2 == 3)
    noise = rng.randint(1, 1000, masks.shape)
    return np.where(
        rng.randint(8, size=masks.shape[:-1]), (noise * favour * masks).argmax(-1), noise.argmax(-1)
    )


def transcript(env_id, settings, steps=150):
    rng = np.random.RandomState(0)  # whose stream numpy never changes
    env = gym.make(env_id, max_episode_steps=40, render_mode="ansi", **settings)
    yield repr((env.observation_space, env.action_space)), gym.spec(env_id).max_episode_steps
    yield (result := env.reset(seed=7))
    for _ in range(steps):
        yield (result := env.step(choose(result[-1]["action_mask"], rng)))
        if result[2] or result[3]:
            yield env.render() if env_id == WORDS else None
            yield (result := env.reset())
    for mode in "NextStep", "SameStep":
        envs = gym.make_vec(env_id, 5, max_episode_steps=25, autoreset_mode=mode, **settings)
        yield (result := envs.reset(seed=11))
        for _ in range(steps):
            yield (result := envs.step(choose(result[-1]["action_mask"], rng)))


def digest(env_id, settings, steps=150):
    entries = list(map(spelt, transcript(env_id, settings, steps)))
    return hashlib.sha256(repr(entries).encode()).hexdigest()[:12]


@pytest.mark.parametrize(("env_id", "settings", "expected"), CASES)
def test_seeded_episodes_never_change(env_id, settings, expected):
    assert digest(env_id, settings) == expected


@pytest.mark.parametrize(
    ("env_id", "expected"), [("Unknotting-v0", "d3400f20d5d7"), ("SliceGenus-v0", "f64de36b0e48")]
)
def test_the_surgery_envs_knots_never_change(env_id, expected):
    pools = [[column.tolist() for column in load_knots(env_id, t, s)] for t in TIERS for s in SPLITS]
    assert hashlib.sha256(repr(pools).encode()).hexdigest()[:12] == expected
