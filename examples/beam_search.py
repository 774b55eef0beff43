"""Beam search over copied env states: the shipped network proposes moves, and the smallest diagrams go on."""

from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from agents import pretrained
from agents.episodes import play
from agents.interface import moves_of
from knotgym import Diagram
from knotgym.envs.tiers import load_pool

agent = pretrained.load("unknotter", seed=0)


class Node(NamedTuple):
    size: int
    regret: float  # how far the moves so far scored below the network's first choices
    state: Any
    observation: np.ndarray
    actions: list[int]


def beam_search(
    diagram: Diagram, width: int = 32, branches: int = 3, max_moves: int = 1000
) -> list[int] | None:
    env = gym.make("KnotDiagram-v0", max_size=diagram.size).unwrapped  # unwrapped, it has no step limit
    observation, _ = env.reset(options={"diagram": diagram})
    beam, seen = [Node(diagram.size, 0.0, env.get_state(), observation, [])], set()
    for _ in range(max_moves):
        moves = moves_of(np.array([node.observation for node in beam]))
        scores, children = agent.score(moves), []
        for index, node in enumerate(beam):
            own = np.flatnonzero(moves.owners == index)
            for move in own[np.argsort(-scores[own])[:branches]]:
                env.set_state(node.state)
                observation, _, solved, _, info = env.step(moves.actions[move])
                actions = [*node.actions, int(moves.actions[move])]
                if solved:
                    return actions
                if env.diagram not in seen:
                    seen.add(env.diagram)
                    regret = node.regret + scores[own].max() - scores[move]
                    children.append(Node(info["size"], regret, env.get_state(), observation, actions))
        if not children:
            break
        beam = sorted(children, key=lambda node: (node.size, node.regret))[:width]
    return None


def main(count: int = 5) -> None:
    for rows in load_pool("hard").diagrams[:count]:
        diagram = Diagram.from_array(rows)
        actions, alone = beam_search(diagram), play(agent, [diagram])[0].actions
        found = f"{len(actions)} moves" if actions else "no solution"
        print(f"Size {diagram.size}: {found} by beam search, {len(alone)} by the agent alone")


if __name__ == "__main__":
    main()
