"""Beam search on the unknot envs, guided by an agent's scores of moves."""

from typing import Any

import numpy as np

from agents.interface import ScoringAgent, moves_of
from knotgym.checks import check_integer
from knotgym.envs.metered import ranks_within
from knotgym.envs.state import State
from knotgym.grid.features import REMOVES_LINE

_STATES_AT_ONCE = 2048
_NOISE = 0.3  # so that a second try is a new one


class BeamPlayer:
    """After each move, keeps the `width` smallest diagrams that it has not met before.

    Between equal sizes it prefers the path whose moves scored least below the agent's first choices. It makes
    only the states that it wants to keep.
    """

    def __init__(self, agent: ScoringAgent, width: int = 64, seed: int | None = None) -> None:
        self.agent, self.width = agent, check_integer("width", width, 1, 10**5)
        self._rng = np.random.default_rng(seed)

    def __call__(self, game: Any, state: Any) -> Any:
        chunk = max(1, _STATES_AT_ONCE // self.width)
        return State.concatenate(
            self._search(game, state[first : first + chunk]) for first in range(0, len(state), chunk)
        )

    def _search(self, game: Any, beam: Any) -> Any:
        """For each start, the end of its solution, or else the best state of its last beam."""
        owners, regrets = np.arange(len(beam)), np.zeros(len(beam))
        salts = self._rng.integers(2**64, size=len(beam), dtype=np.uint64)  # keep the starts' keys apart
        seen = set((beam.key ^ salts).tolist())
        ends: list[State] = []
        finished: list[Any] = []  # the start of each end
        while len(beam):
            parents, actions, ranked = self._ranked_moves(beam, regrets)
            children, chosen = self._first_unseen(game, beam, owners, parents, actions, salts, seen)
            heirs = owners[parents[chosen]]
            # A start is done once it has a child at the end of its episode, or has no child.
            last = np.flatnonzero(children.terminated | children.truncated)
            last = last[np.argsort(~children.is_success[last], kind="stable")]
            last = last[ranks_within(heirs[last]) == 0]
            barren = np.flatnonzero(~np.isin(owners, heirs) & (ranks_within(owners) == 0))
            ends += children[last], beam[barren].replace(terminated=True)
            finished += heirs[last], owners[barren]
            going = ~np.isin(heirs, heirs[last])
            beam, owners, regrets = children[going], heirs[going], ranked[chosen[going]]
        return State.concatenate(ends)[np.argsort(np.concatenate(finished))]

    def _ranked_moves(self, beam: Any, regrets: Any) -> tuple[Any, Any, Any]:
        """The legal exchanges and destabilisations, best first: their parents, actions and paths' regrets."""
        moves = moves_of(beam.observation)
        scores = self.agent.score(moves) + _NOISE * self._rng.gumbel(size=len(moves.owners))
        best = np.full(len(beam), -np.inf)
        np.maximum.at(best, moves.owners, scores)
        regrets = regrets[moves.owners] + best[moves.owners] - scores
        order = np.lexsort((regrets, beam.size[moves.owners] - moves.features[:, REMOVES_LINE]))
        order = order[beam.action_mask[moves.owners[order], moves.actions[order]] > 0]
        return moves.owners[order], moves.actions[order], regrets[order]

    def _first_unseen(
        self, game: Any, beam: Any, owners: Any, parents: Any, actions: Any, salts: Any, seen: set[int]
    ) -> tuple[Any, Any]:
        """Make each start's moves in order until `width` are new. Return those states and their moves."""
        heirs, room = owners[parents], np.full(len(salts), self.width)
        ranks, tried = ranks_within(heirs), np.zeros(len(salts), np.intp)
        batches, chosen = [beam[:0]], [parents[:0]]
        while len(picks := np.flatnonzero((tried[heirs] <= ranks) & (ranks < (tried + room)[heirs]))):
            children, tried = game.step(beam[parents[picks]], actions[picks]), tried + room
            is_new = children.terminated.copy()
            for index, key in enumerate((children.key ^ salts[heirs[picks]]).tolist()):
                if key not in seen:
                    seen.add(key)
                    is_new[index] = True
            room -= np.bincount(heirs[picks[is_new]], minlength=len(room))
            batches.append(children[is_new])
            chosen.append(picks[is_new])
        return State.concatenate(batches), np.concatenate(chosen)
