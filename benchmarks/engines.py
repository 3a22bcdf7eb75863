"""Compares the engines on labelled requirements, through the `clarifystl` command.

python benchmarks/engines.py BENCH/dev.jsonl [--engines builtin llm] [--sample 20]

Outcomes are those of the `score.py` that lies beside the cases. `auto` runs with the learned
parts on, and with an LLM if one is set. The exit status is 1 if `auto` does worse than `builtin`.
"""

import argparse
import importlib
import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

COLUMNS = (
    "Cases",
    "Engine",
    "Right",
    "Silently wrong",
    "Questions on `unread` that are deserved",
    "Proposals that are right",
    "The same, on `unread`",
    "`unread` that get a right proposal",
)


def check(engine: str, texts: list[str]) -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cases.txt")
        path.write_text("".join(" ".join(text.split()) + "\n" for text in texts), "utf-8")
        command = [sys.executable, "-m", "clarifystl", "check", "--lines", path, "--no-solver"]
        done = subprocess.run(
            [*command, "--engine", engine, "--format", "json"],
            env=os.environ | {"CLARIFYSTL_LEARNED": "1"},
            capture_output=True,
            encoding="utf-8",
        )
    # `auto` falls back to the reader with only a message, and would be measured as the reader.
    # Lines of progress, unlike such a message, name the file.
    complaints = [line for line in done.stderr.splitlines() if str(path) not in line]
    if done.returncode not in (0, 1) or complaints:
        sys.exit(f"{engine}: {' '.join(complaints) or done.stderr}")
    by_line = {each["line"]: each for each in json.loads(done.stdout)["files"][0]["requirements"]}
    return [by_line[line] for line in range(1, len(texts) + 1)]


def is_question(finding: dict) -> bool:
    return finding["code"].startswith(("vague", "ambiguous"))


def is_deserved(score, case: dict, result: dict) -> bool:
    """The scorer looks at questions only under the status that goes with them."""
    return score.outcome(case, result | {"status": "vague"}) == "right"


def compare(path: Path, engines: list[str], sample: int | None) -> bool:
    """Prints a row for each engine, and tells whether `auto` kept up with `builtin`."""
    sys.path.insert(0, str(path.parent))
    sys.dont_write_bytecode = True
    score = importlib.import_module("score")
    cases = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    if sample:
        cases = random.Random(0).sample(cases, min(sample, len(cases)))
    texts = [case["text"] for case in cases]
    results = {engine: check(engine, texts) for engine in dict.fromkeys(["builtin", *engines])}
    unread = {n for n, result in enumerate(results["builtin"]) if result["status"] == "unread"}
    tallies = {}
    for engine, found in results.items():
        tally = tallies[engine] = Counter(map(score.outcome, cases, found))
        proposals = {n: each["proposal"] for n, each in enumerate(found) if each["proposal"]}
        right = {
            n
            for n, proposal in proposals.items()
            if cases[n]["expect"] == "clear" and score.matches(proposal, cases[n]["stl"])
        }
        asked = [n for n in unread if any(map(is_question, found[n]["findings"]))]
        deserved = sum(is_deserved(score, cases[n], found[n]) for n in asked)
        counts = (tally["right"], tally["silently wrong"])
        row = [f"{path.stem} ({len(cases)})", f"`{engine}`"]
        row += [f"{100 * count / len(cases):.1f} %" for count in counts]
        row += [f"{deserved} of {len(asked)}"]
        row += [f"{len(right)} of {len(proposals)}"]
        row += [f"{len(right & unread)} of {len(of)}" for of in (unread & set(proposals), unread)]
        print("|", " | ".join(row), "|", flush=True)
    builtin, auto = tallies["builtin"], tallies.get("auto", tallies["builtin"])
    return auto["right"] >= builtin["right"] and auto["silently wrong"] <= builtin["silently wrong"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="+", type=Path)
    parser.add_argument("--engines", nargs="+", default=["auto", "learned"])
    parser.add_argument("--sample", type=int, help="this many cases of each file, seeded")
    arguments = parser.parse_args()
    print("|", " | ".join(COLUMNS), "|\n|" + "---|" * len(COLUMNS))
    kept_up = [compare(path, arguments.engines, arguments.sample) for path in arguments.cases]
    return 0 if all(kept_up) else 1


if __name__ == "__main__":
    sys.exit(main())
