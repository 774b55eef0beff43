import io
import json
import os
import select
import signal
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest
from oracles import jones, knotinfo
from PIL import Image

import knotgym
from knotgym.cli import answers, main
from knotgym.codes.planar import MAX_PD_CROSSINGS

TREFOIL = "[[1,5,2,4],[3,1,4,6],[5,3,6,2]]"
TANGLED_UNKNOT = "braid: -3 -3 2 -3 2 1 1 1 -2 1 -2"  # Morton's
MIXED = f"{TREFOIL}\nbraid: -1 -1 -1\n[4, 6, 2]\n\nDT: 4 6 2\nbraid: 1 1 1 2 2 2\ns1 s2^-1\n"


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*args, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin.encode()))))
        return Ran(main(args), *capsys.readouterr())

    return run


def test_one_code_gets_a_short_report(run):
    status, out, _ = run("simplify", "braid: 1 1 1 2")
    report = {line[:10].strip(): line[11:] for line in out.splitlines()}
    assert (status, report["verdict"]) == (0, "3_1 (as in the table)")
    assert report["size"].endswith("-> 5 (minimal)")
    assert jones(json.loads(report["PD code"])) == jones(json.loads(TREFOIL))


def test_sums_and_large_knots_are_named_and_verified(run):
    codes = "11n_34\n3_1#m3_1\nDT: 4 6 2 10 12 14 8\nbraid: " + "1 -2 " * 8 + "3 3 3"
    rows = run("identify", "--json", "--certificate", "proofs", stdin=codes).objects()
    assert [(row["knot"], row["factors"]) for row in rows] == [
        ("11n_34", [["11n_34", False]]),
        ("3_1#3_1", [["3_1", False], ["3_1", True]]),
        ("3_1#4_1", [["3_1", None], ["4_1", None]]),
        (None, [["3_1", False]]),
    ]
    assert run("verify", "proofs").out.count("valid") == 4
    assert "a part has no name" in run("identify", stdin=codes).out.splitlines()[-1]


def test_a_bad_row_is_reported_and_the_others_are_answered(run):
    ran = run("identify", "--json", stdin=MIXED)
    rows = {row["line"]: row for row in ran.objects()}
    assert ran.status == 1
    assert "line 3: [4, 6, 2] is ambiguous" in ran.err
    assert "ambiguous" in rows.pop(3)["error"]
    assert {line: (row["knot"], row["mirrored"]) for line, row in rows.items()} == {
        1: ("3_1", False),
        2: ("3_1", True),
        5: ("3_1", None),
        6: ("3_1#3_1", None),
        7: ("0_1", None),
    }
    table = run("identify", stdin=MIXED).out.splitlines()
    assert [line.split()[0] for line in table] == ["line", "1", "2", "5", "6", "7"]


def test_identify_names_ten_crossing_knots_from_knotinfos_codes(run):
    names = [f"10_{number}" for number in range(1, 166, 20)]
    table = "name|PD Notation\n" + "".join(f"{name}|{knotinfo()[name]['pd_notation']}\n" for name in names)
    assert [row["knot"] for row in run("identify", "--json", stdin=table).objects()] == names


def test_a_columns_kind_survives_into_the_answer_and_its_certificate(run):
    ran = run("identify", "--json", "--certificate", "proof", stdin='id;DT code\n"a\x1b[2J";4 6 2\n')
    assert ran.objects()[0]["mirrored"] is None
    assert "input dt: [4, 6, 2]" in run("verify", "proof").out
    assert "\x1b" not in run("identify", stdin='id;DT code\n"a\x1b[2J";4 6 2\n').out


@pytest.mark.parametrize("code", ["O1-U2-O3-U1-O2-U3-", "BR[2, {-1, -1, -1}]", "x=2 1 0 4 3 o=4 3 2 1 0"])
def test_chirality_reaches_the_answer(run, code):
    assert run("identify", code, "--json").objects()[0]["mirrored"] is True


def test_simplified_codes_can_be_piped_on(run):
    simplified = run(
        "simplify", "--json", stdin=f"name,code\nkinked,braid: 1 1 1 1 1 2\nloop,{TANGLED_UNKNOT}"
    )
    found = run("identify", "--json", stdin=simplified.out).objects()
    assert [(row["name"], row["knot"]) for row in found] == [("kinked", "5_1"), ("loop", "0_1")]


