import json
import os
import sys
from contextlib import closing
from importlib.util import find_spec

import pytest

from clarifystl.cli import main
from clarifystl_models.cache import Cache
from tests.models.llm.scripted import Http, ScriptedServer


@pytest.fixture
def doctor(tmp_path, monkeypatch, capsys):
    for name in [name for name in os.environ if name.startswith("CLARIFYSTL_")]:
        monkeypatch.delenv(name)
    for name in ("CLARIFYSTL_CACHE_DIR", "XDG_CONFIG_HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))

    def doctor(*flags, torch=False):
        with monkeypatch.context() as patch:
            if not torch:
                patch.setitem(sys.modules, "torch", None)
            status = main(["doctor", "--format", "json", *flags])
        checks = json.loads(capsys.readouterr().out)["checks"]
        return status, {check["name"]: f"{check['state']}: {check['detail']}" for check in checks}

    return doctor


def test_a_base_install_is_healthy(doctor, tmp_path):
    status, checks = doctor()
    assert status == 0
    assert checks["engine"].startswith("ok: auto, which is builtin")
    assert checks["cache"].startswith(f"ok: {tmp_path}: 0 entries")
    assert checks["device"].startswith("off: Local models need the models extra")
    assert checks["llm"].startswith("off")


@pytest.mark.parametrize(("engine", "advice"), [("learned", "pip install"), ("llm", "--llm-url")])
def test_an_engine_that_is_not_set_up_is_a_problem(doctor, engine, advice):
    status, checks = doctor("--engine", engine)
    assert status == 1
    assert advice in checks["engine"]


def test_the_endpoint_is_really_asked_and_the_key_is_not_shown(doctor, monkeypatch):
    monkeypatch.setenv("CLARIFYSTL_LLM_KEY", "secret")
    with closing(ScriptedServer()) as server:
        server.script("OK", Http(401))
        assert doctor("--llm-url", server.url)[1]["llm"] == f"ok: toy answers, at {server.url}"
        status, checks = doctor("--llm-url", server.url)
    assert status == 1
    assert "rejects the key" in checks["llm"]
    assert "secret" not in str(checks)


def test_the_cache_can_be_emptied(doctor):
    Cache().set("a", 1)
    assert "1 entries" in doctor()[1]["cache"]
    assert "0 entries" in doctor("--clear-cache")[1]["cache"]


@pytest.mark.skipif(not find_spec("peft"), reason="needs the models extra")
def test_a_host_reports_that_a_pinned_gpu_is_absent(doctor):
    status, checks = doctor("--engine", "learned", "--device", "cuda:99", torch=True)
    assert status == 1
    assert "there is no device cuda:99" in checks["device"]
