"""Play KnotDiagram-v0 on KnotInfo's 8_19, scrambled: destabilise when possible, else exchange at random."""

import random

import gymnasium as gym
import numpy as np

from knotgym import Move

env = gym.make("KnotDiagram-v0", generator={"knots": "8_19", "size": 16}, render_mode="ansi")
observation, info = env.reset(seed=0)
print(f"8_19, scrambled to size {info['size']}:\n{env.render()}")

rng, steps, terminated, truncated = random.Random(0), 0, False, False
while not (terminated or truncated):
    legal = [Move.from_action(action) for action in np.flatnonzero(info["action_mask"])]
    shrinking = [move for move in legal if move.kind.startswith("destabilise")]
    exchanges = [move for move in legal if move.kind.startswith("exchange")]
    observation, reward, terminated, truncated, info = env.step(rng.choice(shrinking or exchanges))
    steps += 1

print(f"Size {info['size']} after {steps} moves; its arc index is {info['target_size']}:\n{env.render()}")
