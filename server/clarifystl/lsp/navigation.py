"""Finding one's way: the outline, completion of the glossary's names, and go to definition."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from lsprotocol import types

from clarifystl.documents import read_text
from clarifystl.lsp.context import Context
from clarifystl_models.analysis import Span
from clarifystl_models.glossary import Glossary
from stl_grammar.printer import number_text

_LONGEST_NAME = 60
_KINDS = {
    "signals": types.CompletionItemKind.Variable,
    "constants": types.CompletionItemKind.Constant,
    "terms": types.CompletionItemKind.Text,
}


class _Entry(NamedTuple):
    table: str
    name: str
    aliases: tuple[str, ...]
    detail: str


def _entries(glossary: Glossary) -> Iterator[_Entry]:
    for signal in glossary.signals:
        limits = signal.range and " to ".join(map(number_text, signal.range))
        facts = filter(None, (signal.type, limits, signal.unit, ", ".join(signal.values)))
        yield _Entry("signals", signal.name, signal.aliases, " · ".join(facts))
    for constant in glossary.constants:
        quantity = f"{number_text(constant.value)} {constant.unit or ''}".rstrip()
        yield _Entry("constants", constant.name, constant.aliases, quantity)
    for term in glossary.terms:
        yield _Entry("terms", term.term, (), term.meaning)


def symbols(
    context: Context, _: types.DocumentSymbolParams
) -> list[types.DocumentSymbol] | list[types.SymbolInformation]:
    found = []
    for requirement in context.review.document.requirements:
        words = " ".join((requirement.title or requirement.text).split())
        words = words if len(words) <= _LONGEST_NAME else words[: _LONGEST_NAME - 1] + "…"
        found.append(
            types.DocumentSymbol(
                name=requirement.id or words or f"line {requirement.line}",
                detail=words if requirement.id else None,
                kind=types.SymbolKind.Property,
                range=context.positions.range(requirement.extent),
                selection_range=context.positions.range(requirement.span),
            )
        )
    if context.client.can("text_document.document_symbol.hierarchical_document_symbol_support"):
        return found
    return [
        types.SymbolInformation(
            name=symbol.name, kind=symbol.kind, location=types.Location(context.uri, symbol.range)
        )
        for symbol in found
    ]


def completions(context: Context, params: types.CompletionParams) -> list[types.CompletionItem]:
    review, offset = context.review, context.positions.offset(params.position)
    if not review.document.requirements:
        return []
    dossier = review.at(offset)
    body = dossier.requirement.formula_span if dossier else None
    in_formula = body is not None and body.start <= offset <= body.end
    items = {}
    if dossier and in_formula:
        for use in dossier.analysis.signals:
            items[use.name] = types.CompletionItem(label=use.name, kind=_KINDS["signals"])
    for table, name, aliases, detail in _entries(review.glossary):
        if table != "terms" or not in_formula:
            items[name] = types.CompletionItem(label=name, kind=_KINDS[table], detail=detail)
        for alias in () if in_formula else aliases:
            described = f"{name} · {detail}"
            items[alias] = types.CompletionItem(label=alias, kind=_KINDS[table], detail=described)
    return list(items.values())


def _mentions(words: str) -> re.Pattern[str]:
    spaced = r"[\s_]+".join(map(re.escape, re.split(r"[\s_]+", words)))
    return re.compile(rf"(?<!\w){spaced}(?!\w)", re.IGNORECASE)


def _entry_at(context: Context, offset: int) -> _Entry | None:
    """The longest name or alias under the cursor, or else the signal that the words became."""
    review = context.review
    entries = list(_entries(review.glossary))
    dossier = review.at(offset)
    start, end = (
        dossier.requirement.extent if dossier else context.positions.whole_lines(offset, offset)
    )
    written = [
        (len(match[0]), entry)
        for entry in entries
        for words in (entry.name, *entry.aliases)
        for match in _mentions(words).finditer(review.document.source, start, end)
        if match.start() <= offset <= match.end()
    ]
    if written:
        return max(written)[1]
    if dossier is None:
        return None
    first, last = dossier.span_of(Span(0, len(dossier.text)))
    if not first <= offset <= last:
        return None
    at = dossier.text_offset(offset)
    names = {use.name for use in dossier.analysis.signals if use.span.start <= at <= use.span.end}
    return next((entry for entry in entries if entry.name in names), None)


def definition(context: Context, params: types.DefinitionParams) -> types.Location | None:
    from clarifystl.settings.places import line_of_entry

    review = context.review
    entry = _entry_at(context, context.positions.offset(params.position))
    if entry is None:
        return None
    file = review.settings.path
    if file and entry in _entries(review.settings.glossary):
        start = types.Position(line_of_entry(read_text(file), entry.table, entry.name) - 1, 0)
        return types.Location(file.as_uri(), types.Range(start, start))
    # The document defines it itself, at its first mention outside any requirement.
    mentions = _mentions(entry.name).finditer(review.document.source)
    span = next((match.span() for match in mentions if not review.at(match.start())), None)
    return types.Location(context.uri, context.positions.range(span)) if span else None
