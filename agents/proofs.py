"""Episodes as certificates, which `knotgym verify` checks."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

import knotgym
from agents.episodes import Episode, replay
from agents.instances import SURGERY_ENVS, TIER_OF, Benchmark, Instance
from agents.interface import Actions
from knotgym.files.output import atomic_write
from knotgym.grid.actions import apply_action, is_legal
from knotgym.grid.move_sets import isotopies
from knotgym.grid.moves import ROWS
from knotgym.knots.diagram import Diagram
from knotgym.proofs.certificate import Certificate
from knotgym.proofs.claims import UNKNOT


def untying_certificate(diagram: Diagram, actions: Actions, moves: str, max_size: int) -> Certificate:
    """The verified proof that actions untie a diagram. Illegal ones, which move nothing, are left out."""
    grid, size, allowed, runs = (
        diagram._to_grid(max_size - diagram.size),
        diagram.size,
        isotopies(moves).bits,
        [],
    )
    for action in actions.tolist():
        if is_legal(grid, size, action, allowed):
            size = apply_action(grid, size, action)
            runs.append((action, 1))
    start, end = diagram.to_array().astype(np.int32), grid[ROWS, :, :size].copy()
    certificate = Certificate(None, start, np.array(runs, np.int32).reshape(-1, 2), end, UNKNOT)
    certificate.verify()
    return certificate


def certificate_of(env_id: str, instance: Instance, episode: Episode) -> Certificate:
    """The verified proof of a solved episode."""
    if env_id not in SURGERY_ENVS:
        moves = "no_stabilisation" if env_id in TIER_OF else "all"
        return untying_certificate(instance.diagram, episode.actions, moves, instance.max_size)
    game: Any = knotgym.make(env_id, max_size=instance.max_size)
    first = game.init([episode.seed], diagram=instance.diagram)
    [certificate] = replay(game, first, [episode.actions]).certificates
    certificate.verify()
    return certificate


def is_record(instance: Instance, episode: Episode) -> bool:
    return episode.solved and (instance.best_known is None or episode.cost < instance.best_known)


def write_certificates(path: Path, certificates: Iterable[Certificate]) -> None:
    with atomic_write(path) as file:
        file.writelines(f"{certificate.to_json()}\n".encode() for certificate in certificates)


def write_records(path: Path, benchmark: Benchmark, results: Sequence[Sequence[Episode]]) -> int:
    """Prove the best of the agents' episodes for each instance where it is a record. Return how many."""
    certificates = []
    for instance, *episodes in zip(benchmark.instances, *results, strict=True):
        if records := [episode for episode in episodes if is_record(instance, episode)]:
            best = min(records, key=lambda episode: episode.cost)
            certificates.append(certificate_of(benchmark.env_id, instance, best))
    if certificates:
        write_certificates(path, certificates)
    return len(certificates)
