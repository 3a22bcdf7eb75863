"""CPU time of the checks across a document: cold, unchanged, and after one edit.

python benchmarks/crosscheck.py [REQUIREMENTS]
"""

from __future__ import annotations

import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from clarifystl.insight import Claim, check_document
from clarifystl_models.cache import Cache
from stl_grammar.parser import parse


def requirement(rng: random.Random, size: int) -> str:
    """About ten rules set each output, and many more share each input."""
    sensor, limit = f"sensor{rng.randrange(20)}", rng.randrange(10, 200)
    event, output = f"event{rng.randrange(size // 2)}", f"output{rng.randrange(size // 10)}"
    mode, delay = f"mode == mode{rng.randrange(8)}", rng.choice(["0.1", "0.5", "1", "2", "5"])
    return rng.choice(
        [
            f"G({event} -> F[0,{delay}] {output})",
            f"G({event} & {mode} -> F[0,{delay}] !{output})",
            f"G({sensor} > {limit} -> F[0,{delay}] {output})",
            f"G({sensor} < {limit} & {mode} -> F[0,{delay}] !{output})",
            f"G(G[0,3] {sensor} > {limit} -> F[3,3 + {delay}] {output})",
            f"G(rise({event}) -> G[0,{delay}] {output})",
            f"G({mode} & {event} -> {output})",
            f"G({sensor} > {limit} -> F[0,10] {sensor} < {limit - 5})",
            f"G({output}_current <= {limit})",
        ]
    )


def measure(name: str, claims: list[Claim], cache: Cache | None) -> set[int]:
    start = time.process_time()
    report = check_document(claims, cache=cache, seconds=600)
    elapsed = time.process_time() - start
    codes = dict(Counter(finding["code"] for finding in report["findings"]))
    print(f"{name:21}{len(claims):5} in {elapsed:5.2f} s  {codes}, {report['undecided']} undecided")
    return {finding["index"] for finding in report["findings"]}


def main() -> None:
    size, rng = int(sys.argv[1]) if len(sys.argv) > 1 else 1000, random.Random(0)
    claims = [Claim(f"R{n}", parse(requirement(rng, size))) for n in range(size)]
    edited = [*claims[:-1], Claim("edited", parse("G(event1 -> G[0,4] !output1)"))]
    with tempfile.TemporaryDirectory() as folder:
        cache = Cache(Path(folder))
        faulty = measure("cold", claims, cache)
        measure("unchanged", claims, cache)
        measure("one edit", edited, cache)
        cache.close()
    measure("cold, faults removed", [c for n, c in enumerate(claims) if n not in faulty], None)


if __name__ == "__main__":
    main()
