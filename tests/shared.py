"""The benchmark and the corpus lie beside the checkout, and are not part of it."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def shared_path(relative):
    path = ROOT.parent / "shared" / relative
    if not path.exists():
        pytest.skip(f"../shared/{relative} is not beside the checkout", allow_module_level=True)
    return path
