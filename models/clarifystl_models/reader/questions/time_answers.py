"""An answer about time, as the phrase that goes into the sentence. It never changes its meaning."""

from __future__ import annotations

import re

from clarifystl_models.analysis import UnsettledError
from clarifystl_models.reader.frame import Edit, TimeSlot
from clarifystl_models.reader.grammar.syntax import Amount, Blank, Bound, Time
from clarifystl_models.reader.grammar.terminals import is_time_unit
from clarifystl_models.reader.lexicon import is_in
from clarifystl_models.reader.questions.phrases import parse_phrase
from clarifystl_models.reader.text.tokens import tokenize

# The words that lead into a bare length, and into one with "at most" or "at least".
_LEADS = {
    "within": {"to": "within", "<=": "within", "<": "in less than"},
    "for": {
        "to": "for",
        ">=": "for at least",
        ">": "for more than",
        "<=": "for at most",
        "<": "for less than",
    },
    "for_over": dict.fromkeys(("to", ">", ">=", "<=", "<"), "for more than"),
    "not_for": {"to": "for", ">=": "for", ">": "for more than", "<=": "for more than"},
    "for_at_most": dict.fromkeys(("to", "<=", "<"), "for at most"),
    "every": dict.fromkeys(("to", "<=", "<"), "at least once every"),
    "past": dict.fromkeys(("to", "<=", "<"), "in the last"),
    "not_before": dict.fromkeys(("to", ">=", ">"), "no earlier than"),
    "exactly": {"to": "after exactly"},
}
_SHARED = re.compile(
    r"^(?:(?:both|all|each)(?: of them| three| four)?,? )"
    r"|,? (?:for|in) (?:both|all|each)(?: of them)?$",
    re.I,
)
_NO_LENGTH = "Give a length of time, such as “2 s”."


def time_edits(slot: TimeSlot, answer: str) -> list[tuple[Edit, ...]]:
    """The ways to write it in, best first."""
    answer = _SHARED.sub("", answer)
    if slot.length is not None:
        completed = (
            f"{slot.number} {answer}" if slot.number and not re.search(r"\d", answer) else answer
        )
        completed += (
            f" {slot.unit}"
            if slot.unit
            and parse_phrase(completed, "amount")
            and not parse_phrase(completed, "length")
            else ""
        )
        if isinstance(parse_phrase(completed, "length"), Amount):
            return [((slot.length, completed),)]
    phrase = _phrase(slot, answer)
    gone = ((slot.remove, ""),) if slot.remove else ()
    return [
        ((span, pattern.format(phrase)), *(e for e in gone if e[0] != span))
        for span, pattern in slot.places
    ]


def _phrase(slot: TimeSlot, answer: str) -> str:
    leads = _LEADS.get(slot.kind, _LEADS["for" if slot.kind == "during" else "within"])
    tokens = tokenize(answer)
    if any(is_in(token.key, "roughly") for token in tokens) and len(tokens) > 1:
        raise UnsettledError("That is approximate. Give the limit itself, such as “2 s”.")
    amounts = [token for token in tokens if token.kind == "number"]
    if wrong := next(
        (t for t in amounts if t.unit and not is_time_unit(t.unit) and "hz" not in t.unit.lower()),
        None,
    ):
        raise UnsettledError(f"“{wrong.text}” is not a length of time.")
    for start, token in enumerate(tokens):
        said = answer[token.span.start :]
        if found := _as_time(slot, leads, said):
            return found
        if (
            token.kind != "word"
            or (
                is_in(token.key, "closed")
                and not is_in(token.key, "article", "modal", "be", "pronoun")
            )
            or start > 5
        ):
            break  # only the words of the demand may stand before the time
    if amounts and all(token.unit is None for token in amounts):
        raise UnsettledError("The number needs a unit, such as “2 s” or “200 ms”.")
    raise UnsettledError(_NO_LENGTH)


def _as_time(slot: TimeSlot, leads: dict[str, str], said: str) -> str | None:
    bare = re.sub(r" (?:at a time|at a stretch|in a row)$", "", said)
    length = parse_phrase(bare, "length")
    if length is not None and not isinstance(length, Blank):
        return f"{leads['to']} {bare}"
    bound: Bound | None = parse_phrase(bare, "bound")
    if bound and isinstance(bound.value, Amount) and is_time_unit(bound.value.unit):
        if bound.op not in leads:
            raise UnsettledError(
                "That is a least time. Give the longest, or write “no earlier than …”."
            )
        return f"{leads[bound.op]} {bare[slice(*bound.value.span)]}"
    if bound and isinstance(bound.value, Amount) and bound.op in (">=", ">"):
        said = f"at {bare[slice(*bound.value.span)]}"
    time: Time | None = parse_phrase(said, "time") or parse_phrase(f"at {said}", "time")
    if (
        time is None
        or time.vague
        or isinstance(time.high, Blank)
        or (isinstance(time.high, Amount) and not time.high.unit)
    ):
        return None
    if time.high is None and time.kind not in (
        "now",
        "eventually",
        "always",
        "unbroken",
        "forever",
    ):
        return None
    too_long = (("for_over", "for"), ("for_over", "for_at_most"), ("not_for", "for_at_most"))
    if (slot.kind, time.kind) in too_long and time.high:
        return f"for more than {said[slice(*time.high.span)]}"
    return said if parse_phrase(said, "time") else f"at {said}"
