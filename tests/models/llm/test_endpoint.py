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
