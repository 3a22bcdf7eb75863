"""What counts as a requirement, and what its text is."""

from fractions import Fraction

import pytest

from clarifystl.documents import parse
from clarifystl_models.glossary import Definition, NamedValue
from tests.server.documents.support import AWKWARD, SAMPLES, found, noted, texts

STOP = "The pump shall stop."
PROSE = ["markdown", "rst", "text"]


@pytest.mark.parametrize(
    ("format", "count"), [("markdown", 11), ("rst", 15), ("text", 5), ("csv", 4), ("strictdoc", 2)]
)
def test_each_sample_requirement_is_found_under_its_id_and_line(format, count):
    source = SAMPLES[format]
    requirements = parse(source, format).requirements
    assert [r.id for r in requirements] == [f"REQ-{n}" for n in range(1, count + 1)]
    assert [r.line for r in requirements] == [
        source.count("\n", 0, r.span.start) + 1 for r in requirements
    ]


@pytest.mark.parametrize("format", SAMPLES)
def test_line_ends_and_trailing_spaces_change_nothing(format):
    expected = found(SAMPLES[format], format)
    assert format == "strictdoc" or any(text.endswith(" stop the motor") for _, text in expected)
    for line_end in ("\r\n", "\r", " \n"):
        assert found(SAMPLES[format].replace("\n", line_end), format) == expected


@pytest.mark.parametrize("label", ["REQ-1: ", "REQ-1 ", "[REQ-1] ", "(REQ-1) ", "**REQ-1** ", "**REQ-1:** ", "**REQ-1**: ", "**[REQ-1]** ", "`REQ-1` ", "REQ-1 – ", "REQ-1. ", "REQ-1\t", "- REQ-1: ", "1. **REQ-1** ", "- [ ] REQ-1: ", "REQ-1 (Stop): ", "**REQ-1: Stop.** ", "REQ-1: Stop\n", "REQ-1\n", "**REQ-1**\n\n", "## REQ-1 Stop\n\n", "## 4.1 REQ-1 Stop\n| Attribute | Value |\n|-|-|\n| Priority | High |\n\n", "## REQ-1\n**Priority:** High\n**Description:** ", '<a id="r1"></a>REQ-1: '])  # fmt: skip
def test_an_id_is_not_part_of_the_text(label):
    assert found(label + STOP) == [("REQ-1", STOP)]


@pytest.mark.parametrize("text", ["K1 shall open.", "K1 SHALL open.", "CO2 levels shall stay low.", "RS-232 Port A shall idle.", "ISO 26262 shall apply.", "PT-101 pressure shall stay below 5 bar.", "2.5 V shall be the limit.", "When the license expires, the app shall stop."])  # fmt: skip
def test_a_name_is_not_an_id(text):
    assert found(text) == [(None, text)]


@pytest.mark.parametrize("format", PROSE)
def test_text_under_an_id_needs_no_modal(format):
    assert found("SW-5: GUI displays an alarm\n\nJust prose.", format) == [
        ("SW-5", "GUI displays an alarm")
    ]


@pytest.mark.parametrize("format", PROSE)
def test_a_wrapped_line_may_begin_like_a_list_or_an_id(format):
    source = "The speed shall stay below\n20. It shall follow\nREQ-7 Annex A.\n"
    assert texts(source, format) == [
        "The speed shall stay below 20. It shall follow REQ-7 Annex A."
    ]


def test_plain_text_may_have_a_requirement_on_each_line():
    source = f"{STOP}\nThe fan shall run.\nIt shall be quiet.\n"
    assert texts(source, "text") == [STOP, "The fan shall run. It shall be quiet."]


@pytest.mark.parametrize("source", [f"# {STOP}", f"{STOP}\n===", f"```\n{STOP}\n```", f"````\n```\n{STOP}\n````", f"- ```\n  {STOP}\n  ```", f"Code:\n\n    {STOP}", f"<!--\n{STOP}\n-->", f"---\ntitle: {STOP}\n---", f"~~{STOP}~~", "Should the pump stop?", "You should read this first.", "We will add tests.", "The pump will be blue.", 'The key words "MUST" and "SHALL" are to be read as in RFC 2119.', "Each requirement shall be verified.", "Rationale: the pump must not overheat."])  # fmt: skip
def test_markdown_that_requires_nothing(source):
    assert found(source) == []


@pytest.mark.parametrize("source", [f"{STOP}\n{'=' * 20}", f"Code::\n\n   {STOP}", f".. code-block:: c\n\n   {STOP}", f".. {STOP}", f".. test:: T\n   :id: TEST_1\n\n   {STOP}"])  # fmt: skip
def test_rst_that_requires_nothing(source):
    assert found(source, "rst") == []