def test_a_result_too_large_for_a_pd_code_costs_no_row_and_can_be_piped_on(run):
    rows, columns = np.random.default_rng(0).permuted(np.tile(np.arange(7500), (2, 1)), axis=1)
    grid = np.array([columns, np.roll(columns, 1)])[:, rows].tolist()
    ran = run("simplify", "--json", "--effort", "0.01", "--certificate", "proofs", stdin=f"{grid}\n3_1")
    large, trefoil = ran.objects()
    assert large["crossings_after"] > MAX_PD_CROSSINGS
    assert (ran.status, large["pd"], trefoil["size_after"]) == (0, None, 5)
    assert run("verify", "proofs").out.count("valid") == 2
    again = run("simplify", "--json", "--effort", "0.01", stdin=ran.out).objects()
    assert again[0]["size_before"] == large["size_after"]


def test_verify_accepts_saved_certificates_and_rejects_altered_ones(run, tmp_path):
    run("simplify", "--certificate", "proofs", stdin=MIXED)
    ran = run("verify", "proofs")
    assert (ran.status, ran.out.count("valid")) == (0, 5)
    first, *others = (tmp_path / "proofs").read_text().splitlines()
    assert run("verify", stdin=json.dumps(json.loads(first), indent=2)).status == 0
    ran = run("verify", stdin="\n".join([first.replace("3_1", "4_1"), others[0][:-9], *others]))
    assert (ran.status, ran.out.count("valid")) == (1, 4)
    assert "line 1: rejected" in ran.err
    assert "line 2: rejected" in ran.err


def test_ctrl_c_keeps_the_certificates_of_the_answers_so_far(run, monkeypatch):
    entries = answers.entries

    def interrupted(source, on_pause):
        yield next(entries(source, on_pause))
        raise KeyboardInterrupt

    monkeypatch.setattr(answers, "entries", interrupted)
    assert run("simplify", "--threads", "1", "--certificate", "proofs", stdin=MIXED).status == 130
    assert run("verify", "proofs").out.count("valid") == 1


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL, None], ids=str)
def test_every_printed_answers_certificate_outlives_the_command(run, ending):
    command = [
        sys.executable,
        "-m",
        "knotgym.cli",
        "identify",
        "--json",
        "--threads=1",
        "--certificate=proofs",
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"3_1\n")
        assert json.loads(process.stdout.readline())["knot"] == "3_1"
        if ending:
            process.send_signal(ending)
            process.wait()
        else:  # as under `| head`
            process.stdout.close()
            process.stdin.write(b"5_2\n")
    assert process.returncode == (-ending if ending else 141)
    ran = run("verify", "proofs")
    assert (ran.status, ran.out.count("valid")) == (0, 1 if ending else 2)


@pytest.mark.parametrize(
    ("command", "rows", "mend"),
    [
        ("identify", "4 6 2\n4 6 8 2\n4 8 10 2 6\n", "--kind dt"),
        ("simplify", "s1^2\ns1^2 s2^2\n", "--links"),
        ("identify", '{"id": 1, "crossings": []}\n', "--column"),
        ("identify", "2.941\t0.447\t0.224\n-2.030\t1.554\t8e-1\n", "touches itself"),
    ],
)
def test_a_mistake_on_every_row_gets_one_message(run, command, rows, mend):
    status, out, err = run(command, stdin=rows * 100)
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert mend in err
    assert "no code could be read" in err


def test_links_are_simplified_verified_and_drawn_when_asked_for(run):
    codes = "s1^2\nbraid: 1 2 -2 -1\n3_1\n"
    ran = run("simplify", "--links", "--json", "--certificate", "proofs", stdin=codes)
    expected = [(2, False), (3, True), (1, False)]
    assert [(row["components"], row["is_unlink"]) for row in ran.objects()] == expected
    again = run("simplify", "--links", "--json", stdin=ran.out).objects()
    assert [(row["components"], row["is_unlink"]) for row in again] == expected
    assert "valid: unlink of 3" in run("verify", "proofs").out
    assert run("draw", "s1^2 s2^-1 s2", "--links", "--simplified").out.count("X") == 6
    assert run("draw", "s1 s1^-1 s1^2", "--links", "-o", "a.gif", "--pixels", "100").status == 0
    assert "--links" in run("draw", "s1^2").err
    assert "--links" not in run("identify", "s1^2").err


def test_draw_writes_each_format(run, tmp_path):
    assert run("draw", TANGLED_UNKNOT, "--simplified").out.count("X") == 2
    for name in ("a.png", "a.svg", "a.gif"):
        assert run("draw", TANGLED_UNKNOT, "-o", name, "--pixels", "100").status == 0
    assert Image.open(tmp_path / "a.png").size == (100, 100)
    assert (tmp_path / "a.svg").read_text().startswith("<svg")
    assert 10 < Image.open(tmp_path / "a.gif").n_frames <= 120
    run("draw", "braid: 1 2", "-o", "short.gif")
    assert Image.open(tmp_path / "short.gif").n_frames == len(knotgym.simplify("braid: 1 2").moves) + 1


