"""How long `verify` takes beside the libraries that only read a log, and on many runs.

Each figure is the least of several interleaved tries, in processor time unless it says otherwise.
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

ROWS, TRIES = 10**6, 5
FORMULAS = [
    "G(x <= 3)",
    "G(x > 1 -> F[0,1] y > 1)",
    "G(G[0,0.5] x > -2 -> F[0.5,1.5] y > 1)",
    "G(x > 1 -> (x > -2 U y > 1))",
]
VERIFY = [sys.executable, "-m", "clarifystl", "verify", "spec.md", "--engine", "builtin"]


def signals(noisy, seed=0):
    """Noise crosses every limit all the time, which is the monitor's worst case."""
    rng, times = np.random.default_rng(seed), np.arange(ROWS) / 100
    waves = {"x": 2 * np.sin(times / 30), "y": 2 * np.sin(times / 31)}
    return times, {
        name: (rng.normal(size=ROWS) if noisy else wave + rng.normal(0, 0.01, ROWS)).round(4)
        for name, wave in waves.items()
    }


def write_csv(path, times, columns):
    table = np.column_stack((times, *columns.values()))
    np.savetxt(path, table, "%.4f", ",", header="time [s],x,y", comments="")


def write_mdf(path, times, columns):
    from asammdf import MDF, Signal

    with MDF(version="4.10") as file:
        named = columns | {f"other_{n}": columns["x"] + n for n in range(18)}
        file.append([Signal(values, times, name=name) for name, values in named.items()])
        file.save(path, overwrite=True, compression=2)


def process(*command):
    """Processor seconds, seconds on the clock, and peak megabytes of its largest process."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 1), command
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024


def within(function):
    start = time.process_time()
    function()
    return time.process_time() - start


def compare(title, ours, theirs):
    pairs = [(ours(), theirs()) for _ in range(TRIES)]
    mine, other = (min(side) for side in zip(*pairs, strict=True))
    print(f"{title:52}{mine:6.2f} s {other:6.2f} s  ratio {mine / other:.2f}", flush=True)
    return mine / other


def against(title, log, program):
    import clarifystl

    def afresh():
        os.environ["CLARIFYSTL_CACHE_DIR"] = tempfile.mkdtemp(dir=".")
        return within(lambda: clarifystl.verify("spec.md", log))

    whole = compare(
        f"{title}, as a command",
        lambda: process(*VERIFY, "--trace", log, "--no-cache")[0],
        lambda: process(sys.executable, "-c", program)[0],
    )
    compare(
        f"{title}, in a running Python",
        afresh,
        lambda: within(lambda: exec(program)),
    )
    return whole


def many_runs():
    """Before any log is made here, since a child inherits its parent's peak of memory."""
    Path("runs").mkdir()
    make = "import campaign as c; c.write_csv('runs/0.csv', *c.signals(False))"
    folder = str(Path(__file__).resolve().parent)
    subprocess.run(
        [sys.executable, "-c", f"import sys; sys.path[0] = {folder!r}; {make}"], check=True
    )
    for n in range(1, 16):
        os.link("runs/0.csv", f"runs/{n}.csv")
    process(*VERIFY, "--trace", "runs/0.csv", "--no-cache")
    time.sleep(2)  # until then, the files' times are not trusted to show a change
    for title, flags in {
        "1 run": ["--trace", "runs/0.csv", "--no-cache"],
        "16 runs, one core": ["--trace", "runs", "--no-cache", "--jobs", "1"],
        "16 runs, all cores": ["--trace", "runs"],
        "16 runs, unchanged": ["--trace", "runs"],
    }.items():
        _, clock, peak = process(*VERIFY, *flags)
        print(f"{title:52}{clock:6.2f} s on the clock, {peak:.0f} MB", flush=True)


def main():
    stored = (f"R-{n}: As below.\n\nSTL: `{formula}`\n\n" for n, formula in enumerate(FORMULAS))
    Path("spec.md").write_text("".join(stored))
    os.environ["CLARIFYSTL_CACHE_DIR"] = str(Path("cache").resolve())
    # As after an install, where nothing has to be compiled.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ.setdefault("PYTHONPYCACHEPREFIX", str(Path("bytecode").resolve()))
    many_runs()
    print(f"\n{'A million rows, four requirements':52}  verify   reading")
    met = True
    for noisy, kind in ((False, "smooth"), (True, "noise")):
        write_csv("log.csv", *signals(noisy))
        write_mdf("log.mf4", *signals(noisy))
        csv = against(
            f"CSV, {kind}, and pandas", "log.csv", "import pandas; pandas.read_csv('log.csv')"
        )
        load = "import asammdf\nwith asammdf.MDF('log.mf4') as file: file.select(['x', 'y'])"
        mdf = against(f"MDF4, {kind}, and asammdf", "log.mf4", load)
        met &= csv <= 2 and mdf <= 1.5
    return 0 if met else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        sys.exit(main())
