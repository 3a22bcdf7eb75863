"""Diagnostics that are ready long before those of the whole document, which always follow.

Each function gives None where it has nothing to offer. The whole document's check reports errors.
"""

from __future__ import annotations

from bisect import bisect_left
from contextlib import suppress
from dataclasses import replace

from clarifystl.common.errors import UserError
from clarifystl.documents import Requirement
from clarifystl.loop.analyst import request_for
from clarifystl.loop.review import Dossier
from clarifystl.lsp.context import Context, Json
from clarifystl.lsp.diagnostics import marks_of, unchecked_from
from clarifystl.lsp.reading import read_ahead
from clarifystl.lsp.snapshot import Mark, Marked

FIRST = 50  # requirements that are shown before the rest is read
SOME = 200  # requirements; a smaller document is checked whole between two keystrokes
MANY = 1000  # requirements to read; fewer are reported at once
LONG = 200_000  # characters; a shorter document is parsed in no time
_HEAD = 50_000  # characters


def at_once(context: Context) -> list[Json] | None:
    """From a part of the text: the requirement that was typed in, or a long document's head."""
    with suppress(UserError):
        if last := context.snapshot.document.last_marked:
            return _after_edit(context, last)
        if len(context.snapshot.text) > LONG:
            return context.snapshot.before_parsing(context.job, lambda: _of_head(context))
    return None


def so_far(context: Context) -> list[Json] | None:
    """Of the requirements that have been read, while many have not."""
    with suppress(UserError):
        review = context.review
        if len(review.requirements) > MANY and len(_by_state(context)[1]) > MANY:
            marks = _of_first_and_known(context)
            context.snapshot.document.last_marked = Marked(review, marks)
            return [mark.sent for mark in marks]
    return None


def _by_state(context: Context) -> tuple[list[Dossier], list[Dossier]]:
    """Those that are read, and those that are not."""
    known: list[Dossier] = []
    unknown: list[Dossier] = []
    for dossier in context.review.requirements:
        knows = context.review.analyst.knows(request_for(dossier.requirement))
        (known if knows else unknown).append(dossier)
    return known, unknown


def _read(context: Context, dossiers: list[Dossier]) -> None:
    requirements = [dossier.requirement for dossier in dossiers]
    read_ahead(context.review.analyst, requirements, context.cache, context.job)


def _of_first_and_known(context: Context) -> list[Mark]:
    _read(context, context.review.requirements[:FIRST])
    known, unknown = _by_state(context)
    rest = [unchecked_from(context, dossier.requirement) for dossier in unknown[:1]]
    return marks_of(context, known) + rest


def _in(context: Context, text: str, last: Marked | None = None) -> Context:
    part = context.snapshot.part(text, last.review.analyst if last else None)
    return replace(context, snapshot=part, _review=None)


def _of_head(context: Context) -> list[Json] | None:
    """It lacks the definitions that stand further down, and its last requirement may be cut."""
    text = context.snapshot.text
    head = _in(context, text[: text.rfind("\n", 0, _HEAD) + 1])
    dossiers = head.review.requirements[: FIRST + 1]
    if len(dossiers) < 2:
        return None
    _read(head, dossiers[:-1])
    marks = [mark for mark in marks_of(head, dossiers[:-1]) if mark.about]
    return [mark.sent for mark in (*marks, unchecked_from(head, dossiers[-1].requirement))]


def _after_edit(context: Context, last: Marked) -> list[Json] | None:
    """If one requirement has changed and no line has moved, all other diagnostics still stand."""
    review, old, new = last.review, last.review.document.source, context.snapshot.text
    if len(review.requirements) <= SOME or old == new or not context.snapshot.reads_as(review):
        return None
    # The shortest prefix that differs, by comparing whole slices, which is far faster than a loop.
    differs = bisect_left(range(len(old) + 1), True, key=lambda n: not new.startswith(old[:n]))
    dossier = review.at(differs - 1)
    if dossier is None or dossier.off:
        return None
    requirement, extent = dossier.requirement, dossier.requirement.extent
    start, end = old.rfind("\n", 0, extent.start) + 1, old.find("\n", extent.end) + 1 or len(old)
    before, after = old[start:end], new[start : end + len(new) - len(old)]
    same_lines = all(before.count(line_end) == after.count(line_end) for line_end in "\r\n")
    if not (same_lines and new.endswith(old[end:])):
        return None
    was, now = _in(context, before, last), _in(context, after, last)
    alone, edited = _only_requirement(was), _only_requirement(now)
    # In a table or under a lead-in, the lines alone do not say what the document does.
    if alone is None or edited is None or _substance(alone) != _substance(requirement):
        return None
    lines_above = requirement.line - alone.line
    fresh = [_moved(mark.sent, lines_above) for mark in marks_of(now, now.review.requirements)]
    kept = [mark for mark in last.marks if requirement not in mark.about]
    place = bisect_left(
        kept, True, key=lambda mark: not mark.about or mark.about[0].line > requirement.line
    )
    sent = [mark.sent for mark in kept]
    return sent[:place] + fresh + sent[place:]


def _only_requirement(part: Context) -> Requirement | None:
    document = part.review.document
    is_plain = len(document.requirements) == 1 and not document.skipped
    return document.requirements[0] if is_plain else None


def _substance(requirement: Requirement) -> object:
    return requirement.id, requirement.lead_in, requirement.text, requirement.notes


def _moved(sent: Json, lines: int) -> Json:
    where = {end: at | {"line": at["line"] + lines} for end, at in sent["range"].items()}
    return sent | {"range": where}
