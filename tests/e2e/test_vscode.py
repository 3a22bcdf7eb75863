"""The built extension in a real VS Code, from a new user's first start on.

The tests share one editor, which takes a while to set up. Each opens a document of its own.
"""

import json
import re
import sys
from datetime import date
from pathlib import Path

import pytest

from tests.models.llm.scripted import Http, ScriptedServer
from tests.server.documents.word_files import word_file
from tests.server.support import (
    AMBIGUOUS,
    ANSWERED,
    ANSWERED_STL,
    CLEAR,
    CLEAR_STL,
    CONTRARY,
    NOT_TEMPORAL,
    UNREAD,
    UNSURE,
    VAGUE,
    markdown,
)
from tests.shared import ROOT

pytest.importorskip("playwright")

from playwright.sync_api import expect

from tests.e2e.workbench import IN_VS_CODE, open_workbench

SETUP_PATIENCE_MS = 400_000  # pip downloads the server's libraries

pytestmark = IN_VS_CODE


@pytest.fixture(scope="module")
def restricted(tmp_path_factory):
    """A folder that is not trusted yet, and that tries to choose the programs that we run."""
    home, folder = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("project")
    planted = folder / "planted.sh"
    planted.write_text(f"#!/bin/sh\ntouch {folder}/ran\n")
    planted.chmod(0o755)
    (folder / "clarifystl.py").write_text(f"open({str(folder / 'ran')!r}, 'w')")
    (folder / ".vscode").mkdir()
    chosen = {"path": str(planted), "python": str(planted), "engine": "llm"}
    settings = {f"clarifystl.{key}": value for key, value in chosen.items()}
    (folder / ".vscode" / "settings.json").write_text(json.dumps(settings))
    (folder / "README.md").write_text("# Tool\n\nYou must install it first. It is quite fast.\n")
    with open_workbench(home, folder) as code:
        code.page.get_by_role("button", name="No, I don't trust").click()
        code.open("README.md")
        yield code


@pytest.fixture(scope="module")
def trusted(restricted):
    code = restricted
    code.command("Workspaces: Manage Workspace Trust")
    code.page.get_by_role("button", name="Trust", exact=True).click()
    expect(code.page.locator('[id="status.workspaceTrust"]')).to_be_hidden()
    code.command("View: Close Editor")
    code.open("README.md")
    code.until(lambda: "will be set up" in code.log())
    code.command("View: Toggle Primary Side Bar Visibility")
    return code


@pytest.fixture(scope="module")
def set_up(trusted):
    """The server is installed from the wheel in the extension."""
    code = trusted
    code.command("ClarifySTL: Open the Example")
    expect(code.toasts.filter(has_text="Setting up ClarifySTL")).to_be_visible()
    code.screenshot("setup")
    expect(code.counts).to_be_visible(timeout=SETUP_PATIENCE_MS)
    return code


@pytest.fixture
def code(set_up):
    set_up.press("Escape")
    set_up.command("View: Close All Editors")
    set_up.command("Notifications: Clear All Notifications")
    expect(set_up.counts).to_be_hidden()
    return set_up


def open_new(code, name, text):
    (code.folder / name).write_text(text, "utf-8")
    path = code.open(name)
    expect(code.counts).to_be_visible()
    return path


def answer(code, typed, previewed):
    code.box.fill(typed)
    expect(code.message).to_contain_text(previewed)
    code.press("Enter")


def test_it_is_off_in_a_folder_that_is_not_trusted(restricted):
    code = restricted
    code.press("F1")
    code.box.fill(">ClarifySTL: Open the Example")
    expect(code.quick).to_contain_text(re.compile("No matching commands|similar commands"))
    expect(code.row("ClarifySTL")).to_be_hidden()
    code.press("Escape")


def test_a_readme_starts_no_download(trusted):
    assert list(trusted.storage.iterdir()) == []
    expect(trusted.toasts.filter(has_text="ClarifySTL")).to_have_count(0)


def test_without_python_it_says_what_to_do(trusted):
    code = trusted
    code.set_setting("clarifystl.python", code.home / "no-python")
    code.command("Welcome: Open Walkthrough...")
    code.row("Get started with ClarifySTL").click()
    start = code.page.locator(".getting-started-step").get_by_text("Open the Example", exact=True)
    expect(start).to_be_visible()
    code.screenshot("walkthrough")
    start.click()
    toast = code.toasts.filter(has_text="Python 3.11 or later is needed")
    expect(toast.get_by_role("button", name="Open Settings")).to_be_visible()
    code.screenshot("no-python")
    code.set_setting("clarifystl.python", "")


