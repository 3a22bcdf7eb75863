"""The fine-tuned translator, on an encoder-decoder (T5) or a left-to-right model (Llama)."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from clarifystl_models.data.examples import Example
from clarifystl_models.learned.bases import load_base, load_weights
from clarifystl_models.learned.folder import Manifest, ModelFolderError, read_manifest
from clarifystl_models.learned.placeholders import decode, encode, mask

_MAX_INPUT_TOKENS = 256
_MAX_OUTPUT_TOKENS = 96
_NO_LOSS = -100


class TranslatorNetwork(nn.Module):
    """Calling it on examples gives the training loss."""

    def __init__(self, manifest: Manifest, dtype: str) -> None:
        super().__init__()
        self.tokenizer, self.model = load_base(manifest, dtype)
        self._causal = not self.model.config.is_encoder_decoder

    def _prompt(self, text: str) -> list[int]:
        prompt = f"Requirement: {text}\nSTL:" if self._causal else text
        return list(self.tokenizer(prompt)["input_ids"])

    def _pad(self, rows: list[list[int]], value: int, side: str = "right") -> Tensor:
        padded = pad_sequence([torch.tensor(row) for row in rows], True, value, side)
        return padded.to(self.model.device)

    def _inputs(self, rows: list[list[int]], side: str = "right") -> dict[str, Tensor]:
        return {
            "input_ids": self._pad(rows, self.tokenizer.pad_token_id, side),
            "attention_mask": self._pad([[1] * len(row) for row in rows], 0, side),
        }

    def forward(self, examples: Sequence[Example]) -> Tensor:
        # No dropout: in a short run the adapter underfits, and on a CPU the masks are costly.
        self.model.eval()
        inputs, labels = [], []
        for example in examples:
            masked = mask(example.text)
            prompt = self._prompt(masked.text)[:_MAX_INPUT_TOKENS]
            target = self.tokenizer(
                " " + encode(example.stl or "", masked), add_special_tokens=False
            )
            answer = [*target["input_ids"], self.tokenizer.eos_token_id]
            inputs.append(prompt + answer if self._causal else prompt)
            labels.append([_NO_LOSS] * len(prompt) + answer if self._causal else answer)
        output = self.model(
            **self._inputs(inputs), labels=self._pad(labels, _NO_LOSS), use_cache=False
        )
        loss: Tensor = output.loss
        return loss

    def write(self, texts: Sequence[str]) -> list[str]:
        """What the model writes for each; nothing where the input or the output would be cut."""
        prompts = [self._prompt(text) for text in texts]
        cut = [prompt[:_MAX_INPUT_TOKENS] for prompt in prompts]
        inputs = self._inputs(cut, "left" if self._causal else "right")
        end = self.tokenizer.eos_token_id
        output: Any = self.model.generate(
            **inputs,
            max_new_tokens=_MAX_OUTPUT_TOKENS,
            do_sample=False,
            num_beams=1,
            eos_token_id=end,
            pad_token_id=self.tokenizer.pad_token_id,
        )
        rows = output[:, inputs["input_ids"].shape[1] if self._causal else 1 :].tolist()
        return [
            self.tokenizer.decode(row, skip_special_tokens=True)
            if end in row and len(prompt) <= _MAX_INPUT_TOKENS
            else ""
            for row, prompt in zip(rows, prompts, strict=True)
        ]


class Translator:
    def __init__(self, network: TranslatorNetwork) -> None:
        self._network = network

    @classmethod
    def load(cls, folder: Path, device: str = "cpu", dtype: str = "float32") -> Translator:
        manifest = read_manifest(folder)
        if manifest.part != "translator":
            raise ModelFolderError(f"{folder} holds the {manifest.part} detector, not a translator")
        network = TranslatorNetwork(manifest, dtype)
        load_weights(network, folder)
        return cls(network.to(device))

    def translate(self, texts: Sequence[str]) -> list[str | None]:
        """A formula for each sentence, or None where the syntax check refuses what was written."""
        if not texts:
            return []
        masked = [mask(text) for text in texts]
        with torch.inference_mode():
            written = self._network.write([sentence.text for sentence in masked])
        return [decode(*pair) for pair in zip(written, masked, strict=True)]
