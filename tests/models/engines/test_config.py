import os
import subprocess
import sys

import pytest

from clarifystl_models.engines import ConfigError, EngineConfig, EngineError, Engines, load_config
from clarifystl_models.engines.config import user_settings_path


@pytest.fixture
def environ(tmp_path):
    environ = {"XDG_CONFIG_HOME": str(tmp_path), "APPDATA": str(tmp_path)}
    user_settings_path(environ).parent.mkdir()
    return environ


def test_flags_beat_the_environment_which_beats_the_file(environ):
    user_settings_path(environ).write_text('engine = "llm"\ndevice = "cpu"\nllm_model = "a"')
    environ |= {"CLARIFYSTL_ENGINE": "learned", "CLARIFYSTL_DEVICE": "cuda:1"}
    config = load_config({"engine": "builtin", "llm_model": None}, environ)
    assert (config.engine, config.device, config.llm_model) == ("builtin", "cuda:1", "a")


def test_a_stray_openai_key_turns_nothing_on(environ):
    environ |= {"OPENAI_API_KEY": "sk-stray", "OPENAI_BASE_URL": "http://127.0.0.1:1/v1"}
    config = load_config({}, environ)
    assert config == EngineConfig()
    assert Engines(config).engine().name == "builtin"


def test_a_stored_key_is_not_sent_to_another_endpoint(environ):
    user_settings_path(environ).write_text('llm_url = "https://a.example/v1"\nllm_key = "secret"')
    assert load_config({"llm_url": "https://a.example/v1/"}, environ).llm_key == "secret"
    assert load_config({"llm_url": "https://b.example/v1"}, environ).llm_key is None
    assert "secret" not in repr(load_config({}, environ))


def test_a_stored_folder_is_relative_to_the_file_not_the_workspace(environ):
    path = user_settings_path(environ)
    path.write_text('vagueness_model = "mine"')
    assert load_config({}, environ).vagueness_model == path.parent / "mine"


@pytest.mark.parametrize(
    ("variable", "value", "complaint"),
    [
        ("ENGINE", "gpt", "must be one of auto, builtin, learned, llm"),
        ("DEVICE", "gpu", "must be auto, cpu"),
        ("LEARNED", "maybe", "must be true or false"),
        ("LLM_URL", "localhost:8000", "must look like http"),
        ("LLM_URL", "http://me:secret@localhost/v1", "must look like http"),
        ("LLM_URL", "http://localhost:port/v1", "must look like http"),
        ("LLM_TIMEOUT", "nan", "must be a number of seconds"),
        ("LLM_CONCURRENCY", "0", "must be a whole number"),
    ],
)
def test_a_bad_value_is_named(environ, variable, value, complaint):
    with pytest.raises(ConfigError, match=f"CLARIFYSTL_{variable} {complaint}") as caught:
        load_config({}, environ | {f"CLARIFYSTL_{variable}": value})
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize("content", [b"engine = ", b"\xff\xfe", b'engin = "llm"', b"engine = [1]"])
def test_a_bad_file_is_named(environ, content):
    user_settings_path(environ).write_bytes(content)
    with pytest.raises(ConfigError, match=r"engines\.toml"):
        load_config({}, environ)


def test_the_llm_engine_says_what_it_lacks():
    with pytest.raises(EngineError, match="--llm-url"):
        Engines(EngineConfig(engine="llm")).engine()


def test_the_learned_engine_says_what_it_lacks(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(EngineError, match="the models extra"):
        Engines(EngineConfig(engine="learned")).engine()


@pytest.mark.parametrize(
    ("settings", "absent"),
    [
        ({}, ["torch", "openai", "diskcache", "clarifystl_models.host"]),
        (
            {"CLARIFYSTL_LEARNED": "1", "CLARIFYSTL_LLM_URL": "http://127.0.0.1:1/v1"},
            ["torch", "openai"],
        ),
    ],
)
def test_the_instant_result_loads_nothing_heavy(environ, settings, absent):
    script = """
import sys
from clarifystl_models.engines import Engines, load_config
Engines(load_config()).engine().read_now("The valve shall be open.")
print(*sys.modules)
"""
    clean = {
        name: value for name, value in os.environ.items() if not name.startswith("CLARIFYSTL_")
    }
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], env=clean | environ | settings, text=True
    ).split()
    assert "clarifystl_models.reader" in loaded
    assert not set(absent) & set(loaded)
