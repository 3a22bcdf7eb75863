"""A small editor that speaks JSON-RPC to the installed server, and shares no code with it."""

import json
import queue
import re
import subprocess
import sys
import threading

PATIENCE = 180  # seconds; only a broken server makes a test wait this long

PLAIN = {
    "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}},
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "publishDiagnostics": {"relatedInformation": True},
    },
}
_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class ResponseError(Exception):
    pass


class Editor:
    def __init__(self, folder, capabilities=PLAIN, options=None, arguments=()):
        self.folder = folder
        self.process = subprocess.Popen(
            [sys.executable, "-m", "clarifystl", "serve", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=(log := open(folder / "server.log", "wb")),  # noqa: SIM115
        )
        log.close()
        self.seen = []
        self.diagnostics = {}
        self._inbox = queue.Queue()
        self._last_id = 0
        threading.Thread(target=self._listen, daemon=True).start()
        parameters = {
            "processId": None,
            "rootUri": folder.as_uri(),
            "capabilities": capabilities,
            "initializationOptions": {"debounceMs": 0, "solver": False} | (options or {}),
        }
        self.capabilities = self.request("initialize", parameters)["capabilities"]
        self.notify("initialized", {})
        self._codec, self._unit = _CODECS[self.capabilities["positionEncoding"]]

    def _listen(self):
        while header := self.process.stdout.readline():
            length = int(header.removeprefix(b"Content-Length:"))
            while self.process.stdout.readline().strip():
                pass
            self._inbox.put(json.loads(self.process.stdout.read(length)))
        self._inbox.put(None)

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _receive(self):
        message = self._inbox.get(timeout=PATIENCE)
        assert message is not None, self.log
        self.seen.append(message)
        method, params = message.get("method"), message.get("params")
        if method == "textDocument/publishDiagnostics":
            self.diagnostics[params["uri"]] = params
        elif method == "workspace/applyEdit":
            self.apply(params["edit"])
            self._send(id=message["id"], result={"applied": True})
        elif method and "id" in message:
            self._send(id=message["id"], result=None)

    @property
    def log(self):
        return (self.folder / "server.log").read_text()

    def until(self, condition):
        while not (result := condition()):
            self._receive()
        return result

    def sent(self, method):
        return [message.get("params") for message in self.seen if message.get("method") == method]

    def notify(self, method, params):
        self._send(method=method, params=params)

    def start(self, method, params):
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)
        return self._last_id

    def response(self, id):
        [reply] = self.until(
            lambda: [m for m in self.seen if m.get("id") == id and "method" not in m]
        )
        if "error" in reply:
            raise ResponseError(reply["error"]["code"], reply["error"]["message"])
        return reply["result"]

    def request(self, method, params=None):
        return self.response(self.start(method, params))

    def ask(self, name, **params):
        return self.request(f"clarifystl/{name}", {"uri": self.uri, **params})

    def about(self, feature, **params):
        return self.request(
            f"textDocument/{feature}", {"textDocument": {"uri": self.uri}, **params}
        )

    def close(self):
        try:
            self.request("shutdown")
            self.notify("exit", None)
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()
            self.process.stdin.close()

    def open(self, text, name="spec.md", language="markdown"):
        self.uri, self.text, self.version = (self.folder / name).as_uri(), text, 1
        item = {"uri": self.uri, "languageId": language, "version": 1, "text": text}
        self.diagnostics.pop(self.uri, None)
        self.notify("textDocument/didOpen", {"textDocument": item})
        return self

    def position(self, offset):
        lines = re.split(r"\r\n|\r|\n", self.text[:offset])
        return {
            "line": len(lines) - 1,
            "character": len(lines[-1].encode(self._codec)) // self._unit,
        }

    def offset(self, position):
        starts = [0, *(match.end() for match in re.finditer(r"\r\n|\r|\n", self.text))]
        start = starts[position["line"]]
        units = self.text[start:].encode(self._codec)[: position["character"] * self._unit]
        return start + len(units.decode(self._codec))

    def at(self, words):
        return self.position(self.text.index(words))

    def words(self, span):
        return self.text[self.offset(span["start"]) : self.offset(span["end"])]

    def replace(self, start, end, text):
        change = {"range": {"start": self.position(start), "end": self.position(end)}, "text": text}
        self.text = self.text[:start] + text + self.text[end:]
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        self.notify(
            "textDocument/didChange", {"textDocument": document, "contentChanges": [change]}
        )

    def retype(self, old, new):
        start = self.text.index(old)
        self.replace(start, start + len(old), new)

    def type_answer(self, answer):
        end = re.search(r"STL answer .*?\):", self.text).end()
        self.replace(end, end, f" {answer}")

    def apply(self, edit):
        [change] = edit["documentChanges"]
        assert change["textDocument"] == {"uri": self.uri, "version": self.version}
        spans = [
            (self.offset(e["range"]["start"]), self.offset(e["range"]["end"]), e["newText"])
            for e in change["edits"]
        ]
        for span in reversed(spans):
            self.replace(*span)

    def current(self, wanted=lambda found: True):
        """The diagnostics of the present version, once they are as wanted."""

        def arrived():
            last = self.diagnostics.get(self.uri, {})
            return last.get("version") == self.version and wanted(last["diagnostics"]) and last

        return self.until(arrived)["diagnostics"]

    def marks(self):
        return [(found["code"], self.words(found["range"])) for found in self.current()]

    def actions(self, words, **context):
        where = {"start": self.at(words), "end": self.at(words)}
        return self.about("codeAction", range=where, context={"diagnostics": [], **context})

    def choose(self, words, title):
        actions = self.actions(words)
        matching = [action for action in actions if title in action["title"]]
        assert matching, [action["title"] for action in actions]
        action = matching[0]
        if "data" in action:
            action = self.request("codeAction/resolve", action)
        if "edit" in action:
            self.apply(action["edit"])
        else:
            self.run(action["command"])

    def run(self, command):
        return self.request(
            "workspace/executeCommand", {key: command[key] for key in ("command", "arguments")}
        )

    def hover(self, words):
        found = self.about("hover", position=self.at(words))
        return found and found["contents"]["value"]
