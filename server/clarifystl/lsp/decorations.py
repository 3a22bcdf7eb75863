"""What is drawn over the text: code lenses, inlay hints and the colours of formulas."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lsprotocol import types

from clarifystl.common import codes
from clarifystl.loop import edits, meaning
from clarifystl.loop.diagnostics import Diagnostic
from clarifystl.loop.review import Dossier
from clarifystl.lsp import steps
from clarifystl.lsp.client import ASK, SHOW_PANEL
from clarifystl.lsp.context import Context
from clarifystl.lsp.diagnostics import other_sides
from clarifystl.output.as_json import stl_of
from clarifystl.output.as_text import plural
from stl_grammar.printer import to_text

LEGEND = types.SemanticTokensLegend(
    token_types=["keyword", "number", "variable", "operator"], token_modifiers=[]
)
# One group for each entry of the legend. It also colours a formula that is half written.
_TOKEN = re.compile(
    r"(\b(?:[GFUWHOS]|rise|fall|abs|true|false|inf|always|eventually|until|since|once|historically"
    r"|not|and|or|implies)\b|[□◇])|(\d+(?:\.\d+)?)|(\w+)|([-<>=!&|+*/¬∧∨→↔≤≥≠]+)"
)


def _state(context: Context, dossier: Dossier, diagnostics: Sequence[Diagnostic]) -> str:
    stored, questions = dossier.stored, dossier.questions
    if dossier.off:
        return "checking off"
    settled = dossier.standing == "done" and dossier.status != "clear"
    words = [] if settled else [dossier.status.replace("-", " ")]
    if dossier.interpretation:
        words.append("interpretation stale" if dossier.has_stale_interpretation else "interpreted")
    if questions:
        words.append(plural(len(questions), "question"))
    elif dossier.status in ("vague", "ambiguous"):
        words.append("waived" if dossier.requirement.notes.waivers else "no formula")
    if stored and stored.state != "current":
        words.append(f"formula {stored.state}")
    elif stored and stored.by_person:
        words.append("accepted" if stored.formula == dossier.analysis.proposal else "own formula")
    elif stored:
        words.append("formula stored")
    if dossier.approval:
        words.append("approved" if dossier.is_approved else "approval lapsed")
    # "clear" alone would read as "fine" above a requirement that conflicts with another.
    errors = {diagnostic.code for diagnostic in diagnostics if diagnostic.severity == "error"}
    words += sorted(errors - {codes.INVALID_FORMULA})
    if (shown := meaning.shown_formula(dossier)) and shown.coverage:
        words.append(shown.coverage)
    if verdict := context.snapshot.document.verdict_of(dossier):
        words.append(f"log: {verdict.brief}")
        words += [plural(len(verdict.notes), "note")] if verdict.notes else []
    return " · ".join(words)


def _state_command(context: Context, dossier: Dossier, title: str) -> types.Command:
    commands = context.client.commands
    finding = next(iter(dossier.questions), None)
    if finding and ASK in commands:
        argument = context.reference(dossier, finding)
        return types.Command(title=title, command=ASK, arguments=[argument])
    if finding and context.client.can("workspace.apply_edit"):
        return steps.command(title, steps.step(context, "openLine", dossier, finding))
    if SHOW_PANEL in commands:
        return types.Command(title=title, command=SHOW_PANEL, arguments=[context.place(dossier)])
    return steps.command(title, steps.step(context, "describe", dossier))


def code_lenses(context: Context, _: types.CodeLensParams) -> list[types.CodeLens]:
    lenses = []
    mirrored = other_sides(context.review)
    for dossier in context.read_all() if context.options.code_lens else ():
        if dossier.status == "not-temporal" and not dossier.stored:
            continue
        start = dossier.requirement.span.start
        where = context.positions.range((start, start))
        diagnostics = [*dossier.diagnostics, *mirrored.get(dossier.requirement, ())]
        state = _state_command(context, dossier, _state(context, dossier, diagnostics))
        lenses.append(types.CodeLens(range=where, command=state))
        if dossier.standing == "proposed" and context.client.can("workspace.apply_edit"):
            accept = steps.command(
                "Accept", steps.step(context, "accept", dossier, stl=stl_of(dossier.proposal))
            )
            lenses.append(types.CodeLens(range=where, command=accept))
        if edits.formula_to_insert(dossier) and context.client.can("workspace.apply_edit"):
            title = "Update STL" if dossier.stored else "Insert STL"
            insert = steps.command(title, steps.step(context, "insert", dossier))
            lenses.append(types.CodeLens(range=where, command=insert))
    return lenses


def inlay_hints(context: Context, params: types.InlayHintParams) -> list[types.InlayHint]:
    hints = []
    start, end = context.positions.span(params.range)
    for dossier in context.review.within(start, end) if context.options.inlay_hints else ():
        context.job.raise_if_cancelled()
        shown = meaning.shown_formula(dossier)
        # After the English that it was read from, but not inside an interpretation's line.
        at = (
            dossier.requirement.extent.end
            if dossier.interpretation
            else dossier.requirement.span.end
        )
        if dossier.stored or dossier.off or shown is None or not start <= at <= end:
            continue
        label = to_text(shown.formula) + (f" ({shown.coverage})" if shown.coverage else "")
        hints.append(
            types.InlayHint(
                position=context.positions.position(at),
                label=f"proposed: {label}" if shown.origin == "proposal" else label,
                tooltip=meaning.in_english(
                    shown.formula, dossier.analysis, context.review.glossary
                ),
                padding_left=True,
            )
        )
    return hints


def semantic_tokens(context: Context, _: types.SemanticTokensParams) -> types.SemanticTokens:
    document, positions = context.review.document, context.positions
    bodies = (r.formula_span for r in document.requirements if r.stored)
    data: list[int] = []
    last_line = last_start = 0
    for body in sorted(filter(None, bodies)):
        for token in _TOKEN.finditer(document.source, *body):
            line, start = positions.pair(token.start())
            length = positions.pair(token.end())[1] - start
            step = start - last_start if line == last_line else start
            data += [line - last_line, step, length, (token.lastindex or 1) - 1, 0]
            last_line, last_start = line, start
    return types.SemanticTokens(data=data)
