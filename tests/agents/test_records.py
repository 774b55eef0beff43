import gzip
import shutil
from functools import reduce
from pathlib import Path

import numpy as np
import pytest

from agents import records
from agents.proofs import untying_certificate, write_certificates
from knotgym import Diagram, Move, simplify
from knotgym.envs.tiers import POOL_FOLDER, Pool, load_pool, save_pool

ROOT = Path(__file__).parents[2]


@pytest.fixture
def pools(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return shutil.copytree(POOL_FOLDER, tmp_path / "pools")


def run(command):
    records.main(command.split())


@pytest.mark.parametrize("flags", ["--keep 0 9 --tries 2", "--agents rule@4 --keep 3 --tries 1"])
def test_records_are_found_checked_and_merged(pools, capsys, flags):
    run(f"improve --on hard --split training --limit 4 --out found {flags}")
    count = len(Path("found/records.jsonl").read_text().splitlines())
    for command in "check", "merge", "check":
        run(f"{command} found/records.jsonl --folder {pools}")
    lines = capsys.readouterr().out.splitlines()
    assert lines[1] == f"UnknotHard-v0, hard, training: {count} better than the best known, 0 equal, 0 worse"
    assert lines[3].endswith(f"0 better than the best known, {count} equal, 0 worse")
    before, merged = load_pool("hard", "training"), load_pool("hard", "training", pools)
    assert np.count_nonzero(merged.best_known < before.best_known) == count > 0
    assert np.array_equal(merged.diagrams, before.diagrams) and (merged.best_known <= before.best_known).all()
    for rows, actions in zip(merged.diagrams[:4], merged.solutions, strict=False):
        assert reduce(Diagram.apply, actions.tolist(), Diagram.from_array(rows)).size == 2


def test_bounds_replace_a_detour_by_the_optimum(pools):
    pool = Pool(*(column[:100] for column in load_pool("easy")))
    detours = [np.r_[0, 1, actions] for actions in pool.solutions]
    save_pool(pool._replace(solutions=detours, lower=pool.sizes - 2), "easy", "evaluation", pools)
    run(f"bound --on easy --folder {pools}")
    found = load_pool("easy", "evaluation", pools)
    assert found.lower.tolist() == found.best_known.tolist() == pool.lower.tolist()


def test_a_file_with_one_false_record_merges_nothing(pools):
    pool = load_pool("hard", "training")
    diagram, actions = Diagram.from_array(pool.diagrams[0]), pool.solutions[0]
    good = untying_certificate(diagram, records.shortened(diagram, actions), "all", 40)
    undone = [move for move in diagram.apply(8).legal_moves() if diagram.apply(8).apply(move) == diagram]
    grown = untying_certificate(
        diagram, np.r_[Move("stabilise_x_nw", 0).action, undone[0].action, actions], "all", 50
    )
    faults = {
        "it stabilises": grown.to_json(),
        "its first grid is in no tier": simplify("braid: 1 2").certificate.to_json(),
        "": good.to_json().replace('"moves":[', '"moves":[6,1,'),
    }
    for message, text in faults.items():
        write_certificates(Path("records.jsonl"), [good])
        Path("records.jsonl").write_text(f"{Path('records.jsonl').read_text()}{text}\n")
        with pytest.raises(SystemExit, match=f"line 2: {message}"):
            run(f"merge records.jsonl --folder {pools}")
    assert (pools / "hard-training.npz").read_bytes() == (POOL_FOLDER / "hard-training.npz").read_bytes()


def test_each_hard_evaluation_knots_value_has_a_shipped_proof(pools):
    Path("proofs.jsonl").write_bytes(gzip.decompress((ROOT / "results" / "hard_tiers.jsonl.gz").read_bytes()))
    entries = list(records.read_entries(Path("proofs.jsonl")))
    assert {(each.tier, each.split, each.cost - each.best_known) for each in entries} == {
        ("hard", "evaluation", 0)
    }
    assert len({(each.env_id, each.row) for each in entries}) == 500


def test_the_tables_values_are_proved_on_demand(pools, capsys):
    run("prove --env SliceGenus-v0 --on table --limit 3 --out proofs")
    run("check proofs/certificates.jsonl")
    assert "0 better than the best known, 3 equal, 0 worse" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="keeps its values"):
        run(f"merge proofs/certificates.jsonl --folder {pools}")


@pytest.mark.parametrize("flag", ["limit", "rounds", "seed"])
def test_a_negative_number_is_refused_by_name(pools, flag):
    with pytest.raises(SystemExit, match=f"{flag} must be an integer"):
        run(f"improve --on easy --{flag} -1")
    assert not Path("runs").exists()