def test_from_a_squiggle_to_a_formula(code):
    code.command("ClarifySTL: Open the Example")
    path = code.storage / "example" / "requirements.md"
    text = (ROOT / "examples" / "forklift" / "requirements.md").read_text("utf-8")
    expect(code.editor.locator(".squiggly-warning").first).to_be_attached()
    expect(code.lens("vague · 1 question").first).to_be_visible()
    expect(code.editor).to_contain_text("G(cell_voltage <= 4.2)")  # an inlay hint
    expect(code.counts).to_contain_text("5 open")
    expect(code.engine).to_contain_text("builtin")
    code.holds(path, text)

    code.go_to(path, "promptly")
    code.light_bulb("Answer: Within how long")
    expect(code.title).to_contain_text("BMS-03: Within how long")
    answer(code, "purple", "Give a length of time")
    code.box.fill("100 ms")
    stl = "G(crash_detected -> F[0,0.1] main_contactor_open)"
    expect(code.message).to_contain_text(re.compile(r"open within 100 ms.” STL:.*F\[0,0.1\]"))
    code.holds(path, text)
    code.screenshot("answer")
    code.press("Enter")
    text = text.replace("open promptly.", "open within 100 ms.")
    code.holds(path, text)

    code.go_to(path, "it shall fall")
    code.light_bulb("Pick a reading")
    reading = code.row("cell_temperature is below 45")  # its read-back
    expect(reading).to_be_visible()
    code.screenshot("readings")
    reading.click()
    expect(code.title).to_have_text("BMS-11: Use this wording?")
    expect(code.message).to_contain_text("the cell temperature shall fall")
    code.holds(path, text)
    code.screenshot("confirm")
    code.press("Enter")
    answered = text.replace("it shall fall", "the cell temperature shall fall")
    code.holds(path, answered)
    expect(code.counts).to_contain_text("3 open")

    code.go_to(path, "When a crash")
    code.light_bulb("Insert STL")
    code.holds(path, answered.replace("100 ms.\n", f"100 ms.\n\nSTL: `{stl}`\n"))
    code.press("Control+z")
    code.holds(path, answered)
    code.press("Control+z")
    code.holds(path, text)

    code.go_to(path, "When a crash")
    code.page.locator(".editor-actions").get_by_label("Show Panel").click()
    expect(code.panel.locator("h1")).to_have_text("BMS-03")
    colour = code.panel.locator(".sentence .part", has_text="100 ms").get_attribute("class")
    expect(code.panel.locator(f'.formula [class="{colour}"]')).to_have_text("F[0,0.1]")
    expect(code.panel.locator(".passing svg")).to_be_visible()
    expect(code.panel.locator(".failing svg")).to_be_visible()
    code.widen_editor()
    code.screenshot("panel")

    code.go_to(path, "it shall fall")
    expect(code.panel.locator("h1")).to_have_text("BMS-11")
    expect(code.panel.locator("figure")).to_contain_text("coolant_temperature")
    code.screenshot("panel-readings")
    code.press("Control+2")
    code.until(lambda: code.panel.locator("html").evaluate("() => document.hasFocus()"))
    code.press("Tab")
    expect(code.panel.get_by_text("Pick a reading…")).to_be_focused()
    code.press("Enter")
    code.row("Decide by an example").click()
    expect(code.page.locator(".monaco-dialog-box")).to_contain_text("Is that acceptable?")
    code.screenshot("example")
    code.page.get_by_role("button", name="Not acceptable").click()
    expect(code.message).to_contain_text("temperature shall fall")
    code.press("Escape")
    code.holds(path, text)


