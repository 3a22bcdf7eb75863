"""`check` beside Vale, and the language server beside a bare one. Prints a Markdown table.

micromamba create -y -p .tools/vale -c conda-forge vale
PATH=.tools/vale/bin:$PATH python benchmarks/speed.py [REPEATS [MEASURE...]]

The measures are command_line, start_up, editing and large_document.
"""

import os
import platform
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from language_server import BARE, OURS, opened, timed
from language_server import Client as Editor
from specification import specification

VALE = ["vale", "--no-global", "--config", str(Path(__file__).parent / "vale" / "vale.ini")]
CHECK = [sys.executable, "-m", "clarifystl", "check", "--no-solver", "--engine", "builtin"]
KEYSTROKES = 200
REQUEST_CANCELLED = -32800


class Run(NamedTuple):
    seconds: float
    processor: float
    megabytes: float
    output: bytes


def megabytes_of(process):
    """Of the process and its workers together, with shared pages counted in each."""
    with suppress(psutil.Error):
        return sum(p.memory_info().rss for p in [process, *process.children()]) / 2**20
    return 0


def run(command, *, watch_memory=False):
    with tempfile.TemporaryFile() as output:
        before, start, peak = os.times(), time.perf_counter(), 0
        process = psutil.Popen(command, stdout=output, stderr=subprocess.STDOUT)
        while watch_memory and process.poll() is None:
            peak = max(peak, megabytes_of(process))
            time.sleep(0.1)
        process.communicate()
        seconds, after = time.perf_counter() - start, os.times()
        output.seek(0)
        lines = [line for line in output if not line.startswith(b"clarifystl: Reading")]
    if process.returncode not in (0, 1):
        sys.exit(b"".join(lines).decode(errors="replace"))
    return Run(seconds, sum(after[2:4]) - sum(before[2:4]), peak, b"".join(lines))


def empty_the_cache():
    shutil.rmtree(os.environ["CLARIFYSTL_CACHE_DIR"], ignore_errors=True)


def cold(command, **options):
    empty_the_cache()
    return run(command, **options)


def command_line(folder, repeats):
    path, text = folder / "spec.md", specification(1000)
    edited = text.replace(" within ", " no later than ", 1)
    runs = defaultdict(list)
    for _ in range(repeats):  # interleaved, so that a change of load hits all alike
        path.write_text(text, "utf-8")
        runs["vale"].append(run([*VALE, path]))
        runs["cold"].append(cold([*CHECK, path]))
        path.write_text(edited, "utf-8")
        runs["warm"].append(run([*CHECK, path]))
        runs["alone"].append(cold([*CHECK, path, "--jobs", "1"]))
    plain = run([*CHECK, path, "--no-cache", "--jobs", "1"]).output
    assert all(each.output == plain for each in runs["warm"]), "the cache changed the result"
    assert b"warning" in runs["vale"][0].output, "Vale did not use the style"
    seconds = {name: statistics.median(r.seconds for r in each) for name, each in runs.items()}
    used = {name: statistics.median(r.processor for r in each) for name, each in runs.items()}

    def row(label, name, most=None):
        ratio = seconds[name] / seconds["vale"]
        figure = f"{seconds[name]:.2f} s ({used[name]:.2f} s of processor)"
        figure += "" if name == "vale" else f", {ratio:.1f} × Vale"
        return label, figure, *((f"{most} ×", ratio <= most) if most else ("", None))

    yield row("Vale, 1,000 requirements", "vale")
    yield row("`check --no-solver`, empty cache", "cold", 5)
    yield row("The same in one process", "alone")
    yield row("The same again after one edit", "warm", 2)

    path.write_text(specification(10_000), "utf-8")
    large = cold([*CHECK, path], watch_memory=True)
    ratio = large.seconds / seconds["cold"]
    figure = f"{large.seconds:.1f} s, {ratio:.1f} × the time of 1,000; {large.megabytes:.0f} MB"
    met = ratio <= 11 and large.megabytes < 400
    yield "10,000 requirements, empty cache", figure, "11 ×; 400 MB", met


def start_up(folder, repeats):
    times, small, large = defaultdict(list), specification(50), specification(10_000)
    used = defaultdict(list)
    bare_server = [sys.executable, "-c", BARE]
    for _ in range(repeats + 2):
        for name, command, text in (
            ("bare", bare_server, small),
            ("small", OURS, small),
            ("large", OURS, large),
        ):
            empty_the_cache()
            seconds, editor = timed(opened, command, folder, text, False)
            used[name].append(editor.processor_seconds())
            editor.close()
            times[name].append(seconds)
    bare = statistics.median(times["bare"])
    for name, label, most in (
        ("small", "Editor: start to diagnostics, 50 requirements", 2),
        ("large", "Editor: 10,000 requirements, start to the first 50", 3),
    ):
        ours = statistics.median(times[name])
        processor = statistics.median(used[name]) / statistics.median(used["bare"])
        figure = f"{ours:.2f} s, {ours / bare:.1f} × a bare pygls server"
        figure += f" ({processor:.1f} × its processor time)"
        yield label, figure, f"{most} ×", ours <= most * bare


