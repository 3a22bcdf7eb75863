"""A run's state in one safetensors file, so that resuming never unpickles anything."""

from __future__ import annotations

from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import nn

from clarifystl_models.training.plan import TrainingError

CHECKPOINT = "checkpoint.safetensors"
_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


def save_checkpoint(
    path: Path, run: str, step: int, weights: dict[str, nn.Parameter], adam: torch.optim.Optimizer
) -> None:
    tensors = {name: weight.detach().cpu() for name, weight in weights.items()}
    for name, weight in weights.items():
        tensors |= {f"{name}/{key}": value.cpu() for key, value in adam.state[weight].items()}
    partial = path.with_suffix(".partial")
    save_file(tensors, partial, {"run": run, "step": str(step)})
    partial.replace(path)


def load_checkpoint(
    path: Path, run: str, weights: dict[str, nn.Parameter], adam: torch.optim.Optimizer
) -> int:
    """Put the state back, and give the number of steps done."""
    try:
        with safe_open(path, "pt") as file:
            notes = file.metadata() or {}
        tensors = load_file(path)
    except (OSError, SafetensorError) as error:
        raise TrainingError(f"{path} is damaged ({error}); delete it to start afresh") from error
    if notes.get("run") != run:
        raise TrainingError(
            f"{path} is of a run with other settings or data; delete it to start afresh"
        )
    state = adam.state_dict()
    for index, (name, weight) in enumerate(weights.items()):
        weight.data.copy_(tensors[name])
        if f"{name}/step" in tensors:
            state["state"][index] = {key: tensors[f"{name}/{key}"] for key in _MOMENTS}
    adam.load_state_dict(state)
    return int(notes["step"])