def test_clarify_document_with_skip_back_and_not_vague(code):
    low = "If the pressure is too low, the alarm shall be on within 1 s."
    soon = "When the lid is open, the lamp shall be on soon."
    text = markdown(VAGUE, low, soon)
    path = open_new(code, "walk.md", text)
    code.counts.click()

    expect(code.title).to_contain_text("REQ-1 (1 of 3)")
    code.screenshot("walk")
    answer(code, "9 s", "within 9 s")
    expect(code.title).to_contain_text("REQ-2 (2 of 3)")
    code.holds(path, text.replace("promptly", "within 9 s"))
    code.button("Back")
    expect(code.title).to_contain_text("REQ-1 (1 of 3)")
    code.holds(path, text)
    answer(code, "200 ms", ANSWERED)

    expect(code.title).to_contain_text("REQ-2 (2 of 3)")
    code.button("Skip")
    expect(code.title).to_contain_text("REQ-3 (3 of 3)")
    code.button("Not vague")
    expect(code.title).to_contain_text("REQ-3: not vague")
    code.box.fill("the supplier decides")
    code.press("Enter")

    expect(code.title).to_have_text("1 question skipped")
    code.screenshot("walk-end")
    code.row("Insert 1 formula").click()
    code.holds(
        path,
        f"REQ-1: {ANSWERED}\n\nSTL: `{ANSWERED_STL}`\n\nREQ-2: {low}\n\nREQ-3: {soon}\n\n"
        'STL waiver (vague-temporal, "soon"): the supplier decides\n\n',
    )


def test_one_answer_for_several_requirements_and_one_for_the_glossary(code):
    duties = [f"When the {part} is open, the buzzer shall sound." for part in ("lid", "gate")]
    text = markdown(*duties, VAGUE, UNSURE)
    (code.folder / "reach").mkdir()
    (code.folder / "reach" / "other.md").write_text(markdown(VAGUE.replace("a crash", "a fire")))
    path = open_new(code, "reach/reach.md", text)
    code.command("ClarifySTL: Clarify Document")
    expect(code.title).to_contain_text("REQ-1")
    answer(code, "2 s", "within 2 s")
    expect(code.title).to_have_text("REQ-1: Where does “2 s” apply?")
    code.row("The 3 requirements").click()
    expect(code.row("REQ-2")).to_contain_text("shall sound within 2 s.")
    expect(code.row("REQ-4")).to_contain_text("unsure")
    expect(code.quick).to_contain_text("2 Selected")
    assert code.page.locator(".tab.dirty").count() == 0
    code.screenshot("reach")
    code.press("Enter")
    text = text.replace("sound.", "sound within 2 s.")
    code.holds(path, text)

    expect(code.title).to_contain_text("REQ-3")
    code.button("Define it")
    expect(code.box).to_have_attribute("placeholder", re.compile("means in this project"))
    answer(code, "200 ms", "Enter defines “promptly”")
    expect(code.row("REQ-1 (reach/other.md)")).to_contain_text("F[0,0.2]")
    code.screenshot("define")
    code.row("Define it in clarifystl.toml").click()
    expect(code.title).to_contain_text("REQ-4")
    code.button("Skip")
    expect(code.title).to_have_text("1 question skipped")
    code.row("Not now").click()
    code.holds(path, text)
    settings = code.folder / "clarifystl.toml"
    assert "200 ms" in settings.read_text("utf-8")
    code.command("Notifications: Show Notifications")
    code.page.get_by_role("button", name="Undo").click()
    code.until(settings.exists, False)
    expect(code.counts).to_contain_text("2 open")


def test_the_walk_stops_asking_where_an_answer_applies_and_dismisses_a_proposal(code):
    duties = [f"When the {part} is open, the buzzer shall sound." for part in ("lid", "gate")]
    text = markdown(*duties, UNSURE, duties[0], duties[1])
    path = open_new(code, "alone.md", text)
    code.counts.click()
    for goes_back in (True, False):  # Back takes the choice back too
        expect(code.title).to_contain_text("REQ-1 (1 of 5)")
        answer(code, "2 s", "within 2 s")
        expect(code.row("stop asking")).to_be_visible()
        code.screenshot("stop-asking")
        code.row("stop asking").click()
        expect(code.title).to_contain_text("REQ-2 (2 of 5)")
        if goes_back:
            code.button("Back")
    answer(code, "3 s", "within 3 s")
    expect(code.title).to_contain_text("REQ-3 (3 of 5)")
    answer(code, "4 s", "only a proposal")
    expect(code.title).to_contain_text("REQ-3 (4 of 6): Is this what it means?")
    code.screenshot("dismiss")
    code.row("This is not behaviour").click()
    expect(code.title).to_contain_text("REQ-4 (5 of 6)")
    code.press("Escape")
    code.press("Control+s")
    code.until(lambda: "not behaviour" in path.read_text("utf-8"))
    assert re.findall(r"within (\d) s", path.read_text("utf-8")) == ["2", "3", "4"]


