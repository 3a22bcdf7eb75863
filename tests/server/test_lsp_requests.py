"""The `clarifystl/…` requests, as a client with input boxes and a panel uses them."""

import pytest

from tests.server.editor import Editor, ResponseError
from tests.server.support import (
    AMBIGUOUS,
    ANSWERED,
    ANSWERED_STL,
    CLEAR,
    CLEAR_STL,
    NO_DEADLINE,
    UNSURE,
    VAGUE,
    markdown,
)

OPTIONS = {"solver": True, "clientCommands": ["clarifystl.ask", "clarifystl.waive"]}


@pytest.fixture(scope="module")
def shared_editor(tmp_path_factory):
    editor = Editor(tmp_path_factory.mktemp("workspace"), options=OPTIONS)
    yield editor
    assert editor.close() == 0
    assert "Traceback" not in editor.log


@pytest.fixture
def opened(shared_editor, request):
    folder = shared_editor.folder / "".join(filter(str.isalnum, request.node.name))
    folder.mkdir()
    return lambda *sentences: shared_editor.open(markdown(*sentences), f"{folder.name}/spec.md")


def first_question(editor):
    return editor.ask("questions")["questions"][0]["ref"]


def test_a_typed_answer_is_previewed_then_applied(opened):
    editor = opened(VAGUE, CLEAR)
    command = editor.actions("promptly")[0]["command"]
    [reference] = command["arguments"]
    assert (command["command"], reference) == ("clarifystl.ask", first_question(editor))

    refused = editor.ask("answer", **reference, answer="blue")
    assert not refused["ok"]
    assert refused["reason"]
    preview = editor.ask("answer", **reference, answer="200 ms")
    assert (preview["rewrite"], preview["stl"]) == (ANSWERED, ANSWERED_STL)
    assert "doors_locked" in preview["readBack"]

    editor.apply(preview["edit"])
    left = editor.ask("questions")
    assert (left["version"], left["questions"], left["insertable"]) == (editor.version, [], 2)
    with pytest.raises(ResponseError, match="changed"):
        editor.ask("answer", **reference, answer="200 ms")
    assert editor.ask("insert", position=editor.at("speed"))["count"] == 1
    editor.apply(editor.ask("insert")["edit"])
    assert editor.ask("insert") == {"count": 0, "edit": None}


def test_one_answer_for_the_whole_file(opened):
    editor = opened(NO_DEADLINE, CLEAR, NO_DEADLINE)
    result = editor.ask("answer", **first_question(editor), answer="200 ms", scope="file")
    editor.apply(result["edit"])
    assert (result["count"], editor.text) == (2, markdown(ANSWERED, CLEAR, ANSWERED))


def test_an_answer_for_the_file_reaches_an_unsure_sentence_only_if_that_is_chosen(opened):
    editor = opened(NO_DEADLINE, UNSURE, NO_DEADLINE)
    params = first_question(editor) | {"answer": "200 ms", "scope": "file"}
    result = editor.ask("answer", **params)
    assert (result["count"], [each["sure"] for each in result["alike"]]) == (2, [True, False, True])
    editor.apply(editor.ask("answer", **params, only=[0, 1])["edit"])
    assert editor.text == markdown(ANSWERED, result["alike"][1]["rewrite"], NO_DEADLINE)
    assert editor.text.count("within 200 ms") == 2


def test_a_question_counts_the_requirements_that_ask_the_same(opened):
    editor = opened(NO_DEADLINE, f"{NO_DEADLINE}\n\n# Fire", UNSURE, AMBIGUOUS)
    first, *_, last = (each["ref"] for each in editor.ask("questions")["questions"])
    assert editor.ask("question", **first)["asking"] == {"section": 2, "file": 3}
    assert editor.ask("question", **last)["asking"] == {"section": 1, "file": 1}


def test_a_second_answer_for_the_file_does_not_get_the_rewrites_of_the_first(opened):
    editor = opened(NO_DEADLINE, NO_DEADLINE)
    params = first_question(editor) | {"scope": "file"}
    editor.ask("answer", **params, answer="9 s")
    editor.apply(editor.ask("answer", **params, answer="200 ms")["edit"])
    assert editor.text == markdown(ANSWERED, ANSWERED)


def test_a_preview_tells_whether_its_formula_is_only_a_proposal(opened):
    editor = opened(ANSWERED, NO_DEADLINE, UNSURE)
    for asked, proposed in zip(editor.ask("questions")["questions"], (False, True), strict=True):
        assert editor.ask("answer", **asked["ref"], answer="2 s")["proposed"] is proposed
        options = editor.ask("question", **asked["ref"])["options"]
        assert {option["proposed"] for option in options} == {proposed}


def test_a_definition_is_written_only_when_final(opened):
    editor = opened(VAGUE)
    reference = first_question(editor) | {"answer": "200 ms", "define": True}
    assert editor.ask("answer", **reference)["ok"]
    assert not list(editor.folder.rglob("clarifystl.toml"))
    assert "200 ms" in editor.ask("answer", **reference, final=True)["saved"]
    assert editor.ask("questions")["questions"] == []
    editor.ask("undefine", term="promptly")


def test_yes_or_no_picks_a_reading(opened):
    editor = opened(AMBIGUOUS)
    question = editor.ask("question", **first_question(editor))
    assert sorted(question["trace"]["yes"] + question["trace"]["no"]) == [0, 1]
    chosen = question["options"][question["trace"]["no"][0]]
    editor.apply(chosen["edit"])
    assert editor.ask("explain", position=editor.at("inlet"))["stl"] == chosen["stl"]


