"""Beam search on a stateless game: the shipped network scores moves, and the smallest diagrams go on."""

import numpy as np

import knotgym
from agents import pretrained
from agents.episodes import play
from agents.interface import moves_of
from knotgym import Diagram
from knotgym.envs.tiers import load_pool

agent = pretrained.load("unknotter", seed=0)


def beam_search(diagram: Diagram, width: int = 64, max_moves: int = 1000) -> list[int] | None:
    game = knotgym.make("KnotDiagram-v0", max_size=diagram.size, moves="no_stabilisation")
    beam = game.init([0], diagram=diagram)
    paths, seen = np.empty((1, 0), int), set(beam.key.tolist())
    regrets = np.zeros(1)  # how far each path's moves scored below the network's first choices
    while len(beam) and paths.shape[1] < max_moves and not beam.terminated.any():
        moves, scores = moves_of(beam.observation), np.full(beam.action_mask.shape, -1e9)
        scores[moves.owners, moves.actions] = agent.score(moves)
        children, parents, actions = game.expand(beam)
        regrets = regrets[parents] + scores.max(axis=1)[parents] - scores[parents, actions]
        kept, keys = [], children.key.tolist()  # a translation has its parent's key, and so is dropped
        for child in np.lexsort((regrets, children.size)).tolist():
            if len(kept) < width and keys[child] not in seen:
                seen.add(keys[child])
                kept.append(child)
        beam, regrets = children[kept], regrets[kept]
        paths = np.column_stack([paths[parents[kept]], actions[kept]])
    return paths[beam.terminated.argmax()].tolist() if beam.terminated.any() else None


def main(count: int = 5) -> None:
    for rows in load_pool("hard").diagrams[:count]:
        diagram = Diagram.from_array(rows)
        actions, alone = beam_search(diagram), play(agent, [diagram])[0].actions
        found = f"{len(actions)} moves" if actions else "no solution"
        print(f"Size {diagram.size}: {found} by beam search, {len(alone)} by the agent alone")


if __name__ == "__main__":
    main()
