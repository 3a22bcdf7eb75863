"""A minimal editor, and a server that does nothing, for `speed.py`."""

import json
import subprocess
import sys
import time
from pathlib import Path

import psutil

OURS = [sys.executable, "-m", "clarifystl", "serve", "--engine", "builtin"]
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

    def diagnostics(self, version=0, *, whole=True):
        """Waits for those of the whole document, or for the first to come."""

        def wanted(message):
            if message.get("method") != "textDocument/publishDiagnostics":
                return False
            found = message["params"]["diagnostics"]
            is_partial = bool(found) and found[-1]["code"] == "unchecked"
            return message["params"].get("version", 0) == version and not (whole and is_partial)

        return self.until(wanted)["params"]["diagnostics"]

    def processor_seconds(self):
        return sum(psutil.Process(self.process.pid).cpu_times()[:2])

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


def opened(command, folder, text, whole=True):
    client = Client(command, folder, text)
    client.diagnostics(whole=whole)
    return client
