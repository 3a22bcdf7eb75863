"""A chat model behind an OpenAI-compatible endpoint."""

from __future__ import annotations

import re
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, wait
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import urlsplit

from clarifystl_models.engines.job import EngineError, Job, RequestError
from clarifystl_models.llm.chat import REFUSED, Message, Reply, Sampling, make_reply, without_system

if TYPE_CHECKING:
    import openai

T = TypeVar("T")

_BUSY_RETRIES = 3
_LONGEST_WAIT = 30.0
_POLL_SECONDS = 0.05
# How a server names each parameter that we can do without, when it rejects one.
_OPTIONAL = {
    "response_format": r"response_format|json_schema|json schema|grammar",
    "n": r"(?<!\\)\bn\b|one (completion )?choice|candidate_?count|(one|multiple) candidates?",
    "temperature": r"temperature",
    "max_tokens": r"max_completion_tokens",
}
_TOO_LONG = re.compile(r"context.(length|size|window)|too long|too many tokens")
_NO_SYSTEM_ROLE = re.compile(
    r"system.{0,20}(role|message|prompt|instruction)|role.{0,40}system|developer instruction"
    r"|roles must alternate"
)
_FILTERED = re.compile(r"content.(filter|policy|management)|responsibleai|moderation|flagged")
_OUR_HEADERS = {"host", "accept", "accept-encoding", "content-type", "content-length", "user-agent"}


class _BadRequestError(RequestError):
    """The server is there, and does not like this request."""

    def __init__(self, message: str, complaint: str) -> None:
        super().__init__(message)
        self.complaint = complaint.lower()


