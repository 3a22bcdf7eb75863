"""What batching and the cache gain, on a real model in a real host.

python benchmarks/hosts.py [--part vagueness] [--model FOLDER] [--device cuda]
"""

import argparse
import random
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import psutil

from clarifystl_models.engines import EngineConfig, Engines, Job
from clarifystl_models.engines.learned_roles import LearnedParts, model_folder
from clarifystl_models.learned.folder import PARTS


def sentences(count: int) -> list[str]:
    """All different, and of mixed lengths, as in a document."""
    choose = random.Random(0).choice
    triggers = ["", "While the lid is open, ", "If the oil is hot and the load exceeds 40 %, "]
    actions = ["stop", "run at half speed", "report its state to the supervisor"]
    times = ["soon", "within 200 ms", "for at least 5 s"]
    return [
        f"{choose(triggers)}pump {number} shall {choose(actions)} {choose(times)}."
        for number in range(count)
    ]


def seconds(action) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def whole_run(config: EngineConfig, part: str, texts: list[str]) -> None:
    with Engines(config) as engines:
        LearnedParts(config, engines.backends.learned_host, engines.cache).run(part, texts, Job())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--part", choices=PARTS, default="vagueness")
    parser.add_argument("--model", type=Path, help="default: the shipped one")
    parser.add_argument("--device", default="auto")
    parser.add_argument("--sentences", type=int, default=256)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    part, texts = arguments.part, sentences(arguments.sentences)
    config = EngineConfig(device=arguments.device, **{f"{part}_model": arguments.model})

    with Engines(config) as engines:

        def run(batch: list[str]) -> list:
            source = str(model_folder(config, part))
            return engines.backends.learned_host.run(part, source, batch, Job())

        run(texts[:8])  # loads the model
        host = psutil.Process(engines.backends.learned_host.pid)

        def cost(batches: list[list[str]]) -> tuple[float, float]:
            """Seconds on the clock, and on the processor, which a busy machine disturbs less."""
            before = sum(host.cpu_times()[:2])
            elapsed = seconds(lambda: [run(batch) for batch in batches])
            return elapsed, sum(host.cpu_times()[:2]) - before

        singly = [[text] for text in texts]
        rounds = [(*cost(singly), *cost([texts])) for _ in range(arguments.rounds)]
    single, single_cpu, batched, batched_cpu = map(statistics.median, zip(*rounds, strict=True))
    print(f"{len(texts)} sentences, the {part} model, median of {arguments.rounds} rounds")
    print(f"one at a time  {single:8.3f} s, {single_cpu:.2f} s of the host's processor time")
    print(f"batched        {batched:8.3f} s, {batched_cpu:.2f} s", end="  ")
    print(f"{single / batched:.1f}x, {single_cpu / batched_cpu:.1f}x")

    with tempfile.TemporaryDirectory() as folder:
        config = replace(config, cache_dir=Path(folder))
        cold, cached = (seconds(lambda: whole_run(config, part, texts)) for _ in range(2))
    print(f"cold run       {cold:8.3f} s, with the start of the host")
    print(f"cached run     {cached:8.3f} s  {cold / cached:.0f}x")


if __name__ == "__main__":
    main()
