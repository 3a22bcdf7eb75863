"""The monitor against RTAMT's offline monitor, and its cost as the log and the window grow.

    python benchmarks/monitor.py [--no-rtamt]

The signals are noise, which is the worst case: every sample differs from the one before. Times are
of the processor, the best of a few runs, and ours include building the trace. Exits with 1 if a
target is missed, or if the two monitors disagree.
"""

import argparse
import contextlib
import io
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from stl_grammar.export import Entry, Specification, export
from stl_grammar.monitor import robustness
from stl_grammar.parser import parse
from stl_grammar.trace import Trace

MILLION = 1_000_000
PERIOD_MS = 10
FORMULAS = (
    "G(x <= 3)",
    "G(x > 1 -> F[0,1] y > 1)",
    "G(G[0,0.5] x > -2 -> F[0.5,1.5] y > 1)",
    "G(x > 1 -> (x > -2 U y > 1))",
)
MEASURES = (
    "count(rise(y > 1), {w}) > 15",
    "time(y > 1, {w}) > 0.15",
    "mean(y, {w}) > 0",
    "min(y, {w}) > -3",
    "max(y, {w}) > 3",
    "ago(y, {w}) > 1",
    "rate(y) > 1",
    "at(y, rise(x > 0)) > 1",
)
WIDTHS = (0.01, 1, 100, 5000)
LEAST_SPEED_UP, MOST_GROWTH, MOST_FOR_A_MEASURE = 10, 12, 3


def samples(count):
    """The last 3 s are at rest, so that no result depends on how a tool treats the end."""
    x, y = np.random.default_rng(0).normal(size=(2, count))
    x[-300:], y[-300:] = -9, 9
    return np.arange(count) * (PERIOD_MS / 1000), {"x": x, "y": y}


def timed(work, runs):
    best = float("inf")
    for _ in range(runs):
        start = time.process_time()
        result = work()
        best = min(best, time.process_time() - start)
    return best, result


def ours(formula, rows, runs=5):
    return timed(lambda: robustness(formula, Trace(*rows)), runs)


def theirs(formula, rows):
    import rtamt

    monitor = rtamt.StlDiscreteTimeOfflineSpecification()
    monitor.spec = export(Specification((Entry("R", formula),)), "rtamt").text
    # The file evaluates R, and then `out = R` evaluates it again. Time it once.
    monitor.spec = monitor.spec.replace("out = R", "")
    monitor.set_sampling_period(PERIOD_MS, "ms")
    with contextlib.redirect_stdout(io.StringIO()):  # ANTLR's warning about its own version
        monitor.parse()
    dataset = {"time": rows[0].tolist()} | {name: v.tolist() for name, v in rows[1].items()}
    return timed(lambda: monitor.evaluate(dataset)[0][1], runs=1)


def against_rtamt():
    print(f"{'A million samples':42}{'ours':>9}{'RTAMT':>9}{'ratio':>8}")
    rows, met = samples(MILLION), True
    for text in FORMULAS:
        (quick, value), (slow, other) = ours(parse(text), rows), theirs(parse(text), rows)
        remark = "" if value == other else f"  DISAGREE: {value} and {other}"
        print(f"{text:42}{quick:8.3f}s{slow:8.2f}s{slow / quick:7.0f}x{remark}", flush=True)
        met &= value == other and slow / quick >= LEAST_SPEED_UP
    return met


def by_length():
    sizes = (MILLION // 10, MILLION, 10 * MILLION)
    print(f"\n{'Samples':42}" + "".join(f"{size:>11,}" for size in sizes) + "  growth")
    logs, met = [samples(size) for size in sizes], True
    for text in FORMULAS:
        # In turns, so that a busy spell of the machine does not fall on one size alone.
        rounds = [[ours(parse(text), rows, runs=2)[0] for rows in logs] for _ in range(4)]
        small, middle, large = np.min(rounds, axis=0)
        growth = middle / small, large / middle
        cells = "".join(f"{seconds:10.4f}s" for seconds in (small, middle, large))
        print(f"{text:42}{cells}  {growth[0]:.1f}x, {growth[1]:.1f}x")
        # The second step also pays for leaving the processor's cache, so it is only shown.
        met &= growth[0] <= MOST_GROWTH
    return met


def by_width():
    print("\nA million samples, by the window's width")
    rows = samples(MILLION)
    for width in WIDTHS:
        text = f"G(x > 1 -> F[0,{width}] y > 1)"
        print(f"{text:42}{ours(parse(text), rows)[0]:8.3f}s")


def measures():
    """Each in the place of the F of `G(x > 1 -> F[0,1] y > 1)`, and timed in turns with that."""
    even = samples(MILLION)
    jitter = np.random.default_rng(1).uniform(0, PERIOD_MS / 2000, MILLION).round(6)
    met = True
    for title, rows in (("even", even), ("uneven", (even[0] + jitter, even[1]))):
        print(f"\n{f'A million {title} samples, as a multiple of F':48}", end="")
        print("".join(f"{f'w = {width}':>10}" for width in WIDTHS))
        for text in MEASURES:
            formulas = [FORMULAS[1], *(f"G(x > 1 -> {text.format(w=w)})" for w in WIDTHS)]
            rounds = [[ours(parse(f), rows, runs=1)[0] for f in formulas] for _ in range(3)]
            base, *seconds = np.min(rounds, axis=0)
            cells = "".join(f"{cost / base:9.1f}x" for cost in seconds)
            print(f"{text.format(w='w'):48}{cells}   F: {base:.3f}s", flush=True)
            met &= max(seconds) / base <= MOST_FOR_A_MEASURE
    return met


def from_a_file():
    import clarifystl

    times, signals = samples(MILLION)
    with tempfile.TemporaryDirectory() as folder:
        log, spec = Path(folder, "log.csv"), Path(folder, "spec.md")
        table = np.column_stack((times, *signals.values()))
        np.savetxt(log, table, "%.4f", ",", header="time [s],x,y", comments="")
        spec.write_text(
            "".join(f"R-{n}: As below.\n\nSTL: `{f}`\n\n" for n, f in enumerate(FORMULAS))
        )
        seconds, results = timed(lambda: clarifystl.verify(spec, log), runs=1)
        verdicts = ", ".join(result.verdict for result in results)
        megabytes = log.stat().st_size / 1e6
        print(f"\nverify, all four, from {megabytes:.0f} MB of CSV: {seconds:.1f} s ({verdicts})")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--no-rtamt", action="store_true", help="measure only our own monitor")
    met = parser.parse_args().no_rtamt or against_rtamt()
    met &= by_length()
    by_width()
    met &= measures()
    from_a_file()
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