def test_keys_between_two_questions_stay_out_of_the_document(code):
    text = markdown(VAGUE, "When the lid is open, the lamp shall be on soon.")
    path = open_new(code, "keys.md", text)
    code.counts.click()
    answer(code, "200 ms", ANSWERED)
    code.page.keyboard.type("7" * 40, delay=15)
    expect(code.title).to_contain_text("REQ-2 (2 of 2)")
    expect(code.box).to_have_value(re.compile("^7+$"))
    code.press("Escape")
    code.holds(path, text.replace(VAGUE, ANSWERED))


def approve_in_the_panel(code, path, source, wording, stl):
    code.panel.get_by_text("Approve…").click()
    for prompt, typed in (("Who approves", "safety lead"), ("Why", "agreed")):
        expect(code.message).to_contain_text(prompt)
        code.box.fill(typed)
        code.press("Enter")
    expect(code.panel.locator(".status")).to_have_text("approved")
    notes = f"\nSTL interpretation: {wording}\n\nSTL: `{stl}`\n\n"
    code.holds(path, f"{source}{notes}STL approved (safety lead, {date.today()}): agreed\n")
    assert path.read_bytes().startswith(source.encode())
    expect(code.counts).to_have_text(re.compile("STL: 1 done, 0 open$"))


def test_the_form_takes_an_unreadable_sentence_to_an_approved_formula(code):
    source = f"REQ-1:  {UNREAD}\n"
    (code.folder / "form").mkdir()
    signals = '[signals]\npressure = { unit = "bar" }\nvalve_open = { type = "boolean" }\n'
    (code.folder / "form" / "clarifystl.toml").write_text(signals)
    path = open_new(code, "form/form.md", source)
    code.go_to(path, "valve")
    code.light_bulb("Say it in parts")
    accept = code.panel.get_by_role("button", name="Accept")
    expect(code.panel.get_by_label("response")).to_have_value(re.compile("valve"))
    expect(code.panel.get_by_label("response")).to_be_focused()
    code.screenshot("form-start")

    for name in ("scope", "exception", "timing", "trigger"):
        code.panel.get_by_label(name).fill("")
    code.panel.get_by_role("button", name="pressure").click()
    code.page.keyboard.type("exceeds 7 bar")
    code.panel.get_by_label("response").fill("the valve shall be open")
    expect(code.panel.locator(".warning")).to_contain_text("drops “2 s”")
    code.panel.get_by_label("timing").fill("2 s")
    expect(code.panel.locator(".warning")).to_contain_text("Say “within 2 s”")
    expect(accept).to_be_disabled()
    code.panel.get_by_label("timing").fill("within 2 s")
    stl = "G(pressure > 7 -> F[0,2] valve_open)"
    expect(code.panel.locator(".formula")).to_have_text(stl)
    expect(code.panel.locator(".failing svg")).to_be_visible()
    code.screenshot("form")
    assert path.read_text("utf-8") == source
    accept.click()

    wording = "When pressure exceeds 7 bar, the valve shall be open within 2 s."
    approve_in_the_panel(code, path, source, wording, stl)
    code.screenshot("approved")


def test_the_walk_goes_through_proposals_and_counts_what_is_left(code):
    proposed = f"REQ-1: {NOT_TEMPORAL}\n\nSTL proposal: {ANSWERED}\n\n"
    stale = f"REQ-2: {CLEAR}\n\nSTL: `G(speed <= 100)` [#000000]\n\n"
    path = open_new(
        code, "left.md", f"{proposed}{stale}<!-- clarifystl: skip -->\nREQ-3: {VAGUE}\n"
    )
    expect(code.counts).to_contain_text("0 done, 0 open, 1 proposed, 1 stale, 1 off")
    code.counts.click()
    expect(code.title).to_contain_text("REQ-1 (1 of 1): Is this what it means?")
    code.screenshot("proposal")
    code.row("Accept").click()
    expect(code.title).to_have_text("1 stale")
    code.row("Go to REQ-2").click()
    expect(code.counts).to_contain_text("1 done, 0 open, 1 stale, 1 off")
    code.press("Control+s")
    code.until(lambda: f"STL: `{ANSWERED_STL}`" in path.read_text("utf-8"))


