"""Hover: the formula, its read-back, the assumptions, the words set aside, and example traces."""

from __future__ import annotations

import re
from functools import partial
from typing import TYPE_CHECKING

from lsprotocol import types

from clarifystl.loop import meaning, offers
from clarifystl.loop.diagnostics import asked
from clarifystl.loop.review import Dossier
from clarifystl.lsp.context import Context
from stl_grammar.printer import to_text

if TYPE_CHECKING:
    from clarifystl.insight.results import Scenario

# Only what could start markup, since some editors show the backslashes.
_MARKUP = re.compile(
    r"[\\`*\[\]~|$]|(?<![^\W_])_|_(?![^\W_])|(?<=\])[(:]|:(?=//)|(?<=www)\.|(?<=\w)@"
    r"|^[#>+=-]",
    re.IGNORECASE,
)
_ORIGINS = {
    "sentence": "",
    "stored": "",
    "person": "written or kept by a person",
    "proposal": "check it, then accept or correct it",
}


def escape(text: str) -> str:
    """Markdown that shows exactly this text: no tag, link or image can come of it."""
    text = re.sub(r"&(?=#?\w+;)", "&amp;", " ".join(text.split()))
    text = _MARKUP.sub(r"\\\g<0>", re.sub(r"<(?=\S)", "&lt;", text))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)


class _Page:
    def __init__(self, markdown: bool) -> None:
        self.markdown = markdown
        self.blocks: list[str] = []

    def _safe(self, text: str) -> str:
        return escape(text) if self.markdown else text

    def text(self, text: str, heading: str = "") -> None:
        if heading:
            heading = f"**{escape(heading)}**" if self.markdown else heading
        self.blocks.append(f"{heading} {self._safe(text)}".strip())

    def items(self, heading: str, items: list[str]) -> None:
        if items:
            self.text("", heading)
            self.blocks.append("\n".join(f"- {self._safe(item)}" for item in items))

    def code(self, text: str, language: str = "text") -> None:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        self.blocks.append(f"{fence}{language}\n{text}\n{fence}" if self.markdown else text)

    def scenario(self, heading: str, story: str, scenario: Scenario) -> None:
        from clarifystl.insight import draw

        self.text(story, heading)
        self.code(draw(scenario["diagram"]))


def _readings(page: _Page, context: Context, dossier: Dossier, offset: int) -> None:
    ambiguities = [f for f in dossier.questions if f.code.startswith("ambiguous") and f.options]
    if not ambiguities:
        return
    at = dossier.text_offset(offset)
    finding = next((f for f in ambiguities if f.span.start <= at <= f.span.end), ambiguities[0])
    for number, option in enumerate(offers.own_options(context.review, dossier, finding), 1):
        page.text(option.label, f"Reading {number}:")
        if option.formula is not None:
            page.code(to_text(option.formula), "stl")
    ask = partial(meaning.trace_question, context.review, dossier, finding, context.cache)
    if trace := context.solved(ask):
        page.scenario("To tell them apart:", trace["question"], trace["scenario"])
        yes, no = (" or ".join(str(n + 1) for n in side) for side in (trace["yes"], trace["no"]))
        page.text(f"If it is, you mean reading {yes}. If not, reading {no}.")


def _examples(page: _Page, context: Context, dossier: Dossier, shown: meaning.Shown) -> None:
    ask = partial(meaning.examples, context.review, dossier, shown.formula, context.cache)
    if found := context.solved(ask):
        for heading, scenario in (("Passes:", found["passing"]), ("Fails:", found["failing"])):
            if scenario:
                page.scenario(heading, scenario["story"], scenario)
        page.items("Undecided:", found["undecided"])


def hover(context: Context, params: types.HoverParams) -> types.Hover | None:
    offset = context.positions.offset(params.position)
    dossier = context.review.at(offset)
    if dossier is None:
        return None
    markdown = context.client.lists("text_document.hover.content_format", types.MarkupKind.Markdown)
    page = _Page(markdown)
    analysis, shown = (
        meaning.shown_reading(context.review, dossier),
        meaning.shown_formula(dossier),
    )
    notes = [dossier.status.replace("-", " ")]
    if shown:
        notes += filter(None, (_ORIGINS[shown.origin], shown.coverage))
    if dossier.stored and dossier.stored.state != "current":
        notes.append(f"its stored formula is {dossier.stored.state}")
    if dossier.interpretation:
        notes.append(f"its interpretation is {dossier.interpretation.state}")
    if dossier.approval:
        notes.append(dossier.approval.summary)
    if dossier.off:
        notes.append("checking off")
    page.text("· " + " · ".join(notes), dossier.requirement.id or "Requirement")
    if shown:
        page.code(to_text(shown.formula), "stl")
        page.text(meaning.in_english(shown.formula, analysis, context.review.glossary))
    if verdict := context.snapshot.document.verdict_of(dossier):
        page.text(verdict.message, "On the log:")
    if dossier.proposal is not None:
        page.items("Parts:", [f"“{words}” is {stl}" for words, stl in meaning.parts(analysis)])
        page.items("Unsure:", meaning.doubts(dossier.analysis))
    if meaning.is_of_the_reading(shown, analysis):
        page.items("Assumed:", meaning.assumptions(analysis))
        page.items("Set aside:", [f"“{words}”" for words in meaning.set_aside(analysis)])
        page.items("Left out:" if shown else "No formula:", meaning.reasons(analysis))
    page.items("To answer:", [asked(finding) for finding in dossier.questions])
    waivers = dossier.requirement.notes.waivers
    page.items("Waived:", [f"“{waiver.phrase}”: {waiver.reason}" for waiver in waivers])
    _readings(page, context, dossier, offset)
    if shown:
        _examples(page, context, dossier, shown)
    kind = types.MarkupKind.Markdown if markdown else types.MarkupKind.PlainText
    return types.Hover(
        contents=types.MarkupContent(kind=kind, value="\n\n".join(page.blocks)),
        range=context.positions.range(dossier.requirement.extent),
    )
