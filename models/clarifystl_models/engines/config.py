"""Which models to use. These choices are the user's: no file in a workspace can make them."""

from __future__ import annotations

import math
import os
import re
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import argparse

    from clarifystl_models.llm.chat import Chat

ENGINE_NAMES = ("auto", "builtin", "learned", "llm")
ENGINE_FLAGS = ("engine", "llm_url", "llm_model", "llm_max_tokens", "device")


class ConfigError(ValueError):
    """A bad engine setting. The message names it, and where it came from."""


@dataclass(frozen=True, slots=True)
class EngineConfig:
    engine: str = "auto"
    learned: bool = False  # whether `auto` may download and run the learned parts
    llm_url: str | None = None
    llm_model: str | None = None  # without `llm_url`, a chat model to run in a local host
    llm_key: str | None = field(default=None, repr=False)
    llm_timeout: float = 120.0
    llm_concurrency: int = 4
    device: str = "auto"
    python: str | None = None  # the interpreter of the hosts
    vagueness_model: Path | None = None
    ambiguity_model: Path | None = None
    translator_model: Path | None = None
    idle_seconds: float = 600.0
    cache: bool = True
    cache_dir: Path | None = None
    llm_max_tokens: int | None = None  # of a reply, to start from; a reasoning model needs many
    # These two are no settings, but what an editor brings along.
    chat: Chat | None = None  # its own model
    names: Mapping[str, str] = field(default_factory=dict, hash=False)  # what it calls a setting

    @property
    def has_llm(self) -> bool:
        return bool(self.llm_url or self.llm_model or self.chat)

    @property
    def uses_llm(self) -> bool:
        return self.has_llm and self.engine in ("auto", "llm")

    @property
    def has_learned(self) -> bool:
        folders = (self.vagueness_model, self.ambiguity_model, self.translator_model)
        return self.learned or any(folders)


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip().isprintable():
        raise ValueError("must be one line of text")
    return value.strip()


def _engine(value: object) -> str:
    if value not in ENGINE_NAMES:
        raise ValueError(f"must be one of {', '.join(ENGINE_NAMES)}, not {value!r}")
    return str(value)


def _switch(value: object) -> bool:
    word = str(value).lower()
    if word not in ("1", "true", "yes", "on", "0", "false", "no", "off"):
        raise ValueError(f"must be true or false, not {value!r}")
    return word in ("1", "true", "yes", "on")


def _seconds(value: object) -> float:
    try:
        seconds = float(str(value))
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 10**6:
        raise ValueError(f"must be a number of seconds above 0, not {value!r}")
    return seconds


def _count(value: object) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,2}", str(value)):
        raise ValueError(f"must be a whole number from 1 to 999, not {value!r}")
    return int(str(value))


def _tokens(value: object) -> int:
    if not re.fullmatch(r"[1-9][0-9]{1,6}", str(value)):
        raise ValueError(f"must be a whole number of tokens, 10 or more, not {value!r}")
    return int(str(value))


def _url(value: object) -> str:
    # No credentials or query: the address is printed in messages.
    if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/[^\s?#]*)?", _text(value)):
        raise ValueError("must look like http://localhost:8000/v1, with no key in it")
    return _text(value).rstrip("/")


def _key(value: object) -> str:
    if not _text(value).isascii():
        raise ValueError("must be ASCII")
    return _text(value)


def _device(value: object) -> str:
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", _text(value)):
        raise ValueError(f"must be auto, cpu, mps, cuda or cuda:N, not {value!r}")
    return _text(value)


def _path(value: object) -> Path:
    return Path(os.path.expanduser(_text(os.fspath(value) if isinstance(value, Path) else value)))


_PARSERS: dict[str, Callable[[object], object]] = {
    "engine": _engine,
    "learned": _switch,
    "llm_url": _url,
    "llm_model": _text,
    "llm_key": _key,
    "llm_timeout": _seconds,
    "llm_concurrency": _count,
    "llm_max_tokens": _tokens,
    "device": _device,
    "python": lambda value: os.path.expanduser(_text(value)),
    "vagueness_model": _path,
    "ambiguity_model": _path,
    "translator_model": _path,
    "idle_seconds": _seconds,
    "cache": _switch,
    "cache_dir": _path,
}


def user_settings_path(environ: Mapping[str, str] = os.environ) -> Path:
    # Worked out here and not by platformdirs, since every command pays for this at start-up.
    base = environ.get("APPDATA" if sys.platform == "win32" else "XDG_CONFIG_HOME", "")
    folder = base if os.path.isabs(base) else os.path.expanduser("~/.config")
    return Path(folder, "clarifystl", "engines.toml")


def _read_user_settings(path: Path) -> dict[str, Any]:
    if not os.path.isfile(path):
        return {}
    import tomllib

    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise ConfigError(f"{path}: {error}") from error


def _parse(values: Mapping[str, object], describe: Callable[[str], str]) -> dict[str, Any]:
    parsed = {}
    for key, value in values.items():
        if key not in _PARSERS:
            known = ", ".join(_PARSERS)
            raise ConfigError(f"{describe(key)} is not an engine setting (known: {known})")
        if value is not None and value != "":
            try:
                parsed[key] = _PARSERS[key](value)
            except ValueError as error:
                raise ConfigError(f"{describe(key)} {error}") from error
    return parsed


def load_config(
    overrides: Mapping[str, object] | None = None,
    environ: Mapping[str, str] = os.environ,
    names: Mapping[str, str] | None = None,
) -> EngineConfig:
    """`overrides` (flags, or an editor's user settings), then the environment, then the file."""
    path = user_settings_path(environ)
    stored = _parse(_read_user_settings(path), lambda key: f"{path}: {key}")
    for key, value in stored.items():
        # Relative to the current folder, it would name a different model in each workspace.
        if isinstance(value, Path):
            stored[key] = path.parent / value
    variables = {key: environ.get(f"CLARIFYSTL_{key.upper()}") for key in _PARSERS}
    given = _parse(variables, lambda key: f"CLARIFYSTL_{key.upper()}")
    names = names or {}
    given |= _parse(overrides or {}, lambda key: names.get(key, key))
    # A stored key belongs to the stored endpoint, and must not be sent to another.
    if "llm_url" in stored and given.get("llm_url") not in (None, stored["llm_url"]):
        stored.pop("llm_key", None)
    return EngineConfig(**(stored | given), names=names)


def add_engine_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("engine")
    group.add_argument("--engine", choices=ENGINE_NAMES, help="what reads the English (auto)")
    group.add_argument("--llm-url", metavar="URL", help="an OpenAI-compatible endpoint")
    group.add_argument(
        "--llm-model", metavar="NAME", help="the endpoint's model, or a chat model to run locally"
    )
    group.add_argument(
        "--llm-max-tokens",
        metavar="N",
        help="the limit of a reply to start from; it grows as needed",
    )
    group.add_argument("--device", help="for local models: auto, cpu, mps, cuda or cuda:N")
    group.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")


def config_from_arguments(arguments: argparse.Namespace) -> EngineConfig:
    flags = {key: getattr(arguments, key, None) for key in ENGINE_FLAGS}
    return load_config(flags | {"cache": False if getattr(arguments, "no_cache", False) else None})
