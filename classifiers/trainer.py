"""The one training loop. Lightning Fabric supplies devices, mixed precision and `torchrun`."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import Any

import torch
from lightning_fabric import Fabric
from lightning_fabric.plugins.environments import LightningEnvironment
from torch.nn.utils import clip_grad_norm_
from tqdm import tqdm

from classifiers.job import Draw, Job
from classifiers.record import Metrics, Record
from knotgym.learning.resuming import check_finite, open_run_folder, resumed_state, save_run
from knotgym.learning.weights import CHECKPOINT_FILE, save_checkpoint


def train(job: Job[Any]) -> Path:
    """Train to the end of the job's schedule, print the last validation, and return the run folder."""
    with _without_onednn_where_it_raises(job.settings.precision):
        return _Trainer(job).run()


def _without_onednn_where_it_raises(precision: str) -> AbstractContextManager[None]:
    """Under autocast, torch gives an LSTM to oneDNN in bfloat16 even on a processor where oneDNN has none."""
    onednn = torch.backends.mkldnn
    if "mixed" in precision and onednn.is_available() and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        return onednn.flags(enabled=False, allow_tf32=None)
    return nullcontext()


def launch_fabric(job: Job[Any]) -> Fabric:
    device, precision = job.settings.device, job.settings.precision
    if device == "cuda" and not torch.cuda.is_available():
        raise ValueError("--device cuda was asked for, but torch finds no CUDA device")
    on_gpu = device != "cpu" and torch.cuda.is_available()
    if precision == "auto":
        precision = job.gpu_precision if on_gpu else "32-true"
    ranks, local_ranks = (int(os.environ.get(name, 1)) for name in ("WORLD_SIZE", "LOCAL_WORLD_SIZE"))
    fabric = Fabric(
        accelerator="cuda" if on_gpu else "cpu",
        strategy="ddp" if ranks > 1 else "auto",
        devices=local_ranks,
        num_nodes=ranks // local_ranks,
        precision=precision,
        # Or Fabric would take a lone process for one rank of the SLURM, LSF or MPI job that it runs in.
        plugins=LightningEnvironment() if ranks == 1 else None,
    )
    fabric.launch()
    return fabric


