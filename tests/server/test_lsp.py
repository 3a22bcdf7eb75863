"""The language server over stdio, as a plain LSP client sees it."""

import random

import pytest
from markdown_it import MarkdownIt

from clarifystl.lsp.hover import escape
from tests.server.editor import PLAIN, Editor, ResponseError
from tests.server.support import (
    AMBIGUOUS,
    ANSWERED,
    ANSWERED_STL,
    CLEAR,
    CLEAR_STL,
    CONTRARY,
    NO_DEADLINE,
    NOT_TEMPORAL,
    UNREAD,
    VAGUE,
    markdown,
)


@pytest.fixture
def start(tmp_path):
    started = []

    def start(**keywords):
        started.append(Editor(tmp_path, **keywords))
        return started[-1]

    yield start
    for editor in started:
        assert editor.close() == 0
        assert "Traceback" not in editor.log


@pytest.fixture(scope="module")
def shared_editor(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("workspace"))
    yield editor
    assert editor.close() == 0


@pytest.fixture
def editor(shared_editor, request):
    """One server for many tests, each with a document of its own."""

    def open_document(text, suffix=".md", language="markdown"):
        name = "".join(filter(str.isalnum, request.node.name))
        return shared_editor.open(text, name + suffix, language)

    yield open_document
    assert "Traceback" not in shared_editor.log


def with_capabilities(workspace=(), text_document=(), **more):
    return {
        "workspace": PLAIN["workspace"] | dict(workspace),
        "textDocument": PLAIN["textDocument"] | dict(text_document),
        **more,
    }


@pytest.mark.parametrize(
    ("suffix", "language", "frame"),
    [
        (".md", "markdown", "# Doors\n\n{}\n\nThe end.\n"),
        (".rst", "restructuredtext", ".. req:: Doors\r\n   :id: R_1\r\n\r\n   {}\r\n"),
        (".txt", "plaintext", "{}"),
        (".csv", "csv", 'ID,Requirement\nR-1,"{}"\n'),
    ],
)
def test_from_diagnostic_to_answer_to_inserted_formula(editor, suffix, language, frame):
    editor = editor(frame.format(VAGUE), suffix, language)
    assert editor.marks() == [("vague-temporal", "promptly")]
    assert editor.current()[0]["message"].endswith("?")

    editor.choose("promptly", "Type an answer")
    editor.type_answer("200 ms")
    editor.choose("STL answer", "Apply the answer")
    assert ANSWERED in editor.text
    assert "STL answer" not in editor.text
    assert editor.marks() == []

    editor.choose("crash", "STL")
    assert editor.text.count(ANSWERED_STL) == 1
    assert editor.marks() == []
    assert editor.actions("crash", triggerKind=2) == []


def test_an_answer_that_does_not_settle_is_told_why(editor):
    editor = editor(markdown(VAGUE))
    editor.choose("promptly", "Type an answer")
    editor.type_answer("blue")
    [on_line] = [found for found in editor.current() if found["code"] == "answer"]
    assert on_line["severity"] == 2
    assert not any("Apply" in action["title"] for action in editor.actions("blue"))
    editor.choose("blue", "Remove the answer line")
    assert editor.text == markdown(VAGUE)


def test_picking_a_reading(editor):
    editor = editor(markdown(AMBIGUOUS))
    assert editor.marks() == [("ambiguous-referential", "it")]
    editor.choose("it shall", "outlet")
    assert "the outlet temperature shall fall" in editor.text
    assert editor.marks() == []


def test_a_waiver_keeps_its_reason_and_gives_no_formula(editor):
    editor = editor(markdown(VAGUE))
    editor.choose("promptly", "Type an answer")
    editor.type_answer("agreed with the customer")
    editor.choose("agreed", "not vague, because")
    assert "agreed with the customer" in editor.hover("crash")
    assert editor.marks() == []
    assert not any("STL" in action["title"] for action in editor.actions("crash"))


def test_a_formula_goes_stale_and_is_updated_or_kept(editor):
    editor = editor(markdown(CLEAR))
    editor.choose("speed", "Insert STL")
    editor.retype("120 km/h", "90 km/h")
    assert editor.marks() == [("stale-formula", CLEAR_STL)]
    editor.choose("speed", "Update STL")
    assert "G(speed <= 90)" in editor.text
    editor.retype("90 km/h", "80 km/h")
    editor.choose("speed", "Keep this formula")
    assert "G(speed <= 90)" in editor.text
    assert editor.marks() == []
    editor.retype("<= 90", "<= ) 90")
    assert editor.marks() == [("invalid-formula", ") 90)")]


