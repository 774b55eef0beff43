import os
import signal
import socket
import subprocess
import sys
import threading
from dataclasses import replace

import kill_while_writing
import pytest
import torch
from lightning_fabric import Fabric
from lightning_fabric.accelerators import CPUAccelerator
from lightning_fabric.plugins import MixedPrecision
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import classifiers
import knotgym
from classifiers import train_bilstm, train_cnn, train_transformer
from classifiers.job import Draw
from classifiers.knots.jobs import BiLSTMJob
from classifiers.presets import parse_settings
from classifiers.record import read_history
from classifiers.trainer import train
from knotgym.learning.runs import new_run_folder
from knotgym.learning.weights import load_checkpoint

TINY = "--steps 6 --validate-every 2 --batch-size 8 --validation-count 8 --width 16 --device cpu".split()  # noqa: SIM905
COMMANDS = {
    "bilstm": (train_bilstm, TINY),
    "transformer": (train_transformer, [*TINY, "--trees", "2", "--layers", "1"]),
    "cnn": (train_cnn, [*TINY[:6], "--max-length", "6", "--train-words", "64", "--held-out-words", "16"]),
}


def weights(folder):
    return load_file(folder / "weights.safetensors")


def test_bilstm_learns_and_leaves_its_files(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    train_bilstm.main("--steps 60 --validate-every 30 --validation-count 500 --moves 0 0 --width 32".split())  # noqa: SIM905
    run = tmp_path / "runs" / "bilstm-1"
    history = read_history(run)
    assert [point["step"] for point in history] == [30, 60]
    assert history[-1]["accuracy"] > 3 / 36
    assert f"{history[-1]['accuracy']:.1%}" in capsys.readouterr().out
    assert (run / "learning-curve.png").read_bytes().startswith(b"\x89PNG")
    logged = EventAccumulator(str(run / "tensorboard")).Reload().Scalars("accuracy")
    assert [event.value for event in logged] == pytest.approx([point["accuracy"] for point in history])


def test_tree_heads_learn_from_labels(tmp_path):
    flags = "--sizes 11 11 --moves 300 300 --steps 250 --validation-count 1"
    train_transformer.main([*flags.split(), "--out", str(tmp_path)])
    diagrams, labels = knotgym.sample(500, 11, 300, symmetry=True, seed=0)
    assert (classifiers.load(tmp_path).predict(diagrams).argmax(1) == labels).mean() > 4 / 36


@pytest.mark.parametrize("name", COMMANDS)
def test_a_run_killed_while_writing_resumes_to_the_same_weights(name, tmp_path):
    command, flags = COMMANDS[name]
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    command.main([*flags, "--out", str(whole)])
    arguments = [sys.executable, kill_while_writing.__file__, command.__name__, *flags, "--out", killed]
    assert subprocess.run(arguments, capture_output=True).returncode == -signal.SIGKILL
    assert list(killed.glob(".*.partial"))
    command.main(["--resume", str(killed)])
    torch.testing.assert_close(weights(killed), weights(whole))
    assert [point["step"] for point in read_history(killed)] == [2, 4, 6]
    assert not list(killed.glob(".*.partial"))


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_two_ranks_average_two_different_streams(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    command = [
        sys.executable,
        *torchrun.split(),
        "--local-addr",
        "127.0.0.1",
        "-m",
        "classifiers.train_bilstm",
    ]
    environment = {**os.environ, "GLOO_SOCKET_IFNAME": "lo"}
    subprocess.run([*command, *TINY, "--out", tmp_path / "two"], env=environment, check=True, timeout=300)

    class BothRanks(BiLSTMJob):
        def batch(self, draw):
            batches = [BiLSTMJob.batch(self, replace(draw, rank=rank, ranks=2)) for rank in range(2)]
            assert not torch.equal(batches[0][1], batches[1][1])
            return batches

        def loss(self, model, batches):
            return sum(BiLSTMJob.loss(self, model, batch) for batch in batches) / 2

    settings = parse_settings("bilstm", train_bilstm.PRESETS, "", TINY)
    alone = train(BothRanks(replace(settings, out=tmp_path / "one")))
    torch.testing.assert_close(weights(tmp_path / "two"), weights(alone), atol=1e-4, rtol=0)


@pytest.fixture
def scaled_loss(monkeypatch):
    """Scale the loss as on a GPU. On a CPU, Fabric swaps 16-mixed for bfloat16, which has no scaler."""

    def use(dtype=torch.float16, **scaling):
        def fabric(precision, plugins, **options):
            mixed = MixedPrecision("16-mixed", "cpu", torch.amp.GradScaler("cpu", **scaling))
            mixed.forward_context = lambda: torch.autocast("cpu", enabled=dtype == torch.float16, dtype=dtype)
            return Fabric(plugins=[plugins, mixed], **options)

        monkeypatch.setattr("classifiers.trainer.Fabric", fabric)

    with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None):  # it has float16 on few processors
        yield use


@pytest.mark.parametrize("name", COMMANDS)
def test_float16_trains_and_resumes_with_its_loss_scale(name, scaled_loss, tmp_path):
    command, flags = COMMANDS[name]
    scaled_loss(init_scale=4.0, growth_interval=2)
    command.main([*flags, "--steps", "3", "--out", str(tmp_path)])
    command.main(["--resume", str(tmp_path), "--steps", "6"])
    state = load_checkpoint(tmp_path, {"cnn": "words"}.get(name, name))
    assert (state["scaler"]["scale"], state["optimizers"][0]["state"][0]["step"]) == (32, 6)


def test_scaling_the_loss_changes_no_clipped_step_of_two_optimisers(scaled_loss, tmp_path):
    command, flags = COMMANDS["transformer"]
    command.main([*flags, "--out", str(tmp_path / "plain")])
    scaled_loss(None, growth_interval=1)
    command.main([*flags, "--out", str(tmp_path / "scaled")])
    torch.testing.assert_close(weights(tmp_path / "scaled"), weights(tmp_path / "plain"))


def test_a_float32_run_resumes_in_float16(scaled_loss, tmp_path):
    train_bilstm.main([*TINY, "--out", str(tmp_path)])
    scaled_loss()
    train_bilstm.main(["--resume", str(tmp_path), "--steps", "7"])
    assert read_history(tmp_path)[-1]["step"] == 7


@pytest.mark.parametrize("task", ["0", "3"])
def test_one_process_trains_inside_a_slurm_job_of_several_tasks(task, tmp_path, monkeypatch):
    job = {"NTASKS": "4", "NNODES": "2", "PROCID": task, "LOCALID": task, "NODEID": "0", "JOB_NAME": "knots"}
    for name, value in job.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    train_bilstm.main([*TINY, "--out", str(tmp_path)])
    assert read_history(tmp_path)[-1]["step"] == 6


def test_the_thread_that_makes_batches_has_set_its_device(tmp_path, monkeypatch):
    local = threading.local()
    monkeypatch.setattr(CPUAccelerator, "setup_device", lambda _, device: setattr(local, "device", device))

    class Checked(BiLSTMJob):
        def batch(self, draw):
            assert local.device == draw.device
            return super().batch(draw)

    run = train(Checked(parse_settings("bilstm", train_bilstm.PRESETS, "", [*TINY, "--out", str(tmp_path)])))
    assert read_history(run)[-1]["step"] == 6


def test_the_clock_ends_a_run_and_resuming_extends_it(tmp_path, capsys):
    train_bilstm.main([*TINY, "--minutes", "1e-9", "--out", str(tmp_path)])
    assert [point["step"] for point in read_history(tmp_path)] == [1]
    assert "Stopped at --minutes" in capsys.readouterr().out
    train_bilstm.main(["--resume", str(tmp_path), "--steps", "3"])
    assert [point["step"] for point in read_history(tmp_path)] == [1, 2, 3]
    with pytest.raises(SystemExit, match="this run has width 16"):
        train_bilstm.main(["--resume", str(tmp_path), "--width", "32"])
    with pytest.raises(SystemExit, match="holds a 'bilstm' model"):
        train_transformer.main(["--resume", str(tmp_path)])


@pytest.mark.parametrize(
    ("flags", "minutes"), [("", 2), ("--steps 9", None), ("--steps=9", None), ("--minutes 5 --steps 9", 5)]
)
def test_a_presets_clock_does_not_cut_short_the_steps_asked_for(flags, minutes):
    assert parse_settings("bilstm", train_bilstm.PRESETS, "", flags.split()).minutes == minutes


def test_a_finished_run_says_so_and_keeps_its_checkpoint(tmp_path, capsys):
    train_bilstm.main([*TINY, "--out", str(tmp_path)])
    checkpoint = (tmp_path / "checkpoint.safetensors").read_bytes()
    assert "Stopped at --steps 6" in capsys.readouterr().out
    train_bilstm.main(["--resume", str(tmp_path), "--steps", "2"])
    assert "nothing is trained" in capsys.readouterr().out
    assert (tmp_path / "checkpoint.safetensors").read_bytes() == checkpoint


def test_paper_preset_is_the_papers():
    job = BiLSTMJob(parse_settings("bilstm", train_bilstm.PRESETS, "", ["--preset", "paper"]))
    model = job.build_model()
    assert (model.lstm.input_size, model.readout.weight.shape) == (2, (36, 2048))
    assert job.optimizers(model)[0].defaults["lr"] * job.learning_rate_factor(0.99) == 1e-4
    assert job.batch(Draw(0, 0, 0, 1, 0.0, torch.device("cpu")))[0].shape[:2] == (2048, 2)
    assert job.validation_set[0].shape == (10_000, 2, 35)
    job.settings = replace(job.settings, batch_size=1)
    sizes = {job.batch(Draw(0, step, 0, 1, 0.0, torch.device("cpu")))[0].shape[2] for step in range(60)}
    assert sizes == set(range(25, 31))


def test_no_run_overwrites_another(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [new_run_folder("model").name for _ in range(2)] == ["model-1", "model-2"]
    with pytest.raises(SystemExit, match="not an empty folder"):
        train_bilstm.main([*TINY, "--out", "runs"])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--knots 3_1 trefoil", "two or more different"),
        ("--knots 3_1 3_2", "no such knot"),
        ("--steps 0", "steps must be"),
        ("--sizes 5 30", "smallest size"),
        ("--moves 10 5", "most moves"),
        ("--minutes nan", "minutes must"),
        ("--trees 0 --layers 0", "both be 0"),
        ("--width 20", "multiple of 16"),
        ("--resume nowhere", "no checkpoint"),
        ("--learning-rate 1e30", "diverged"),
    ],
)
def test_bad_settings_name_their_cause(flags, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit) as stopped:
        train_transformer.main([*TINY, *flags.split()])
    assert cause in f"{stopped.value} {capsys.readouterr().err}"


def test_without_torch_commands_name_the_extra():
    script = """
import sys
sys.modules["torch"] = None
import knotgym.learning.runs
from classifiers import evaluate, train_bilstm, train_transformer
for command in (evaluate, train_bilstm, train_transformer):
    try:
        command.main(["--help"])
    except SystemExit as error:
        print(error)
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output.count("learn extra") == 3
