"""Measures `auto` with a model whose replies are recorded, and replayed through the product.

python benchmarks/rewording.py BENCH/field.jsonl --replies replies.jsonl [--sample 100]
python -m benchmarks.rewording round-4 --replies replies.jsonl [--sample 100]

Each run writes the prompts that have no reply yet to `--prompts`, and exits 3. Its first line is
{"opening": MESSAGES}, with which every conversation begins, and each other line is
{"key", "messages"}. Have the model continue each, append {"key", "reply"} to the replies, and run
again: a complaint of the reader is a new prompt. With none left, it prints the figures of the
`score.py` beside the cases, and how many requests were made.
"""

import argparse
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from clarifystl_models.llm.prompt import load_prompt

OPENING = load_prompt("reword").messages({})[:-1]
REPLIES_WANTED = 3


class Replay(ThreadingHTTPServer):
    """An OpenAI-compatible endpoint on loopback."""

    def __init__(self, replies: dict[str, str]) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies = replies
        self.asked: dict[str, list[dict]] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @property
    def unanswered(self) -> dict[str, list[dict]]:
        return {key: messages for key, messages in self.asked.items() if key not in self.replies}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        messages = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        key = sha256(json.dumps(messages).encode()).hexdigest()[:12]
        self.server.asked[key] = messages
        if (reply := self.server.replies.get(key)) is None:
            status, body = 400, {"error": {"message": "not recorded"}}
        else:
            choice = {"finish_reason": "stop", "message": {"role": "assistant", "content": reply}}
            status, body = 200, {"choices": [choice]}
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_: object) -> None:
        pass


def read_lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip()]


def write_lines(path: Path, values: list[dict]) -> None:
    path.write_text("".join(json.dumps(v, ensure_ascii=False) + "\n" for v in values), "utf-8")


def recorded(path: Path) -> dict[str, str]:
    """A reply may be given as the object that its text would spell."""
    lines = read_lines(path) if path.exists() else []
    return {
        line["key"]: line["reply"] if isinstance(line["reply"], str) else json.dumps(line["reply"])
        for line in lines
    }


def environment(replay: Replay, folder: str) -> dict[str, str]:
    others = {k: v for k, v in os.environ.items() if not k.startswith("CLARIFYSTL_")}
    return others | {
        "XDG_CONFIG_HOME": folder,
        "CLARIFYSTL_CACHE_DIR": folder,
        "CLARIFYSTL_LLM_URL": f"http://127.0.0.1:{replay.server_port}/v1",
        "CLARIFYSTL_LLM_MODEL": "recorded",
    }


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("cases", type=Path, help="a file, or the name of a set of `fitting`")
    parser.add_argument("--replies", type=Path, required=True)
    parser.add_argument("--prompts", type=Path, default=Path("prompts.jsonl"))
    parser.add_argument("--scorer", type=Path, help="default: score.py beside the cases")
    parser.add_argument("--sample", type=int, metavar="N", help="a seeded sample of the cases")
    parser.add_argument("--show", action="store_true", help="list each case that is not right")
    arguments = parser.parse_args()
    if arguments.cases.is_file():
        cases, bench = read_lines(arguments.cases), arguments.cases.parent
    else:
        from fitting.cases import BENCH, named

        cases, bench = named(str(arguments.cases)), BENCH
    if not cases:
        parser.error(f"{arguments.cases} is no file or set that has cases")
    if arguments.sample:
        cases = random.Random(0).sample(cases, min(arguments.sample, len(cases)))

    replay, program = Replay(recorded(arguments.replies)), [sys.executable, "-m", "clarifystl"]
    with tempfile.TemporaryDirectory() as folder:

        def run(*command: object) -> str:
            done = subprocess.run(
                list(map(str, command)),
                env=environment(replay, folder),
                capture_output=True,
                encoding="utf-8",
            )
            if not done.stdout:
                sys.exit(done.stderr)
            return done.stdout

        texts, chosen = Path(folder, "cases.txt"), Path(folder, "cases.jsonl")
        texts.write_text("".join(" ".join(case["text"].split()) + "\n" for case in cases), "utf-8")
        write_lines(chosen, cases)
        run(*program, "check", "--lines", texts, "--no-solver")
        sent = sum(len(messages) == len(OPENING) + 1 for messages in replay.asked.values())
        first_requests = len(replay.asked)
        if not replay.unanswered:
            scorer = arguments.scorer or bench / "score.py"
            flags = ["--dialogue", "--command", shlex.join(program), *["--show"] * arguments.show]
            figures = run(sys.executable, scorer, chosen, *flags)

    if wanted := replay.unanswered:
        prompts = [{"key": key, "messages": m[len(OPENING) :]} for key, m in sorted(wanted.items())]
        write_lines(arguments.prompts, [{"opening": OPENING}, *prompts])
        print(f"{len(wanted)} prompts in {arguments.prompts} need a reply in {arguments.replies}")
        return REPLIES_WANTED
    print(figures, end="")
    print(
        f"{sent} sentences of {len(cases)} cases went to the model, in {first_requests} requests"
        f" ({first_requests / max(sent, 1):.2f} each). With the dialogue: {len(replay.asked)}"
        f" requests, {len(replay.asked) / len(cases):.2f} a case."
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