class EndpointChat:
    def __init__(
        self,
        url: str,
        model: str | None = None,
        key: str | None = None,
        timeout: float = 120,
        names: Mapping[str, str] | None = None,
    ) -> None:
        """`names` says what the user calls each setting."""
        self._names = {"llm_key": "CLARIFYSTL_LLM_KEY", "llm_model": "llm_model", **(names or {})}
        self.url = url
        self._model = model
        self._key = key
        self._timeout = timeout
        self._unsupported: set[str] = set()
        self._client: openai.OpenAI | None = None
        self._lock = threading.Lock()

    @property
    def identity(self) -> object | None:
        return (self.url, self._model) if self._model else None

    def find_model(self, job: Job) -> str:
        """The model that was set, or else the only one that the endpoint serves."""
        if self._model is None:
            served = self.served_models(job)
            if len(served) != 1:
                names = ", ".join(served[:5]) or "none listed"
                setting = self._names["llm_model"]
                raise EngineError(f"Set {setting} to one of the models at {self.url} ({names}).")
            self._model = served[0]
        return self._model

    def served_models(self, job: Job) -> list[str]:
        return self._call(lambda client: [model.id for model in client.models.list().data], job)

    def complete(self, messages: Sequence[Message], sampling: Sampling, job: Job) -> list[Reply]:
        replies: list[Reply] = []
        while len(replies) < sampling.n:  # many servers ignore `n`
            replies += self._request(messages, sampling, sampling.n - len(replies), job)
        return replies[: sampling.n]

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _request(
        self, messages: Sequence[Message], sampling: Sampling, n: int, job: Job
    ) -> list[Reply]:
        if "system" in self._unsupported:
            messages = without_system(messages)
        body: dict[str, Any] = {"model": self.find_model(job), "messages": list(messages)}
        optional: dict[str, Any] = {}
        if sampling.schema:
            schema = {"name": "reply", "strict": True, "schema": sampling.schema}
            optional["response_format"] = {"type": "json_schema", "json_schema": schema}
        if n > 1:
            optional["n"] = n
        optional |= {"temperature": sampling.temperature, "max_tokens": sampling.max_tokens}
        sent = {name: value for name, value in optional.items() if name not in self._unsupported}
        if "max_tokens" not in sent:
            body["max_completion_tokens"] = sampling.max_tokens
        try:
            return self._call(
                lambda client: _replies(client.chat.completions.create(**body, **sent)), job
            )
        except _BadRequestError as error:
            if _TOO_LONG.search(error.complaint):
                return [Reply("", "the request is too long for the model")] * n
            if _FILTERED.search(error.complaint):
                return [Reply("", REFUSED)] * n
            blamed = next((p for p in sent if re.search(_OPTIONAL[p], error.complaint)), None)
            if messages[0]["role"] == "system" and _NO_SYSTEM_ROLE.search(error.complaint):
                blamed = blamed or "system"
            if blamed is None or (blamed == "system" and len(messages) == 1):
                raise
            self._unsupported.add(blamed)
            return self._request(messages, sampling, n, job)

    def _call(self, action: Callable[[openai.OpenAI], T], job: Job) -> T:
        """The library's own retries are off: they cannot be cancelled, and repeat timeouts."""
        import openai

        attempt = 0
        while True:
            try:
                return _unless_cancelled(lambda: action(self._connect()), job)
            except openai.APITimeoutError as error:
                raise self._failure(f"did not answer in {self._timeout:g} s") from error
            except openai.APIConnectionError as error:
                raise self._failure("cannot be reached") from error
            except openai.APIStatusError as error:
                busy = error.status_code in (429, 502, 503, 504)
                if not busy or attempt == _BUSY_RETRIES:
                    raise self._status_failure(error) from error
                asked = error.response.headers.get("retry-after", "")
                pause = float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else 2.0**attempt
                job.sleep(min(pause, _LONGEST_WAIT))
                attempt += 1
            except (openai.OpenAIError, AttributeError, TypeError, ValueError) as error:
                # The library does not validate replies: a web page arrives as a plain string.
                raise self._failure("does not answer as an OpenAI-compatible API") from error

    def _failure(self, what: str) -> EngineError:
        return EngineError(f"The LLM endpoint {self.url} {what}.")

    def _status_failure(self, error: openai.APIStatusError) -> EngineError:
        status = error.status_code
        if status in (401, 403):
            advice = "rejects the key" if self._key else "needs a key"
            return self._failure(f"{advice} (HTTP {status}); set {self._names['llm_key']}")
        if status == 429:
            return self._failure("is over its rate limit or quota (HTTP 429)")
        body = error.body
        if isinstance(body, list) and body and isinstance(body[0], dict):  # as Gemini has it
            body = body[0].get("error", body[0])
        said = (body.get("message") or body.get("detail")) if isinstance(body, dict) else None
        complaint = " ".join(str(said or body or "no reason given").split())
        if self._key:
            complaint = complaint.replace(self._key, "***")
        failure = self._failure(f"answered HTTP {status}: {complaint[:160].rstrip('.')}")
        if status not in (400, 413, 422, 500):
            return failure
        return _BadRequestError(str(failure), f"{complaint} {error.code or ''}")

    def _connect(self) -> openai.OpenAI:
        import openai

        with self._lock:
            if self._client is None:
                local = urlsplit(self.url).hostname in ("localhost", "127.0.0.1", "::1")
                try:
                    http = openai.DefaultHttpxClient(
                        # Requirements go to the address that the user set, and to no other.
                        follow_redirects=False,
                        trust_env=not local,
                        event_hooks={"request": [self._set_headers]},
                    )
                except ValueError as error:  # its message may hold the proxy's password
                    raise self._failure(
                        "cannot be reached: a proxy in the environment must begin with http://,"
                        " https://, socks5:// or socks5h://"
                    ) from error
                self._client = openai.OpenAI(
                    base_url=self.url,
                    api_key="set-by-the-hook",
                    timeout=self._timeout,
                    max_retries=0,
                    http_client=http,
                )
            return self._client

    def _set_headers(self, request: Any) -> None:
        """The library adds headers from OPENAI_* variables, which are meant for other servers."""
        for name in set(request.headers) - _OUR_HEADERS:
            del request.headers[name]
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"


def _text_of(content: Any) -> str:
    """Some servers give a list of parts, of which only the text is the reply."""
    if not isinstance(content, list):
        return content or ""
    parts = (part if isinstance(part, dict) else {"text": part} for part in content)
    return "".join(part.get("text") or "" for part in parts if part.get("type", "text") == "text")


def _replies(completion: Any) -> list[Reply]:
    replies = []
    for choice in completion.choices:
        if getattr(choice.message, "refusal", None) or choice.finish_reason == "content_filter":
            replies.append(Reply("", REFUSED))
        else:
            text = _text_of(choice.message.content)
            replies.append(make_reply(text.strip(), cut_off=choice.finish_reason == "length"))
    return replies or [make_reply("", cut_off=False)]


def _unless_cancelled(action: Callable[[], T], job: Job) -> T:
    """A blocking request cannot be interrupted, so it gets a thread that can be left behind."""
    job.raise_if_cancelled()
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(action())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not wait([outcome], _POLL_SECONDS).done:
        job.raise_if_cancelled()
    return outcome.result()
