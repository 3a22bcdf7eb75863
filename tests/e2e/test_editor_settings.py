"""The files in editors/, copied to where a user would put them, in the real editors."""

import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.server.support import ANSWERED, ANSWERED_STL, CLEAR, CLEAR_STL, VAGUE

EDITORS = Path(__file__).parents[2] / "editors"
PATIENCE = 90  # seconds
DOCUMENTS = {
    "spec.md": f"REQ-1: {VAGUE}\n\nREQ-2: {CLEAR}\n",
    "spec.rst": f"REQ-1: {VAGUE}\n\nREQ-2: {CLEAR}\n",
    "spec.txt": f"REQ-1: {VAGUE}\n\nREQ-2: {CLEAR}\n",
    "spec.csv": f'ID,Requirement\nREQ-1,"{VAGUE}"\nREQ-2,{CLEAR}\n',
    "spec.sdoc": f"[DOCUMENT]\nTITLE: Doors\n\n[REQUIREMENT]\nSTATEMENT: {VAGUE}\n\n[REQUIREMENT]\nSTATEMENT: {CLEAR}\n",
}
IN_NEOVIM = """
for _, name in ipairs(vim.fn.argv()) do
  vim.cmd.edit(name)
  local function hint() return vim.lsp.inlay_hint.get({ bufnr = 0 })[1] end
  if not vim.wait(%d, function() return vim.diagnostic.get(0)[1] and hint() end, 20) then
    error('no question, or no hint, in ' .. name)
  end
  io.write(name, ' ', vim.diagnostic.get(0)[1].code, ' ', hint().inlay_hint.label, '\\n')
end
"""


def new_user(folder, settings, place):
    for name, text in DOCUMENTS.items():
        (folder / name).write_text(text, "utf-8")
    (folder / place).mkdir(parents=True)
    shutil.copy(EDITORS / settings, folder / place)
    homes = [f"XDG_{kind}_HOME" for kind in ("CONFIG", "STATE", "CACHE", "DATA")]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    chosen = {"PATH": path, "CLARIFYSTL_ENGINE": "builtin", "TERM": "xterm-256color"}
    return os.environ | dict.fromkeys(homes, str(folder)) | chosen


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim (0.11 or later) is not on PATH")
def test_neovim_shows_questions_and_formulas_in_every_format(tmp_path):
    environment = new_user(tmp_path, "neovim/clarifystl.lua", "nvim/plugin")
    (tmp_path / "steps.lua").write_text(IN_NEOVIM % (PATIENCE * 1000))
    done = subprocess.run(
        ["nvim", "--headless", "-n", *DOCUMENTS, "-c", "luafile steps.lua", "-c", "qall!"],
        cwd=tmp_path,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=3 * PATIENCE,
        check=True,
    )
    expected = [f"{name} vague-temporal {CLEAR_STL}" for name in DOCUMENTS]
    assert done.stdout.splitlines() == expected, done.stderr


class Terminal:
    def __init__(self, command, folder, environment):
        self.pexpect, pyte = pytest.importorskip("pexpect"), pytest.importorskip("pyte")
        self.screen = pyte.Screen(160, 40)
        self.stream = pyte.ByteStream(self.screen)
        self.program = self.pexpect.spawn(
            command, cwd=folder, env=environment, dimensions=(40, 160)
        )

    def type(self, keys, *, until):
        self.program.send(keys)
        deadline = time.monotonic() + PATIENCE
        while not re.search(until, shown := "\n".join(self.screen.display)):
            assert time.monotonic() < deadline, f"no {until!r} in:\n{shown}"
            with suppress(self.pexpect.TIMEOUT):
                self.stream.feed(self.program.read_nonblocking(1 << 16, timeout=0.1))


@pytest.mark.skipif(not shutil.which("hx"), reason="Helix (hx) is not on PATH")
def test_helix_from_a_question_to_a_formula(tmp_path, request):
    environment = new_user(tmp_path, "helix/languages.toml", "helix")
    helix = Terminal("hx", tmp_path, environment)
    request.addfinalizer(lambda: helix.program.close(force=True))
    helix.type("", until="NOR")
    for name in reversed(DOCUMENTS):
        helix.type(f":open {name}\r", until=rf"NOR .*{re.escape(name)} .*● 1")

    helix.type("/promptly\r", until="Within how long")
    helix.type(" a", until="Type an answer")
    menu = [line for line in helix.screen.display if re.search("Answer: |Type an answer", line)]
    position = next(n for n, line in enumerate(menu) if "Type an answer" in line)
    helix.type("\t" * position + "\r", until="STL answer")
    helix.type("/STL answer\rA 200 ms", until="INS")
    helix.type("\x1b", until="NOR")
    helix.type("h a", until="Apply the answer: ")
    helix.type("\r", until=f"REQ-1: {ANSWERED}")
    helix.type("gg a", until="Insert STL")
    helix.type("\r", until="STL: `G")
    helix.type(":write\r", until="written")
    text = re.sub(r" \[#[0-9a-f.]+\]", "", (tmp_path / "spec.md").read_text("utf-8"))
    assert text == f"REQ-1: {ANSWERED}\n\nSTL: `{ANSWERED_STL}`\n\nREQ-2: {CLEAR}\n"
