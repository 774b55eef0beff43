import json
from functools import reduce
from pathlib import Path

import numpy as np
import pytest
import regina

import knotgym
from agents import evaluate
from agents.episodes import play
from agents.surgery import GreedyPlayer, is_optimal, one_try
from knotgym import Certificate, Diagram
from knotgym.envs.surgery_pools import load_knots
from knotgym.envs.tiers import load_pool

FIXTURE = Path(__file__).parent.parent / "fixtures" / "agent-v1"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


def test_evaluation_reports_episodes_that_replay(capsys):
    Path("my_agents.py").write_text("def idle(observation, mask):\n    return 0\n")
    haken = regina.ExampleLink.gordian().pdData()  # an unknot with over 50 lines to remove
    Path("codes.csv").write_text(f'name,code\nkinks,"braid: 1 -2 3 2 -2"\nHaken,"{haken}"\nnone,[]\n')
    names = ["rule", str(FIXTURE), "my_agents:idle", "agents.scripted:GreedyAgent"]
    evaluate.main(["--on", "codes.csv", "--max-moves", "50", "--agents", *names])
    assert "| rule | 66.7% | 20.8% to 93.9% |" in capsys.readouterr().out
    folder = Path("runs/evaluation-1")
    assert (folder / "solve_rate.png").read_bytes().startswith(b"\x89PNG")
    assert list(json.loads((folder / "summary.json").read_text())["agents"]) == names
    rows = [json.loads(line) for line in (folder / "episodes.jsonl").read_text().splitlines()]
    assert [(row["instance"], row["solved"]) for row in rows[:3]] == [
        ("kinks", True),
        ("Haken", False),
        ("none", True),
    ]
    assert (len(rows), rows[1]["moves"], rows[2]["moves"]) == (12, 50, 0)
    evaluate.main(["--limit", "1", "--agents", "unknotter", "--out", "tier"])
    actions = json.loads(Path("tier/episodes.jsonl").read_text())["actions"]
    assert reduce(Diagram.apply, actions, Diagram.from_array(load_pool("medium").diagrams[0])).size == 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--agents gredy", "no run folder, module:callable or built-in agent"),
        ("--agents nowhere:agent", "cannot load the agent"),
        ("--agents math:pi", "cannot be called"),
        ("--agents operator:is_", "one integer for each observation"),
        ("--agents bad.txt", "not a knotgym weights file"),
        ("--on harder", "no file, and no tier"),
        ("--on bad.txt", "line 2"),
        ("--max-size 10", "over --max-size 10"),
        ("--on table", "name an environment with --env"),
        ("--env WordCombinatorics-v0", "env must be one of"),
        ("--env Unknotting-v0 --agents rule", "rule does not play Unknotting-v0"),
        ("--env Unknotting-v0 --crossings 14", "no knot with so many crossings"),
        ("--agents agents.surgery:GreedyPlayer", "asks for invariants"),
        ("--crossings 13", "table and open tiers"),
        ("--agents greedy@8", "cannot guide a beam"),
        ("--agents simplifier --budget 9", "cannot be held to a budget"),
        ("--agents token-unknotter --wrappers TokenObservation", "not a wrapper's dict"),
        ("--agents rule --wrappers Tokens", "cannot load the wrapper"),
    ],
)
def test_evaluation_refuses_clearly(flags, message):
    Path("bad.txt").write_text("braid: 1 2\nPD[X[1,2,3]]\n")
    with pytest.raises(SystemExit, match=message):
        evaluate.main([*flags.split(), "--limit", "2"])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--agents random slicer", "it plays SliceGenus-v0"),
        ("--agents slicer@4", "it plays SliceGenus-v0"),
        ("--env SliceGenus-v0 --agents random crossing-changer", "it plays Unknotting-v0"),
        ("--env Unknotting-v0 --agents random token-unknotter", "it unties unknots"),
    ],
)
def test_another_envs_agent_is_refused_before_any_plays(flags, message):
    with pytest.raises(SystemExit, match=message):
        evaluate.main([*flags.split(), "--limit", "2"])
    assert not Path("runs").exists()


def test_a_knotted_diagram_is_not_counted_as_a_failure():
    Path("codes.txt").write_text("0_1\n3_1\n")
    with pytest.raises(SystemExit, match="line 2: this diagram is knotted"):
        evaluate.main(["--on", "codes.txt", "--agents", "greedy"])


def test_a_link_is_refused():
    Path("codes.txt").write_text("braid: 1 1\n")
    with pytest.raises(SystemExit, match="line 1: this is a link of 2 components, and agents play knots"):
        evaluate.main(["--on", "codes.txt", "--agents", "greedy"])


def run(flags):
    """The summary of each agent, and the lines of episodes.jsonl."""
    evaluate.main([*flags.split(), "--out", folder := f"out-{len(list(Path().iterdir()))}"])
    lines = Path(folder, "episodes.jsonl").read_text().splitlines()
    return (
        json.loads(Path(folder, "summary.json").read_text())["agents"],
        list(map(json.loads, lines)),
        folder,
    )