def test_severities_and_silence(editor):
    editor = editor(markdown(VAGUE, NO_DEADLINE, UNREAD, NOT_TEMPORAL))
    levels = [(found["code"], found["severity"]) for found in editor.current()]
    assert levels == [("vague-temporal", 2), ("vague-temporal", 3), ("unread", 4)]
    assert "not temporal" in editor.hover("housing")


def test_a_readme_gets_nothing(editor):
    editor = editor("# Notes\n\nThis tool is fast. Install it soon.\n")
    assert editor.marks() == []
    assert editor.hover("fast") is None
    assert (
        editor.actions("fast") == editor.about("codeLens") == editor.about("documentSymbol") == []
    )


def test_a_siblings_deadline_is_offered(editor):
    editor = editor(markdown(ANSWERED, VAGUE))
    editor.choose("promptly", "200 ms, as in REQ-1")
    assert editor.text == markdown(ANSWERED, ANSWERED)


def test_one_answer_for_the_missing_deadlines_of_a_section(editor):
    other = f"# Other\n\n{NO_DEADLINE}\n"
    editor = editor(f"# Doors\n\n{markdown(NO_DEADLINE, NO_DEADLINE, VAGUE)}{other}")
    editor.choose("unlock", "Type an answer")
    editor.type_answer("200 ms")
    editor.choose("STL answer", "2 requirements of this section")
    assert editor.text == f"# Doors\n\n{markdown(ANSWERED, ANSWERED, VAGUE)}{other}"


def test_whole_file_actions_are_resolved_late_and_only_on_their_version(start):
    resolving = {"codeAction": {"resolveSupport": {"properties": ["edit"]}}}
    editor = start(capabilities=with_capabilities(text_document=resolving))
    editor.open(markdown(CLEAR, ANSWERED, VAGUE))
    [action] = editor.actions("speed", only=["source.fixAll"])
    assert "edit" not in action
    editor.retype("REQ-3", "REQ-4")
    with pytest.raises(ResponseError, match="changed"):
        editor.request("codeAction/resolve", action)
    editor.choose("speed", "2 requirements in this file")
    assert CLEAR_STL in editor.text
    assert ANSWERED_STL in editor.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
def test_positions_in_each_encoding(start, encoding):
    editor = start(capabilities=with_capabilities(general={"positionEncodings": [encoding]}))
    assert editor.capabilities["positionEncoding"] == encoding
    editor.open(
        f"Intro\u2028\x0c.\r\n\r\n| ID | Note | Requirement |\r\n|-|-|-|\r\n| R-1 | 🚗é | {VAGUE} |\r\n"
    )
    assert editor.marks() == [("vague-temporal", "promptly")]
    editor.retype("é", "🙂🙂")
    assert editor.marks() == [("vague-temporal", "promptly")]
    editor.retype(" promptly", "")
    editor.choose("unlock", "at the same instant")
    assert "🚗🙂🙂 | When a crash is detected, the doors shall unlock immediately. |" in editor.text


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "[run](command:workbench.action.quit) ![x](http://example.com/x.png)",
        "<command:quit> &lt;b&gt; `code` *a* _b_ __c__ ~~d~~ \\* a_b_c",
        "# heading",
        "1. item 2. more",
    ],
)
def test_escaped_text_renders_as_itself(text):
    blocks = MarkdownIt("commonmark").enable("strikethrough").parse(escape(text))
    assert [block.type for block in blocks] == ["paragraph_open", "inline", "paragraph_close"]
    assert [(part.type, part.content) for part in blocks[1].children] == [("text", text)]


def test_markup_in_a_requirement_stays_text_on_hover(editor):
    markup = "<script>alert(1)</script> [run](command:quit)"
    editor = editor(
        f'R-1: {VAGUE}\n\nSTL waiver (vague-temporal, "promptly"): {markup}\n', ".txt", "plaintext"
    )
    html = MarkdownIt("commonmark").render(editor.hover("crash"))
    assert "&lt;script&gt;alert(1)&lt;/script&gt; [run](command:quit)" in html
    assert "<a" not in html


