"""The language server with a model behind it, here a scripted endpoint on loopback."""

import pytest

from tests.models.llm.scripted import HANG, Http, ScriptedServer, choices
from tests.server.editor import PLAIN, Editor
from tests.server.support import ANSWERED, ANSWERED_STL, VAGUE

NOTHING_VAGUE = {"behavioural": True, "findings": []}


@pytest.fixture
def endpoint():
    server = ScriptedServer()
    yield server
    server.close()


@pytest.fixture
def editor(tmp_path, endpoint):
    engine = {"engine": "llm", "llm_url": endpoint.url, "llm_model": "toy", "cache": False}
    options = {"engine": engine, "clientCommands": ["clarifystl.ask"]}
    editor = Editor(tmp_path, PLAIN | {"window": {"workDoneProgress": True}}, options)
    yield editor
    endpoint.closing.set()
    assert editor.close() == 0
    assert "Traceback" not in editor.log


def save(editor):
    editor.notify("textDocument/didSave", {"textDocument": {"uri": editor.uri}})


def wait_until_idle(editor):
    editor.seen.clear()
    editor.until(
        lambda: any(
            s["version"] == editor.version and not s["busy"]
            for s in editor.sent("clarifystl/status")
        )
    )


def test_the_llm_is_called_on_save_only_and_its_formula_must_be_accepted(editor, endpoint):
    editor.open(VAGUE)
    assert editor.marks() == [("vague-temporal", "promptly")]
    editor.retype("promptly", "within 200 ms")
    wait_until_idle(editor)
    assert endpoint.requests == []

    endpoint.script(NOTHING_VAGUE, choices({"formula": ANSWERED_STL}))
    save(editor)
    [proposed] = editor.current(lambda found: found)
    assert (proposed["code"], ANSWERED_STL in proposed["message"]) == ("proposed", True)
    assert editor.ask("insert")["count"] == 0
    editor.choose("crash", "Accept the proposed STL")
    assert (ANSWERED_STL in editor.text, editor.marks()) == (True, [])


def test_a_models_question_says_whose_it_is(editor, endpoint):
    finding = {"code": "vague-conditional", "phrase": "a crash"}
    endpoint.script(
        {"behavioural": True, "findings": [finding]},
        {"why": "Open.", "question": "What counts as a crash?"},
    )
    save(editor.open(ANSWERED))
    [asked] = editor.current(lambda found: found)
    assert (editor.words(asked["range"]), asked["message"]) == (
        "a crash",
        "A model asks: What counts as a crash?",
    )


def test_a_failing_endpoint_gets_one_message_and_the_rest_works(editor, endpoint):
    endpoint.script(*[Http(401, {"error": {"message": "bad key"}})] * 10)
    editor.open(VAGUE)
    wait_until_idle(editor)
    told = []
    for _ in range(2):
        save(editor)
        wait_until_idle(editor)
        told += editor.sent("window/showMessage")
    assert len(told) == 1
    assert editor.marks() == [("vague-temporal", "promptly")]


def test_slow_work_shows_progress_and_can_be_cancelled_there(editor, endpoint):
    endpoint.script(HANG)
    editor.open(ANSWERED)
    wait_until_idle(editor)
    save(editor)
    [begun, *_] = editor.until(lambda: editor.sent("$/progress"))
    assert ANSWERED_STL in editor.hover("crash")
    editor.notify("window/workDoneProgress/cancel", {"token": begun["token"]})
    editor.until(lambda: editor.sent("$/progress")[-1]["value"]["kind"] == "end")


def test_another_engine_can_be_chosen_while_running(editor):
    editor.open(ANSWERED)
    wait_until_idle(editor)
    assert editor.sent("clarifystl/status")[-1]["engine"] == "llm"
    editor.notify(
        "workspace/didChangeConfiguration", {"settings": {"clarifystl": {"engine": "builtin"}}}
    )
    wait_until_idle(editor)
    assert editor.sent("clarifystl/status")[-1]["engine"] == "builtin"
