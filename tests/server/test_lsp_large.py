"""Large documents in the editor: early diagnostics, streaming, the cache, and what is left out."""

import random

import pytest

from clarifystl.loop.session import Session
from clarifystl.lsp import diagnostics, early
from clarifystl.lsp.client import Client, Options
from clarifystl.lsp.context import Context
from clarifystl.lsp.snapshot import OpenDocument, Snapshot
from clarifystl.settings import DEFAULTS
from clarifystl_models.engines import CancelledError, Engine, EngineConfig, Job
from tests.server.editor import PLAIN, Editor
from tests.server.support import CLEAR, VAGUE, markdown, run


def vague(count):
    return markdown(
        *(
            f"If the speed exceeds {number} km/h, the brake shall engage soon."
            for number in range(count)
        )
    )


def codes(found):
    return [each["code"] for each in found]


class Opened:
    """A document of the server, without the protocol."""

    def __init__(self, cache=None):
        config = EngineConfig(engine="builtin", cache=bool(cache), cache_dir=cache)
        self.session = Session(config)
        self.document = OpenDocument("untitled:1", "markdown", None, None)

    def version(self, text, job=None):
        snapshot = Snapshot(self.document, 0, text, "utf-16", self.session, lambda _: DEFAULTS)
        return Context(snapshot, Client(), Options(), job or Job())


@pytest.fixture
def texts_read(monkeypatch):
    texts, read_now = [], Engine.read_now

    def noting(self, text, **context):
        texts.append(text)
        return read_now(self, text, **context)

    monkeypatch.setattr(Engine, "read_now", noting)
    return texts


@pytest.fixture
def start(tmp_path):
    editors = []

    def started(*arguments, **options):
        editors.append(Editor(tmp_path, *arguments, **options))
        return editors[-1]

    yield started
    for editor in editors:
        assert (editor.close(), editor.log) == (0, "")


def test_a_document_that_is_opened_again_is_not_read_again(tmp_path, texts_read):
    first = diagnostics.of_document(Opened(tmp_path).version(vague(5)))
    assert len(texts_read) == len(first) == 5
    assert diagnostics.of_document(Opened(tmp_path).version(vague(5))) == first
    assert len(texts_read) == 5


def test_the_editor_and_the_commands_share_the_cache(tmp_path, monkeypatch, texts_read):
    monkeypatch.setenv("CLARIFYSTL_CACHE_DIR", str(tmp_path))
    (tmp_path / "spec.md").write_text(vague(2))
    run("check", tmp_path / "spec.md", "--no-solver")
    texts_read.clear()
    assert len(diagnostics.of_document(Opened(tmp_path).version(vague(2)))) == 2
    assert texts_read == []


def test_what_a_cancelled_reading_got_through_is_kept(tmp_path, texts_read):
    job = Job(progress=lambda *_: len(texts_read) == 3 and job.cancel())
    with pytest.raises(CancelledError):
        diagnostics.of_document(Opened(tmp_path).version(vague(9), job))
    diagnostics.of_document(Opened(tmp_path).version(vague(9)))
    assert len(texts_read) == len(set(texts_read)) == 9


MIXED = f"""# Doors 🚪

REQ-1: {VAGUE}

REQ-2: The 🌡 temperature shall stay
  low while the pump is running.

STL: `G(x)` [#000000]

When the lid is open:

- REQ-3: the lamp shall be on soon.
- REQ-4: the horn shall be off.

| ID | Requirement |
|---|---|
| REQ-5 | The valve shall close quickly. |

<!-- clarifystl: skip -->
REQ-6: {VAGUE}

- REQ-7: {CLEAR}

REQ-8: The fan shall stop promptly."""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_after_a_keystroke_the_early_diagnostics_are_the_final_ones(monkeypatch, line_end):
    monkeypatch.setattr(early, "SOME", 0)
    opened, chance, text = Opened(), random.Random(1), MIXED.replace("\n", line_end)
    offered = 0
    for _ in range(150):
        diagnostics.of_document(opened.version(text))
        at = chance.randrange(len(text) + 1)
        typed = chance.choice(["", "e", " ", "é", " soon ", line_end])
        edited = opened.version(text[:at] + typed + text[at + chance.randrange(2) :])
        if (found := early.at_once(edited)) is not None:
            offered += 1
            assert found == diagnostics.of_document(edited), edited.snapshot.text
    assert offered > 30


def test_a_long_documents_head_is_shown_before_it_is_parsed(texts_read):
    context = Opened().version(vague(3000))
    found = early.at_once(context)
    assert codes(found) == ["vague-temporal"] * 50 + ["unchecked"]
    assert found[-1]["range"]["start"]["line"] == 100
    assert len(texts_read) == 50
    assert not context.snapshot.is_parsed


def test_diagnostics_stream_in_and_say_where_they_end(start):
    editor = start(arguments=["--no-cache"]).open(vague(1100))
    final = editor.current(lambda found: "unchecked" not in codes(found))
    *partial, _ = (each["diagnostics"] for each in editor.sent("textDocument/publishDiagnostics"))
    assert (len(partial[0]), len(final)) == (51, 1100)
    for *found, end in partial:
        checked = end["range"]["start"]["line"] // 2
        assert (end["code"], found[:checked]) == ("unchecked", final[:checked])


def test_a_client_that_pulls_is_told_to_come_back_for_the_rest(start):
    pulling = {
        "workspace": {"diagnostics": {"refreshSupport": True}},
        "textDocument": {"diagnostic": {}},
        "window": {"workDoneProgress": True},
    }
    editor = start(PLAIN | pulling, arguments=["--no-cache"]).open(vague(2000))
    found = editor.about("diagnostic")["items"]
    assert codes(found)[-1] == "unchecked"
    told = 0
    while "unchecked" in codes(found):
        editor.until(lambda told=told: len(editor.sent("workspace/diagnostic/refresh")) > told)
        told = len(editor.sent("workspace/diagnostic/refresh"))
        found = editor.about("diagnostic")["items"]
    assert len(found) == 2000
    assert editor.sent("$/progress")[0]["value"]["message"] == "Reading requirements"


@pytest.mark.parametrize("patterns", ['exclude = ["drafts/"]', 'include = ["final/*.md"]'])
def test_a_file_that_the_settings_leave_out_gets_nothing(start, tmp_path, patterns):
    (tmp_path / "clarifystl.toml").write_text(patterns)
    editor = start()
    assert editor.open(markdown(VAGUE), "final/spec.md").marks()
    assert editor.open(markdown(VAGUE), "drafts/spec.md").marks() == []
    assert editor.hover("promptly") is None
    (tmp_path / "clarifystl.toml").write_text("")
    assert codes(editor.current(bool)) == ["vague-temporal"]
