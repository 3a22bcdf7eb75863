"""A judged sentence, as the types that the rest of the product knows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from clarifystl_models.analysis import Finding, Form, Option, Part, Sentence, Span
from clarifystl_models.reader import frame as frames
from clarifystl_models.reader.account import BARRING
from clarifystl_models.reader.frame import Fact, Frame, Hole, Joined, Timed, Wrapped
from clarifystl_models.reader.judging import Judged
from clarifystl_models.reader.lower import lower_part
from clarifystl_models.reader.wording import form_of
from stl_grammar.printer import to_text
from stl_grammar.tree import Flag, Name, Temporal, walk

# The span of words that are not in the requirement's own text.
_ELSEWHERE = Span(0, 0)


def finding_of(text: str, hole: Hole, options: tuple[Option, ...]) -> Finding:
    phrase = " ".join(text[slice(*hole.span)].split())
    return Finding(
        hole.code,
        hole.span,
        phrase,
        hole.question,
        options,
        hole.missing_deadline,
        bool(hole.term),
        term=hole.term,
    )


def sentence_of(text: str, judged: Judged, findings: Sequence[Finding]) -> Sentence:
    reading, status = judged.reading, judged.status
    context, frame = reading.context, reading.frame

    def inside(span: Span) -> Span:
        return span if span.start <= span.end <= len(text) else _ELSEWHERE

    asides = tuple(sorted({span for span in context.asides if inside(span) == span}))
    if status == "not-temporal":
        return Sentence(
            judged.span, status, set_aside=asides, reason=judged.reason, unsure=judged.unsure
        )
    notes = [
        replace(n, span=inside(n.span))
        for n in context.notes
        if not context.is_waived(n.code, n.span)
    ]
    if frame is None or status == "unread":
        stopped = inside(reading.failure.span) if reading.failure else judged.span
        unread = status == "unread"
        return Sentence(
            judged.span, status, None, (*findings, *notes), set_aside=asides, reason=judged.reason,
            stopped_at=stopped if unread else None, form=form_for(judged) if unread else None,
            unsure=judged.unsure, crashed=judged.crashed,
        )  # fmt: skip
    restricted = _restricted(frame)
    signals = (
        replace(use, span=inside(use.span), restricted=use.name in restricted)
        for use in context.signals
    )
    parts = (
        (Part(inside(span), stl) for span, stl in _parts(frame))
        if status in ("clear", "proposed")
        else ()
    )
    return Sentence(
        judged.span,
        status,
        reading.formula if status == "clear" else None,
        (*findings, *notes),
        tuple(context.assumptions),
        asides,
        tuple(dict.fromkeys(signals)),
        tuple(dict.fromkeys(parts)),
        tuple(context.deadlines),
        judged.reason,
        proposal=reading.formula if status == "proposed" else None,
        form=form_for(judged) if status == "proposed" else None,
        unsure=judged.unsure,
        doubts=tuple(
            BARRING[doubt.kind].format(context.words(doubt.span))
            for doubt in frame.doubts
            if doubt.kind in BARRING and doubt.kind != "unknown verb"  # mostly the right verb
        ),
    )


def form_for(judged: Judged) -> Form:
    """Without a frame, the pieces of the outline are the best guess."""
    reading = judged.reading
    if reading.frame and len(reading.frame.rules) == 1:
        return form_of(reading.frame.rules[0])
    fields: dict[str, list[str]] = {"scope": [], "trigger": [], "response": [], "exception": []}
    name = "response"
    for piece in reading.outline.pieces:
        guard, link = piece.joint.guard, piece.joint.link
        if guard:
            name = {
                "while": "scope",
                "": "scope",
                "unless": "exception",
                "when": "trigger",
                "once": "trigger",
            }.get(guard.value, "response")
        elif piece.role == "demand":
            name = "response"
        lead = (
            guard.key
            if guard and name == "response"
            else (link.key if link else "and")
            if fields[name]
            else ""
        )
        if piece.role != "remark":
            fields[name] += filter(None, (lead, reading.context.phrase(piece.span)))
    times = " ".join(
        reading.context.phrase(time.span)
        for item in reading.items
        if item.demanded
        for time in item.times
        if time.span.start >= item.clause.span.end
    )
    said = {name: " ".join(words) for name, words in fields.items()}
    return (
        Form(**said, timing=times)
        if said["response"]
        else Form(response=reading.context.words(judged.span).rstrip("."))
    )


def _restricted(frame: Frame) -> set[str]:
    """The B of "B only if A" stands as a trigger, but is an output."""
    responses = (lower_part(rule.response) for rule in frame.rules if rule.link == "only if")
    return {
        node.name
        for response in responses
        for node in walk(response)
        if isinstance(node, Flag | Name)
    }


def _parts(frame: Frame) -> Iterator[tuple[Span, str]]:
    for rule in frame.rules:
        for part in (rule.scope, rule.trigger, rule.exception, rule.response, rule.needed):
            yield from _within(part) if part else ()
        if rule.window and rule.window.span:
            yield (
                rule.window.span,
                ("F" if rule.window.kind == "some" else "G") + to_text(rule.window.window),
            )


def _within(part: frames.Part) -> Iterator[tuple[Span, str]]:
    if isinstance(part, Fact):
        yield part.span, to_text(part.formula)
        return
    if (
        isinstance(part, Timed)
        and part.timing.span
        and part.timing.span.start < part.timing.span.end
    ):
        outer = next(node for node in walk(lower_part(part)) if isinstance(node, Temporal))
        yield part.timing.span, outer.op + to_text(outer.window)
    inner = (
        part.parts
        if isinstance(part, Joined)
        else (part.part,)
        if isinstance(part, Timed | Wrapped)
        else (part.part, part.end)
    )
    for each in inner:
        yield from _within(each)
