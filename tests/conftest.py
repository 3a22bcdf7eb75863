import math
import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def without_the_users_engines_and_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("CLARIFYSTL_")]:
            patch.delenv(name)
        home = tmp_path_factory.mktemp("user")
        patch.setenv("CLARIFYSTL_CACHE_DIR", str(home / "cache"))
        patch.setenv("XDG_CONFIG_HOME", str(home))
        patch.setenv("APPDATA", str(home))
        yield


@pytest.fixture(scope="session", autouse=True)
def without_progress_lines():
    """Or what a command says would depend on how busy the machine is."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("clarifystl.batch.progress._LOG_SECONDS", math.inf)
        yield
