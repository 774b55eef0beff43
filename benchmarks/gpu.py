"""The one check to run on a machine with a GPU: `python benchmarks/gpu.py`.

It runs every GPU path against the CPU's results, measures the two speed targets of `train_bilstm --preset
paper`, and trains the BiLSTM for the time left. The exit status is 1 if a check fails.
"""

import contextlib
import copy
import io
import os
import subprocess
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np
import torch
import tyro
from timing import best_seconds, print_table

import classifiers
from agents import pretrained
from agents.interface import moves_of
from agents.vec_env import NativeVecEnv
from classifiers import train_bilstm, train_transformer
from classifiers.job import Draw, Job
from classifiers.knots import experiments
from classifiers.knots.jobs import BiLSTMJob
from classifiers.knots.shortcut import shortcut_score, shortcut_text
from classifiers.knots.splits import Split, load_split
from classifiers.knots.stream import sample_on
from classifiers.knots.transformer_job import TransformerJob
from classifiers.record import read_history
from classifiers.trainer import train
from classifiers.words import settings as word_settings
from classifiers.words.data import load_data
from classifiers.words.job import WordJob
from knotgym.envs.tiers import load_pool
from knotgym.grid import cuda
from knotgym.knots.sample import Scrambler
from knotgym.learning.weights import load_checkpoint

CPU = torch.device("cpu")
BRIEF = {"steps": 12, "validate_every": 12, "minutes": None, "batch_size": 32}
MODELS = ("bilstm", "transformer", "words")
# The least cosine between two runs' changes to the weights. Float16 skips steps until it has found its scale.
AGREEMENT = {"32-true": 0.9, "16-mixed": 0.5, "bf16-mixed": 0.5}

Row = tuple[str, str, str]


def expect(holds: bool, found: str) -> str:
    if not holds:
        raise AssertionError(found)
    return found


def small_job(model: str, **changes: Any) -> Job[Any]:
    """Every part of a kind of model, at a size that a CPU can repeat in a moment."""
    changes = BRIEF | changes
    if model == "words":
        words = {"network": "combined", "max_length": 6, "train_words": 64, "held_out_words": 16}
        settings = replace(word_settings.PRESETS["default"], **words | changes)
        return WordJob(settings, load_data(settings))
    changes = {"width": 16, "validation_count": 8} | changes
    if model == "bilstm":
        return BiLSTMJob(replace(train_bilstm.PRESETS["laptop"], **changes))
    return TransformerJob(replace(train_transformer.PRESETS["softmax"], trees=2, layers=1, **changes))


def trained_weights(model: str, **changes: Any) -> torch.Tensor:
    with tempfile.TemporaryDirectory() as folder:
        return stored_weights(train(small_job(model, out=Path(folder), **changes)), model)


def stored_weights(folder: Path, model: str) -> torch.Tensor:
    return torch.cat([weights.flatten() for weights in load_checkpoint(folder, model)["model"].values()])


def moved_alike(model: str, found: torch.Tensor, expected: torch.Tensor, least: float) -> str:
    """Whether two runs took the weights the same way from where they began."""
    torch.manual_seed(0)
    start = torch.cat([weights.flatten() for weights in small_job(model).build_model().state_dict().values()])
    cosine = torch.cosine_similarity(found - start, expected - start, 0)
    return expect(cosine > least, f"cosine {cosine:.3f} with the CPU's change to the weights")


def check_stream(device: torch.device) -> str:
    cases = [
        (None, 28, 1000, True, False),
        (None, (12, 70), 50, False, True),
        (["5_1", "3_1"], 9, 9, True, True),
    ]
    with warnings.catch_warnings(), ThreadPoolExecutor(1) as thread:
        warnings.filterwarnings("error", "Grid size")
        for scrambler in (Scrambler(*case) for case in cases):
            made = thread.submit(sample_on, device, scrambler, 1000, 5).result()
            torch.testing.assert_close(made, sample_on(CPU, scrambler, 1000, 5), check_device=False)
    return f"equal, made by {'the GPU' if device.type == 'cuda' and cuda.is_available() else 'CPU threads'}"


def check_gradients(job: Job[Any], device: torch.device) -> str:
    torch.manual_seed(0)
    model, batch, gradients = job.build_model(), job.batch(Draw(0, 0, 0, 1, 0.0, CPU)), []
    for place in (CPU, device):
        moved = copy.deepcopy(model).to(place)
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            job.loss(moved, [part.to(place) for part in batch]).backward()
        gradients.append(torch.cat([weights.grad.flatten().cpu() for weights in moved.parameters()]))
    gap = (gradients[1] - gradients[0]).norm() / gradients[0].norm()
    return expect(gap < 0.01, f"within {gap:.1e}")