def test_a_skipped_question_stays_skipped_when_its_neighbour_is_answered(code):
    text = markdown("If the pressure is too low, the alarm shall be on soon.")
    path = open_new(code, "neighbours.md", text)
    code.counts.click()
    expect(code.title).to_contain_text("(1 of 2)")
    code.press("Enter")
    expect(code.title).to_contain_text("(2 of 2)")
    code.box.fill("1 s")
    expect(code.message).to_contain_text("within 1 s")
    code.press("Enter")
    expect(code.toasts.filter(has_text="1 question skipped")).to_be_visible()
    code.holds(path, text.replace("soon", "within 1 s"))


def test_enter_accepts_no_proposal_and_the_walk_goes_on_after_a_correction(code):
    long = f"{NOT_TEMPORAL[:-1]}, and so shall its cover, its hinges, its feet and its two handles."
    proposed = [f"{source}\n\nSTL proposal: {ANSWERED}" for source in (long, *[NOT_TEMPORAL] * 2)]
    path = open_new(code, "correct.md", markdown(*proposed, AMBIGUOUS))
    code.counts.click()
    expect(code.title).to_contain_text("REQ-1 (1 of 4)")
    expect(code.row("its two handles.")).to_be_visible()
    code.screenshot("proposal-long")
    code.press("Enter")

    expect(code.title).to_contain_text("REQ-2 (2 of 4)")
    code.row("Correct it").click()
    code.panel.get_by_role("button", name="Cancel").click()
    expect(code.title).to_contain_text("REQ-3 (3 of 4)")
    code.row("Correct it").click()
    expect(code.panel.locator("h1")).to_have_text("REQ-3")
    for name in ("scope", "trigger", "timing", "exception"):
        code.panel.get_by_label(name).fill("")
    code.panel.get_by_label("response").fill(CLEAR)
    expect(code.panel.locator(".formula")).to_have_text(CLEAR_STL)
    code.screenshot("correct")
    code.panel.get_by_role("button", name="Accept").click()

    expect(code.title).to_contain_text("REQ-4 (4 of 4)")
    expect(code.box).to_be_focused()
    code.press("Enter")
    expect(code.toasts.filter(has_text="1 question skipped, 2 proposals skipped")).to_be_visible()
    corrected = f"{NOT_TEMPORAL}\n\nSTL interpretation: {CLEAR}\n\nSTL: `{CLEAR_STL}`"
    code.holds(path, markdown(*proposed[:2], corrected, AMBIGUOUS))


def test_a_question_that_misses_the_point_leads_to_the_form(code):
    path = open_new(code, "misread.md", markdown(VAGUE))
    code.counts.click()
    code.button("Misread")
    expect(code.panel.get_by_label("trigger")).to_have_value("a crash is detected")
    code.panel.get_by_label("response").fill("the doors shall unlock")
    code.panel.get_by_label("timing").fill("within 200 ms")
    expect(code.panel.locator(".formula")).to_have_text(ANSWERED_STL)
    code.panel.get_by_role("button", name="Accept").click()
    expect(code.toasts.filter(has_text="No open questions")).to_be_visible()
    code.holds(
        path, markdown(f"{VAGUE}\n\nSTL interpretation: {ANSWERED}\n\nSTL: `{ANSWERED_STL}`")
    )


def test_the_editors_own_model_takes_another_to_an_approved_formula(code):
    source = f"REQ-1:  {UNREAD}\n"
    wording = "When the pressure exceeds 7 bar, the valve shall be open within 2 s."
    (code.folder / "reply.txt").write_text(json.dumps({"wording": wording}))
    path = open_new(code, "model.md", source)
    code.engine.click()
    code.row("Use the editor's model").click()
    code.row("Parrot").click()
    expect(code.engine).to_contain_text("auto")
    code.go_to(path, "valve")
    code.command("ClarifySTL: Show Panel")
    assert not (code.folder / "asked.log").exists()
    code.panel.get_by_text("Ask the model").click()

    stl = "G(pressure > 7 -> F[0,2] valve_open)"
    expect(code.panel.locator(".formula")).to_have_text(stl)
    expect(code.panel.locator(".status")).to_have_text("proposed")
    assert json.loads((code.folder / "asked.log").read_text("utf-8")) == {"sentence": UNREAD}
    code.screenshot("model-proposal")
    code.panel.get_by_text("Accept", exact=True).click()
    approve_in_the_panel(code, path, source, wording, stl)

    code.engine.click()
    code.row("Use the editor's model").click()
    code.row("None").click()
    code.engine.click()
    code.row("The built-in reader alone").click()
    expect(code.engine).to_contain_text("builtin")


