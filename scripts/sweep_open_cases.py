"""Try to lower every upper bound that KnotInfo leaves open, and keep a certificate of each gain.

Stop it at any time. The same command goes on where it was, and another --seed or --effort is a new pass.
"""

import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import Any, NamedTuple

import tyro
from tqdm import tqdm

from knotgym import Certificate, Diagram, slice_genus, unknotting_number
from knotgym.compiled.threads import thread_count
from knotgym.files.output import atomic_write
from knotgym.table.knotinfo import load_knotinfo

SEARCHES = {"unknotting_number": unknotting_number, "slice_genus": slice_genus}


@dataclass(frozen=True)
class Settings:
    effort: float = 0.1
    """For each case. At 1, a case that fails takes about two seconds."""
    seed: int = 0
    only: tuple[str, ...] = ()
    """Names of the knots to try, in place of all."""
    out: Path = Path("results")
    """The folder of certificates."""
    log: Path = Path("runs/sweep.jsonl")
    """The cases that have been tried."""
    threads: int | None = None
    """By default, all cores."""
    ray: str | None = None
    """The address of a Ray cluster to use instead, whose machines have knotgym installed."""


class Case(NamedTuple):
    name: str
    invariant: str
    target: int
    seed: int
    effort: float


def attack(job: tuple[Case, Diagram]) -> tuple[Case, str | None, float]:
    """The case, a certificate if its target was met, and the processor's seconds."""
    (case, diagram), began = job, time.thread_time()
    result = SEARCHES[case.invariant](diagram, case.target, case.seed, case.effort)
    proof = result.certificate.to_json() if result.upper <= case.target else None
    return case, proof, time.thread_time() - began


def path_of(name: str, invariant: str, settings: Settings) -> Path:
    return settings.out / invariant / f"{name}.json"


def open_cases(settings: Settings) -> Iterator[tuple[Case, Diagram]]:
    """Each asks for one less than the best bound so far, ours included."""
    table = load_knotinfo()
    if unknown := set(settings.only) - set(table.names):
        raise SystemExit(f"error: KnotInfo has no knot called {min(unknown)}")
    for invariant, ranges in (
        ("slice_genus", table.slice_genera),
        ("unknotting_number", table.unknotting_numbers),
    ):
        for name, rows, (lower, upper) in zip(
            table.names.tolist(), table.grids, ranges.tolist(), strict=True
        ):
            if lower < upper and (path := path_of(name, invariant, settings)).exists():
                upper = min(upper, Certificate.from_json(path.read_bytes()).verify().at_most)
            if lower < upper and name in (settings.only or (name,)):
                yield (
                    Case(name, invariant, upper - 1, settings.seed, settings.effort),
                    Diagram.from_array(rows),
                )


def new_pool(settings: Settings) -> Any:
    if settings.ray is None:
        return ThreadPool(thread_count(settings.threads))
    from ray.util.multiprocessing import Pool

    return Pool(ray_address=settings.ray)


def main(settings: Settings) -> None:
    settings.log.parent.mkdir(parents=True, exist_ok=True)
    settings.log.touch()
    # A line that a kill cut short is tried again.
    log = [json.loads(line) for line in settings.log.read_text().splitlines() if line.endswith("}")]
    tried = {Case(*entry["case"]) for entry in log}
    seconds = sum(entry["seconds"] for entry in log)
    with new_pool(settings) as pool, settings.log.open("a", buffering=1) as file:
        file.write("\n")
        while jobs := [job for job in open_cases(settings) if job[0] not in tried]:
            for case, proof, spent in tqdm(pool.imap_unordered(attack, jobs), total=len(jobs), smoothing=0):
                if proof:
                    claim, path = Certificate.from_json(proof).verify(), path_of(*case[:2], settings)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    with atomic_write(path) as stored:
                        stored.write(f"{proof}\n".encode())
                    tqdm.write(f"{case.name}: {claim}")
                file.write(json.dumps({"case": case, "found": bool(proof), "seconds": spent}) + "\n")
                tried.add(case)
                seconds += spent
    print(
        f"Every case has been tried. The log holds {len(tried):,} tries, of {seconds / 60:.1f} CPU minutes."
    )


if __name__ == "__main__":
    main(tyro.cli(Settings, description=__doc__))
