"""Check, improve and merge the best known results of the tiers. docs/evaluation.md describes the commands."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import tyro
from tqdm import tqdm

from agents.episodes import NO_BUDGET, is_player, play
from agents.instances import SURGERY_ENVS, load_benchmark
from agents.interface import Actions
from agents.lookup import find_agent
from agents.proofs import untying_certificate, write_certificates
from agents.solutions import fewest_moves, shortened
from knotgym.checks import check_integer
from knotgym.cli.verification import certificate_texts
from knotgym.envs import surgery_pools
from knotgym.envs.tiers import POOL_FOLDER, SPLITS, TIERS, load_pool, save_pool, tier_id
from knotgym.grid.kinds import actions_of_family
from knotgym.grid.moves import MIN_SIZE, PADDING
from knotgym.knots.bounds import slice_genus, unknotting_number
from knotgym.knots.diagram import Diagram
from knotgym.learning.command import learning_command
from knotgym.learning.runs import new_run_folder
from knotgym.proofs.certificate import Certificate
from knotgym.proofs.claims import GenusBound, UnknottingBound

Tier = Literal["easy", "medium", "hard", "expert"]
Split = Literal["evaluation", "training"]
# From the surgery env, or None for an unknot, and a diagram's key, to the first fields of its Entry.
_Places = dict[tuple[str | None, bytes], tuple[str, str, str, int, int]]

_ENV_OF = {UnknottingBound: "Unknotting-v0", GenusBound: "SliceGenus-v0"}
_WORTH_SHORTENING = 1.25  # of the best known length
_TRIES_AT_ONCE = 800


class Entry(NamedTuple):
    """A diagram of a tier, with the cost that a certificate proves for it."""

    env_id: str
    tier: str
    split: str
    row: int
    best_known: int
    cost: int
    certificate: Certificate


def _key(rows: np.ndarray) -> bytes:
    return rows[rows != PADDING].astype(np.int32).tobytes()


def _entries(folder: Path) -> _Places:
    entries: _Places = {}
    for split in SPLITS:
        for tier in TIERS:
            pool = load_pool(tier, split, folder)
            for row, (rows, best) in enumerate(zip(pool.diagrams, pool.best_known.tolist(), strict=True)):
                entries[None, _key(rows)] = tier_id(tier), tier, split, row, best
        for env_id, tier in itertools.product(SURGERY_ENVS, surgery_pools.TIERS):
            knots = surgery_pools.load_knots(env_id, tier, split)
            for row, (rows, best) in enumerate(zip(knots.diagrams, knots.best_known.tolist(), strict=True)):
                entries[env_id, _key(rows)] = env_id, tier, split, row, best
    return entries


def read_entries(path: Path, folder: Path = POOL_FOLDER) -> Iterator[Entry]:
    """Verify each certificate of a file, and find its diagram. A ValueError names the first that fails."""
    entries, texts = _entries(folder), list(certificate_texts(str(path)))
    if not texts:
        raise ValueError(f"{path} holds no certificate")
    for line, text in texts:
        try:
            certificate = Certificate.from_json(text)
            claim = certificate.verify()
            env_id = _ENV_OF.get(type(claim))
            if (entry := entries.get((env_id, _key(certificate.start)))) is None:
                raise ValueError("its first grid is in no tier; `knotgym verify` checks any certificate")
            if env_id is None:
                _check_unties(certificate)
        except ValueError as error:
            raise ValueError(f"{path}, line {line}: {error}") from None
        cost = len(certificate.moves) if env_id is None else claim.at_most
        yield Entry(*entry, cost, certificate)


def _check_unties(certificate: Certificate) -> None:
    if certificate.end.shape[1] > MIN_SIZE:
        raise ValueError("its moves do not end at size 2")
    if any(move.kind.startswith("stabilise") for move in certificate.moves):
        raise ValueError("it stabilises, which the tiers do not allow")


def check(path: tyro.conf.Positional[Path], folder: Path = POOL_FOLDER) -> None:
    """Verify a file of certificates, and compare them with the best known results."""
    gaps = defaultdict(list)
    for entry in read_entries(path, folder):
        gaps[f"{entry.env_id}, {entry.tier}, {entry.split}"].append(entry.cost - entry.best_known)
    for title, own in gaps.items():
        better, equal, worse = (np.count_nonzero(np.sign(own) == sign) for sign in (-1, 0, 1))
        print(f"{title}: {better:,} better than the best known, {equal:,} equal, {worse:,} worse")


def merge(path: tyro.conf.Positional[Path], folder: Path = POOL_FOLDER) -> None:
    """Write a file's records into the unknot tiers' pools, which are by default the shipped ones."""
    records = defaultdict(list)
    for entry in read_entries(path, folder):
        if entry.env_id in SURGERY_ENVS:
            raise ValueError(f"{entry.env_id} keeps its values: a better bound belongs in docs/new-bounds.md")
        records[entry.tier, entry.split].append(entry)
    for (tier, split), entries in records.items():
        pool = load_pool(tier, split, folder)
        solutions = list(pool.solutions)
        for entry in entries:
            solutions[entry.row] = min(solutions[entry.row], np.array(entry.certificate.actions()), key=len)
        merged = pool._replace(solutions=solutions)
        if count := np.count_nonzero(merged.best_known < pool.best_known):
            save_pool(merged, tier, split, folder)
        means = f"{pool.best_known.mean():.1f} to {merged.best_known.mean():.1f}"
        print(f"{tier}, {split}: {count:,} records take the mean from {means}")


def improve(
    on: Tier,
    agents: tuple[str, ...] = ("rule",),
    keep: tuple[int, ...] = (0, 1, 2, 4, 6, 8, 10, 12),
    tries: int = 8,
    rounds: int = 100,
    split: Split = "evaluation",
    limit: int | None = None,
    seed: int = 0,
    out: Path | None = None,
) -> None:
    """Look for shorter solutions, and write any to records.jsonl in a new folder, batch by batch.

    Args:
        on: The tier.
        agents: As in agents.evaluate.
        keep: For each number, the agents go on from where the best solution has removed so many lines.
        tries: Of each agent, from each such diagram.
        rounds: Of local search on the best solution at the end, and a third as many at the start.
        split: Which of the tier's diagrams.
        limit: Take only this many diagrams, from the start.
        seed: Fixes all random choices.
        out: A new or empty folder. By default, the first free runs/records-N.
    """
    check_integer("seed", seed, 0, 2**63)
    check_integer("rounds", rounds, 0, 10**9)
    instances, known = load_benchmark(on, split=split, limit=limit).instances, load_pool(on, split).solutions
    players, count = [find_agent(name, seed) for name in agents], check_integer("tries", tries, 1, 10**4)
    path, records = new_run_folder("records", out) / "records.jsonl", []
    unsettled = [row for row, each in enumerate(instances) if each.lower < len(known[row])]
    for rows in tqdm(np.array_split(unsettled, 1 + len(unsettled) * count // _TRIES_AT_ONCE), leave=False):
        diagrams = [instances[row].diagram for row in rows]
        best = [_polished(instances[row].diagram, known[row], rounds // 3, seed) for row in rows]
        for lines, player in itertools.product(keep, players):
            best = _retried(player, diagrams, best, lines, count, seed)
        for row, diagram, actions in zip(rows, diagrams, best, strict=True):
            if len(actions := _polished(diagram, actions, rounds, seed)) < len(known[row]):
                records.append(untying_certificate(diagram, actions, "no_stabilisation", diagram.size))
        write_certificates(path, records)
    print(f"{len(records):,} records are in {path}")


def _retried(
    agent: Any, diagrams: list[Diagram], solutions: list[Actions], lines: int, tries: int, seed: int
) -> list[Actions]:
    """Each solution, with a new ending after so many lines are gone if the agent finds one as short."""
    if not diagrams:
        return []
    max_size = max(diagram.size for diagram in diagrams)
    removes = actions_of_family("destabilise", max_size)
    cuts = [np.count_nonzero(np.cumsum(removes[each]) - removes[each] < lines) for each in solutions]
    heads, tails = zip(
        *(np.split(each, [cut]) for each, cut in zip(solutions, cuts, strict=True)), strict=True
    )
    middles = [reduce(Diagram.apply, head.tolist(), each) for head, each in zip(heads, diagrams, strict=True)]
    limits = [int(_WORTH_SHORTENING * len(tail)) + 1 for tail in tails]
    budget = NO_BUDGET if is_player(agent) else limits * tries
    episodes = play(
        agent, middles * tries, max_moves=max(limits), budget=budget,
        target_size=MIN_SIZE, max_size=max_size, moves="no_stabilisation",
    )  # fmt: skip
    better = []
    for index, (head, tail, middle) in enumerate(zip(heads, tails, middles, strict=True)):
        found = sorted((each.actions for each in episodes[index :: len(heads)] if each.solved), key=len)
        endings = sorted((_polished(middle, actions, 6, seed) for actions in found[:3]), key=len)
        ending = min([*(_polished(middle, each, 15, seed + 1) for each in endings[:1]), tail], key=len)
        better.append(np.concatenate([head, ending]))
    return better


def _polished(diagram: Diagram, actions: Actions, rounds: int, seed: int) -> Actions:
    try:
        return shortened(diagram, actions, rounds, seed)
    except ValueError:  # it translates, or has an illegal move
        return actions


def bound(
    on: Tier,
    split: Split = "evaluation",
    states: int = 20_000,
    within: int = 1000,
    folder: Path = POOL_FOLDER,
) -> None:
    """Raise a tier's lower bounds by exhaustive search, in the pools, which are by default the shipped ones.

    Args:
        on: The tier.
        split: Which of its diagrams.
        states: The room of each search.
        within: Take only diagrams whose best known solution is within so many moves of the bound.
        folder: Of the pools.
    """
    pool = load_pool(on, split, folder)
    lower, solutions, gaps = pool.lower.copy(), list(pool.solutions), pool.best_known - pool.lower
    for row in tqdm(np.flatnonzero((gaps > 0) & (gaps <= within)), leave=False):
        found = fewest_moves(Diagram.from_array(pool.diagrams[row]), states, below=len(solutions[row]))
        lower[row] = max(lower[row], found.lower)
        solutions[row] = solutions[row] if found.solution is None else found.solution
    pool = pool._replace(lower=lower, solutions=solutions)
    save_pool(pool, on, split, folder)
    print(f"The mean bound is {lower.mean():.1f}; {np.sum(lower == pool.best_known):,} solutions are optimal")


def prove(
    env: Literal["Unknotting-v0", "SliceGenus-v0"],
    on: Literal["table", "hard", "open"],
    split: Split = "evaluation",
    limit: int | None = None,
    out: Path | None = None,
) -> None:
    """Search for a certificate of each best known value of a surgery tier, and write them to a new folder."""
    search = unknotting_number if env == "Unknotting-v0" else slice_genus
    instances = load_benchmark(on, env, split, limit=limit).instances
    path, certificates = new_run_folder("proofs", out) / "certificates.jsonl", []
    for each in tqdm(instances, leave=False):
        certificate = search(each.diagram, target=each.best_known).certificate
        if certificate is not None and certificate.verify().at_most <= each.best_known:
            certificates.append(certificate)
        else:
            print(f"The search did not reach the value {each.best_known} of {each.name}")
    write_certificates(path, certificates)
    print(f"{len(certificates):,} certificates are in {path}")


def main(args: Sequence[str] | None = None) -> None:
    commands = {command.__name__: command for command in (check, merge, improve, bound, prove)}
    with learning_command():
        tyro.extras.subcommand_cli_from_dict(commands, args=args, description=__doc__)


if __name__ == "__main__":
    main()