def test_waiving_and_the_status(opened):
    editor = opened(VAGUE, CLEAR)

    def status():
        now = [
            s
            for s in editor.sent("clarifystl/status")
            if (s["uri"], s["version"]) == (editor.uri, editor.version)
        ]
        return now and (now[-1]["engine"], now[-1]["counts"]["clear"], now[-1]["open"])

    assert editor.until(status) == ("builtin", 1, 1)
    editor.apply(editor.ask("waive", **first_question(editor), reason="see the hazard log")["edit"])
    assert "see the hazard log" in editor.text
    assert editor.until(status) == ("builtin", 1, 0)


def test_the_panel_matches_words_with_formula_text(opened):
    editor = opened(CLEAR)
    panel = editor.ask("explain", position=editor.at("speed"))
    assert "".join(segment["text"] for segment in panel["textSegments"]) == CLEAR
    assert "".join(segment["text"] for segment in panel["stlSegments"]) == CLEAR_STL
    [atom] = [segment for segment in panel["stlSegments"] if segment["part"] is not None]
    assert atom["text"] == "speed <= 120"
    assert any("120" in s["text"] and s["part"] == atom["part"] for s in panel["textSegments"])
    speeds = {
        kind: max(map(float, panel[kind]["diagram"]["lanes"][0]["values"]))
        for kind in ("passing", "failing")
    }
    assert speeds["passing"] <= 120 < speeds["failing"]
    assert editor.ask("explain", position={"line": 1, "character": 0}) is None


def test_the_panel_is_given_the_state_machine_and_what_the_solver_left_open(opened):
    formulas = (
        "mode == idle",
        "G((mode == idle & start) -> F[0,1] mode == run)",
        "G(stop -> F[0,1] mode == idle)",
        "G[5,inf] (count(rise(beat), 5) >= 1)",
    )
    editor = opened(*(f"Part {n} is grey.\n\nSTL: `{f}`" for n, f in enumerate(formulas)))
    [machine] = editor.ask("explain", position=editor.at("Part 1"))["machines"]
    assert [(s["name"], s["initial"]) for s in machine["states"]] == [
        ("idle", True),
        ("run", False),
    ]
    assert [
        (t["from"], t["guard"], t["to"], t["label"], t["place"]["position"]["line"], t["current"])
        for t in machine["transitions"]
    ] == [(["idle"], "start", "run", "REQ-2", 4, True), (None, "stop", "idle", "REQ-3", 8, False)]
    panel = editor.ask("explain", position=editor.at("Part 3"))
    assert (panel["machines"], panel["passing"], len(panel["undecided"])) == ([], None, 1)


def test_export(opened):
    editor = opened(CLEAR)
    assert "speed <= 120" in editor.ask("export", to="rtamt")["text"]
    with pytest.raises(ResponseError, match="rtamt"):
        editor.ask("export", to="nothing")


def test_verdicts_appear_on_the_requirements_until_they_change(opened, tmp_path):
    log = tmp_path / "drive.csv"
    log.write_text("time,speed\n0,100\n1,125\n2,100\n")
    editor = opened(CLEAR, VAGUE)
    verdicts = editor.ask("verify", log=str(log))["requirements"]
    assert [(found["label"], found["verdict"]) for found in verdicts] == [
        ("REQ-1", "fail"),
        ("REQ-2", "skipped"),
    ]
    editor.current(lambda found: "fail" in [diagnostic["code"] for diagnostic in found])
    assert "log: fail" in editor.about("codeLens")[0]["command"]["title"]
    editor.retype("120", "130")
    assert editor.marks() == [("vague-temporal", "promptly")]
    with pytest.raises(ResponseError, match=r"missing\.csv"):
        editor.ask("verify", log=str(tmp_path / "missing.csv"))


def test_a_verdict_names_its_log_and_its_notes_and_goes_when_a_log_fails(opened, tmp_path):
    (tmp_path / "drive.csv").write_text("time,speed [m/s]\n0,10\n1,20\n")
    editor = opened(CLEAR)
    (found,) = editor.ask("verify", log=str(tmp_path))["requirements"]
    assert found["message"].startswith("pass in drive.csv: closest call")
    assert "converted from m/s" in found["message"] and "is read in s" in found["message"]
    assert "log: pass in drive.csv · 2 notes" in editor.about("codeLens")[0]["command"]["title"]
    with pytest.raises(ResponseError, match="missing"):
        editor.ask("verify", log=str(tmp_path / "missing.csv"))
    assert "log:" not in editor.about("codeLens")[0]["command"]["title"]


@pytest.mark.parametrize(
    ("name", "params", "cause"),
    [
        ("questions", {"uri": "file:///not/open.md"}, "not an open"),
        ("explain", {"position": "here"}, "position"),
        ("answer", {"version": 1, "requirement": 7, "answer": "1 s"}, "changed"),
        (
            "answer",
            {"version": 1, "requirement": 0, "finding": "?", "answer": "1 s"},
            "no longer open",
        ),
    ],
    ids=["closed", "position", "requirement", "finding"],
)
def test_bad_parameters_get_a_clear_error(opened, name, params, cause):
    with pytest.raises(ResponseError, match=f"-32803.*{cause}"):
        opened(VAGUE).ask(name, **params)
