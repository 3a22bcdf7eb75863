"""The whole dialogue in a real Neovim."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.server.support import AMBIGUOUS, ANSWERED, ANSWERED_STL, VAGUE

NEOVIM = shutil.which("nvim")


@pytest.mark.skipif(NEOVIM is None, reason="Neovim (0.11 or later) is not on PATH")
def test_from_diagnostic_to_inserted_formula(tmp_path):
    document = tmp_path / "spec.md"
    document.write_text(f"# Türen 🚗\n\nREQ-1: {VAGUE}\n\nREQ-2: {AMBIGUOUS}\n", "utf-8")
    own_folders = dict.fromkeys(
        ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"), str(tmp_path)
    )
    script = Path(__file__).with_name("neovim.lua")
    done = subprocess.run(
        [NEOVIM, "--headless", "--clean", "-n", "-l", script, sys.executable, document],
        env=os.environ | own_folders | {"CLARIFYSTL_ENGINE": "builtin"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=180,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert re.sub(r" \[#[0-9a-f.]+\]", "", document.read_text("utf-8")).split("\n\n") == [
        "# Türen 🚗",
        f"REQ-1: {ANSWERED}",
        f"STL: `{ANSWERED_STL}`",
        f"REQ-2: {AMBIGUOUS.replace(' it ', ' the outlet temperature ')}",
        "STL: `G(inlet_temperature > outlet_temperature -> F[0,5] (outlet_temperature < 80))`\n",
    ]