def test_beside_ids_a_must_counts_when_it_is_listed_or_measured():
    source = f"R-1: {STOP}\n\nIt must be said.\n\nIt must beep within 1 s.\n\n- It must log.\n"
    assert texts(source) == [STOP, "It must beep within 1 s.", "It must log."]


def test_a_readme_gives_only_what_shall_be():
    casual = "The build should finish within 5 minutes.\n\nThe path must be absolute.\n\nABC-12: Fix a typo\n\n"
    assert texts(casual + STOP, name="README.md") == [STOP]
    assert texts("# Tool\n## Installation\n" + casual) == []
    assert len(texts(casual[:-21], name="pump.md")) == 2
    assert (
        len(
            texts(
                "# Tool\n## Requirements\nPython must be installed.\n\nIt must stop within 1 s.",
                name="README.md",
            )
        )
        == 1
    )
    assert texts(STOP, "text", "LICENSE.txt") == []


@pytest.mark.parametrize(
    ("format", "source", "text"),
    [
        (
            "markdown",
            "The **pump** shall _not_ exceed `T_max` ([why](a_(b).md)).",
            "The pump shall not exceed T_max (why).",
        ),
        (
            "markdown",
            "x_1 and x_2 shall be &lt;&nbsp;2*a*b, \\*never\\* 10<sup>3</sup>.[^1]",
            "x_1 and x_2 shall be < 2*a*b, *never* 10^3.",
        ),
        (
            "markdown",
            "It shall wait ~~5 s~~ <b>2 s</b> for <PLATFORM_DEFINED> a[1][2].",
            "It shall wait 2 s for <PLATFORM_DEFINED> a[1][2].",
        ),
        ("markdown", "It shall ***stop\nnow***  \nin 5\u00a0s.", "It shall stop now in 5 s."),
        ("markdown", "The speed shall be\n> 5 km/h.", "The speed shall be > 5 km/h."),
        ("markdown", "- The speed shall be\n  > 5 km/h.", "The speed shall be > 5 km/h."),
        ("markdown", "> The speed shall be\n> low.", "The speed shall be low."),
        (
            "rst",
            "The |PRODUCT| shall keep :term:`speed <v>` below ``v_max`` [1]_ and |e| < 2 * 3.",
            "The PRODUCT shall keep speed below v_max and |e| < 2 * 3.",
        ),
        ("rst", "It shall be 10\\ :sup:`3` **m**.", "It shall be 10^3 m."),
        ("text", "The cafe\u0301 shall o\u00adpen.", "The café shall open."),
        ("text", "It SHALL be “*on*” at −5 °C 🙂.", "It SHALL be “*on*” at −5 °C 🙂."),
    ],
)
def test_markup_does_not_reach_the_text(format, source, text):
    assert texts(source, format) == [text]


def test_a_span_of_the_text_maps_to_its_words_in_the_source():
    source = "🙂\r\n\r\n- It **shall** stop &amp;\r\n  very *soon*.\r\n"
    [requirement] = parse(source, "markdown").requirements
    start = requirement.text.index("soon")
    assert source[slice(*requirement.source_span(start, start + 4))] == "soon"
    assert requirement.text_offset(source.index("soon")) == start


@pytest.mark.parametrize("format", PROSE)
class TestLists:
    def test_items_without_modals_complete_their_lead_in(self, format):
        source = "On a fault the unit shall:\n\na) stop\nb) log it,\n   at once\n\nProse.\n"
        assert texts(source, format) == ["On a fault the unit shall:\na) stop\nb) log it, at once"]

    def test_items_with_modals_inherit_a_condition(self, format):
        source = f"While in flight:\n\n- {STOP}\n- When the gear is down:\n\n  - The lamp shall light.\n\n- The fan shall run.\n\nThe horn shall sound.\n"
        assert [r.lead_in for r in parse(source, format).requirements] == [
            "While in flight:",
            "While in flight: When the gear is down:",
            "While in flight:",
            "",
        ]

    def test_a_lead_in_that_only_announces_is_dropped(self, format):
        [requirement] = parse(
            f"The unit shall meet the following:\n\n- {STOP}\n", format
        ).requirements
        assert (requirement.text, requirement.lead_in) == (STOP, "")

    def test_a_lead_in_with_an_id_keeps_its_items(self, format):
        assert found(f"REQ-1: When idle:\n\n- {STOP}\n", format) == [
            ("REQ-1", f"When idle:\n- {STOP}")
        ]


