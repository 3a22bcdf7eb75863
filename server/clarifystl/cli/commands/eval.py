"""`clarifystl eval`: the published metrics, for any engine on any files of labelled cases."""

from __future__ import annotations

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from clarifystl.common.errors import UserError
from clarifystl_models.engines import (
    ConfigError,
    EngineError,
    Engines,
    Job,
    Request,
    add_engine_arguments,
    config_from_arguments,
)
from clarifystl_models.glossary import Glossary

HELP = "Measure an engine on labelled cases: detection, translation and questions"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("cases", nargs="+", type=Path, metavar="CASES", help="JSON lines")
    parser.add_argument(
        "--bertscore",
        metavar="MODEL",
        help="also give the questions' BERTScore, with this encoder (such as roberta-large)",
    )
    add_engine_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    from clarifystl_models.data.examples import DataError
    from clarifystl_models.metrics.cases import figures, question_pairs, read_cases

    files: list[dict[str, Any]] = []
    try:
        labelled = {path: read_cases(path) for path in arguments.cases}
        with Engines(config_from_arguments(arguments), notify=_say) as engines:
            engine = engines.engine(Glossary())
            for path, cases in labelled.items():
                job = Job()
                analyses = engine.read_many([Request(case.text) for case in cases], job=job)
                if job.failed:
                    raise UserError(f"the {engine.name} engine broke down, so it was not measured")
                outcomes = list(zip(cases, analyses, strict=True))
                found = figures(outcomes)
                if pairs := question_pairs(outcomes):
                    found["questions"] = _question_figures(pairs, arguments.bertscore)
                files.append({"path": str(path), "cases": len(cases), **found})
    except (DataError, ConfigError, EngineError) as error:
        raise UserError(str(error)) from error
    if arguments.format == "json":
        print(json.dumps({"engine": engine.name, "files": files}, indent=2))
        return 0
    for file in files:
        print(f"{file['path']}: {file['cases']} cases, engine {engine.name}")
        for group, values in file.items():
            if isinstance(values, dict):
                print(f"  {group:<13}" + "  ".join(f"{k} {v:g}" for k, v in values.items()))
    return 0


def _say(message: str) -> None:
    print(message, file=sys.stderr)


def _question_figures(pairs: list[tuple[str, str]], encoder: str | None) -> dict[str, float]:
    from clarifystl_models.metrics.questions import bert_score, rouge_scores

    found: dict[str, float] = {"cases": len(pairs)}
    try:
        found |= rouge_scores(pairs)
        if encoder:
            found["bertscore"] = bert_score(pairs, encoder)
    except ImportError as error:
        advice = f'{error.name} is missing: pip install ".[metrics]" in a checkout'
        if encoder:
            raise UserError(advice) from error
        _say(f"the questions were not scored, since {advice}")
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise UserError(f"--bertscore {encoder} cannot be loaded: {cause}") from error
    return found
