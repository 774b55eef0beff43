"""The two GPU targets of `train_bilstm --preset paper`: `python benchmarks/gpu.py`. Needs a CUDA device."""

import contextlib
import io
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Literal

import torch
import tyro
from timing import best_seconds, print_table

from classifiers.job import Draw
from classifiers.knots.jobs import BiLSTMJob
from classifiers.record import read_history
from classifiers.train_bilstm import PRESETS
from classifiers.trainer import train
from knotgym.grid import cuda


def trainer_seconds(job: BiLSTMJob) -> float:
    """A step of the trainer, stream included, between its second validation and its first."""
    with contextlib.redirect_stdout(io.StringIO()):
        first, second = read_history(train(job))
    return 60 * (second["minutes"] - first["minutes"]) / (second["step"] - first["step"])


def main(device: Literal["cuda", "cpu"] = "cuda", preset: str = "paper", steps: int = 100) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        sys.exit("error: torch finds no CUDA device")
    place = torch.device(device)
    with tempfile.TemporaryDirectory() as folder:
        changes = {"steps": 2 * steps, "validate_every": steps, "validation_count": 1, "minutes": None}
        job = BiLSTMJob(replace(PRESETS[preset], **changes, device=device, out=Path(folder)))
        ours = trainer_seconds(job)

    def stream() -> list[tuple[torch.Tensor, torch.Tensor]]:
        made = [job.batch(Draw(0, step, 0, 1, 0.0, place)) for step in range(steps)]
        made[-1][1].cpu()  # waits for the device
        return made

    def plain_loop() -> None:
        for diagrams, labels in batches:
            optimizer.zero_grad()
            loss = torch.nn.functional.cross_entropy(model(diagrams), labels)
            loss.backward()
            optimizer.step()
        loss.item()

    batches, model = stream(), job.build_model().to(place)
    optimizer = torch.optim.Adam(model.parameters(), job.settings.learning_rate)
    plain, sampling = (best_seconds(work, 2, time.perf_counter) / steps for work in (plain_loop, stream))
    maker = "the GPU" if device == "cuda" and cuda.is_available() else "CPU threads"
    print_table(
        ("what", "measured", "target"),
        [
            (f"the stream's share of a step, made by {maker}", f"{sampling / ours:.1%}", "under 5%"),
            (f"{1 / ours:.1f} steps a second, against a plain float32 loop", f"{plain / ours:.2f}x", "2x"),
        ],
    )


if __name__ == "__main__":
    tyro.cli(main)