def test_an_assistant_starts_the_mcp_server_whose_extra_is_installed_then(code):
    code.command("MCP: List Servers")
    code.row("ClarifySTL").click()
    code.row("Start Server").click()
    code.toasts.get_by_role("button", name="Install").click()
    installed = code.toasts.filter(has_text="libraries are installed")
    expect(installed).to_be_visible(timeout=SETUP_PATIENCE_MS)

    expect(code.page.locator(".part.panel")).to_contain_text(re.compile(r"Discovered\s5\stools"))
    code.command("View: Toggle Panel Visibility")


def test_markup_in_a_requirement_stays_text(code):
    link = "[help](command:workbench.action.files.newUntitledFile)"
    markup = f"<script>document.title = 1</script> or {link}"
    path = open_new(code, "markup.txt", f"REQ-1: {VAGUE[:-1]} (see {markup}).\n")
    code.go_to(path, "crash")
    code.command("Show or Focus Hover")
    expect(code.hover).to_contain_text(markup)
    expect(code.hover.locator("script, a[data-href]")).to_have_count(0)
    code.screenshot("hover")
    code.press("Escape")

    code.command("ClarifySTL: Show Panel")
    expect(code.panel.locator(".sentence")).to_contain_text(markup)
    expect(code.panel.locator("body script")).to_have_count(0)
    expect(code.panel.locator("a")).to_have_text(["Answer…", "Say it in parts…"])

    code.panel.get_by_text("Answer…").click()
    expect(code.message).to_contain_text("newUntitledFile")
    expect(code.message.locator("a")).to_have_count(0)
    code.box.fill("1 s")
    expect(code.message).to_contain_text(re.compile("within 1 s.*newUntitledFile"))
    expect(code.message.locator("a")).to_have_count(0)


def test_channels_are_picked_and_a_report_is_written(code):
    folder = code.folder / "picks"
    folder.mkdir()
    (folder / "clarifystl.toml").touch()
    (folder / "drive.csv").write_text("Gear,Clk,VehSpd [km/h]\n1,0,100\n2,500,130\n2,900,90\n")
    open_new(code, "picks/drive.md", markdown("The vehicle speed shall not exceed 120 km/h."))
    code.command("ClarifySTL: Verify Against a Log…")
    code.row("drive.csv").click()
    for question, pick in (("the time", "Clk"), ("unit", "ms"), ("vehicle_speed", "VehSpd")):
        expect(code.title).to_contain_text(question)
        code.screenshot("pick")
        code.row(pick).click()
    expect(code.lens("log: fail in drive.csv")).to_be_visible()
    code.screenshot("picked")
    assert 'vehicle_speed = "VehSpd [km/h]"' in (folder / "clarifystl.toml").read_text()

    code.command("ClarifySTL: Write a Report…")
    code.row("last verified").click()
    expect(code.box).to_have_value(re.compile(r"report\.html$"))
    code.press("Enter")
    expect(code.toasts.filter(has_text="Wrote the report")).to_be_visible()
    assert "violated at 0.5 s" in (folder / "report.html").read_text()


def test_verify_and_export(code):
    (code.folder / "verify").mkdir()
    open_new(
        code, "verify/speed.md", markdown(CLEAR, "The pressure shall not exceed 3 bar.", VAGUE)
    )
    log = code.folder / "verify" / "run.csv"
    log.write_text("time,speed,pressure\n0,100,1\n1,130,2\n2,90,1\n")
    code.command("ClarifySTL: Verify Against a Log…")
    code.row("run.csv").click()
    expect(code.toasts.filter(has_text="1 pass, 1 fail")).to_be_visible()
    expect(code.lens("log: ")).to_contain_text(["log: fail", "log: pass"])
    expect(code.editor.locator(".squiggly-error").first).to_be_attached()
    code.screenshot("verify")
    code.command("ClarifySTL: Clear Verdicts")
    expect(code.lens("log: ")).to_have_count(0)

    code.command("ClarifySTL: Export…")
    code.row("RTAMT").click()
    expect(code.toasts.filter(has_text="left out 1: REQ-3")).to_be_visible()
    expect(code.editor).to_contain_text("speed <= 120")
    code.screenshot("export")
    code.command("View: Revert and Close Editor")