def test_directives_of_sphinx_needs_and_items():
    source = (
        f"Pump\n----\n\n.. req:: Stop\n   :id: R_1\n   :tags: a,\n      b\n\n   {STOP}\n\n   It is quiet.\n\n"
        "   .. spec:: Inner\n      :id: S_1\n\n      Uses a relay.\n\n"
        ".. item:: I-1 Fan\n   :fulfills:\n\nThe fan runs\n\nProse.\n\n.. req:: Empty\n   :id: R_2\n\nProse.\n"
    )
    assert [(r.id, r.title, r.section, r.text) for r in parse(source, "rst").requirements] == [
        ("R_1", "Stop", "Pump", f"{STOP}\nIt is quiet."),
        ("S_1", "Inner", "Pump", "Uses a relay."),
        ("I-1", "Fan", "Pump", "The fan runs"),
        ("R_2", "Empty", "Pump", ""),
    ]


@pytest.mark.parametrize(
    ("format", "source"),
    [
        ("rst", f".. req:: {STOP}\n   :id: R_1\n\nProse.\n"),
        (
            "markdown",
            f"```{{req}} Stop\n:id: R_1\n\n{STOP}\n```\n\nProse.\n\n```\nIt shall be code.\n```\n",
        ),
    ],
)
def test_a_need_may_be_its_title_or_be_written_in_myst(format, source):
    [requirement] = parse(noted(source, AWKWARD, format), format).requirements
    assert (requirement.id, requirement.text, requirement.notes) == ("R_1", STOP, AWKWARD)


def test_a_condition_in_its_own_column_is_a_lead_in():
    source = f"ID,Mode,Condition,Requirement\nR1,Service,the lid is open,{STOP}\nR2,All,While idle,{STOP}\nR3,-,,{STOP}\n"
    assert [r.lead_in for r in parse(source, "csv").requirements] == [
        "In Service mode: When the lid is open:",
        "While idle:",
        "",
    ]


def test_lines_are_taken_as_they_stand():
    requirements = parse("REQ-1: *a*\r\n\r\n  # b \rSTL: c", "lines").requirements
    assert [(r.line, r.id, r.text) for r in requirements] == [
        (1, None, "REQ-1: *a*"),
        (3, None, "# b"),
        (4, None, "STL: c"),
    ]


def test_constants_and_terms_that_a_document_defines():
    document = parse(
        "| Name | Value | Unit |\n|-|-|-|\n| `V_max` | 4.2 | V |\n| T_min | −5 °C | |\n| N | 1,500 | - |\n| Twice | 1 | s |\n| Twice | 2 | s |\n\n"
        'T_wait = 200 ms\n\n"Promptly" means within 1 s.\n\nWeight: 5 kg\n\n## Definitions\n\n'
        "- **Overheated**: temp > 110 °C\n- **Pump**: the 2nd thing that moves water\n",
        "markdown",
    )
    assert document.constants == (
        NamedValue("V_max", Fraction("4.2"), "V"),
        NamedValue("T_min", Fraction(-5), "°C"),
        NamedValue("N", Fraction(1500)),
        NamedValue("T_wait", Fraction(200), "ms"),
    )
    assert document.terms == (
        Definition("Promptly", "within 1 s"),
        Definition("Overheated", "temp > 110 °C"),
    )
    assert document.requirements == []


@pytest.mark.parametrize(
    "text",
    [
        "The mean time between failures shall be at least 150 h.",
        "The rolling mean of the current shall be below 5 A.",
        "A means of escape shall open within 5 s.",
    ],
)
def test_a_mean_that_is_a_noun_defines_nothing(text):
    document = parse(f"{text}\n", "markdown")
    assert (document.terms, len(document.requirements)) == ((), 1)


def test_rst_defines_by_substitution_and_glossary():
    document = parse(
        ".. |T_MAX| replace:: 90 °C\n\n.. glossary::\n\n   low battery\n      charge below 10 %\n",
        "rst",
    )
    assert document.constants == (NamedValue("T_MAX", Fraction(90), "°C"),)
    assert document.terms == (Definition("low battery", "charge below 10 %"),)


def test_a_number_that_reads_two_ways_defines_nothing():
    document = parse("P_max = 2,5 bar\n\nT_wait = 1,500 ms\n", "text")
    assert document.decimal_commas
    assert document.constants == (NamedValue("P_max", Fraction("2.5"), "bar"),)


@pytest.mark.parametrize("text", ["It shall wait 1,500 ms.", "Pins 1,2 and 3 shall be low.", "It shall be in [0,5] V.", "It shall use pins 1,2,3 only."])  # fmt: skip
def test_other_commas_are_not_decimal(text):
    assert not parse(text, "text").decimal_commas
