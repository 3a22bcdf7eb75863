"""From a frame to plain English, in the one order that the reader is surest of."""

from __future__ import annotations

from clarifystl_models.analysis import Form
from clarifystl_models.reader.frame import Fact, Frame, Joined, Part, Rule, Timed, Wrapped


def wording(frame: Frame) -> str:
    return " ".join(form_of(rule).wording() for rule in frame.rules)


def form_of(rule: Rule) -> Form:
    response, timing = rule.response, ""
    if (
        isinstance(response, Timed)
        and response.timing.words
        and not isinstance(response.part, Timed)
    ):
        several = isinstance(response.part, Joined)
        timing = "all " * several + response.timing.words
        response = response.part
    demanded = _said(response)
    if rule.needed is not None:
        link = "if and only if" if rule.link == "iff" else "only if"
        demanded, timing = " ".join(filter(None, (demanded, timing, link, _said(rule.needed)))), ""
    if rule.window is not None:
        timing = f"{timing} {rule.window.words}".strip()
    scope, trigger, exception = (
        _said(part) if part else "" for part in (rule.scope, rule.trigger, rule.exception)
    )
    return Form(scope, trigger, demanded, timing, exception)


def _said(part: Part, *, nested: bool = False) -> str:
    match part:
        case Fact():
            return part.words
        case Joined():
            row = f" {part.op} ".join(_said(inner, nested=True) for inner in part.parts)
            return f"({row})" if nested else row
        case Wrapped():
            lead = (
                "it is not the case that"
                if part.op == "not"
                else f"it becomes {str(part.op == 'rise').lower()} that"
            )
            return f"{lead} {_said(part.part, nested=True)}"
        case Timed():
            shared = ", all" if isinstance(part.part, Joined) else ""
            return f"{_said(part.part)}{shared} {part.timing.words}".strip()
    return f"{_said(part.part)} {'since' if part.op == 'S' else 'until'} {_said(part.end)}"
