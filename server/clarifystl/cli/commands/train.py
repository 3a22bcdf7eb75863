"""`clarifystl train`: build the data set, or train one of the learned parts."""

from __future__ import annotations

import argparse
import json
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clarifystl.common.errors import UserError
from clarifystl_models.learned.folder import PARTS, RECIPES, ModelFolderError

if TYPE_CHECKING:
    from clarifystl_models.data.builder import Dataset

HELP = "Build the training data, or train a detector or the translator"
_SETTINGS = ("base", "epochs", "steps", "batch_size", "learning_rate", "rank", "seed", "dtype")
_SECONDS_BETWEEN_LINES = 10


def _positive(kind: Callable[[str], float], zero: bool = False) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = kind(text)
        if not math.isfinite(value) or value < 0 or (value == 0 and not zero):
            raise argparse.ArgumentTypeError(f"must be {'0 or more' if zero else 'more than 0'}")
        return value

    return number


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("part", choices=("data", *PARTS), help="what to make")
    add("--out", type=Path, required=True, metavar="DIR", help="a part goes into DIR/PART")
    add("--seed", type=int, default=0, help="of the data and the training (default: 0)")
    add = parser.add_argument_group("data").add_argument
    add("--data", type=Path, metavar="DIR", help="train on this data set instead of building one")
    add("--requirements", type=Path, metavar="FILE", help="your own clear sentences, one a line")
    add("--cases", type=Path, nargs="+", metavar="FILE", help="labelled cases, for a detector")
    add("--teacher", action="store_true", help="let the configured LLM write the mutations")
    add("--scale", type=_positive(float), help="times the published size (default: 1)")
    add = parser.add_argument_group("training").add_argument
    add("--start", type=Path, metavar="DIR", help="go on from this trained part")
    add("--base", metavar="MODEL", help="a name on the hub, or a folder")
    add("--recipe", choices=sorted({name for names in RECIPES.values() for name in names}))
    add("--epochs", type=_positive(int))
    add("--steps", type=_positive(int), help="stop after so many, whatever --epochs says")
    add("--batch-size", type=_positive(int), help="for each device (default: 16)")
    add("--learning-rate", type=_positive(float))
    add("--rank", type=_positive(int, zero=True), help="of the LoRA adapter; 0 freezes the base")
    add("--dtype", choices=("float32", "bfloat16"), help="of the base (default: float32)")


def run(arguments: argparse.Namespace) -> int:
    from clarifystl_models.data.examples import DataError
    from clarifystl_models.training.plan import TrainingError

    if arguments.data and (arguments.requirements or arguments.teacher or arguments.scale):
        raise UserError("--requirements, --teacher and --scale build a data set, so drop --data")
    if arguments.part == "data" and (arguments.cases or arguments.start):
        raise UserError("--cases and --start are for training a part, not for `train data`")
    try:
        result = _save_data(arguments) if arguments.part == "data" else _train(arguments)
    except (DataError, TrainingError, ModelFolderError) as error:
        raise UserError(str(error)) from error
    except OSError as error:
        raise UserError(f"{error.filename or arguments.out}: {error.strerror or error}") from error
    if result is not None:
        print(json.dumps(result, indent=2) if arguments.format == "json" else _as_text(result))
    return 0


def _as_text(result: dict[str, Any]) -> str:
    lines = [f"wrote {result['path']}"]
    lines += [f"  {name}.jsonl: {size} sentences" for name, size in result.get("files", {}).items()]
    for group, values in result.get("test", {}).items():
        lines.append(f"  test, {group}: " + "  ".join(f"{k} {v:g}" for k, v in values.items()))
    return "\n".join(lines)


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def _dataset(arguments: argparse.Namespace) -> Dataset:
    from clarifystl_models.data.builder import build, load
    from clarifystl_models.data.sources import user_seeds
    from clarifystl_models.engines import ConfigError, EngineError, Engines, load_config

    if arguments.data:
        return load(arguments.data)
    own = user_seeds(arguments.requirements) if arguments.requirements else []
    scale = arguments.scale or 1.0
    _say("building the data set")
    if not arguments.teacher:
        return build(arguments.seed, own, None, scale)
    try:
        with Engines(load_config({}), notify=_say) as engines:
            chat = engines.chat()

            def teacher(prompt: str) -> str:
                return "".join(chat.complete([{"role": "user", "content": prompt}]))

            return build(arguments.seed, own, teacher, scale)
    except (ConfigError, EngineError) as error:
        raise UserError(f"--teacher: {error}") from error


def _save_data(arguments: argparse.Namespace) -> dict[str, Any]:
    from clarifystl_models.data.builder import save

    arguments.out.mkdir(parents=True, exist_ok=True)
    dataset = _dataset(arguments)
    save(dataset, arguments.out)
    return {"path": str(arguments.out), "files": {k: len(v) for k, v in dataset.items()}}


def _train(arguments: argparse.Namespace) -> dict[str, Any] | None:
    from clarifystl_models.training.plan import make_plan

    chosen = {name: getattr(arguments, name) for name in _SETTINGS}
    chosen |= {"start": arguments.start, "cases": tuple(arguments.cases or ())}
    plan = make_plan(arguments.part, arguments.recipe, **chosen)
    try:
        from clarifystl_models.training.loop import train
    except ImportError as error:
        raise UserError(
            f'training needs {error.name}: pip install ".[models]" in a checkout'
        ) from error
    folder = arguments.out / arguments.part
    record = train(plan, _dataset(arguments), folder, _Progress())
    return record and {"path": str(folder), **record}


class _Progress:
    """A line now and then, which reads as well in a log as in a terminal."""

    def __init__(self) -> None:
        self._losses: list[float] = []
        self._last_line = time.monotonic()
        self._start: tuple[int, float] | None = None

    def __call__(self, step: int, total: int, loss: float) -> None:
        now, line = time.monotonic(), f"step {step}/{total}"
        self._losses.append(loss)
        if self._start and step < total and now - self._last_line < _SECONDS_BETWEEN_LINES:
            return
        line += f", loss {sum(self._losses) / len(self._losses):.4f}"
        if self._start is None:
            self._start = step, now
            line += " (resumed from the checkpoint)" if step > 1 else ""
        elif step < total:
            pace = (now - self._start[1]) / (step - self._start[0])
            line += f", {math.ceil(pace * (total - step) / 60)} min left"
        _say(line)
        self._losses, self._last_line = [], now