def check_papers_cnn(device: torch.device) -> str:
    words = {"train_words": 64, "held_out_words": 2, "batch_size": 2 if device == CPU else 32}
    settings = replace(word_settings.PRESETS["paper"], **words)
    found = check_gradients(WordJob(settings, load_data(settings)), device)
    return (
        found if device == CPU else f"{found}; {torch.cuda.max_memory_allocated() / 1e9:.1f} GB at the peak"
    )


def check_training(model: str, device: torch.device, precision: str, **changes: Any) -> str:
    found = trained_weights(model, device=device.type, precision=precision, **changes)
    return moved_alike(model, found, trained_weights(model, device="cpu"), AGREEMENT[precision])


def check_resuming(device: torch.device) -> str:
    """On the device, then to the CPU and back, at the BiLSTM's default precisions."""
    job = partial(small_job, "bilstm", decay=0)
    with tempfile.TemporaryDirectory() as name:
        folder = train(job(device=device.type, out=Path(name), steps=3))
        for steps, place in ((6, device), (9, CPU), (12, device)):
            train(job(device=place.type, resume=folder, steps=steps))
        found = stored_weights(folder, "bilstm")
    return moved_alike(
        "bilstm", found, trained_weights("bilstm", device="cpu", decay=0), AGREEMENT["16-mixed"]
    )


def check_two_ranks(device: torch.device) -> str:
    if device != CPU and torch.cuda.device_count() < 2:
        return "not run: there is one GPU"
    torchrun = "-m torch.distributed.run --standalone --local-addr 127.0.0.1 --nproc-per-node 2"
    command = "-m classifiers.train_bilstm --preset laptop --steps 12 --width 16 --validation-count 8"
    weights = []
    for place in dict.fromkeys((CPU.type, device.type)):
        with tempfile.TemporaryDirectory() as folder:
            arguments = [
                sys.executable,
                *torchrun.split(),
                *command.split(),
                "--device",
                place,
                "--out",
                folder,
            ]
            environment = {"GLOO_SOCKET_IFNAME": "lo"} | os.environ
            subprocess.run(arguments, env=environment, check=True, timeout=60, stdout=subprocess.PIPE)
            weights.append(stored_weights(Path(folder), "bilstm"))
    return moved_alike("bilstm", weights[-1], weights[0], AGREEMENT["16-mixed"])


def check_shipped_classifier(device: torch.device) -> str:
    diagrams = load_split("foreign")[0][::100]
    model = classifiers.load("knots", device.type)
    gap = np.abs(model.predict(diagrams, tta=2) - classifiers.load("knots").predict(diagrams, tta=2)).max()
    correlation = max(experiments.trees(model, 100).numbers["trained"]["correlation"])
    return expect(gap < 0.01 and correlation > 0.99, f"within {gap:.1e}; best head {correlation:.3f}")


def check_shipped_agent(device: torch.device) -> str:
    """SB3 puts a model on the GPU by default."""
    agent, moves = pretrained.load(), moves_of(load_pool("medium").diagrams[:8].reshape(8, -1))
    model = agent.to_maskable_ppo(NativeVecEnv("UnknotMedium-v0", 8), n_steps=8, n_epochs=1, device=device)
    gap = np.abs(model.policy.network(moves)[0].detach().cpu().numpy() - agent.score(moves)).max()
    model.learn(64)
    return expect(gap < 0.01, f"scores within {gap:.1e}")


def checks(device: torch.device) -> Iterator[tuple[str, Callable[[], str]]]:
    yield "the stream", partial(check_stream, device)
    yield "gradients: the words paper's CNN", partial(check_papers_cnn, device)  # early, for its peak
    for model in MODELS:
        yield f"gradients: {model}", partial(check_gradients, small_job(model), device)
        for precision in AGREEMENT:
            yield f"training: {model}, {precision}", partial(check_training, model, device, precision)
    yield "training: bilstm, compiled", partial(check_training, "bilstm", device, "32-true", compile=True)
    yield "resuming", partial(check_resuming, device)
    yield "two ranks", partial(check_two_ranks, device)
    yield "the shipped classifier", partial(check_shipped_classifier, device)
    yield "the shipped agent", partial(check_shipped_agent, device)


