"""Time to find a witness for each ambiguity that the reader detects, with no cache.

python benchmarks/witnesses.py BENCH/dev.jsonl
"""

from __future__ import annotations

import json
import statistics
import sys
import time
from pathlib import Path

from clarifystl.insight import distinguish
from clarifystl_models.reader import Reader


def main() -> int:
    lines = Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()
    cases = [case for case in map(json.loads, lines) if case["expect"] == "ambiguous"]
    reader, seconds, missed = Reader(), [], []
    for case in cases:
        analysis = reader.read(case["text"])
        if analysis.status != "ambiguous":
            continue
        readings = [option.formula for option in analysis.findings[0].options if option.formula]
        start = time.perf_counter()
        found = distinguish(readings, signals=analysis.signals)
        seconds.append(time.perf_counter() - start)
        if found is None:
            missed.append(case["id"])
    print(
        f"{len(cases)} ambiguous cases, {len(seconds)} detected, no witness for {missed or 'none'}"
    )
    if seconds:
        print(f"median {statistics.median(seconds):.3f} s, slowest {max(seconds):.3f} s")
    return 1 if missed or not seconds else 0


if __name__ == "__main__":
    sys.exit(main())
