"""Writes the cases that the shipped detectors are trained on, and those that judge them.

python -m fitting.detector_cases BENCH OUT

Both hold the benchmark's text, which has its own licences: keep OUT outside the repository.
"""

from __future__ import annotations

import argparse
import json
from pathlib import Path

from fitting.cases import BATCHES, ROOT, Case, read

HELD_OUT = (
    "AlextheYounga/ecfr",
    "PX4/Devguide",
    "openbmc/phosphor-power",
    "eclipse-sparkplug/sparkplug",
    "autowarefoundation/autoware.universe",
)
# Counted, so that a later batch does not change what the weights are made of.
_LAST_BATCH = {"batch": 13, "rules": 6, "traps": 5, "untidy": 3}
_MEASURED = ("dev", "real-dev", "field", "deepstl-dev", "reqeval-test")
_UNJUDGED = ("beyond", "drop")


def split(bench: Path) -> dict[str, list[Case]]:
    texts = {case["id"]: case for case in read(bench / "field-pool.jsonl")}
    labels = read(ROOT / "fitting/labels/field-pool.jsonl")
    pool = [texts[label["id"]] | label for label in labels if label["expect"] not in _UNJUDGED]
    held_out = [case for case in pool if case["source"] in HELD_OUT]
    measured = held_out + [case for name in _MEASURED for case in read(bench / f"{name}.jsonl")]
    barred = {case["text"].casefold() for case in measured}
    names = [
        f"{kind}-{n:02}.jsonl" for kind, last in _LAST_BATCH.items() for n in range(1, last + 1)
    ]
    written = [case for name in names for case in read(BATCHES / name)]
    train = [*pool, *written, *read(bench / "reqeval-train.jsonl")]
    return {
        "train": [case for case in train if case["text"].casefold() not in barred],
        "held-out": held_out,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bench", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    try:
        arguments.out.mkdir(parents=True, exist_ok=True)
        for name, cases in split(arguments.bench).items():
            path = arguments.out / f"{name}.jsonl"
            path.write_text("".join(json.dumps(case) + "\n" for case in cases), "utf-8")
            print(f"{path}: {len(cases)} cases")
    except OSError as error:
        parser.error(f"{error.filename}: {error.strerror}")


if __name__ == "__main__":
    main()