def test_the_solver_reports_in_the_background_and_explains_on_hover(start):
    editor = start(options={"solver": True}).open(markdown(CLEAR, CONTRARY, AMBIGUOUS))
    [other_side, conflict] = [
        d for d in editor.current(lambda found: len(found) > 1) if d["code"] == "conflict"
    ]
    assert editor.words(other_side["range"]) == CLEAR
    assert other_side["relatedInformation"][0]["location"]["range"] == conflict["range"]
    assert editor.words(conflict["range"]) == CONTRARY
    assert editor.words(conflict["relatedInformation"][0]["location"]["range"]) == CLEAR

    editor.replace(0, 0, "# Title\n\n")
    assert ("conflict", CONTRARY) in editor.marks(), (
        "it must not flicker while another line is typed"
    )
    assert all(part in editor.hover("120") for part in (CLEAR_STL, "Passes", "Fails"))
    assert "acceptable?" in editor.hover("it shall")
    editor.choose("it shall", "Not acceptable")
    editor.retype("above 130", "above 10")
    assert editor.marks() == []

    editor.retype("above 10", "above 130")
    editor.current(lambda found: found)
    editor.notify(
        "workspace/didChangeConfiguration", {"settings": {"clarifystl": {"solver": False}}}
    )
    editor.current(lambda found: not found)


def test_the_glossary_is_watched_and_the_last_good_one_kept(start, tmp_path):
    settings = tmp_path / "clarifystl.toml"
    editor = start().open(markdown(VAGUE))
    assert editor.current()

    settings.write_text('[terms]\npromptly = "200 ms"\n')
    editor.current(lambda found: not found)
    place = editor.about("definition", position=editor.at("promptly"))
    assert (place["uri"], place["range"]["start"]["line"]) == (settings.as_uri(), 1)

    settings.write_text('[terms]\npromptly = "200 ms"\n[signals.speed]\nunits = "km/h"\n')
    editor.notify("textDocument/didSave", {"textDocument": {"uri": settings.as_uri()}})
    [told] = editor.until(lambda: editor.sent("window/showMessage"))
    assert "clarifystl.toml:4: signals.speed.units" in told["message"]
    assert editor.diagnostics[settings.as_uri()]["diagnostics"][0]["range"]["start"]["line"] == 3
    assert ANSWERED_STL in editor.hover("crash")

    settings.unlink()
    editor.current(lambda found: found)
    editor.until(lambda: not editor.diagnostics[settings.as_uri()]["diagnostics"])


def test_an_answer_is_saved_as_a_definition(start, tmp_path):
    editor = start().open(markdown(VAGUE, VAGUE))
    editor.choose("promptly", "Type an answer")
    editor.type_answer("200 ms")
    editor.choose("STL answer", "Define “promptly”")
    editor.current(lambda found: not found)
    assert editor.text == markdown(VAGUE, VAGUE)
    assert 'promptly = "200 ms"' in (tmp_path / "clarifystl.toml").read_text()


def test_completion_and_definition_of_signals(start, tmp_path):
    (tmp_path / "pyproject.toml").write_text(
        '[project]\nname = "x"\n\n[tool.clarifystl.signals.v]\naliases = ["speed"]\nunit = "km/h"\n'
    )
    editor = start().open(f"{CLEAR}\n\nSTL: `G(v <= 120)`\n")
    assert {item["label"] for item in editor.about("completion", position=editor.at("speed"))} == {
        "v",
        "speed",
    }
    assert "v" in {item["label"] for item in editor.about("completion", position=editor.at("v <="))}
    for words in ("speed", "v <="):
        assert editor.about("definition", position=editor.at(words))["range"]["start"]["line"] == 3


def test_only_what_the_client_declares_is_offered(start):
    editor = start(capabilities={}).open(markdown(CLEAR))
    offered = {
        "codeLensProvider",
        "inlayHintProvider",
        "semanticTokensProvider",
        "diagnosticProvider",
    }
    assert not offered & editor.capabilities.keys()
    assert editor.about("hover", position=editor.at("speed"))["contents"]["kind"] == "plaintext"
    assert list(editor.actions("speed")[0]["edit"]) == ["changes"]
    assert editor.about("documentSymbol")[0]["location"]["uri"] == editor.uri


