"""Without the setting `cycle`, nothing shows a count of cycles as seconds."""

import re

import pytest

import clarifystl
from clarifystl.formulas.quantities import counted_in
from clarifystl_models.glossary import Glossary
from stl_grammar.parser import parse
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


@pytest.mark.parametrize(
    ("text", "end", "counts"),
    [
        ("The node shall send the sync frame at 10 Hz ± 1 Hz.", "0.11", False),
        ("When a frame is received, the lamp shall be on within T_ack.", "T_ack", False),
        ("When a frame is received, the lamp shall be on within N_ack cycles.", "N_ack", True),
        ("When a frame is received, the lamp shall be on within three control cycles.", "3", True),
    ],
)
def test_a_frame_that_is_sent_is_no_unit_of_time(text, end, counts):
    assert bool(counted_in(parse(f"G(a -> F[0,{end}] b)"), text, Glossary())) == counts
