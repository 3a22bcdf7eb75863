"""The tutorial's steps in a real VS Code. UPDATE_PICTURES=1 takes the manual's pictures again."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.shared import ROOT

pytest.importorskip("playwright")

from playwright.sync_api import expect

from tests.e2e.workbench import IN_VS_CODE, open_workbench

pytestmark = IN_VS_CODE


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    home, folder = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("project")
    for example in ("gate", "forklift"):
        shutil.copytree(ROOT / "examples" / example, folder / example)
    with open_workbench(home, folder) as code:
        code.page.emulate_media(color_scheme="light")
        code.page.get_by_role("button", name="Yes, I trust").click()
        code.set_setting("clarifystl.path", Path(sys.executable).with_name("clarifystl"))
        code.command("View: Toggle Primary Side Bar Visibility")
        yield code


@pytest.fixture
def code(started):
    started.command("View: Close All Editors")
    started.page.set_viewport_size({"width": 1440, "height": 720})
    return started


def picture(code, name, *, top, height):
    if os.environ.get("UPDATE_PICTURES"):
        code.page.wait_for_timeout(2500)  # nothing tells when all is repainted
        clip = {"x": 48, "y": top, "width": code.page.viewport_size["width"] - 48, "height": height}
        code.page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png", clip=clip)


def type_answer(code, path, answer):
    code.go_to(path, "promptly")
    code.lens("vague · 1 question").first.click()
    expect(code.title).to_contain_text("Within how long")
    code.box.fill(answer)
    expect(code.message).to_contain_text(f"within {answer}")


def show_panel(code, path, words):
    code.go_to(path, words)
    code.page.locator(".editor-actions").get_by_label("Show Panel").click()
    expect(code.panel.locator(".failing svg")).to_be_visible()


def test_from_the_question_to_the_verdict(code):
    code.page.set_viewport_size({"width": 1100, "height": 760})
    path = code.open("gate/requirements.md")
    text = path.read_text("utf-8")
    expect(code.counts).to_contain_text("2 done, 1 open")
    expect(code.editor).to_contain_text("G(motor_current <= 8)")
    expect(code.editor.locator(".squiggly-warning")).to_be_attached()
    picture(code, "tutorial-question", top=70, height=200)

    type_answer(code, path, "300 ms")
    picture(code, "tutorial-answer", top=0, height=270)
    code.press("Enter")
    code.holds(path, text.replace("promptly", "within 300 ms"))

    expect(code.lens("clear")).to_have_count(3)
    show_panel(code, path, "When an obstacle")
    picture(code, "tutorial-panel", top=70, height=635)
    code.command("View: Close All Editors")

    code.open("gate/requirements.md")
    code.command("ClarifySTL: Insert Formulas")
    expect(code.lens("formula stored")).to_have_count(3)
    code.press("Control+s")
    code.command("ClarifySTL: Verify Against a Log…")
    code.row("run.csv").click()
    expect(code.lens("log: ")).to_contain_text(["log: pass", "log: fail", "log: pass"])
    picture(code, "tutorial-verdict", top=70, height=320)


def test_the_readmes_picture(code):
    path = code.open("forklift/requirements.md")
    text = path.read_text("utf-8")
    expect(code.counts).to_be_visible()
    type_answer(code, path, "20 ms")
    code.press("Enter")
    code.holds(path, text.replace("open promptly", "open within 20 ms"))
    show_panel(code, path, "When a crash")
    expect(code.panel.locator(".formula")).to_contain_text("F[0,0.02]")
    code.command("Notifications: Clear All Notifications")
    code.widen_editor()
    code.page.mouse.move(70, 400)
    code.page.mouse.wheel(0, -200)
    code.page.mouse.move(0, 0)
    picture(code, "vscode", top=70, height=608)
