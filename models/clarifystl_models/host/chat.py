"""A local chat model. Imports torch."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from clarifystl_models.host.device import Placement
from clarifystl_models.llm.chat import without_system


class ChatModel:
    def __init__(self, source: str, placement: Placement) -> None:
        self._tokenizer: Any = AutoTokenizer.from_pretrained(
            source, padding_side="left", trust_remote_code=False
        )
        if not self._tokenizer.chat_template:
            raise ValueError(f"{source} is not a chat model: it has no chat template")
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        self._model: Any = AutoModelForCausalLM.from_pretrained(
            source,
            dtype=getattr(torch, placement.dtype),
            device_map=placement.device,
            use_safetensors=True,
            trust_remote_code=False,
        )
        ends = self._model.generation_config.eos_token_id or self._tokenizer.eos_token_id
        self._ends = set(ends) if isinstance(ends, list) else {ends}
        self._has_system_role = self._shows_system_messages()

    def _shows_system_messages(self) -> bool:
        """Some templates raise on a system message, and some leave it out in silence."""
        probe = [{"role": "system", "content": "(the task)"}, {"role": "user", "content": "Hello"}]
        try:
            return "(the task)" in self._tokenizer.apply_chat_template(probe, tokenize=False)
        except Exception:  # whatever the template's author chose to raise
            return False

    def reply(
        self, conversations: list[Any], options: dict[str, Any], abandoned: Callable[[], bool]
    ) -> list[dict[str, Any]]:
        if not self._has_system_role:
            conversations = list(map(without_system, conversations))
        inputs = self._tokenizer.apply_chat_template(
            conversations,
            add_generation_prompt=True,
            padding=True,
            return_dict=True,
            return_tensors="pt",
        ).to(self._model.device)

        def stop(tokens: torch.Tensor, scores: object, **_: object) -> torch.Tensor:
            return torch.full((len(tokens),), abandoned(), device=tokens.device)

        temperature = options["temperature"]
        with torch.inference_mode():
            output = self._model.generate(
                **inputs,
                max_new_tokens=options["max_tokens"],
                do_sample=temperature > 0,
                temperature=temperature or None,
                pad_token_id=self._tokenizer.pad_token_id,
                stopping_criteria=[stop],
            )
        return [
            {
                "text": self._tokenizer.decode(tokens, skip_special_tokens=True),
                "cut_off": self._ends.isdisjoint(tokens),
            }
            for tokens in output[:, inputs["input_ids"].shape[1] :].tolist()
        ]