def test_draw_takes_a_proof_or_a_code_from_standard_input(run, tmp_path):
    assert run("draw", "-o", "a.svg", stdin=knotgym.identify("3_1").certificate.to_json()).status == 0
    assert "as in the table" in (tmp_path / "a.svg").read_text()
    assert run("draw", stdin="3_1").out.count("X") == 5


def test_a_long_simplification_is_thinned_out_from_start_to_end():
    from knotgym.knots.animation import _snapshots

    result = knotgym.simplify(knotgym.Diagram.from_array(knotgym.sample(1, 40, seed=0)[0][0]))
    shown = [knotgym.Diagram.from_array(rows) for rows, _, _ in _snapshots(result.certificate, 10)]
    assert 5 < len(shown) <= 10
    assert (shown[0], shown[-1]) == (result.start, result.diagram)


def test_sample_writes_what_its_recorded_settings_give_and_identify_agrees(run):
    assert run("sample", "data.npz", "--count", "30", "--size", "12", "16", "--seed", "5").status == 0
    dataset = knotgym.load_dataset("data.npz")
    grids, labels = knotgym.sample(30, **dataset.settings)
    with np.load("data.npz", allow_pickle=False) as archive:
        assert np.array_equal(archive["grids"], grids)
        assert np.array_equal(archive["labels"], labels)
    found = run("identify", "data.npz", "--json").objects()
    assert [row["knot"] for row in found] == [knotgym.KNOT_NAMES[label] for label in labels]


def test_two_data_sets_differ_by_default(run):
    for name in ("train.npz", "test.npz"):
        run("sample", name, "--count", "3")
    assert not np.array_equal(np.load("train.npz")["grids"], np.load("test.npz")["grids"])


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["simplify", "8_22"], "end at 8_21"),
        (["simplify", "8_22", "--certificate", "old.png", "--overwrite"], "end at 8_21"),
        (["simplify", "3_1", "--certificate", "old.png"], "exists"),
        (["simplify", "old.png", "--certificate", "old.png", "--overwrite"], "is the input"),
        (["simplify", "3_1", "--certificate", "-"], "a file's name"),
        (["simplify", "3_1", "--effort", "0"], "effort"),
        (["identify", "missing.csv"], "missing.csv: No such file"),
        (["identify"], "no code"),
        (["verify"], "no certificate"),
        (["verify", "old.npz"], "not JSON"),
        (["identify", "old.npz"], "not a knotgym dataset"),
        (["draw", "3_1", "-o", "old.png"], "exists"),
        (["draw", "3_1", "-o", "a.jpg"], "ends in"),
        (["draw", "3_1", "-o", "nowhere/a.png"], "no folder"),
        (["draw", "s1^301"], "too large for text"),
        (["draw", "s1^3001", "-o", "a.gif"], "too large to animate"),
        (["sample", "old.npz"], "exists"),
        (["sample", "a.npz", "--knots", "8_19", "--size", "5"], "needs size 7"),
    ],
)
def test_an_error_names_its_cause_and_touches_no_file(run, tmp_path, args, cause):
    before = {tmp_path / "old.png": "precious", tmp_path / "old.npz": "precious"}
    for path, text in before.items():
        path.write_text(text)
    status, out, err = run(*args)
    assert (status, out) == (1, "")
    assert cause in err
    assert {path: path.read_text() for path in tmp_path.iterdir()} == before


def test_answers_stream_and_a_closed_pipe_ends_the_command_quietly():
    command = [sys.executable, "-m", "knotgym.cli", "identify", "--json", "--threads", "4"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, **pipes) as process:
        for code, name in [("K11n34", "11n_34"), (TREFOIL, "3_1"), ("5_2", "5_2")]:
            os.write(process.stdin.fileno(), f"{code}\n".encode())
            assert select.select([process.stdout], [], [], 300)[0], "the answer waits for more input"
            assert json.loads(process.stdout.readline())["knot"] == name
        process.stdout.close()
        process.stdin.write(b"4_1\n")
        process.stdin.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_help_needs_no_compiler():
    script = "import sys, knotgym.cli; assert not {'numba', 'PIL', 'torch'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_sample_keeps_a_code_whole_and_splits_names(run):
    knots = ["braid: 1 1 1", "[[4,2,5,1],[8,6,1,5],[6,3,7,4],[2,7,3,8]]"]
    assert run("sample", "own.npz", "--count", "3", "--knots", *knots, "5_1,5_2").status == 0
    assert list(knotgym.load_dataset("own.npz").names) == [*knots, "5_1", "5_2"]
