"""The optimisation loop that every trainer shares."""

import math
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing, nullcontext
from itertools import count, islice
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from torch import Tensor, nn

from rl_compress.console import notice, progress
from rl_compress.data.batching import epoch_batches, length_groups
from rl_compress.data.corpus import Corpus
from rl_compress.errors import RlcError
from rl_compress.files import file_digest
from rl_compress.models.files import MODEL_FILE
from rl_compress.plugins import plugin_file
from rl_compress.training.checkpoint import Progress, load_checkpoint, save_checkpoint
from rl_compress.training.config import TrainingConfig
from rl_compress.training.curves import MetricLog, read_metrics
from rl_compress.training.device import Processes, mixed_precision
from rl_compress.training.memory import return_free_memory
from rl_compress.training.model_card import write_model_card
from rl_compress.training.randomness import BatchShare, step_randomness
from rl_compress.training.run import CHECKPOINT_FILE, Run, RunOptions
from rl_compress.training.stopping import Stopped, deferred_signals
from rl_compress.training.task import Step, Task
from rl_compress.training.weights import save_weights

_STEPS_BETWEEN_TRIMS = 50
_MOST_TOKENS_AT_ONCE = 2  # as a multiple of the mean batch's


def train(
    task: Task,
    corpus: Corpus,
    config: TrainingConfig,
    options: RunOptions,
    processes: Processes,
    inputs: Mapping[str, str],
) -> None:
    """Train `task.model` and keep its best weights in the run folder. `inputs` are fingerprints for resuming."""
    with Run.locked(options.out) if processes.is_writer else nullcontext() as run:
        if run:
            code = {f"plug-in {name}": file_digest(plugin_file(name)) for name in config.plugins()}
            run.begin(config, {"data": corpus.fingerprint, **inputs, **code}, processes.device)
        task.to(processes.device)
        if config.epochs and any(parameter.requires_grad for parameter in task.model.parameters()):
            trainer = _Trainer(task, corpus, config, options, processes, run)
            with closing(trainer), deferred_signals() as signals:
                trainer.run(signals)
        elif run:  # there is nothing to learn
            with torch.no_grad():
                metrics = {
                    name: value for name, value in task.eval().evaluate()[1].items() if not isinstance(value, str)
                }
            _save_finished(task, options.out)
            run.update(finished=True, training_sentences=len(corpus), metrics=metrics)
        if run:
            write_model_card(options.out, config, task.header, run.info)
    processes.wait_for_all()


def _save_finished(task: Task, folder: Path) -> None:
    with torch.no_grad():
        task.eval().finish()
    save_weights(folder / MODEL_FILE, task.model.state_dict(), task.header)


def learning_rate(config: TrainingConfig, step: int, steps: int) -> float:
    warmup = min(1.0, (step + 1) / (config.warmup_share * steps + 1))
    return config.learning_rate * warmup * (1 - step / steps if config.linear_decay else 1)


