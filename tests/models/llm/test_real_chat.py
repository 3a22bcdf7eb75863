"""The agents on a real chat model, behind a real server and in a local host.

The model is far too small to be right. So these tests ask that the exchange works and that
whatever gets past the checks is sound, and leave what is said to the scripted tests.
"""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import pytest

from clarifystl_models.analysis import Finding, UnsettledError
from clarifystl_models.engines import EngineConfig, Engines, Job
from clarifystl_models.engines.job import RejectedError
from clarifystl_models.engines.roles import Passage, Verdict
from clarifystl_models.engines.words import find_phrase
from clarifystl_models.glossary import Glossary
from clarifystl_models.llm.agents import Agents
from clarifystl_models.llm.chat import CUT_OFF, STILL_THINKING, Sampling
from stl_grammar.printer import to_text

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("peft"), reason="needs the models extra"),
]

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
OUT_OF_TOKENS = (CUT_OFF, STILL_THINKING)  # the latter, if only blanks were sampled
DECLINED = "declined"
VAGUE = "When the door opens, the motor shall stop quickly."
CLEAR = "When the oven temperature exceeds 300 °C, the heater shall be off within 250 ms."


@pytest.fixture
def url(tmp_path):
    if not find_spec("fastapi"):
        pytest.skip("needs transformers[serving]")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--device", "cpu"]
    command += ["--dtype", "float32", "--host", "127.0.0.1", "--port", str(port)]
    quiet = os.environ | {"OMP_WAIT_POLICY": "PASSIVE"}
    log, direct = tmp_path / "log", urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with (
        log.open("w") as sink,
        subprocess.Popen(command, stdout=sink, stderr=sink, env=quiet) as server,
    ):
        try:
            deadline = time.monotonic() + 300
            while True:
                with suppress(OSError), direct.open(f"http://127.0.0.1:{port}/health", timeout=5):
                    break
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def outcome(agent, *arguments):
    try:
        return agent(*arguments)
    except (RejectedError, UnsettledError):
        return DECLINED


def test_the_agents_work_through_a_real_server(url, tmp_path):
    config = EngineConfig("llm", llm_url=url, llm_model=MODEL, llm_timeout=300, cache_dir=tmp_path)
    plain = Finding("vague-temporal", find_phrase(VAGUE, "quickly"), "quickly", "How soon?")
    with Engines(config) as engines:
        agents, job = Agents(engines.chat(), Glossary()), Job()

        def outcomes(job):
            return [
                outcome(agents.detect, Passage(VAGUE), job),
                outcome(agents.inquire, Passage(VAGUE), plain, job),
                outcome(agents.refine, VAGUE, plain, "200 ms", job),
                outcome(agents.translate, Passage(CLEAR), job),
            ]

        verdict, finding, rewrite, formula = first = outcomes(job)
        assert isinstance(verdict, Verdict)
        assert "motor" in finding.question
        assert rewrite == DECLINED or "200 ms" in rewrite
        assert formula == DECLINED or "F[0,0.25]" in to_text(formula)
        # Only whole replies are cached, so this also shows that each agent got one.
        assert outcomes(Job(allow_llm=False)) == first
        # This server ignores `n`.
        hello = [{"role": "user", "content": "Count to twenty."}]
        replies = engines.chat().chat.complete(hello, Sampling(0.9, 2, 2), job)
        assert [reply.fault in OUT_OF_TOKENS for reply in replies] == [True] * 2


def test_a_chat_model_runs_in_a_local_host():
    with Engines(EngineConfig(llm_model=MODEL, device="cpu", cache=False)) as engines:
        asked = [{"role": "user", "content": "What is the capital of France? Answer briefly."}]
        assert "Paris" in engines.chat().complete(asked, max_tokens=30)[0]
        replies = engines.chat().chat.complete(asked, Sampling(0.9, 3, 1), Job())
        assert [reply.fault in OUT_OF_TOKENS for reply in replies] == [True] * 3
