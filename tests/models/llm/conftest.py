from contextlib import closing

import pytest

from tests.models.llm.scripted import ScriptedServer


@pytest.fixture
def server():
    with closing(ScriptedServer()) as server:
        yield server
