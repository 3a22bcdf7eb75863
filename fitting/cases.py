"""The labelled sentences: our batches, the benchmark's, and our labels for its pool."""

from __future__ import annotations

import json
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

Case: TypeAlias = dict[str, Any]

ROOT = Path(__file__).resolve().parent.parent
BATCHES = ROOT / "tests/batches"
BENCH = ROOT.parent / "shared/bench"
_BENCH_SETS = ("dev", "traps", "deepstl-dev", "real-dev", "field")
_JUDGEABLE = ("clear", "vague", "ambiguous", "not-temporal")

# Whole sources of the pool that were kept for first contact, in the order in which they were met.
ROUNDS = (
    ("AlextheYounga/ecfr", "PX4/Devguide", "openbmc/phosphor-power"),
    (
        "msft-mirror-aosp/platform.compatibility.cdd",
        "autowarefoundation/autoware-documentation",
        "lhr-solar/BPS",
        "AMWA-TV/is-04",
        "AMWA-TV/is-05",
    ),
    (
        "eclipse-sparkplug/sparkplug",
        "rsmp-nordic/rsmp_sxl_traffic_lights",
        "eclipse-score/lifecycle",
        "fossi-foundation/wishbone",
    ),
    (
        "autowarefoundation/autoware.universe",
        "OpenCyphal/public_regulated_data_types",
        "OpenCyphal/specification",
    ),
    ("lowRISC/opentitan",),
    ("riscv-non-isa/riscv-iommu", "riscv-non-isa/riscv-trace-spec"),
    ("riscv/riscv-aia", "riscv/riscv-isa-manual"),
)


def read(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def _pool() -> list[Case]:
    """The labels hold no text: that stays in the benchmark, under its own licences."""
    texts = {case["id"]: case for case in read(BENCH / "field-pool.jsonl")}
    found = []
    for label in read(ROOT / "fitting/labels/field-pool.jsonl"):
        case = texts[label["id"]] | label
        number = next((n for n, sources in enumerate(ROUNDS, 1) if case["source"] in sources), 0)
        case["also"] = [other for other in case.get("also", ()) if other["expect"] in _JUDGEABLE]
        found.append(case | {"set": f"round-{number}" if number else "pool"})
    return found


@cache
def everything() -> list[Case]:
    """Each case has a `set`, and a `source` that is kept whole when cases are held out."""
    paths = sorted(BATCHES.glob("*.jsonl"))
    paths += [BENCH / f"{name}.jsonl" for name in _BENCH_SETS] if BENCH.exists() else []
    cases = [
        {"source": path.stem} | case | {"set": path.stem} for path in paths for case in read(path)
    ]
    cases += _pool() if BENCH.exists() else []
    return [case for case in cases if case["expect"] in _JUDGEABLE]


def named(*patterns: str) -> list[Case]:
    return [case for case in everything() if any(Path(case["set"]).match(p) for p in patterns)]


def labels(case: Case) -> list[Case]:
    """A case may carry a second labeller's view, and either is accepted."""
    return [case, *({"text": case["text"], **other} for other in case.get("also", ()))]
