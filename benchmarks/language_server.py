"""How soon the language server answers: at the start, after a keystroke, and while it works.

python benchmarks/language_server.py
"""

import itertools
import json
import os
import platform
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

OURS = [sys.executable, "-m", "clarifystl", "serve", "--engine", "builtin", "--no-cache"]
BARE = """
from pygls.lsp.server import LanguageServer
from lsprotocol import types
server = LanguageServer("bare", "0")
@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(params):
    found = types.PublishDiagnosticsParams(uri=params.text_document.uri, diagnostics=[])
    server.text_document_publish_diagnostics(found)
server.start_io()
"""
SHAPES = [
    "The {part} pressure shall not exceed {n} kPa.",
    "When the {part} temperature exceeds {n} °C, the {part} fan shall start within {m} ms.",
    "If the {part} current stays above {n} A for {m} ms, the {part} relay shall open within 1 s.",
    "While the {part} cover is open, the {part} speed shall remain below {n} rpm.",
    "When the {part} level drops below {n} mm, the {part} valve shall close promptly.",
    "If the {part} flow is too low, the {part} alarm shall sound within {m} ms.",
    "When the {part} voltage falls below {n} V, the {part} lamp shall turn on.",
]
PARTS = list(
    itertools.product(
        ["front", "rear", "left", "right", "main", "backup", "inner", "outer"],
        ["pump", "boiler", "conveyor", "mixer", "turbine", "dryer", "spindle", "crane", "kiln"],
    )
)


def document(count):
    chance = random.Random(1)
    sentences = (
        chance.choice(SHAPES).format(part=" ".join(chance.choice(PARTS)), n=n + 10, m=n + 50)
        for n in range(count)
    )
    return "".join(f"REQ-{n}: {sentence}\n\n" for n, sentence in enumerate(sentences))


class Client:
    def __init__(self, command, folder, text):
        self.uri = (folder / "spec.md").as_uri()
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        start = {"capabilities": {}, "initializationOptions": {"debounceMs": 0}}
        self.request("initialize", start)
        self.send("initialized", {})
        item = {"uri": self.uri, "languageId": "markdown", "version": 0, "text": text}
        self.send("textDocument/didOpen", {"textDocument": item})

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def until(self, wanted):
        while True:
            length = int(self.process.stdout.readline().removeprefix(b"Content-Length:"))
            while self.process.stdout.readline().strip():
                pass
            if wanted(message := json.loads(self.process.stdout.read(length))):
                return message

    def request(self, method, params):
        self.send(method, params, id=method)
        return self.until(lambda message: message.get("id") == method)

    def diagnostics(self, version=0):
        self.until(
            lambda message: (
                message.get("method") == "textDocument/publishDiagnostics"
                and message["params"].get("version", 0) == version
            )
        )

    def peak_megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status")
        lines = status.read_text().splitlines() if status.exists() else []
        return next((int(x.split()[1]) // 1024 for x in lines if x.startswith("VmHWM")), "unknown")

    def close(self):
        self.request("shutdown", None)
        self.send("exit", None)
        self.process.wait()


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def first_diagnostics(command, folder, text):
    client = Client(command, folder, text)
    client.diagnostics()
    return client


def start_up(folder):
    times = {"bare": [], "ours": []}
    for _ in range(7):
        for name, command in (("bare", [sys.executable, "-c", BARE]), ("ours", OURS)):
            seconds, client = timed(first_diagnostics, command, folder, document(50))
            client.close()
            times[name].append(seconds)
    bare, ours = map(statistics.median, times.values())
    print(f"Start to first diagnostics, 50 requirements: {ours:.2f} s")
    print(f"  a bare pygls server: {bare:.2f} s (ratio {ours / bare:.2f})")


def keystrokes(folder):
    text = document(1000)
    seconds, client = timed(first_diagnostics, OURS, folder, text)
    lines, chance, times = text.split("\n"), random.Random(2), []
    for version in range(1, 201):
        line = 2 * chance.randrange(1000)
        at = {"line": line, "character": lines[line].index(" shall")}
        change = {"range": {"start": at, "end": at}, "text": chance.choice("aeinrst")}
        edited = {"textDocument": {"uri": client.uri, "version": version}}
        start = time.perf_counter()
        client.send("textDocument/didChange", edited | {"contentChanges": [change]})
        client.diagnostics(version)
        times.append(1000 * (time.perf_counter() - start))
        # After every twentieth key comes a pause that lets the solver start.
        time.sleep(chance.choice([0.05, 0.05, 0.1, 0.5]) if version % 20 else 2)
    client.close()
    median, p95 = statistics.median(times), statistics.quantiles(times, n=20)[-1]
    print(f"Start to first diagnostics, 1,000 requirements: {seconds:.2f} s")
    print(f"Keystroke to diagnostics there: median {median:.0f} ms, p95 {p95:.0f} ms")


def large_file(folder):
    start = time.perf_counter()
    client = Client(OURS, folder, document(10_000))
    at = {"textDocument": {"uri": client.uri}, "position": {"line": 19_998, "character": 15}}
    hovers = [timed(client.request, "textDocument/hover", at)[0] for _ in range(2)]
    client.diagnostics()
    seconds, megabytes = time.perf_counter() - start, client.peak_megabytes()
    client.close()
    print(f"Start to first diagnostics, 10,000 requirements: {seconds:.1f} s, {megabytes} MB")
    print(f"  hover meanwhile: {hovers[0]:.2f} s the first time, then {hovers[1]:.2f} s")


if __name__ == "__main__":
    print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as name:
        # An installed package has its bytecode, so a checkout is given some too.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = name
        for measure in (start_up, keystrokes, large_file):
            measure(Path(name))
