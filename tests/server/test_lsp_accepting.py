"""From a proposal or a form to an approval, over LSP."""

import pytest

from tests.server.editor import PLAIN, Editor, ResponseError
from tests.server.support import (
    ANSWERED,
    ANSWERED_STL,
    NOT_TEMPORAL,
    UNREAD,
    UNSURE,
    VAGUE,
    markdown,
)

PROPOSED = f"REQ-1: {NOT_TEMPORAL}\n\nSTL proposal: {ANSWERED}\n"
VALUES = {
    "trigger": "the lid is open",
    "response": "the valve shall be open",
    "timing": "within 2 s",
}


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    capabilities = PLAIN | {"textDocument": PLAIN["textDocument"] | {"codeLens": {}}}
    editor = Editor(tmp_path_factory.mktemp("project"), capabilities, {"approver": "Ann"})
    yield editor
    assert editor.close() == 0
    assert "Traceback" not in editor.log


def lenses(editor):
    return [lens["command"] for lens in editor.about("codeLens")]


def test_a_proposal_is_dismissed_as_not_behaviour(editor):
    editor.open(PROPOSED, "dismissed.md")
    assert "This is not behaviour" in [action["title"] for action in editor.actions("housing")]
    [proposal] = editor.ask("questions")["proposals"]
    editor.apply(editor.ask("dismiss", **proposal["ref"])["edit"])
    assert editor.ask("questions")["proposals"] == []
    assert "not behaviour" in editor.text and "STL proposal" not in editor.text


def test_a_lens_accepts_a_proposal_and_an_action_approves_it(editor):
    editor.open(PROPOSED, "lens.md")
    assert editor.marks() == [("proposed", NOT_TEMPORAL)]
    assert all(
        told in editor.hover("housing")
        for told in (ANSWERED_STL, "Parts", "an assistant", "adds “200 ms”")
    )
    [_, accept] = lenses(editor)
    editor.run(accept)
    editor.choose("housing", "Approve this formula as Ann")
    assert editor.text.startswith(f"REQ-1: {NOT_TEMPORAL}\n\nSTL interpretation: {ANSWERED} [#")
    assert "STL proposal" not in editor.text
    assert editor.marks() == []
    assert lenses(editor)[0]["title"] == "clear · interpreted · formula stored · approved"

    editor.retype("aluminium", "steel")
    stale = {"stale-interpretation", "stale-formula", "stale-approval"}
    assert {code for code, _ in editor.marks()} == stale
    editor.choose("housing", "Keep this interpretation")
    assert "interpretation-differs" in dict(editor.marks())


def test_only_the_proposal_that_was_shown_is_accepted(editor):
    [proposal] = editor.open(PROPOSED, "shown.md").ask("questions")["proposals"]
    assert (proposal["wording"], proposal["stl"]) == (ANSWERED, ANSWERED_STL)
    with pytest.raises(ResponseError, match="has changed"):
        editor.ask("accept", **proposal["ref"], stl="G(other)")
    editor.apply(editor.ask("accept", **proposal["ref"], stl=ANSWERED_STL)["edit"])
    assert editor.ask("questions")["proposals"] == []


def test_a_proposal_does_not_close_a_question_but_is_an_answer_to_it(editor):
    editor.open(f"REQ-1: {VAGUE}\n\nSTL proposal: {ANSWERED}\n", "open.md")
    assert editor.marks() == [("vague-temporal", "promptly")]
    editor.choose("promptly", "as an assistant proposes")
    assert editor.text.startswith(f"REQ-1: {VAGUE}\n\nSTL interpretation: {ANSWERED}")


def test_the_form_is_tried_and_then_accepted(editor):
    editor.open(markdown(UNREAD), "form.md")
    place = {"position": editor.at("valve"), "text": UNREAD}
    assert not editor.ask("form", **place, values={"response": "made of it"})["ok"]
    tried = editor.ask("form", **place, values=VALUES)
    assert (tried["stl"], tried["difference"]) == (
        "G(lid_open -> F[0,2] valve_open)",
        "drops “7 bar”",
    )
    editor.apply(tried["edit"])
    panel = editor.ask("explain", position=editor.at("REQ-1"))
    assert (panel["source"], panel["text"], panel["standing"]) == (UNREAD, tried["wording"], "done")
    editor.apply(editor.ask("approve", **panel["ref"], by="Bo", reason="agreed")["edit"])
    assert "STL approved (Bo, " in editor.text
    with pytest.raises(ResponseError, match="changed"):
        editor.ask("form", **place, values=VALUES)


def test_a_plain_editor_gets_an_interpretation_line_that_is_filled_in(editor):
    editor.open(markdown(UNREAD), "line.md").choose("valve", "Write an interpretation")
    source, line = editor.text.split("\n\n")[:2]
    assert (source, line.startswith("STL interpretation: "), "valve" in line) == (
        f"REQ-1: {UNREAD}",
        True,
        True,
    )


def test_so_does_a_question_about_what_may_be_misread(editor):
    editor.open(markdown(UNSURE), "unsure.md").choose("doors", "Write an interpretation")
    assert "STL interpretation: When a fire is detected, the doors" in editor.text


def test_a_definition_goes_to_the_root_shows_its_reach_and_can_be_undone(editor):
    (editor.folder / "sub").mkdir()
    (editor.folder / "other.md").write_text(markdown(VAGUE.replace("a crash", "a fire")))
    editor.open(markdown(VAGUE), "sub/spec.md")
    given = editor.ask("questions")["questions"][0]["ref"] | {"answer": "200 ms", "define": True}
    reach = editor.ask("answer", **given, reach=True)
    settings = editor.folder / "clarifystl.toml"
    assert (reach["file"], settings.exists()) == (str(settings), False)
    assert [other["stl"] for other in reach["affected"]] == [ANSWERED_STL.replace("crash", "fire")]
    editor.ask("answer", **given, final=True)
    assert editor.ask("questions")["questions"] == []
    editor.ask("undefine", term="promptly")
    assert (len(editor.ask("questions")["questions"]), settings.exists()) == (1, False)
