"""Without the setting `cycle`, nothing shows a count of cycles as seconds."""

import re

import clarifystl
from tests.server.support import run

ON = "When the button is pressed, the lamp shall be on in the next cycle."
OFF = "When the door is open, the lamp shall be off in the next cycle."
SECONDS = re.compile(r"\d s\b|\(s\)")


def test_an_example_counts_cycles():
    failing = clarifystl.examples(ON).failing
    assert "From cycle" in failing.story
    assert "time (cycles)" in failing.diagram
    assert not SECONDS.search(failing.story + failing.diagram)
    assert SECONDS.search(
        clarifystl.examples(ON.replace("in the next cycle", "within 1 s")).failing.story
    )


def test_a_conflict_counts_cycles(tmp_path):
    spec = tmp_path / "spec.md"
    spec.write_text(f"A-1: {ON}\n\nA-2: {OFF}\n", "utf-8")
    (conflict,) = clarifystl.check(spec)[1].findings
    assert "exactly 1 cycle after" in conflict.question
    assert not SECONDS.search(conflict.question)


def test_a_monitor_file_has_one_clock(tmp_path):
    spec = tmp_path / "spec.md"
    spec.write_text(f"A-1: {ON}\n\nA-2: The speed shall not exceed 5.\n", "utf-8")
    assert "eventually[1,1]" in run("export", spec, "--to", "rtamt").out
    spec.write_text(
        f"A-1: {ON}\n\nA-2: {OFF.replace('in the next cycle', 'within 2 s')}\n", "utf-8"
    )
    exported = run("export", spec, "--to", "rtamt")
    assert "NOT EXPORTED: A-1: its windows count cycle" in exported.out
    assert "eventually[0,2]" in exported.out
    (tmp_path / "clarifystl.toml").write_text('cycle = "10 ms"', "utf-8")
    assert "eventually[0.01,0.01]" in run("export", spec, "--to", "rtamt").out
