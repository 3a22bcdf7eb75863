"""`clarifystl doctor`: what is set up, and whether it works. It sends no requirement anywhere."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Literal, NamedTuple

from clarifystl.common.errors import UserError
from clarifystl_models.engines import (
    ConfigError,
    EngineConfig,
    EngineError,
    Engines,
    Job,
    add_engine_arguments,
    config_from_arguments,
)
from clarifystl_models.engines.config import user_settings_path
from clarifystl_models.engines.job import RejectedError

HELP = "Say which engines, device, endpoint and cache are set up, and test them"


class Check(NamedTuple):
    name: str
    state: Literal["ok", "off", "problem"]
    detail: str


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_engine_arguments(parser)
    parser.add_argument("--clear-cache", action="store_true", help="empty the cache first")


def run(arguments: argparse.Namespace) -> int:
    try:
        config = config_from_arguments(arguments)
    except ConfigError as error:
        raise UserError(str(error)) from error
    checks = []
    with Engines(config) as engines:
        if arguments.clear_cache:
            engines.cache.clear()
        for check in _checks(engines):
            checks.append(check)
            if arguments.format == "text":  # at once, since a later check may take a while
                print(f"{check.name:<11}{check.state:<9}{check.detail}", flush=True)
    if arguments.format == "json":
        print(json.dumps({"checks": [check._asdict() for check in checks]}, indent=2))
    return int(any(check.state == "problem" for check in checks))


def _checks(engines: Engines) -> Iterator[Check]:
    from importlib.metadata import version

    from clarifystl_models.engines.backends import missing_extra
    from clarifystl_models.learned.folder import PARTS

    config, settings = engines.config, user_settings_path()
    yield Check("version", "ok", f"{version('clarifystl')}, Python {sys.version.split()[0]}")
    yield Check("settings", "ok" if settings.is_file() else "off", str(settings))
    yield _test("engine", True, lambda: _engine(engines))
    yield _cache(engines)
    used = {part: _uses(config, part) for part in PARTS}
    for part in PARTS:
        yield _test(part, used[part], partial(_part, config, part))
    uses_llm = config.uses_llm
    hosted = any(used.values()) or (uses_llm and not config.llm_url)
    if problem := missing_extra(config):
        yield Check("device", "problem" if hosted else "off", problem)
    else:
        yield _test("device", hosted, lambda: _device(engines))
    if uses_llm:
        yield _test("llm", True, lambda: _llm(engines))
    else:
        yield Check("llm", "off", "not in use, so no text leaves this machine")


def _test(name: str, used: bool, probe: Callable[[], str]) -> Check:
    """What the chosen engine does not use is no problem, even if it is broken."""
    try:
        return Check(name, "ok" if used else "off", probe())
    except EngineError as error:
        return Check(name, "problem" if used else "off", str(error))


def _uses(config: EngineConfig, part: str) -> bool:
    if config.engine != "auto":
        return config.engine == "learned"
    return bool(config.translator_model) if part == "translator" else config.has_learned


def _engine(engines: Engines) -> str:
    chosen, actual = engines.config.engine, engines.engine().name
    if chosen == actual:
        return chosen
    return f"{chosen}, which is {actual} until you set learned, llm_url or llm_model"


def _cache(engines: Engines) -> Check:
    cache = engines.cache
    if not cache.enabled:
        return Check("cache", "off", "turned off")
    stats = cache.stats()
    if cache.problem:
        return Check("cache", "problem", f"{cache.folder} cannot be used: {cache.problem}")
    size = f"{stats.size / 2**20:.1f} of {cache.size_limit / 2**20:.0f} MiB"
    return Check("cache", "ok", f"{cache.folder}: {stats.entries} entries, {size}")


def _part(config: EngineConfig, part: str) -> str:
    from clarifystl_models.engines.learned_roles import check_folder, model_folder

    path = model_folder(config, part)
    return f"{path}, over {check_folder(path, part).base}"


def _device(engines: Engines) -> str:
    (found,) = engines.backends.learned_host.run("device", "", [None], Job())
    card = f" ({found['name']})" if found["name"] != found["device"] else ""
    return f"{found['device']}{card}, {found['dtype']}, torch {found['torch']}"


def _llm(engines: Engines) -> str:
    from clarifystl_models.llm.chat import Sampling

    # Past the cache, and a real request: many servers list their models without a key.
    asker, job = engines.chat(), Job()
    job.again = True
    try:
        asker.ask([{"role": "user", "content": "Say OK."}], Sampling(), str, job)
    except RejectedError as error:
        raise EngineError(f"{asker.chat.find_model(job)} gives no usable reply: {error}") from error
    room = f", with up to {asker.token_limit} tokens" if asker.token_limit else ""
    return (
        f"{asker.chat.find_model(job)} answers, at {engines.config.llm_url or 'a local host'}{room}"
    )
