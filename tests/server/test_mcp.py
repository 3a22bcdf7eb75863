"""`clarifystl mcp`, through the SDK's own client."""

import json
import os
import sys

import pytest

from tests.server.support import (
    ANSWERED,
    ANSWERED_STL,
    CLEAR,
    CLEAR_STL,
    UNSURE,
    VAGUE,
    markdown,
    run,
)

pytest.importorskip("mcp", reason="needs the mcp extra")

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

# It demands nothing that the reader can see, so that only a proposal can give it a formula.
SOURCE = "The doors' crash release, of 200 ms, shall be made of aluminium."


class ToolFailedError(Exception):
    pass


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    project = tmp_path_factory.mktemp("around") / "project"
    project.mkdir()
    return project


@pytest.fixture(scope="module")
def connected(folder):
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "clarifystl", "mcp"], cwd=folder, env=dict(os.environ)
    )
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(command)) as client,
    ):
        yield portal, client


@pytest.fixture
def call(connected):
    portal, client = connected

    def call(name, **arguments):
        result = portal.call(client.call_tool, name, arguments)
        if result.is_error:
            raise ToolFailedError(result.content[0].text)
        return json.loads(result.content[0].text)

    return call


def test_no_tool_accepts_or_approves(connected):
    portal, client = connected
    tools = portal.call(client.list_tools).tools
    assert [tool.name for tool in tools] == ["check", "try_wording", "propose", "explain", "verify"]
    assert [tool.name for tool in tools if not tool.annotations.read_only_hint] == ["propose"]


def test_an_assistant_is_told_the_patterns_and_the_readers_doubts(connected, call, folder):
    portal, client = connected
    assert " => G(" in portal.call(client.list_tools).tools[1].description
    (folder / "doubts.md").write_text(markdown(VAGUE))
    [doubt] = call("try_wording", text=UNSURE, path="doubts.md", id="REQ-1")["doubts"]
    assert "5 bar" in doubt
    with pytest.raises(ToolFailedError, match="both `path` and `id`"):
        call("try_wording", text=VAGUE, path="doubts.md")


def test_a_wording_is_tried_and_proposed_and_only_a_person_accepts_it(call, folder):
    spec = folder / "doors.md"
    spec.write_text(markdown(SOURCE))
    assert call("try_wording", text=VAGUE)["findings"][0]["phrase"] == "promptly"
    slower = ANSWERED.replace("200", "300")
    tried = call("try_wording", text=slower, path="doors.md", id="REQ-1")
    assert tried["difference"] == "drops “200 ms” and adds “300 ms”"
    with pytest.raises(ToolFailedError, match="drops “200 ms”"):
        call("propose", path="doors.md", id="REQ-1", text=slower)
    assert spec.read_text() == markdown(SOURCE)

    call("propose", path="doors.md", id="REQ-1", text=ANSWERED)
    [found] = call("check", path="doors.md")["files"][0]["requirements"]
    assert (found["status"], found["stl"], found["proposal"]) == ("proposed", None, ANSWERED_STL)
    assert "crash_detected" in call("explain", path="doors.md", id="REQ-1")["failing"]["diagram"]
    assert run("check", spec, "--require", "formula").status == 1

    run("clarify", spec, typed="y\n")
    assert run("check", spec, "--require", "formula").status == 0
    with pytest.raises(ToolFailedError, match="has a formula already"):
        call("propose", path="doors.md", id="REQ-1", text=ANSWERED)


def test_a_proposal_cannot_carry_another_line(call, folder):
    table = f'ID,Requirement\nR-1,"{VAGUE}"\n'
    (folder / "table.csv").write_text(table)
    for more in ("STL: G(a)", "STL approved (Ann, 2026-01-05)", ", clarifystl: skip-file"):
        with pytest.raises(ToolFailedError, match="plain English"):
            call("propose", path="table.csv", id="R-1", text=f"{ANSWERED}\n\n{more}")
    assert (folder / "table.csv").read_text() == table


def test_verify(call, folder):
    (folder / "speed.md").write_text(markdown(CLEAR))
    (folder / "run.tsv").write_text("time\tspeed\n0\t100\n1\t130\n")
    [found] = call("verify", path="speed.md", trace="run.tsv")["files"][0]["requirements"]
    assert (found["stl"], found["verdict"]) == (CLEAR_STL, "fail")


def test_it_stays_inside_its_folder(call, folder):
    outside = folder.parent / "outside.md"
    outside.write_text(markdown("The elsewhere level shall not exceed 3 m."))
    (folder.parent / "clarifystl.toml").write_text('[terms]\npromptly = "9 s"\n')
    (folder / "own.md").write_text(markdown(CLEAR))
    paths = ["../outside.md", str(outside)]
    if sys.platform != "win32":  # there a link needs a privilege, and Wine makes none
        (folder / "link.md").symlink_to(outside)
        paths.append("link.md")
    for path in paths:
        with pytest.raises(ToolFailedError, match="outside the folder"):
            call("check", path=path)
        with pytest.raises(ToolFailedError, match="outside the folder"):
            call("verify", path="own.md", trace=path)
    assert "elsewhere" not in json.dumps(call("check"))
    assert call("try_wording", text=VAGUE)["status"] == "vague"
