"""The checkout's `.venv`, for the scripts beside this file.

It runs before anything is installed, and on a Python that may be too old: standard library only.
"""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_VENV = ROOT / ".venv"
PROGRAMS = _VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = PROGRAMS / ("python.exe" if sys.platform == "win32" else "python")


def install(*extras: str) -> None:
    """Installs this checkout with these extras, unless `pyproject.toml` is as it was last time."""
    if not PYTHON.exists():
        _create()
    names = ",".join(extras)
    stamp, wanted = _VENV / f"installed-{names or 'base'}", (ROOT / "pyproject.toml").read_bytes()
    if not stamp.exists() or stamp.read_bytes() != wanted:
        print("Installing into .venv ...", file=sys.stderr, flush=True)
        pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        _run(str(PYTHON), *pip, "-e", f".[{names}]" if names else ".")
        stamp.write_bytes(wanted)


def _create() -> None:
    python = os.environ.get("PYTHON") or sys.executable
    try:
        unfit = subprocess.call([python, "-c", "import sys; sys.exit(sys.version_info < (3, 11))"])
    except OSError:
        unfit = True
    if unfit:
        advice = "ClarifySTL needs Python 3.11 or later. Install it, or point PYTHON at it."
        print(advice, file=sys.stderr)
        sys.exit(2)
    try:
        _run(python, "-m", "venv", str(_VENV))
    except BaseException:
        PYTHON.unlink(missing_ok=True)  # or the next run would take it for whole, with no pip in it
        raise


def _run(*command: str) -> None:
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)
