"""In `auto` a model rewords, and the reader decides. Through the command line, with scripted replies."""

import json
from dataclasses import replace

import pytest

from clarifystl_models.analysis import Analysis, Sentence, Span
from clarifystl_models.engines import Engine
from clarifystl_models.engines.job import RejectedError
from clarifystl_models.engines.rewording import check_wording
from clarifystl_models.engines.suggestions import complaint
from clarifystl_models.llm.prompt import load_prompt
from clarifystl_models.reader import Reader
from stl_grammar.parser import parse
from tests.models.llm.scripted import Http, choices
from tests.server.support import CLEAR, markdown, run

SOURCE = "Verily, lid agape, the motor is to be stilled in 2 s."
WORDING = "When the lid is open, the motor shall be off within 2 s."
STL = "G(lid_open -> F[0,2] !motor_on)"
VAGUE_SOURCE = SOURCE.replace("in 2 s", "promptly")
VAGUE_WORDING = WORDING.replace("within 2 s", "promptly")


def unread(text):
    return Analysis(text, (Sentence(Span(0, len(text)), "unread", reason="It is too odd."),))


@pytest.fixture(autouse=True)
def auto(server, monkeypatch, tmp_path):
    read = Reader.read
    monkeypatch.setattr(
        Reader,
        "read",
        lambda self, text, **more: unread(text) if "Verily" in text else read(self, text, **more),
    )
    settings = {
        "LLM_URL": server.url,
        "LLM_MODEL": "toy",
        "LLM_CONCURRENCY": "1",
        "CACHE_DIR": str(tmp_path / "cache"),
        "ENGINE": "auto",
    }
    for name, value in settings.items():
        monkeypatch.setenv(f"CLARIFYSTL_{name}", value)
    for name in ("XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))


@pytest.fixture
def spec(tmp_path):
    path = tmp_path / "spec.md"
    path.write_text(markdown(SOURCE, CLEAR))
    return path


def translated(text):
    return run("translate", "--text", text, "--format", "json").json


def test_a_wording_is_a_proposal_and_accepting_it_needs_no_model_afterwards(server, spec):
    server.script({"wording": WORDING})
    found = run("check", spec, "--format", "json").requirements[0]
    assert (found["status"], found["stl"], found["proposal"]) == ("proposed", None, STL)
    assert WORDING in run("clarify", spec, typed="y\nn\n").err
    found = run("check", spec, "--format", "json", "--engine", "builtin").requirements[0]
    assert (found["text"], found["interpretation"]["text"]) == (SOURCE, WORDING)
    assert (found["stored"]["stl"], found["stored"]["state"], found["findings"]) == (
        STL,
        "current",
        [],
    )
    assert [json.loads(server.last_message())] == [{"sentence": SOURCE}] * len(server.requests)


def test_the_model_hears_the_complaint_twice_and_the_user_the_last_one(server):
    server.script(*[{"wording": SOURCE}] * 2, {"wording": WORDING.replace("2 s", "3 s")})
    found = translated(SOURCE)
    assert (found["status"], len(server.requests)) == ("unread", 3)
    assert "It is too odd" in server.last_message()
    assert "declined: it drops “2 s” and adds “3 s”" in found["reason"]


@pytest.mark.parametrize(
    ("source", "wording", "reason"),
    [
        (VAGUE_SOURCE, WORDING, "adds “2 s”"),
        (VAGUE_SOURCE, VAGUE_WORDING.replace(" promptly", ""), "drops “promptly”"),
        (
            "Verily, lid agape, stop the motor.",
            "When the lid is open, the motor shall stop immediately.",
            "adds “immediately”",
        ),
        (SOURCE.replace("is to", "is not to"), WORDING.replace("be off", "stop"), "drops “not”"),
        (
            "Verily, a and b or c, lamp on.",
            "When both a and b are on, or c is on, the lamp shall be on.",
            "only the author can group",
        ),
    ],
)
def test_a_wording_may_settle_no_doubt(server, source, wording, reason):
    server.script(*[{"wording": wording}] * 3)
    found = translated(source)
    assert (found["status"], reason in found["reason"]) == ("unread", True)


def test_what_stays_vague_is_asked_and_the_answer_goes_to_the_interpretation(server, spec):
    spec.write_text(markdown(VAGUE_SOURCE))
    server.script({"wording": VAGUE_WORDING})
    [finding] = run("check", spec, "--format", "json").requirements[0]["findings"]
    assert (finding["phrase"], VAGUE_WORDING in finding["question"]) == ("promptly", True)
    assert run("clarify", spec, typed="2 s\ny\ny\n").status == 0
    assert spec.read_text().startswith(f"REQ-1: {VAGUE_SOURCE}\n\nSTL interpretation: {WORDING} [#")


@pytest.mark.parametrize(
    ("failure", "told"),
    [
        ([Http(400, {"error": {"message": "bad input"}})], "HTTP 400"),
        ([Http(500)], "HTTP 500"),
        ([Http(400, {"error": {"message": "Filtered.", "code": "content_filter"}})] * 3, "refused"),
        ([choices("", finish_reason="content_filter")] * 3, "refused"),
    ],
)
def test_one_failure_leaves_the_other_sentences_and_can_be_retried(server, spec, failure, told):
    spec.write_text(markdown(SOURCE.replace("stilled", "halted"), SOURCE))
    server.script(*failure, {"wording": WORDING}, {"wording": WORDING})
    result = run("check", spec, "--format", "json", "--no-solver")
    assert [found["status"] for found in result.requirements] == ["unread", "proposed"]
    assert told in result.err
    assert run("check", spec, "--format", "json", "--no-solver").requirements[0]["proposal"] == STL


def test_the_token_limit_grows_for_a_reasoning_model_and_is_remembered(server):
    thinking = [choices(text, finish_reason="length") for text in (None, "<think>Let me see")]
    server.script(*thinking, {"wording": WORDING}, {"wording": WORDING})
    for source in (SOURCE, SOURCE.replace("stilled", "halted")):
        assert translated(source)["proposal"] == STL
    assert [request["max_tokens"] for request in server.requests] == [600, 2400, 9600, 9600]


def test_a_model_that_never_replies_is_reported_also_by_doctor(server, monkeypatch):
    monkeypatch.setenv("CLARIFYSTL_LLM_MAX_TOKENS", "40000")
    server.script(*[choices("", finish_reason="length")] * 2)
    assert (
        "no reply within 40000 tokens. Raise llm_max_tokens"
        in run("translate", "--text", SOURCE).err
    )
    checks = {
        check["name"]: check["state"] for check in run("doctor", "--format", "json").json["checks"]
    }
    assert checks["llm"] == "problem"


def test_the_demonstrations_pass_the_checks_that_wordings_must_pass():
    for shown in load_prompt("reword").demonstrations:
        if wording := shown["output"]["wording"]:
            check_wording(unread(shown["input"]["sentence"]), wording)
            assert complaint(Engine().read_now(wording)) is None


def test_the_reader_reads_each_pattern_as_the_prompt_says():
    lines = load_prompt("reword").task.splitlines()
    patterns = [line.split(" => ") for line in lines if " => " in line]
    assert len(patterns) > 10
    for wording, stl in patterns:
        reading = Engine().read_now(wording)
        assert (reading.formula or reading.proposal) == parse(stl), wording


@pytest.mark.parametrize(
    ("source", "wording", "reason"),
    [
        ("Lamp on with the lid open, else off.", "While the lid is not open, the lamp shall be off.", None),
        ("The torque is limited to 5 Nm.", "The torque shall not exceed 5 Nm.", None),
        ("Pump and fan may not run.", "The pump shall not run and the fan shall not run.", None),
        (
            "Lid not shut: lamp on, fan on.",
            "While the lid is not shut, the lamp shall be on. While the lid is not shut, the fan shall be on.",
            None,
        ),
        ("As soon as the lid opens, stop.", "When the lid is open, the motor shall stop.", None),
        ("Clear the most significant bit.", "The top bit shall be cleared.", None),
        ("Lid not open: valve open.", "While the lid is not open, the valve shall not open.", "adds “not”"),
        ("The torque exceeds 5 Nm.", "The torque shall not exceed 5 Nm.", "adds “not”"),
        ("Do not open the valve.", "The valve shall open before the lid.", "drops “not”"),
        ("As soon as it opens, stop promptly.", "When it is open, it shall stop.", "drops “promptly”"),
        ("Stop promptly.", "motor_stopped_promptly shall be true.", "drops “promptly”"),
    ],
)  # fmt: skip
def test_the_checks_pass_what_is_only_said_in_other_words(source, wording, reason):
    if reason is None:
        check_wording(unread(source), wording)
    else:
        with pytest.raises(RejectedError, match=reason):
            check_wording(unread(source), wording)


DOUBTFUL = "When the lid is open, the motor shall be off within 2 s (at 5 bar)."


@pytest.mark.parametrize(
    "last", [DOUBTFUL, WORDING.replace("open,", "open and the pressure is 5 bar,")]
)
def test_the_model_hears_a_doubt_and_has_the_last_word(server, last):
    server.script({"wording": DOUBTFUL}, {"wording": last})
    for _ in range(2):  # the second time, from the cache
        assert last in translated(SOURCE.replace("agape", "agape at 5 bar"))["reason"]
    assert len(server.requests) == 2
    assert "the reader doubts it" in server.last_message()


@pytest.fixture
def unsure(monkeypatch):
    """Of every sentence that speaks of a hatch."""
    read = Reader.read

    def doubting(self, text, **more):
        analysis = read(self, text, **more)
        sentences = (replace(s, unsure="hatch" in text) for s in analysis.sentences)
        return replace(analysis, sentences=tuple(sentences))

    monkeypatch.setattr(Reader, "read", doubting)


UNTIMED = "When the lid is open, the motor shall stop."


def test_the_reader_is_unsure_of_a_question_only_where_it_may_have_misread():
    doubtful = UNTIMED.replace("stop", "stop (at 5 bar)")
    read = [Engine().read_now(text).sentences[0] for text in (UNTIMED, doubtful)]
    assert [(s.status, s.unsure) for s in read] == [("vague", False), ("vague", True)]


def test_an_unsure_question_is_asked_of_the_wording_with_formulas_to_pick(server, unsure):
    assert translated(UNTIMED)["status"] == "vague"
    assert not server.requests
    server.script({"wording": UNTIMED})
    [finding] = translated(UNTIMED.replace("lid", "hatch"))["findings"]
    assert UNTIMED in finding["question"]
    assert finding["options"][0]["stl"] == "G(lid_open -> !motor_running)"


def test_a_wording_closes_no_question_and_picking_it_keeps_the_source(server, spec, unsure):
    source, wording = (
        UNTIMED.replace("lid", "hatch"),
        "While the lid is open, the motor shall be off.",
    )
    spec.write_text(markdown(source))
    server.script({"wording": wording})
    found = run("check", spec, "--format", "json").requirements[0]
    assert (found["status"], found["proposal"]) == ("vague", None)
    assert found["findings"][0]["options"][2]["rewrite"] == wording
    run("clarify", spec, typed="c\ny\n")
    assert spec.read_text().startswith(f"REQ-1: {source}\n\nSTL interpretation: {wording} [#")


def test_a_near_miss_of_behaviour_is_reworded_unless_the_requirement_is_clear(server, unsure):
    design = "The hatch shall be made of aluminium."
    assert translated(f"{WORDING} {design}")["status"] == "clear"
    server.script({"wording": ""}, {"wording": "The lid shall be closed."})
    assert translated(design)["status"] == "not-temporal"
    assert translated(design.replace("aluminium", "steel"))["status"] == "proposed"