class _Trainer:
    def __init__(self, job: Job[Any]) -> None:
        self.job, self.settings = job, job.settings
        self.fabric = launch_fabric(job)
        torch.manual_seed(self.settings.seed)
        self.module = job.build_model().to(self.fabric.device)
        self.optimizers = job.optimizers(self.module)
        self.peak_rates = [[group["lr"] for group in each.param_groups] for each in self.optimizers]
        compiled: Any = torch.compile(self.module) if self.settings.compile else self.module
        self.model = self.fabric.setup_module(compiled)
        scaler = getattr(self.fabric.strategy.precision, "scaler", None)  # of the loss, for float16
        self.scaler = scaler or torch.amp.GradScaler("cpu", enabled=False)
        self.step, self.minutes, self.cpu_minutes = 0, 0.0, 0.0
        self.history: list[Metrics] = []
        if state := resumed_state(job.name, self.settings):
            self._restore(state)

    def run(self) -> Path:
        leads = self.fabric.is_global_zero
        folder = open_run_folder(self.job.name, self.settings) if leads else None
        self.folder = Path(self.fabric.broadcast(str(folder)))
        if not leads:
            while self._progress() < 1:
                self._train_until_validation(tqdm(disable=True))
            return self.folder
        if self._progress() < 1:
            print(f"Training on {self.fabric.device.type}, into {self.folder}")
            save_checkpoint(self.folder / CHECKPOINT_FILE, self.job.name, self._state())
        else:
            print("This run has finished, so nothing is trained.")
        layout = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}{postfix}"
        bar = tqdm(total=1, initial=self._progress(), bar_format=layout, mininterval=1, smoothing=0)
        with bar, closing(Record(self.folder, self.history)) as record:
            while self._progress() < 1:
                record.add(self._validate(self._train_until_validation(bar)))
                save_run(self.folder, self.job.name, self.module, self.job.config(), self._state())
                headline = self.job.summary(self.history[-1]).partition("\n")[0]
                bar.set_postfix_str(f"step {self.step:,}, {headline}")
        limit = "steps" if self.step >= self.settings.steps else "minutes"
        print(f"Stopped at --{limit} {getattr(self.settings, limit)}: raise that to train for longer.")
        print(f"Validation after {self.step:,} steps: {self.job.summary(self.history[-1])}")
        print(f"Weights, metrics and the learning curve are in {self.folder}")
        return self.folder

    def _progress(self, steps_ahead: int = 0) -> float:
        by_clock = self.minutes / self.settings.minutes if self.settings.minutes else 0.0
        return min(1.0, max((self.step + steps_ahead) / self.settings.steps, by_clock))

    def _draw(self, steps_ahead: int) -> Draw:
        rank, ranks, progress = self.fabric.global_rank, self.fabric.world_size, self._progress(steps_ahead)
        return Draw(self.settings.seed, self.step + steps_ahead, rank, ranks, progress, self.fabric.device)

    def _train_until_validation(self, bar: tqdm) -> float:
        """Return the mean loss of the steps made."""
        started, cpu_started = time.monotonic() - 60 * self.minutes, time.process_time()
        first_step, total_loss = self.step, torch.zeros((), device=self.fabric.device)
        self.model.train()
        # Each thread has its own current GPU, which starts as the first.
        with ThreadPoolExecutor(
            1, initializer=self.fabric.accelerator.setup_device, initargs=(self.fabric.device,)
        ) as prefetcher:
            coming = prefetcher.submit(self.job.batch, self._draw(0))
            while True:
                batch, coming = coming.result(), prefetcher.submit(self.job.batch, self._draw(1))
                total_loss += self._take_step(self.fabric.to_device(batch))
                self.step += 1
                self.minutes = (time.monotonic() - started) / 60
                if self.settings.minutes and self.fabric.world_size > 1:  # all must stop at the same step
                    self.minutes = self.fabric.broadcast(self.minutes)
                bar.update(self._progress() - bar.n)
                if self.step % self.settings.validate_every == 0 or self._progress() == 1:
                    break
        self.cpu_minutes += (time.process_time() - cpu_started) / 60
        check_finite([total_loss, *self.module.parameters()], self.step)
        return total_loss.item() / (self.step - first_step)

    def _take_step(self, batch: Any) -> torch.Tensor:
        torch.manual_seed(self._draw(0).seed)  # for dropout, so that a checkpoint needs no generator state
        loss = self.job.loss(self.model, batch)
        self.fabric.backward(loss)
        factor = self.job.learning_rate_factor(self._progress())
        # Not Fabric's own step, which cannot clip for a fused optimiser, and changes the scale between two.
        for optimizer, rates in zip(self.optimizers, self.peak_rates, strict=True):
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * factor
            if limit := self.job.max_gradient_norm:
                self.scaler.unscale_(optimizer)
                clip_grad_norm_([each for group in optimizer.param_groups for each in group["params"]], limit)
            self.scaler.step(optimizer)
            optimizer.zero_grad()
        self.scaler.update()
        return loss.detach()

    def _validate(self, loss: float) -> Metrics:
        self.module.eval()
        with torch.no_grad():
            figures = self.job.validate(self.module, self.fabric.device)
        clocks = {"step": self.step, "minutes": self.minutes, "cpu_minutes": self.cpu_minutes}
        return {**clocks, "training_loss": loss, **{name: float(value) for name, value in figures.items()}}

    def _state(self) -> dict[str, Any]:
        return {
            "settings": self.settings.to_config(),
            "history": self.history,
            "model": self.module.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "scaler": self.scaler.state_dict(),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        self.module.load_state_dict(state["model"])
        for optimizer, optimizer_state in zip(self.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(optimizer_state)
        if state.get("scaler"):
            self.scaler.load_state_dict(state["scaler"])
        self.history = state["history"]
        if self.history:
            last = self.history[-1]
            self.step, self.minutes, self.cpu_minutes = (
                int(last["step"]),
                last["minutes"],
                last["cpu_minutes"],
            )
