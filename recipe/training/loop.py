"""One loop that trains an encoder and every task on top of it."""

import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.util import fix_random_seed
from torch import Tensor, nn
from torch.nn.functional import pad

from recipe.training.batches import TAUGHT, Batch, Batches
from spacy_nested.encoders.torch_bridge import beside
from spacy_nested.formats.io.atomic import atomic_output

_WARM_UP, _LEVEL_WARM_UP_STEPS, _CHECKPOINT_STEPS, _REPORT_STEPS = 0.04, 100, 100, 500

# A batch's vectors, a row for each word, and any loss of the encoder's own.
Encode = Callable[[Batch], tuple[Tensor, Tensor | float]]
Group = tuple[list[nn.Parameter], float]


@dataclass(frozen=True, slots=True)
class Schedule:
    """Each rate falls to zero by the last of the `steps`, unless it `is_level`."""

    steps: int
    batch_words: int
    task_weights: Mapping[str, float]
    seed: int
    is_varied: bool = True
    is_level: bool = False

    def share_of_peak(self, step: int) -> float:
        if self.is_level:
            return min(step / _LEVEL_WARM_UP_STEPS, 1)
        done = (step - 0.5) / self.steps
        return min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))


def train(
    encode: Encode,
    heads: nn.ModuleDict,
    groups: list[Group],
    batches: Batches,
    schedule: Schedule,
    checkpoint: Path,
    report: Callable[[], str] | None = None,
) -> None:
    """It goes on from `checkpoint` as if it had never stopped. `report` now and then scores it."""
    weights = [each for group, _ in groups for each in group]
    optimizer = torch.optim.AdamW(
        [{"params": group, "peak": rate} for group, rate in groups],
        betas=(0.9, 0.98),
        weight_decay=0.03,
        fused=True,
    )
    totals: Counter[str] = Counter()
    started = time.process_time()
    taken = _resume(checkpoint, _state(weights, heads), optimizer)
    for step in range(taken + 1, schedule.steps + 1):
        fix_random_seed(schedule.seed * 10**6 + step)
        for group in optimizer.param_groups:
            group["lr"] = group["peak"] * schedule.share_of_peak(step)
        batch = batches.draw(schedule.batch_words, varied=schedule.is_varied)
        vectors, loss = encode(batch)
        # The row `BLANK` is the last, so it reads these zeros.
        vectors = pad(vectors, (0, 0, 0, 1))
        heads.train()
        for task, (rows, items) in batch.targets.items():
            own = heads[task.removeprefix(TAUGHT)].loss(vectors[beside(vectors, rows)], items)
            loss = loss + schedule.task_weights[task] * own
            totals.update({task: own.item(), f"{task} rows": len(rows)})
        totals["words"] += len(vectors)
        torch.as_tensor(loss / schedule.batch_words).backward()
        if nn.utils.clip_grad_norm_(weights, 1.0).isfinite():
            optimizer.step()
        optimizer.zero_grad()
        if step == schedule.steps or step % _CHECKPOINT_STEPS == 0:
            with atomic_output(checkpoint) as draft:
                torch.save((step, _state(weights, heads), optimizer.state_dict()), draft)
            means = [
                f"{t} {totals[t] / totals[f'{t} rows']:.4f}"
                for t in schedule.task_weights
                if t in totals
            ]
            means += [report()] if report and step % _REPORT_STEPS == 0 else []
            cost = f"{time.process_time() - started:.0f} s, {totals['words']:,} words"
            print(f"{checkpoint.stem}, step {step}, {cost}:", *means, flush=True)
            totals.clear()


def stored_vectors(device: Any) -> Encode:
    """Heads can learn from the vectors that came with the labels, at a fraction of the cost."""

    def encode(batch: Batch) -> tuple[Tensor, float]:
        joined = np.concatenate([passage.vectors for passage in batch.passages])
        return torch.from_numpy(joined).to(device).float(), 0.0

    return encode


def _state(weights: list[nn.Parameter], heads: nn.Module) -> list[Tensor]:
    """Some heads keep running statistics beside their weights."""
    return [each.data for each in (*weights, *heads.buffers())]


def _resume(checkpoint: Path, state: list[Tensor], optimizer: torch.optim.Optimizer) -> int:
    """The number of steps already taken."""
    if not checkpoint.exists():
        return 0
    taken, saved, moments = torch.load(checkpoint, map_location="cpu", weights_only=True)
    for own, values in zip(state, saved, strict=True):
        own.copy_(values)
    optimizer.load_state_dict(moments)
    print(f"Going on from step {taken:,}. To start again, delete {checkpoint}.")
    return taken