def test_a_file_without_requirements_and_the_workspaces_settings_get_nothing(code):
    open_new(code, "quiet.md", markdown(CLEAR, CONTRARY))
    expect(code.lens("clear · conflict")).to_have_count(2)
    expect(code.engine).to_contain_text("builtin")
    code.open("README.md")
    expect(code.counts).to_be_hidden()
    expect(code.editor.locator(".codelens-decoration a, [class*=squiggly]")).to_have_count(0)
    assert not (code.folder / "ran").exists()


def test_a_configured_server_takes_the_place_of_the_bundled_one(code):
    open_new(code, "configured.md", markdown(CLEAR))
    program = Path(sys.executable).with_name("clarifystl")
    code.set_setting("clarifystl.path", program)
    code.until(lambda: f"Starting {program} serve" in code.log())
    expect(code.counts).to_contain_text("1 done")
    expect(code.editor).to_contain_text(CLEAR_STL)
    starts = code.log().count("Starting")
    code.command("ClarifySTL: Restart Server")
    code.until(lambda: code.log().count("Starting"), starts + 1)
    expect(code.counts).to_contain_text("1 done")


def test_a_word_file_is_imported_from_its_context_menu(code):
    word_file(code.folder / "doors.docx", f"R-1: {VAGUE}", f"R-2: {CLEAR}")
    code.press("Control+Shift+E")
    code.page.locator(".explorer-item", has_text="doors.docx").click(button="right")
    entry = code.page.get_by_role("menuitem", name="Import with ClarifySTL")
    entry.hover()
    code.press("Enter")
    code.shows(code.folder / "doors.stl.md")
    expect(code.toasts.filter(has_text="doors.stl.md: 2 requirements imported")).to_be_visible()
    expect(code.counts).to_contain_text("1 done")
    code.screenshot("import")
    code.command("View: Toggle Primary Side Bar Visibility")


def test_the_key_reaches_its_endpoint_and_no_settings_file(code, request):
    endpoint = ScriptedServer()
    request.addfinalizer(endpoint.close)
    endpoint.script(*[Http(401)] * 9)
    open_new(code, "llm.md", markdown(VAGUE))
    code.command("ClarifySTL: Set API Key…")
    for prompt, typed in (("endpoint", endpoint.url), ("model", "toy"), ("key for", "sk-hush")):
        expect(code.message).to_contain_text(re.compile(rf"^\w+ (OpenAI-compatible )?{prompt}"))
        code.box.fill(typed)
        code.press("Enter")
    code.engine.click()
    expect(code.row("The LLM agents alone")).to_be_visible()
    code.screenshot("engine")
    code.row("The LLM agents alone").click()
    expect(code.engine).to_contain_text("llm")

    code.go_to(code.folder / "llm.md", "crash")
    code.press("Control+s")
    code.until(endpoint.asked.is_set)
    expect(code.toasts.filter(has_text="“ClarifySTL: Set API Key…”")).to_be_visible()
    assert endpoint.headers[0]["Authorization"] == "Bearer sk-hush"
    stored = "".join(path.read_text() for path in (code.home / "user").glob("*/settings.json"))
    assert endpoint.url in stored
    assert "sk-hush" not in stored + code.log()


def test_the_panel_draws_the_machine_and_tells_of_a_conflict_of_three(code):
    text = markdown(
        "Initially, the mode shall be IDLE.",
        "When the lid is closed in IDLE, the washer shall go to FILL within 1 s.",
        "While in FILL, when the level exceeds 20 L, the mode shall change to WASH within 1 s.",
        "When the timer expires, the washer shall go from WASH to IDLE within 1 s.",
        "While the temperature is below 18 °C, the heater shall be on.",
        "While the humidity is above 70 %, the cooler shall be on.",
        "The heater and the cooler shall never be on at the same time.",
    )
    path = open_new(code, "washer.md", text)
    code.go_to(path, "level exceeds")
    code.page.locator(".editor-actions").get_by_label("Show Panel").click()
    expect(code.panel.locator("svg.machine .state")).to_have_count(3)
    expect(code.panel.locator("svg.machine .arrow.current")).to_contain_text("fill → wash")
    code.panel.locator("svg.machine").scroll_into_view_if_needed()
    code.screenshot("panel-machine")
    code.panel.locator("svg.machine .arrow", has_text="wash → idle").locator("text").click()
    expect(code.panel.locator(".sentence")).to_contain_text("timer expires")

    code.go_to(path, "never be on")
    expect(code.panel.locator("body")).to_contain_text("no behaviour satisfies all 3")
    code.screenshot("panel-conflict")
