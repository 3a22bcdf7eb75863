"""Where a model runs, and in which precision. Imports torch."""

from __future__ import annotations

from typing import NamedTuple

import torch


class Placement(NamedTuple):
    device: str
    dtype: str


def place(wanted: str) -> Placement:
    """A device that was asked for and is absent is an error: the CPU would be silently slow."""
    if wanted == "auto":
        mps = torch.backends.mps.is_available()
        wanted = "cuda" if torch.cuda.is_available() else "mps" if mps else "cpu"
    kind, _, number = wanted.partition(":")
    if kind == "cuda":
        index, present = int(number or 0), torch.cuda.device_count()
        if index >= present:
            raise RuntimeError(f"there is no device {wanted}: torch sees {present} CUDA devices")
        # Before Ampere there is no bfloat16, and T5 overflows in float16.
        ampere = torch.cuda.get_device_capability(index)[0] >= 8
        return Placement(f"cuda:{index}", "bfloat16" if ampere else "float32")
    if kind == "mps" and not torch.backends.mps.is_available():
        raise RuntimeError("there is no device mps")
    return Placement(kind, "float32")


def for_chat(placement: Placement) -> Placement:
    """Chat models are large, and are served in float16 where a GPU lacks bfloat16."""
    if placement.device != "cpu" and placement.dtype == "float32":
        return placement._replace(dtype="float16")
    return placement


def describe(placement: Placement) -> dict[str, str]:
    on_cuda = placement.device.startswith("cuda")
    name = torch.cuda.get_device_name(placement.device) if on_cuda else placement.device
    return {**placement._asdict(), "name": name, "torch": str(torch.__version__)}
