"""Seeded fuzzing. Set FUZZ_EXAMPLES for a longer run."""

import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from clarifystl.documents import DocumentError, Notes, apply_edits, parse
from tests.server.documents.support import (
    AWKWARD,
    FORMULA,
    SAMPLES,
    docutils_messages,
    found,
    noted,
)

fuzz = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", "60")),
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
DEBRIS = st.sampled_from([*"\n\r\t *_`|\\\"',;:<>[]()#-+=~&.é🙂", "\n\n", "\r\n", "   ", "- ", "STL: ", "STL waiver (", " shall ", "REQ-9: ", ".. ", "::", "```", "<<<", ">>>", "&amp;", "<br>"])  # fmt: skip
WORDS = st.sampled_from(["within", "5", "0.5", "ms", "x_1", "<", "a,", '"on"', "|e|", "2*k", "&", "°C", "(or", "so)", "🙂"])  # fmt: skip


@st.composite
def damaged(draw, source):
    for _ in range(draw(st.integers(1, 6))):
        start = draw(st.integers(0, len(source)))
        debris = "".join(draw(st.lists(DEBRIS, max_size=4)))
        source = source[:start] + debris + source[start + draw(st.integers(0, 12)) :]
    return source


@pytest.mark.parametrize("format", SAMPLES)
@fuzz
@given(data=st.data())
def test_a_damaged_document_is_read_or_refused_and_never_crashes(format, data):
    source = data.draw(
        damaged(
            data.draw(st.sampled_from([SAMPLES[format], noted(SAMPLES[format], AWKWARD, format)]))
        )
    )
    try:
        document = parse(source, format)
        requirements = [r for r in document.requirements if r.text]
        for requirement in requirements:
            assert 0 <= requirement.extent.start <= requirement.extent.end <= len(source)
            assert document.rewrite(requirement, requirement.text) == []
            apply_edits(source, document.rewrite(requirement, f"If so, {requirement.text[3:]} now"))
        parse(apply_edits(source, document.set_notes((r, FORMULA) for r in requirements)), format)
    except DocumentError as error:
        assert "line" in str(error)


@pytest.mark.parametrize("format", SAMPLES)
@fuzz
@given(data=st.data())
def test_a_rewrite_lands_where_it_should(format, data):
    document = parse(SAMPLES[format], format)
    requirement = data.draw(st.sampled_from(document.requirements))
    first_line, newline, items = requirement.text.partition(":\n")
    words = first_line.split(" ")
    for _ in range(data.draw(st.integers(1, 3))):
        start = data.draw(st.integers(1, len(words)))
        words[start : start + data.draw(st.integers(0, 2))] = data.draw(st.lists(WORDS, max_size=3))
    if "shall" not in words:
        words.insert(1, "shall")
    text = " ".join(words) + newline + items
    result = apply_edits(document.source, document.rewrite(requirement, text))
    assert found(result, format) == [
        (r.id, text if r is requirement else r.text) for r in document.requirements
    ]
    assert format != "rst" or docutils_messages(result) == []


PIECES = st.sampled_from(["The pump shall stop.", "R-1: It beeps", "**R-2**", "When hot:", "It shall do these:", "R-3: When cold:", "- a thing", "- The fan shall run.", "  - a part", "  - It shall be quiet.", "- R-4: It shall:", "1. The lamp shall light.", "Some prose.", "Rationale: why not.", "## R-5 Title", "## Title", "  indented words"])  # fmt: skip


@pytest.mark.parametrize("format", ["markdown", "rst", "text"])
@fuzz
@given(
    pieces=st.lists(st.tuples(PIECES, st.sampled_from(["\n", "\n\n"])), max_size=7), data=st.data()
)
def test_a_note_stays_with_its_requirement_in_any_outline(format, pieces, data):
    source = "".join(piece + gap for piece, gap in pieces)
    document = parse(source, format)
    wanted = [
        (r, data.draw(st.sampled_from([Notes(), FORMULA, AWKWARD]))) for r in document.requirements
    ]
    result = apply_edits(source, document.set_notes(wanted))
    assert [(r.id, r.text, r.lead_in, r.notes) for r in parse(result, format).requirements] == [
        (r.id, r.text, r.lead_in, notes) for r, notes in wanted
    ]
    assert noted(result, Notes(), format) == source
