"""Measures a trained part on the test side of its data, and writes its model card."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from clarifystl_models.data.builder import CODES
from clarifystl_models.data.examples import Example
from clarifystl_models.learned.detector import Detector
from clarifystl_models.learned.translator import Translator
from clarifystl_models.metrics.detection import detection_scores
from clarifystl_models.metrics.translation import translation_scores
from clarifystl_models.training.plan import Plan

R = TypeVar("R")
_BATCH = 32
_PURPOSE = {
    "vagueness": "Finds temporal, numerical and conditional vagueness in one English requirement.",
    "ambiguity": "Finds referential and semantic ambiguity in one English requirement.",
    "translator": "Proposes an STL formula for one clear English requirement. It can be wrong "
    "with no sign of doubt: read every proposal back before you accept it.",
}


def _in_batches(predict: Callable[[list[str]], list[R]], texts: list[str]) -> dict[str, R]:
    texts = sorted(set(texts), key=lambda text: (len(text), text))
    results = (r for at in range(0, len(texts), _BATCH) for r in predict(texts[at : at + _BATCH]))
    return dict(zip(texts, results, strict=True))


def measure(
    plan: Plan, folder: Path, test: Sequence[Example], device: str
) -> dict[str, dict[str, float]]:
    """Figures for the whole test side, and for its written sentences, which are the harder."""
    groups = {
        "all": test,
        "written": [e for e in test if e.origin != "template" and e.mutation != "rule"],
    }
    groups = {name: group for name, group in groups.items() if group}
    texts = [example.text for example in test]
    if plan.part == "translator":
        formulas = _in_batches(Translator.load(folder, device, plan.dtype).translate, texts)
        return {
            name: translation_scores([(formulas[e.text], [e.stl]) for e in group if e.stl])
            for name, group in groups.items()
        }
    found = _in_batches(Detector.load(folder, device, plan.dtype).predict, texts)
    codes = set(CODES[plan.part])
    return {
        name: detection_scores((bool(codes & set(e.codes)), bool(found[e.text])) for e in group)
        for name, group in groups.items()
    }


def _start_lines(plan: Plan, record: dict[str, Any]) -> list[str]:
    if "earlier_commands" not in record:
        return []
    return [f"`{plan.start}` was made by:", "", "```sh", *record["earlier_commands"], "```", ""]


def write_card(folder: Path, plan: Plan, record: dict[str, Any]) -> None:
    counts = ", ".join(f"{count:,} {origin}" for origin, count in record["sentences"].items())
    weights = f"a LoRA adapter of rank {plan.rank}" if plan.rank else "a head"
    lines = [
        f"# ClarifySTL {plan.part} model",
        "",
        _PURPOSE[plan.part],
        "",
        f"- Weights: {weights} over `{plan.base}` (recipe `{plan.recipe}`). The base is not",
        "  included, and has its own licence.",
        f"- Training: {record['steps']:,} steps. Distinct sentences by origin: {counts}.",
        "- Labels: template sentences and mutations are labelled by rule, and model-written",
        "  sentences are model-labelled.",
        *(["  Those of origin `labelled` have the labels of the `--cases`."] if plan.cases else []),
        "- Limits: English only, one sentence at a time, no glossary. Expect less than the figures",
        "  below on sentences that are unlike the data set's, such as real specifications.",
        "",
        "## Made by",
        "",
        "```sh",
        record["command"],
        "```",
        "",
        *_start_lines(plan, record),
        "`data` stands for the data set. The default one, which the shipped parts were trained on,",
        "is made by `clarifystl train data --out data`.",
    ]
    if record["test"]:
        names = list(next(iter(record["test"].values())))
        lines += ["", "## Measured", "", f"| Test sentences | {' | '.join(names)} |"]
        lines.append("|---" * (len(names) + 1) + "|")
        for group, figures in record["test"].items():
            lines.append(f"| {group} | {' | '.join(f'{figures[name]:g}' for name in names)} |")
    (folder / "README.md").write_text("\n".join(lines) + "\n", "utf-8")
