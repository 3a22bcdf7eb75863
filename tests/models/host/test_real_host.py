"""The shipped models in a real host. The base models come from the hub."""

from dataclasses import replace
from importlib.util import find_spec

import psutil
import pytest

from clarifystl_models.engines import EngineConfig, Engines, Job, Request

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("peft"), reason="needs the models extra"),
]

VAGUE = [f"When sensor {number} trips, the pump shall stop soon." for number in range(200)]
CLEAR = "The speed shall not exceed 120 km/h."


def test_a_real_model_survives_a_kill_and_a_second_run_needs_no_host(tmp_path):
    config = EngineConfig("learned", device="cpu", cache_dir=tmp_path)
    requests = [Request(text) for text in (*VAGUE, CLEAR)]
    notices, killed, activities = [], [], set()
    with Engines(config, notices.append) as engines:
        host = engines.backends.learned_host

        def kill_after_the_first_batch(message, done):
            activities.add(message)
            if done and not killed:
                killed.append((host.pid, done))
                psutil.Process(host.pid).kill()

        job = Job(progress=kill_after_the_first_batch)
        analyses = engines.engine().read_many(requests, job)
        ((pid, done),) = killed
        assert done < 1
        assert host.pid not in (pid, None)
    assert not job.failed
    assert len(notices) == 1
    assert "host stopped" in notices[0]
    assert {"Loading the vagueness model", "Running the translator model"} <= activities
    for analysis in analyses[:-1]:
        finding = analysis.findings[0]
        assert (finding.code, finding.engine) == ("vague-temporal", "learned")
    assert analyses[-1].status in ("proposed", "unread")

    with Engines(replace(config, python=str(tmp_path / "no-python"))) as engines:
        assert engines.engine().read_many(requests) == analyses


def test_a_missing_model_gives_one_message_and_the_built_in_result(tmp_path):
    notices = []
    config = EngineConfig("learned", vagueness_model=tmp_path / "gone", cache=False)
    with Engines(config, notices.append) as engines:
        engine = engines.engine()
        for text in (CLEAR, VAGUE[0]):
            job = Job()
            assert engine.read(text, job=job) == engine.read_now(text)
            assert job.failed
    assert len(notices) == 1
    assert "gone" in notices[0]
