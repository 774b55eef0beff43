"""Record the simplifier's solutions as a Minari data set, and read them back. Needs the minari extra.

Minari keeps data sets under MINARI_DATASETS_PATH, and refuses an id that is taken.
"""

import gymnasium as gym
import minari
import numpy as np
import tyro

import knotgym


def main(episodes: int = 100, dataset_id: str = "knotgym/simplifier-v0") -> None:
    env = minari.DataCollector(gym.make("KnotDiagram-v0", max_episode_steps=10_000))
    recorded = []
    for seed in range(episodes):
        observations = [env.reset(seed=seed)[0]]
        actions = [move.action for move in knotgym.simplify(env.unwrapped.diagram, seed=seed).moves]
        observations += [env.step(action)[0] for action in actions]
        recorded.append((observations, actions))
    env.create_dataset(
        dataset_id,
        eval_env="KnotDiagram-v0",
        algorithm_name="knotgym.simplify",
        description="Scrambled unknots, untied by the simplifier.",
    )

    dataset = minari.load_dataset(dataset_id)
    for episode, (observations, actions) in zip(dataset, recorded, strict=True):
        np.testing.assert_array_equal(episode.observations, observations, strict=True)
        np.testing.assert_array_equal(episode.actions, actions)
    solved = sum(episode.terminations[-1] for episode in dataset)
    print(f"{solved} of {len(dataset)} episodes solved; {dataset.total_steps} steps read back unchanged")


if __name__ == "__main__":
    tyro.cli(main)
