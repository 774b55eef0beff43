"""Does a learned value make `unknotting_number` and `slice_genus` faster? Time both ways to the same proofs.

One way is the search alone. The other lets a shipped agent make a hurried try at all knots in one batch,
and searches only where that misses the target. It needs the learn extra.
"""

import time

import torch
import tyro

import knotgym
from agents import pretrained
from agents.surgery import as_player, is_optimal, one_try
from knotgym.envs.surgery_pools import load_knots

GAMES = {
    "Unknotting-v0": ("crossing-changer", knotgym.unknotting_number),
    "SliceGenus-v0": ("slicer", knotgym.slice_genus),
}


def search_alone(search, knots, seed):
    return [
        search(knotgym.Diagram.from_array(rows), target=target, seed=seed).certificate
        for rows, target in zip(knots.diagrams, knots.best_known.tolist(), strict=True)
    ]


def agent_first(agent, game, search, knots, seed):
    last = one_try(as_player(agent), game, knots, seed)
    met = is_optimal(last)
    return last[met].certificates + search_alone(search, knots.where(~met), seed)


def milliseconds_each(prove, *arguments, knots, seed):
    prove(*arguments, knots.where(slice(8)), seed + 1)  # loads the compiled code
    started = time.process_time()
    certificates = prove(*arguments, knots, seed)
    elapsed = time.process_time() - started
    excess = sum(each.verify().at_most for each in certificates) - int(knots.best_known.sum())
    return f"{1000 * elapsed / len(certificates):.2f} ms a knot, {excess} over the targets in all"


def main(count: int = 250, seed: int = 0) -> None:
    torch.set_num_threads(1)
    for env_id, (name, search) in GAMES.items():
        agent, game = pretrained.load(name, seed), knotgym.make(env_id, max_episode_steps=20)
        agent.steps = 1  # so it makes a surgery at its second look
        table = load_knots(env_id)
        tiers = {
            "13 crossings": table.where(table.crossing_numbers == 13),
            "hard": load_knots(env_id, "hard"),
        }
        for tier, knots in tiers.items():
            some = {"knots": knots.where(slice(None, None, max(1, len(knots.names) // count))), "seed": seed}
            print(f"{env_id}, {tier}\n  search alone: {milliseconds_each(search_alone, search, **some)}")
            print(f"  agent first:  {milliseconds_each(agent_first, agent, game, search, **some)}")


if __name__ == "__main__":
    tyro.cli(main)
