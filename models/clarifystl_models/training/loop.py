"""The one training loop. Under `accelerate launch`, each device takes its share of the batches."""

from __future__ import annotations

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from torch import nn

from clarifystl_models.data.builder import Dataset
from clarifystl_models.data.examples import Example
from clarifystl_models.data.labelled import read_labelled
from clarifystl_models.learned.bases import restore_weights, save_weights, trained_weights
from clarifystl_models.learned.folder import identity, read_manifest, write_manifest
from clarifystl_models.learned.networks import DETECTORS
from clarifystl_models.learned.translator import TranslatorNetwork
from clarifystl_models.training.batches import batches, training_examples, with_cases
from clarifystl_models.training.card import measure, write_card
from clarifystl_models.training.checkpoint import CHECKPOINT, load_checkpoint, save_checkpoint
from clarifystl_models.training.plan import Plan, TrainingError

Progress = Callable[[int, int, float], None]  # steps done, steps in all, this step's loss


def train(
    plan: Plan, dataset: Dataset, folder: Path, progress: Progress, checkpoint_every: int = 100
) -> dict[str, Any] | None:
    """Train into `folder`, going on from its checkpoint if it has one, and measure the result.

    Gives the record of the run; None in every process but the first.
    """
    examples = training_examples(plan.part, dataset)
    if plan.cases:
        examples = with_cases(plan, examples, read_labelled(plan.cases))
    earlier = read_manifest(plan.start).training if plan.start else None
    accelerator = Accelerator()
    torch.manual_seed(plan.seed)
    network = DETECTORS.get(plan.recipe, TranslatorNetwork)(plan.manifest({}), plan.dtype)
    if plan.start:
        restore_weights(network, plan.start)
    folder.mkdir(parents=True, exist_ok=True)
    steps = _fit(plan, network, examples, accelerator, folder, progress, checkpoint_every)
    accelerator.end_training()
    if not accelerator.is_main_process:
        return None
    distinct = {example.text: example.origin for example in examples}
    record: dict[str, Any] = {
        "command": plan.command(),
        "steps": steps,
        "sentences": dict(Counter(distinct.values())),
    }
    if earlier and "command" in earlier:
        record["earlier_commands"] = [*earlier.get("earlier_commands", []), earlier["command"]]
    save_weights(network, folder)
    write_manifest(folder, plan.manifest(record))
    del network
    accelerator.free_memory()
    # Measured from the saved files, so the figures are those that a user gets.
    test = dataset.get(f"{plan.part}-test", [])
    record["test"] = measure(plan, folder, test, str(accelerator.device))
    write_manifest(folder, plan.manifest(record))
    write_card(folder, plan, record)
    (folder / CHECKPOINT).unlink(missing_ok=True)
    return record


def _fit(
    plan: Plan,
    network: nn.Module,
    examples: Sequence[Example],
    accelerator: Accelerator,
    folder: Path,
    progress: Progress,
    checkpoint_every: int,
) -> int:
    devices, device = accelerator.num_processes, accelerator.process_index
    total = plan.steps or plan.epochs * math.ceil(len(examples) / plan.batch_size / devices)
    start = identity(plan.start) if plan.start else ""
    run = hashlib.sha256((repr((plan, devices, examples)) + start).encode()).hexdigest()
    weights = trained_weights(network.to(accelerator.device))
    adam = torch.optim.AdamW(weights.values(), plan.learning_rate, betas=(0.9, 0.98))
    checkpoint = folder / CHECKPOINT
    done = load_checkpoint(checkpoint, run, weights, adam) if checkpoint.exists() else 0
    model, optimizer = accelerator.prepare(network.train(), adam)
    stream = batches(examples, plan)
    mine = islice(stream, done * devices + device, total * devices, devices)
    for step, batch in enumerate(mine, done + 1):
        # All that a step draws follows from its number, so a resumed run ends as an unbroken one.
        torch.manual_seed((plan.seed * 1_000_003 + step * devices + device) % 2**32)
        warm_up, cool_down = step / (0.05 * total), (total - step + 1) / (0.7 * total)
        for group in optimizer.param_groups:
            group["lr"] = plan.learning_rate * min(warm_up, 1, cool_down)
        loss = model(batch)
        if not loss.isfinite():
            raise TrainingError(f"the loss is {loss.item()} at step {step}; lower --learning-rate")
        accelerator.backward(loss)
        accelerator.clip_grad_norm_(weights.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        if accelerator.is_main_process:
            if step % checkpoint_every == 0:
                save_checkpoint(checkpoint, run, step, weights, adam)
            progress(step, total, loss.item())
    return total
