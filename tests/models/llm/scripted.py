"""An OpenAI-compatible server on loopback that gives the replies it is told to."""

import json
import threading
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Http:
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


HANG = object()


def choices(*contents, finish_reason="stop", **message):
    texts = [json.dumps(each) if isinstance(each, dict) else each for each in contents]
    listed = [
        {
            "index": 0,
            "finish_reason": finish_reason,
            "message": {"role": "assistant", "content": text, **message},
        }
        for text in texts
    ]
    return Http(200, {"choices": listed})


class ScriptedServer(ThreadingHTTPServer):
    """A step of the script is `Http`, `HANG`, or the content of one reply (text or an object)."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.steps = deque()
        self.models = ["toy"]
        self.requests = []
        self.headers = []
        self.asked = threading.Event()
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def script(self, *steps):
        self.steps.extend(steps)

    def last_message(self, request=-1):
        return self.requests[request]["messages"][-1]["content"]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(Http(200, {"data": [{"id": name} for name in self.server.models]}))

    def do_POST(self):
        server = self.server
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.headers.append(self.headers)
        server.asked.set()
        step = server.steps.popleft() if server.steps else Http(418, "the script has ended")
        if step is HANG:
            server.closing.wait()
        else:
            self._send(step if isinstance(step, Http) else choices(step))

    def _send(self, reply):
        is_text = isinstance(reply.body, str)
        body = (reply.body if is_text else json.dumps(reply.body)).encode()
        kind = "text/html" if is_text else "application/json"
        with suppress(OSError):
            self.send_response(reply.status)
            for name, value in {
                "Content-Type": kind,
                "Content-Length": len(body),
                **reply.headers,
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
