import os
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from clarifystl_models.engines import CancelledError, EngineError, Job
from clarifystl_models.llm.chat import CUT_OFF, EMPTY, REFUSED, Sampling
from clarifystl_models.llm.client import EndpointChat
from tests.models.llm.scripted import HANG, Http, ScriptedServer, choices

HELLO = [{"role": "user", "content": "hello"}]
BUSY = Http(429, {"error": {"message": "slow down"}}, {"Retry-After": "0"})


def complete(server, sampling=None, job=None, **settings):
    with closing(EndpointChat(server.url, **settings)) as chat:
        return chat.complete(HELLO, sampling or Sampling(), job or Job())


def test_a_server_that_ignores_n_is_asked_again(server):
    server.script("a", choices("b", "c"))
    assert [reply.text for reply in complete(server, Sampling(0.9, 3))] == ["a", "b", "c"]
    assert [request["n"] for request in server.requests] == [3, 2]


@pytest.mark.parametrize(
    ("parameter", "complaint"),
    [
        (
            "response_format",
            "'response_format' of type 'json_schema' is not supported with this model",
        ),
        ("n", "Only one completion choice is allowed"),
        ("temperature", "'temperature' does not support 0 with this model"),
        (
            "max_tokens",
            "'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
        ),
    ],
)
def test_a_parameter_that_the_server_rejects_is_left_out(server, parameter, complaint):
    server.script(Http(400, {"error": {"message": complaint}}), "a", "b")
    assert len(complete(server, Sampling(n=2, schema={"type": "object"}))) == 2
    assert set(server.requests[0]) - set(server.requests[1]) == {parameter}
    assert parameter not in server.requests[2]


@pytest.mark.parametrize(
    ("step", "fault"),
    [
        (choices("G(", finish_reason="length"), CUT_OFF),
        (choices(None), EMPTY),
        (choices(), EMPTY),
        (choices(None, refusal="I cannot help."), REFUSED),
        (choices("", finish_reason="content_filter"), REFUSED),
        (
            Http(400, {"error": {"message": "This model's maximum context length is 8 tokens"}}),
            "the request is too long for the model",
        ),
    ],
)
def test_an_unusable_reply_says_why(server, step, fault):
    server.script(step)
    assert [reply.fault for reply in complete(server)] == [fault]


def test_a_rate_limit_is_waited_out(server):
    server.script(BUSY, BUSY, "a")
    assert complete(server)[0].text == "a"


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([Http(401, {"error": {"message": "bad key secret"}})], r"rejects the key \(HTTP 401\)"),
        ([BUSY] * 4, "over its rate limit"),
        (
            [Http(404, {"error": {"message": "model toy does not exist for secret"}})],
            "HTTP 404: model toy does not exist",
        ),
        ([Http(500, "<html>oops</html>")], "HTTP 500"),
        ([Http(200, "<html>Sign in</html>")], "does not answer as an OpenAI-compatible API"),
        ([Http(200, {"hello": 1})], "does not answer as an OpenAI-compatible API"),
        ([HANG], "did not answer in 2 s"),
    ],
)
def test_a_failure_is_one_clear_line_without_the_key(server, steps, message):
    server.script(*steps)
    with pytest.raises(EngineError, match=message) as caught:
        complete(server, key="secret", timeout=2)
    assert server.url in str(caught.value)
    assert "secret" not in str(caught.value)
    assert len(server.requests) == len(steps)


def test_an_endpoint_that_is_down_is_named(server):
    server.close()
    with pytest.raises(EngineError, match="cannot be reached"):
        complete(server)


def test_a_waiting_request_can_be_cancelled(server):
    server.script(HANG)
    job = Job()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(complete, server, job=job)
        assert server.asked.wait(60)
        job.cancel()
        with pytest.raises(CancelledError):
            waiting.result()


def test_only_our_own_key_is_sent(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "stray")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: stray")
    server.script("a", "b")
    complete(server)
    complete(server, key="ours")
    assert [headers["Authorization"] for headers in server.headers] == [None, "Bearer ours"]
    assert not any("stray" in str(headers) for headers in server.headers)


def test_text_goes_to_no_other_address(server, monkeypatch):
    with closing(ScriptedServer()) as other:
        monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "")
        server.script(Http(307, headers={"Location": f"{other.url}/chat/completions"}))
        with pytest.raises(EngineError, match="HTTP 307"):
            complete(server, model="toy")
        assert other.requests == []


def test_the_model_need_be_named_only_among_several(server):
    server.script("a")
    complete(server)
    assert server.requests[0]["model"] == "toy"
    server.models = ["big", "small"]
    with pytest.raises(EngineError, match=r"Set llm_model.*big, small"):
        complete(server)


def test_geminis_refusal_of_several_candidates_is_understood(server):
    said = [
        {"error": {"code": 400, "message": "Multiple candidates is not enabled for this model"}}
    ]
    server.script(Http(400, said), "a", "b")
    assert [reply.text for reply in complete(server, Sampling(0.9, 2))] == ["a", "b"]


def test_content_may_be_a_list_of_parts(server):
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    server.script(choices([thought, {"type": "text", "text": "a"}, {"type": "text", "text": "b"}]))
    assert complete(server)[0].text == "ab"


@pytest.mark.parametrize(
    "complaint",
    [
        "System role not supported",
        "Developer instruction is not enabled for models/gemma-3-27b-it",
        "Unsupported value: 'messages[0].role' does not support 'system' with this model.",
    ],
)
def test_a_model_with_no_system_role_gets_the_task_from_the_user(server, complaint):
    server.script(Http(400, {"error": {"message": complaint}}), "a")
    with closing(EndpointChat(server.url)) as chat:
        chat.complete([{"role": "system", "content": "task"}, *HELLO], Sampling(), Job())
    assert server.requests[1]["messages"] == [{"role": "user", "content": "task\n\nhello"}]


class SocksToScript(socketserver.BaseRequestHandler):
    """A SOCKS 5 proxy that hands every connection to the scripted server, whatever it names."""

    def handle(self):
        self.request.recv(257)
        self.request.sendall(b"\x05\x00")
        self.server.named.append(self.request.recv(262))
        self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
        self.server.script.finish_request(self.request, self.client_address)


def test_a_socks_proxy_is_used(server, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with socketserver.TCPServer(("127.0.0.1", 0), SocksToScript) as proxy:
        proxy.script, proxy.named = server, []
        threading.Thread(target=proxy.handle_request, daemon=True).start()
        address = f"127.0.0.1:{proxy.server_address[1]}"
        # Loopback is never proxied by name, so this is its address in another spelling.
        url = f"http://localhost.:{server.server_port}/v1"
        monkeypatch.setenv("all_proxy", f"socks5h://{address}")
        server.script("a")
        with closing(EndpointChat(url, "toy")) as chat:
            assert chat.complete(HELLO, Sampling(), Job())[0].text == "a"
        assert b"localhost." in proxy.named[0]

        monkeypatch.setenv("all_proxy", f"socks4://user:hush@{address}")
        with pytest.raises(EngineError, match="must begin with") as caught:
            EndpointChat(url, "toy").complete(HELLO, Sampling(), Job())
        assert "hush" not in str(caught.value)
