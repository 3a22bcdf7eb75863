"""Prompts are TOML files: a task, the shape of the reply, and demonstrations."""

from __future__ import annotations

import json
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from clarifystl_models.engines.job import RejectedError
from clarifystl_models.llm.chat import Message

_FOLDER = Path(__file__).with_name("prompts")
_THINKING = re.compile(r"\A.*</think>", re.DOTALL)
_FENCE = re.compile(r"```[^\n`]*\n(.*?)```", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Prompt:
    task: str
    demonstrations: tuple[Mapping[str, Any], ...]  # each has an "input" and an "output"
    shape: Mapping[str, Any]  # an example of a reply, with a string for each text

    def messages(self, given: Mapping[str, object], *, code: str | None = None) -> list[Message]:
        """With a `code`, only the demonstrations of that kind of finding are shown.

        The requirement travels as a JSON string, so nothing in it can close the quotation.
        """
        messages: list[Message] = [{"role": "system", "content": self.task}]
        for shown in self.demonstrations:
            if code is None or shown["input"]["code"] == code:
                messages.append({"role": "user", "content": _dump(shown["input"])})
                messages.append({"role": "assistant", "content": _dump(shown["output"])})
        return [*messages, {"role": "user", "content": _dump(given)}]

    @property
    def schema(self) -> dict[str, Any]:
        return _schema(self.shape)

    def parse(self, reply: str) -> dict[str, Any]:
        """The object in a reply, which a server that ignores schemas may have wrapped in prose."""
        text = _THINKING.sub("", reply)
        decoder = json.JSONDecoder(strict=False)
        for opening in re.finditer(r'\{\s*"', text):
            try:
                found: dict[str, Any] = decoder.raw_decode(text, opening.start())[0]
            except (ValueError, RecursionError):
                continue
            if _fits(found, self.shape):
                return found
        if len(self.shape) == 1 and "{" not in text:
            fenced = _FENCE.search(text)
            return dict.fromkeys(self.shape, (fenced[1] if fenced else text).strip('`" \n'))
        raise RejectedError(f"the reply is not one JSON object like {_dump(self.shape)}")


@cache
def load_prompt(name: str) -> Prompt:
    source = tomllib.loads((_FOLDER / f"{name}.toml").read_text("utf-8"))
    return Prompt(source["task"].strip(), tuple(source["demonstration"]), source["shape"])


def _dump(value: object) -> str:
    # A lone surrogate, which an editor can send, cannot be encoded for the request.
    return json.dumps(value, ensure_ascii=False).encode(errors="replace").decode()


def _schema(shape: object) -> dict[str, Any]:
    if isinstance(shape, dict):
        properties = {key: _schema(value) for key, value in shape.items()}
        closed = {"required": list(shape), "additionalProperties": False}
        return {"type": "object", "properties": properties, **closed}
    if isinstance(shape, list):
        return {"type": "array", "items": _schema(shape[0])}
    return {"type": "boolean" if isinstance(shape, bool) else "string"}


def _fits(value: object, shape: object) -> bool:
    if isinstance(shape, dict):
        return isinstance(value, dict) and all(_fits(value.get(k), v) for k, v in shape.items())
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    return type(value) is type(shape)