def speed_targets(device: torch.device, preset: str, steps: int) -> list[Row]:
    """The stream overlaps training, so its share is what a step saves when its batches are ready made."""
    changes = {"steps": 2 * steps, "validate_every": steps, "validation_count": 1, "minutes": None}
    job = BiLSTMJob(replace(train_bilstm.PRESETS[preset], **changes, device=device.type))
    batches = [job.batch(Draw(0, step, 0, 1, 0.0, device)) for step in range(2 * steps + 1)]

    class ReadyMade(BiLSTMJob):
        def batch(self, draw: Draw) -> Any:
            return batches[draw.step]

    def trainer_seconds(kind: type[BiLSTMJob]) -> float:
        """A step after the first validation, by which time everything is compiled."""
        with tempfile.TemporaryDirectory() as folder:
            first, second = read_history(train(kind(replace(job.settings, out=Path(folder)))))
        return 60 * (second["minutes"] - first["minutes"]) / steps

    def plain_loop() -> None:
        for diagrams, labels in batches[steps : 2 * steps]:
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(model(diagrams), labels)
            loss.backward()
            optimizer.step()
        loss.item()

    model = job.build_model().to(device)
    optimizer = torch.optim.Adam(model.parameters(), job.settings.learning_rate)
    plain = best_seconds(plain_loop, 1, time.perf_counter) / steps
    ours, ready_made = trainer_seconds(BiLSTMJob), trainer_seconds(ReadyMade)
    share, speed_up = 1 - ready_made / ours, plain / ours
    verdicts = {True: "met", False: "missed"}
    return [
        ("the stream's share of a step: under 5%", verdicts[share < 0.05], f"{share:.1%}"),
        (
            "twice as fast as a plain float32 loop",
            verdicts[speed_up >= 2],
            f"{speed_up:.2f}x, {1 / ours:.1f} steps/s",
        ),
    ]


def trained_bilstm(device: torch.device, preset: str, minutes: float, count: int) -> list[Row]:
    changes = {"steps": 10**9, "minutes": minutes, "validate_every": 2000, "validation_count": count}
    folder = train(BiLSTMJob(replace(train_bilstm.PRESETS[preset], **changes, device=device.type)))
    model, scores = classifiers.load(folder, device.type), []
    for split in get_args(Split):
        diagrams, labels = load_split(split, count)
        shortcut = shortcut_text(shortcut_score(diagrams, labels))
        scores.append(f"{split} {np.mean(model.predict(diagrams).argmax(1) == labels):.1%} ({shortcut})")
    steps = read_history(folder)[-1]["step"]
    return [(f"the BiLSTM, {steps:,} steps in {minutes:.1f} minutes", str(folder), ", ".join(scores))]


def main(minutes: float = 7.5, dry_run: bool = False) -> None:
    """Check every GPU path, measure the two speed targets, and train the BiLSTM into runs/.

    Args:
        minutes: The time for everything. The BiLSTM trains for what the checks leave of it.
        dry_run: Use the CPU in the GPU's place, with small models and nothing compiled by torch.
    """
    if not dry_run and not torch.cuda.is_available():
        sys.exit("error: torch finds no CUDA device. --dry-run tries this script on the CPU")
    deadline, device = time.monotonic() + 60 * minutes, CPU if dry_run else torch.device("cuda", 0)
    timed, steps, trained, count = ("laptop", 2, "laptop", 36) if dry_run else ("paper", 100, "gpu", 10_000)
    if dry_run:
        torch.compiler.set_stance("force_eager")
    print(f"{'CPU' if dry_run else torch.cuda.get_device_name(device)}, torch {torch.__version__}\n")
    failures = []

    def works() -> Iterator[tuple[str, Callable[[], list[Row]]]]:
        for name, check in checks(device):
            yield name, lambda name=name, check=check: [(name, "ok", check())]
        yield "the speed targets", partial(speed_targets, device, timed, steps)
        # The trainer's clock leaves out validations, and the tests of the result come after it.
        left = 0.9 * (deadline - time.monotonic() - 15) / 60
        yield "the BiLSTM", partial(trained_bilstm, device, trained, max(left, 1e-3), count)

    def rows() -> Iterator[Row]:
        for name, work in works():
            try:
                with contextlib.redirect_stdout(io.StringIO()):
                    found = work()
            except Exception as error:  # go on, so that one visit to the GPU shows every failure
                traceback.print_exc()
                failures.append(name)
                found = [(name, "FAILED", repr(error)[:200])]
            yield from found

    print_table(("what", "result", "measured"), rows())
    if failures:
        sys.exit(f"failed: {'; '.join(failures)}")


if __name__ == "__main__":
    tyro.cli(main)