def test_lenses_hints_tokens_and_symbols(start):
    tokens = {
        "requests": {"full": True},
        "tokenTypes": [],
        "tokenModifiers": [],
        "formats": ["relative"],
    }
    declared = {
        "codeLens": {},
        "inlayHint": {},
        "semanticTokens": tokens,
        "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
    }
    editor = start(capabilities=with_capabilities(text_document=declared))
    editor.open(markdown(CLEAR, VAGUE, NOT_TEMPORAL))
    everything = {"start": editor.position(0), "end": editor.position(len(editor.text))}
    assert [symbol["name"] for symbol in editor.about("documentSymbol")] == [
        "REQ-1",
        "REQ-2",
        "REQ-3",
    ]
    assert [hint["label"] for hint in editor.about("inlayHint", range=everything)] == [CLEAR_STL]
    commands = [lens["command"] for lens in editor.about("codeLens")]
    assert [command["title"] for command in commands] == [
        "clear",
        "Insert STL",
        "vague · 1 question",
    ]

    editor.run(commands[1])
    assert editor.about("inlayHint", range=everything) == []
    assert editor.about("codeLens")[0]["command"]["title"] == "clear · formula stored"
    legend = editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"]
    data = editor.about("semanticTokens/full")["data"]
    assert data[:2] == list(editor.at(CLEAR_STL).values())
    assert [
        (length, legend[kind]) for length, kind in zip(data[2::5], data[3::5], strict=True)
    ] == [(1, "keyword"), (5, "variable"), (2, "operator"), (3, "number")]


@pytest.mark.parametrize("can_refresh", [True, False])
def test_a_client_that_pulls_gets_each_diagnostic_once(start, can_refresh):
    declared = with_capabilities(
        {"diagnostics": {"refreshSupport": can_refresh}}, {"diagnostic": {}}
    )
    editor = start(capabilities=declared, options={"solver": True}).open(markdown(VAGUE, CLEAR))
    assert "diagnosticProvider" in editor.capabilities
    editor.about("diagnostic")
    editor.replace(len(editor.text), len(editor.text), CONTRARY)
    pulled = editor.about("diagnostic")["items"]
    if can_refresh:
        editor.until(lambda: editor.sent("workspace/diagnostic/refresh"))
        pulled = editor.about("diagnostic")["items"]
    elif len(pulled) == 1:
        editor.current(lambda found: found)
    pushed = editor.diagnostics.get(editor.uri, {"diagnostics": []})["diagnostics"]
    codes = sorted(found["code"] for found in pulled + pushed)
    assert codes == ["conflict", "conflict", "vague-temporal"]


def test_bad_options_earn_a_message_and_the_default(start):
    editor = start(options={"solver": "yes", "engine": {"engine": "llm"}}).open(markdown(VAGUE))
    assert editor.marks() == [("vague-temporal", "promptly")]
    first, second = (told["message"] for told in editor.sent("window/showMessage"))
    assert "solver must be true or false" in first
    assert "built-in reader is used" in second


def test_hover_and_cancel_answer_while_a_large_file_is_read(start):
    editor = start().open(markdown(*(CLEAR.replace("120", str(n)) for n in range(20_000))))
    lenses = editor.start("textDocument/codeLens", {"textDocument": {"uri": editor.uri}})
    editor.notify("$/cancelRequest", {"id": lenses})
    with pytest.raises(ResponseError, match="-32800"):
        editor.response(lenses)
    assert "G(speed <= 19999)" in editor.hover("19999 km/h")
    assert [found["code"] for found in editor.current()] == ["unchecked"]


@pytest.mark.slow
def test_random_edits_leave_the_same_diagnostics_as_opening_the_final_text(start):
    table = f"| ID | Requirement |\n|---|---|\n| T-1 | {VAGUE} |\n\n"
    whole = [
        markdown(VAGUE),
        markdown(AMBIGUOUS),
        f"{CLEAR}\n\nSTL: `G(v <= 1)` [#0a0a0a]\n\n",
        f"- {NO_DEADLINE}\r\n",
        table,
    ]
    pieces = [
        *whole,
        "\n",
        "\n\n",
        "\r\n",
        " ",
        "é",
        "🚗",
        "\u2028",
        "\x0c",
        "|",
        "`",
        "# ",
        "- ",
        " soon",
        "5",
        "",
    ]
    chance = random.Random(7)
    editor = start(options={"debounceMs": 20}).open("".join(whole))
    compared = 0
    for count in range(1, 5001):
        first = chance.randint(0, len(editor.text))
        last = min(
            first + chance.choice([0, 0, 1, 5, 200 if len(editor.text) > 2000 else 20]),
            len(editor.text),
        )
        # No editor puts its cursor between a CR and its LF.
        first, last = (n - (editor.text[n - 1 : n + 1] == "\r\n") for n in (first, last))
        editor.replace(first, last, chance.choice(pieces))
        if count % 100 == 0:
            editor.current()
        if count % 1250 == 0:
            fresh = start().open(editor.text)
            assert editor.current() == fresh.current()
            compared += len(fresh.current())
    assert compared > 10