def test_gaps_are_to_the_pools_own_figures():
    pool = load_pool("medium", "training")
    summary, rows, _ = run("--env UnknotMedium-v0 --split training --limit 5 --agents greedy rule simplifier")
    moves = np.array([row["moves"] for row in rows[5:10]])
    assert summary["rule"]["gap_to_best_known"] == pytest.approx(np.mean(moves - pool.best_known[:5]))
    assert summary["rule"]["gap_to_lower_bound"] == pytest.approx(np.mean(moves - pool.lower[:5]))
    assert (summary["rule"]["mean_states"], summary["simplifier"]["mean_states"]) == (moves.mean(), None)


def test_a_budget_holds_for_policies_and_for_searches():
    _, once, _ = run("--limit 4 --agents rule")
    summary, rows, _ = run("--limit 4 --budget 1500 --agents rule rule@8 rule@200")
    assert all(row["states"] == 1500 for row in rows)
    assert all(row["moves"] <= first["moves"] for row, first in zip(rows, once, strict=False))
    assert max(summary[name]["mean_moves"] for name in ("rule", "rule@8")) < np.mean(
        [r["moves"] for r in once]
    )
    assert (summary["rule@200"]["solved"], summary["rule@200"]["mean_moves"]) == (0, 1000)


def test_a_record_is_saved_as_a_certificate(capsys):
    _, rows, folder = run("--split training --limit 4 --agents greedy rule@32")
    records = [row for row in rows if row["solved"] and row["moves"] < row["best_known"]]
    certificates = list(map(Certificate.from_json, Path(folder, "records.jsonl").read_text().splitlines()))
    assert [len(each.moves) for each in certificates] == [row["moves"] for row in records] != []
    assert all(each.verify().is_unknot for each in certificates)
    assert f"proves {len(records)} new record" in capsys.readouterr().out


@pytest.mark.parametrize("env_id", ["Unknotting-v0", "SliceGenus-v0"])
def test_surgery_scores_are_those_of_one_try(env_id):
    knots = load_knots(env_id)
    knots = knots.where(knots.crossing_numbers == 13).where(slice(12))
    last = one_try(GreedyPlayer(0, 0), knotgym.make(env_id, invariants=True), knots)
    summary, rows, _ = run(
        f"--env {env_id} --crossings 13 --limit 12 --agents by-invariants random-surgeries"
    )
    assert [(row["instance"], row["cost"]) for row in rows[:12]] == list(
        zip(knots.names, last.cost, strict=True)
    )
    assert summary["by-invariants"]["at_best_known"] == is_optimal(last).mean()
    assert all(row["states"] > row["moves"] for row in rows[:12])
    assert all(row["states"] == row["moves"] for row in rows[12:])


def test_a_policy_with_invariants_proves_bounds_for_a_file():
    Path("first.py").write_text(
        "def change(observation, mask):\n"
        "    assert observation.shape == (68,)\n"
        "    return max(a for a in range(len(mask)) if mask[a])\n"
    )
    Path("knots.txt").write_text("3_1\n5_1\n")
    _, rows, folder = run("--env Unknotting-v0 --on knots.txt --invariants --agents first:change")
    assert [(row["lower"], row["cost"]) for row in rows] == [(1, 1), (2, 2)]
    lines = Path(folder, "records.jsonl").read_text().splitlines()
    assert [Certificate.from_json(line).verify().at_most for line in lines] == [1, 2]


def test_a_wrappers_actions_are_stored_in_the_envs_numbers():
    Path("by_tokens.py").write_text(
        "def shrink(observation, mask):\n"
        "    assert observation['features'].shape == (80, 8)\n"
        "    return max(range(len(mask)), key=lambda a: mask[a] * (1 + (a > 3 and (a - 4) % 6 == 1)))\n"
    )
    _, rows, _ = run("--env KnotDiagram-v0 --limit 20 --wrappers TokenObservation --agents by_tokens:shrink")
    starts = knotgym.make("KnotDiagram-v0").init(range(20)).diagrams
    ends = [
        reduce(Diagram.apply, row["actions"], start).size for row, start in zip(rows, starts, strict=True)
    ]
    assert ends == [row["final_size"] for row in rows] and 2 in ends


def test_a_players_word_is_not_taken():
    Path("players.py").write_text(
        "def boast(game, state):\n"
        "    return game.step(state, [0] * len(state)).replace(terminated=True, is_success=True)\n"
        "def wait(game, state):\n"
        "    return state\n"
        "def muddle(game, state):\n"
        "    return state[::-1]\n"
    )
    summary, _, _ = run("--limit 2 --agents players:boast players:wait")
    assert [(each["solved"], each["mean_states"]) for each in summary.values()] == [(0, 1), (0, 0)]
    with pytest.raises(SystemExit, match="in the same order"):
        run("--limit 2 --agents players:muddle")


def test_play_takes_a_policy_that_is_a_function():
    def shrink(observation, mask):
        moves = Diagram.from_array(observation).legal_moves()
        return next(move for move in moves if move.kind.startswith("destabilise"))

    [episode] = play(shrink, [knotgym.parse("braid: 1")])
    assert episode.solved and episode.cost > 0
    assert play(shrink, []) == []


def test_a_wanderer_plans_for_the_step_limit():
    summary, _, _ = run("--env Unknotting-v0 --limit 20 --max-moves 50 --agents wanderer crossing-changer")
    assert all(each["solve_rate"] >= 0.9 for each in summary.values())