def keystrokes(editor, text):
    """Milliseconds from each keystroke to its diagnostics."""
    lines, chance = text.split("\n"), random.Random(2)
    places = [(n, line.index(" shall")) for n, line in enumerate(lines) if " shall" in line]
    for version in range(1, KEYSTROKES + 1):
        at = dict(zip(("line", "character"), chance.choice(places), strict=True))
        change = {"range": {"start": at, "end": at}, "text": chance.choice("aeinrst")}
        edited = {"textDocument": {"uri": editor.uri, "version": version}}
        start = time.perf_counter()
        editor.send("textDocument/didChange", edited | {"contentChanges": [change]})
        editor.diagnostics(version)
        yield 1000 * (time.perf_counter() - start)
        time.sleep(chance.choice([0.05, 0.05, 0.1, 0.5]))  # a long pause lets the solver start


def editing(folder, _repeats):
    text = specification(1000)
    editor = opened(OURS, folder, text)
    times = list(keystrokes(editor, text))
    editor.close()
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    figure = f"p95 {p95:.0f} ms, median {median:.0f} ms"
    yield "Editor: keystroke to diagnostics, 1,000 requirements", figure, "p95 23 ms", p95 <= 23


def large_document(folder, _repeats):
    text = specification(10_000)
    empty_the_cache()
    start = time.perf_counter()
    editor = opened(OURS, folder, text, False)
    document = {"textDocument": {"uri": editor.uri}}
    hovers = []
    for line in range(text.count("\n") - 1, 0, -2)[:5]:
        at = document | {"position": {"line": line, "character": 20}}
        seconds, reply = timed(editor.request, "textDocument/hover", at)
        assert reply["result"], "the hover is empty"
        hovers.append(seconds)
    editor.send("textDocument/codeLens", document, id="lenses")
    editor.send("$/cancelRequest", {"id": "lenses"})
    cancel, reply = timed(editor.until, lambda message: message.get("id") == "lenses")
    assert reply["error"]["code"] == REQUEST_CANCELLED
    found = editor.diagnostics()
    first, megabytes = time.perf_counter() - start, editor.peak_megabytes()
    figure = f"{first:.1f} s ({editor.processor_seconds():.1f} s of processor); {megabytes} MB"
    editor.close()
    met = megabytes != "unknown" and megabytes < 400
    yield "Editor: all 10,000, empty cache", figure, "400 MB", met
    later = 1000 * statistics.median(hovers[1:])
    figure = f"hover {hovers[0]:.1f} s at first, then {later:.0f} ms; cancel {1000 * cancel:.0f} ms"
    yield "Editor: meanwhile", figure, "both answer", True

    start = time.perf_counter()
    editor = Editor(OURS, folder, text)
    same = editor.diagnostics() == found
    again, used = time.perf_counter() - start, editor.processor_seconds()
    editor.close()
    assert same, "the cache changed the result"
    figure = f"{again:.1f} s ({used:.1f} s of processor), {again / first:.2f} of the first time"
    yield "Editor: all 10,000, opened again", figure, "4.4 s", again <= 4.4


MEASURES = {each.__name__: each for each in (command_line, start_up, editing, large_document)}


def main(repeats, names):
    if not shutil.which("vale"):
        sys.exit(f"Vale is not on the PATH.\n{__doc__}")
    vale = subprocess.check_output(["vale", "--version"], text=True).split()[-1]
    machine = f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}"
    print(f"{machine}, Vale {vale}, medians of {repeats}, load {psutil.getloadavg()[0]:.1f}.\n")
    print("| Measure | Figure | Budget | Met |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # An installed package has its bytecode, so a checkout is given some too.
        for variable in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED"):
            os.environ.pop(variable, None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(folder / "bytecode")
        os.environ["CLARIFYSTL_CACHE_DIR"] = str(folder / "cache")
        (folder / "spec.md").write_text(specification(200), "utf-8")
        run([*CHECK, folder / "spec.md"])
        opened(OURS, folder, specification(50)).close()
        for measure in map(MEASURES.get, names):
            for *cells, met in measure(folder, repeats):
                verdict = {True: "yes", False: "**no**", None: ""}[met]
                print(f"| {' | '.join(cells)} | {verdict} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5, sys.argv[2:] or MEASURES)
