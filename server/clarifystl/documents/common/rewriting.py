"""Turns a rewritten requirement into the smallest edits of its source."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from clarifystl.documents.common.markup import Change, Markup
from clarifystl.documents.model import Edit, Requirement, apply_edits
from clarifystl_models.analysis import Span

_TOKEN = re.compile(r"\w+(?:[.,]\d+)*|\s+|.")
_COMMENT = re.compile(r" ?<!--.*?-->", re.DOTALL)
_OPENERS = "*_`["


def rewrite(
    source: str, requirement: Requirement, text: str, markup: Markup, end: int | None = None
) -> list[Edit]:
    """`end` is where the markup that follows the last word ends."""
    span = requirement.span
    start = span.start
    while start and source[start - 1] in _OPENERS:
        start -= 1
    bounds = Span(start, span.end if end is None else end)
    changes = list(_changed_words(requirement.text, text))

    def unescaped(words: str) -> str:
        return markup.protect(words).replace("\n", markup.line_break)

    def escaped(words: str) -> str:
        return unescaped(markup.escape(words))

    def reads_as(edits: list[Edit], wanted: str) -> bool:
        local = [Edit(edit.start - start, edit.end - start, edit.text) for edit in edits]
        return markup.plain(apply_edits(source[start : bounds.end], local)).text.split() == (
            wanted.split()
        )

    careful = list(_edits(requirement, changes, bounds, escaped))
    if not changes or not reads_as([], requirement.text):
        return [_keeping_comments(source, edit) for edit in careful]
    # Markup can hide an edit or be emptied by it, so take the first form that reads back right.
    candidates = [careful, list(_edits_with_markup(requirement, changes, bounds, escaped))]
    if not markup.always_escape:
        candidates.insert(0, list(_edits(requirement, changes, bounds, unescaped)))
    if "\n" not in text:
        candidates.append([Edit(*bounds, escaped(text))])
    candidates = [[_keeping_comments(source, edit) for edit in edits] for edits in candidates]
    fallback = [_keeping_comments(source, edit) for edit in careful]
    return next((edits for edits in candidates if reads_as(edits, text)), fallback)


def _keeping_comments(source: str, edit: Edit) -> Edit:
    comments = "".join(_COMMENT.findall(source, edit.start, edit.end))
    return edit._replace(text=edit.text + comments)


def word_edits(requirement: Requirement, text: str) -> list[Edit]:
    """For a source with no markup, whose own quoting the caller sees to."""
    changes = list(_changed_words(requirement.text, text))
    return list(_edits(requirement, changes, requirement.span, str))


def _changed_words(old: str, new: str) -> Iterator[Change]:
    from difflib import SequenceMatcher

    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    shortest = min(len(before), len(after))
    head = next((i for i in range(shortest) if before[i] != after[i]), shortest)
    tail = next((i for i in range(shortest - head) if before[~i] != after[~i]), shortest - head)
    position = sum(map(len, before[:head]))
    before, after = before[head : len(before) - tail], after[head : len(after) - tail]
    matcher = SequenceMatcher(str.isspace, before, after, autojunk=len(before) > 1000)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        length = sum(map(len, before[old_start:old_end]))
        if tag != "equal":
            yield position, position + length, "".join(after[new_start:new_end])
        position += length


def _edits(
    requirement: Requirement, changes: list[Change], bounds: Span, escape: Callable[[str], str]
) -> Iterator[Edit]:
    """Edits of the words alone, which leave all markup standing."""
    for start, end, words in changes:
        if start == end:
            outer = _with_markup(requirement, start, end, bounds)
            # New words go outside the markup of their neighbours.
            follows = requirement.text[start - 1 : start].strip()
            position = outer.end if follows else outer.start
            yield Edit(position, position, escape(words))
            continue
        spans: list[list[int]] = []
        for _, _, first, last in requirement.mapped.pieces(start, end):
            if spans and spans[-1][1] >= first:
                spans[-1][1] = last
            else:
                spans.append([first, last])
        for index, (first, last) in enumerate(spans):
            text = "" if index else escape(words)
            yield Edit(requirement.base + first, requirement.base + last, text)


def _edits_with_markup(
    requirement: Requirement, changes: list[Change], bounds: Span, escape: Callable[[str], str]
) -> Iterator[Edit]:
    """Edits that take the markup round the changed words away with them."""
    for start, end, words in changes:
        yield Edit(*_with_markup(requirement, start, end, bounds), escape(words))


def _with_markup(requirement: Requirement, start: int, end: int, bounds: Span) -> Span:
    first = requirement.source_span(start - 1, start).end if start else bounds.start
    at_end = end == len(requirement.text)
    last = bounds.end if at_end else requirement.source_span(end, end + 1).start
    return Span(first, max(first, last))