class _Trainer:
    def __init__(
        self,
        task: Task,
        corpus: Corpus,
        config: TrainingConfig,
        options: RunOptions,
        processes: Processes,
        run: Run | None,
    ) -> None:
        self.task, self.corpus, self.config, self.options = task, corpus, config, options
        self.processes, self.folder = processes, run
        self.parameters = [parameter for parameter in task.model.parameters() if parameter.requires_grad]
        self.optimizer = torch.optim.AdamW(self.parameters, weight_decay=config.weight_decay, fused=True)
        self.checkpoint = options.out / CHECKPOINT_FILE
        self.progress = Progress()
        if options.resume and self.checkpoint.exists():
            self.progress = load_checkpoint(self.checkpoint, task.model, self.optimizer)
            task.restore(self.progress.task_state)
            notice(f"Resuming {options.out} from step {self.progress.step:,}")
        self.synchronized = processes.synchronize_gradients_of(task)
        self.most_tokens = _MOST_TOKENS_AT_ONCE * config.batch_size * corpus.lengths.mean()
        self.steps_per_epoch = math.ceil(len(corpus) / config.batch_size)
        self.steps = min(config.epochs * self.steps_per_epoch, config.max_steps or 2**63)
        self.log = MetricLog(options.out, self.progress.step) if run else None

    def close(self) -> None:
        if self.log:
            self.log.close()

    def run(self, signals: list[int]) -> None:
        state, config = self.progress, self.config
        if state.step == 0:
            self._evaluate()
        elif self.folder:  # an early stop may have left its own weights there
            save_weights(self.options.out / MODEL_FILE, state.best_weights, self.task.header)
        sums: Counter[str] = Counter()
        with progress("Training", self.steps) if self.folder else nullcontext(lambda _: None) as report:
            for batch in islice(self._batches(), self.steps - state.step):
                started = time.monotonic()
                wants_stop = bool(signals) or started > (self.options.deadline or math.inf)
                updates = [self._update(batch, number, wants_stop) for number in range(self.task.updates)]
                step_sums = {name: fmean(each[name] for each in updates) for name in updates[0]}
                state.step, state.task_state = state.step + 1, self.task.state
                step_sums["seconds"] = time.monotonic() - started
                state.seconds += step_sums["seconds"]
                sums.update(step_sums)
                report(state.step)
                if state.step % config.log_every == 0 or state.step == self.steps:
                    self._log(sums)
                    sums.clear()
                if state.step % config.evaluate_every == 0 or state.step == self.steps:
                    self._evaluate()
                if state.step % _STEPS_BETWEEN_TRIMS == 0:
                    return_free_memory()
                if step_sums["stop"] and state.step < self.steps:
                    self._stop()
                    raise Stopped(signals[0] if signals else None)
        if self.folder:
            self.task.model.load_state_dict(state.best_weights)
            _save_finished(self.task, self.options.out)
            self._record(finished=True)
            self.checkpoint.unlink(missing_ok=True)
            if closing_words := self.task.closing_words():
                notice(closing_words)
            notice(f"Saved {self.options.out}")

    def _batches(self) -> Iterator[np.ndarray]:
        first_epoch, done = divmod(self.progress.step, self.steps_per_epoch)
        config = self.config
        balanced = config.log_every if config.balanced_logging else None
        for epoch in count(first_epoch):
            yield from epoch_batches(self.corpus.lengths, config.batch_size, config.seed, epoch, balanced)[done:]
            done = 0

    def _update(self, batch: np.ndarray, update: int, wants_stop: bool) -> dict[str, float]:
        """One optimiser step. Returns sums over the global batch."""
        processes, number = self.processes, self.progress.step
        self.task.train()
        self.optimizer.zero_grad()
        parts = [self._backward(batch, part, update) for part in self._parts(batch)]
        sums = parts[0]
        local = torch.stack([torch.stack(list(part.values())) for part in parts]).sum(0)
        totals = processes.total(torch.cat([local, local.new_tensor([wants_stop])]))
        # DistributedDataParallel averages gradients over processes, where the mean over the count is wanted.
        for parameter in self.parameters:
            if parameter.grad is not None:
                parameter.grad *= processes.count / totals[0]
        norm = nn.utils.clip_grad_norm_(self.parameters, self.config.max_gradient_norm, foreach=True)
        values = dict(zip([*sums, "stop", "norm"], torch.cat([totals, norm[None]]).tolist(), strict=True))
        norm_value = values.pop("norm")
        if not math.isfinite(values["train/loss"] + norm_value):
            raise RlcError(
                f"the loss is not finite at step {number + 1}; the last good checkpoint is kept in {self.options.out}. "
                "Try a lower learning_rate"
            )
        self.optimizer.param_groups[0]["lr"] = learning_rate(self.config, number, self.steps)
        self.optimizer.step()
        return values | {"train/gradient_norm": norm_value * values["count"]}

    def _parts(self, batch: np.ndarray) -> list[list[int]]:
        """Its rows. Padded to one rare long sentence, a batch would set the peak of memory, and more data has more."""
        rows = length_groups(self.corpus.lengths[batch].tolist(), self.most_tokens)
        return rows if len(rows) > 1 and self.task.is_divisible else [list(range(len(batch)))]

    def _backward(self, batch: np.ndarray, part: list[int], update: int) -> dict[str, Tensor]:
        """Add the gradients of this process's share of these rows. Returns its sums, with the count first."""
        processes, number = self.processes, self.progress.step
        own = part[processes.rank :: processes.count]
        rows = own or part[:1]
        step = Step([self.corpus[index] for index in batch[rows]], processes, number / self.steps, bool(own), update)
        share = BatchShare(rows, len(batch), int(self.corpus.lengths[batch].max()))
        with step_randomness(self.config.seed, number, share), mixed_precision(processes.device):
            loss = self.synchronized(step)
        (loss.total * step.weight).backward()
        sums = {"count": loss.total.new_tensor(loss.count), "train/loss": loss.total, **loss.metrics}
        return {name: value.detach().float() * step.weight for name, value in sums.items()}

    def _log(self, sums: Mapping[str, float]) -> None:
        if self.log:
            means = {name: value / sums["count"] for name, value in sums.items() if "/" in name}
            means["train/learning_rate"] = self.optimizer.param_groups[0]["lr"]
            means[f"time/{self.task.unit}_per_second"] = sums["count"] / sums["seconds"]
            self.log.write(self.progress.step, means)

    def _held_out(self) -> tuple[float, Mapping[str, float | str], dict[str, float]]:
        self.task.eval()
        with torch.no_grad(), mixed_precision(self.processes.device):
            score, values = self.task.evaluate()
        numbers = {name: value for name, value in values.items() if not isinstance(value, str)}
        shown = [f"{name.removeprefix('eval/').removesuffix('/mean')} {value:.4g}" for name, value in numbers.items()]
        notice(f"step {self.progress.step:,}/{self.steps:,}: {', '.join(shown)}")
        return score, values, numbers

    def _evaluate(self) -> None:
        if not self.log:
            return
        state = self.progress
        score, values, numbers = self._held_out()
        self.log.write(state.step, values)
        self._warn()
        if state.best_score is None or score >= state.best_score:
            state.best_score, state.best_metrics = score, {"step": state.step, **numbers}
            state.best_weights = {name: t.to("cpu", copy=True) for name, t in self.task.model.state_dict().items()}
            save_weights(self.options.out / MODEL_FILE, state.best_weights, self.task.header)
        if state.step < self.steps:
            save_checkpoint(self.checkpoint, self.task.model, self.optimizer, state)
            self._record(finished=False)

    def _warn(self) -> None:
        """Once for each kind."""
        assert self.folder
        known = self.folder.info.get("warnings", {})
        for kind, message in self.task.warnings(read_metrics(self.options.out)).items():
            if kind not in known:
                notice(f"Warning at step {self.progress.step:,}: {message}")
                self.folder.update(warnings=(known := known | {kind: message}))

    def _stop(self) -> None:
        """Leave the best model so far, without changing what a resumed run will choose."""
        if not self.folder:
            return
        save_checkpoint(self.checkpoint, self.task.model, self.optimizer, self.progress)
        score, _, numbers = self._held_out()
        self._record(finished=False)
        if self.progress.best_score is None or score > self.progress.best_score:
            self.folder.update(metrics={"step": self.progress.step, **numbers})
        else:
            self.task.model.load_state_dict(self.progress.best_weights)
        _save_finished(self.task, self.options.out)

    def _record(self, finished: bool) -> None:
        assert self.folder
        state = self.progress
        self.folder.update(
            finished=finished,
            step=state.step,
            steps=self.steps,
            training_sentences=len(self.corpus),
            training_seconds=round(state.seconds, 1),
            metrics=state.best_metrics,
        )
