"""Base models from the hub, and the small set of weights that we keep on top of them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import torch
import transformers
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from clarifystl_models.learned.folder import WEIGHTS, Manifest, ModelFolderError

DTYPES = {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}


def load_base(manifest: Manifest, dtype: str) -> tuple[Any, Any]:
    """The tokenizer, and the frozen model with a fresh LoRA adapter in it."""
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    name, safe = manifest.base, {"trust_remote_code": False}
    try:
        config = transformers.AutoConfig.from_pretrained(name, **safe)
        kind: Any = transformers.AutoModel
        if manifest.part == "translator":
            kind = transformers.AutoModelForCausalLM
            if config.is_encoder_decoder:
                kind = transformers.AutoModelForSeq2SeqLM
        tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, **safe)
        model = kind.from_pretrained(name, dtype=DTYPES[dtype], use_safetensors=True, **safe)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelFolderError(f"the base model {name} cannot be loaded: {cause}") from error
    if manifest.part == "translator" and tokenizer.eos_token is None:
        raise ModelFolderError(f"{name} cannot write text; take a model such as google-t5/t5-small")
    if manifest.part != "translator" and config.is_encoder_decoder:
        model = model.get_encoder()
    if getattr(model, "pooler", None) is not None:
        model.pooler = None  # unused, and weights without a gradient stall training on several GPUs
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    tokenizer.padding_side = "right"
    model.requires_grad_(False)
    if manifest.rank:
        adapter = LoraConfig(r=manifest.rank, lora_alpha=manifest.rank, target_modules="all-linear")
        inject_adapter_in_model(adapter, model)
        for weight in trained_weights(model).values():
            weight.data = weight.data.float()  # small updates vanish in half precision
    return tokenizer, model


def trained_weights(network: nn.Module) -> dict[str, nn.Parameter]:
    return {name: weight for name, weight in network.named_parameters() if weight.requires_grad}


def save_weights(network: nn.Module, folder: Path) -> None:
    weights = {name: w.detach().half().cpu() for name, w in trained_weights(network).items()}
    # Not save_file, whose files only their owner can read.
    (folder / WEIGHTS).write_bytes(save(weights))


def restore_weights(network: nn.Module, folder: Path) -> None:
    try:
        stored = load_file(folder / WEIGHTS)
    except (OSError, SafetensorError) as error:
        raise ModelFolderError(f"{folder / WEIGHTS} cannot be read: {error}") from error
    shapes = {name: weight.shape for name, weight in trained_weights(network).items()}
    if shapes != {name: weight.shape for name, weight in stored.items()}:
        raise ModelFolderError(f"{folder / WEIGHTS} does not fit the base model in its manifest")
    network.load_state_dict(stored, strict=False)


def load_weights(network: nn.Module, folder: Path) -> None:
    """Load them for prediction: the adapter is folded into the base, so that it costs no time."""
    restore_weights(network, folder)
    for name, layer in list(network.named_modules()):
        if isinstance(layer, LoraLayer):
            layer.merge()
            network.set_submodule(name, layer.get_base_layer())
    network.requires_grad_(False).eval()
