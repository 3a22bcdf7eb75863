"""Sound questions about a sentence that cannot be parsed whole."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise, takewhile

from clarifystl_models.analysis import (
    AMBIGUOUS_SEMANTIC,
    VAGUE_CONDITIONAL,
    VAGUE_NUMERICAL,
    VAGUE_TEMPORAL,
    Span,
)
from clarifystl_models.reader import kinds
from clarifystl_models.reader.gaps import Choice, Gap, Slot, at, time_preposition
from clarifystl_models.reader.lexicon import find_phrases, is_in, words
from clarifystl_models.reader.morphology import analyse, is_known_as
from clarifystl_models.reader.terminals import is_open
from clarifystl_models.reader.tokens import Token

_NUMBER = r"\d{1,9}(?:\.\d{1,9})?"
_NOTE_TO_SELF = re.compile(r"\((?:(?i:todo|fixme|tbd)\b[^()]{0,80}|[^()]{0,80}\?)\)")
_RANGE_AND_TOLERANCE = re.compile(
    rf"(?<![\w.])(?P<low>{_NUMBER})(?P<link> to | or | ?[-–] ?)(?P<high>{_NUMBER})"
    r"[^,;()±+]{0,30}?"
    rf"(?P<tolerance> ?\(?(?:±|\+/?-) ?(?P<margin>{_NUMBER}) ?[A-Za-z°]{{0,8}}\)?)"
)


def skim(text: str, tokens: Sequence[Token]) -> list[Gap]:
    keys = [token.key for token in tokens]
    finders = (
        _vague_times, _vague_conditions, _open_lists, _amounts, _loose_ends, _vague_manners,
        _range_with_tolerance,
    )  # fmt: skip
    gaps = [gap for find in finders for gap in find(text, tokens, keys)]
    if all(gap.code != VAGUE_TEMPORAL for gap in gaps):
        gaps += _missing_deadline(text, tokens, keys)
    return gaps


def _span(tokens: Sequence[Token], start: int, end: int) -> Span:
    return Span(tokens[start].span.start, tokens[end - 1].span.end)


def _vague_times(text: str, tokens: Sequence[Token], keys: list[str]) -> Iterator[Gap]:
    numbered = any(token.kind == "number" and kinds.is_time_unit(token.unit) for token in tokens)
    for start, end, kind in find_phrases(keys, "vague_time"):
        span = _span(tokens, start, end)
        if " ".join(keys[start:end]) not in words("often_harmless") and not numbered:
            slot = Slot("time", span, time_preposition(kind))
            question = f"What length of time does “{text[slice(*span)]}” mean?"
            yield Gap(VAGUE_TEMPORAL, span, question, slot, definable=True)
    for start, end, _ in find_phrases(keys, "vague_length"):
        if start and keys[start - 1] in ("for", "within", "after"):
            span = _span(tokens, start, end)
            question = f"How long is “{text[slice(*span)]}”?"
            yield Gap(VAGUE_TEMPORAL, span, question, Slot("length", span), definable=True)


def _vague_conditions(text: str, tokens: Sequence[Token], keys: list[str]) -> Iterator[Gap]:
    for start, end, kind in find_phrases(keys, "vague_condition"):
        span = _span(tokens, start, end)
        ends = end == len(keys) or keys[end] in (",", ";", ")", "to", "for", "and")
        if " ".join(keys[start:end]) not in words("often_harmless") and (ends or end - start > 2):
            question = f"Exactly which cases does “{text[slice(*span)]}” mean?"
            yield Gap(
                VAGUE_CONDITIONAL, span, question, Slot("condition", span, kind), definable=True
            )


def _open_lists(text: str, tokens: Sequence[Token], keys: list[str]) -> Iterator[Gap]:
    for index, token in enumerate(tokens):
        if token.key == "and/or":
            choices = (
                Choice("either is enough", ((token.span, "or"),), r"either|\bor\b|\bany\b"),
                Choice("both are needed", ((token.span, "and"),), r"^both|^and"),
            )
            question = "Does “and/or” mean that either is enough, or that both are needed?"
            yield Gap(VAGUE_CONDITIONAL, token.span, question, None, choices)
        elif token.key == "etc":
            span = Span(
                tokens[index - 1].span.start if keys[index - 1] == "," else token.span.start,
                token.span.end,
            )
            choice = Choice("just these", ((span, ""),), r"\bjust\b|\bonly\b|nothing|none")
            yield Gap(
                VAGUE_CONDITIONAL, token.span, "What else does “etc.” cover?", None, (choice,)
            )


def _amounts(text: str, tokens: Sequence[Token], keys: list[str]) -> Iterator[Gap]:
    for index, token in enumerate(tokens):
        before = _key(keys, index - 1)
        # In capitals, a graded word is a named value.
        direction = words("graded").get(token.key) if token.text.islower() or index == 0 else None
        if token.kind == "blank" and token.text[0] != "?":
            timed = kinds.is_time_unit(token.unit) and before not in ("of", "than", "exceed")
            slot = Slot("length" if timed else "value", token.span, unit=token.unit)
            code = VAGUE_TEMPORAL if timed else VAGUE_NUMERICAL
            yield Gap(code, token.span, f"What number does “{token.text}” stand for?", slot)
        elif direction and _lacks_number(keys, index, direction):
            yield _graded_gap(text, tokens, keys, index, direction)
        elif _is_unnamed_threshold(keys, index):
            span = _span(tokens, index - (before in ("the", "a")), index + 1)
            question = "What number does the threshold stand for?"
            yield Gap(VAGUE_NUMERICAL, span, question, Slot("value", span))


def _key(keys: list[str], index: int) -> str:
    return keys[index] if 0 <= index < len(keys) else ""


def _ends_phrase(following: str) -> bool:
    return following in words("closed") or following in ("", ",", ";", "(", ")")


def _is_unnamed_threshold(keys: list[str], index: int) -> bool:
    if keys[index] != "threshold" or _key(keys, index - 1) not in ("the", "a", "above", "below"):
        return False
    near, after = keys[max(0, index - 3) : index], _key(keys, index + 1)
    compared = "exceeds" in near or not words("relation").keys().isdisjoint(near)
    return compared and after != "of" and (after in ("", ",") or after in words("closed"))


def _lacks_number(keys: list[str], index: int, direction: str) -> bool:
    """Whether the graded word surely stands for a threshold."""
    before, key, after = _key(keys, index - 1), keys[index], _key(keys, index + 1)
    if key in words("vague_quality"):
        return True
    # "High pressure" lacks a number; "the high pressure" and "high pressure alarm" are names.
    named = before == "the" or any(k in words("indicator") for k in keys[index + 2 : index + 4])
    sided = direction in ("above", "below") or key in ("safe", "critical")
    if sided and after in words("measure") and not named:
        return True
    predicated = before in words("before_adjective") and _ends_phrase(after) and after != "than"
    return predicated and direction != "measure" and key != "close"


def _graded_gap(
    text: str, tokens: Sequence[Token], keys: list[str], index: int, direction: str
) -> Gap:
    before, after = _key(keys, index - 1), _key(keys, index + 1)
    span = _span(tokens, index - (before in words("degree")), index + 1 + (after == "enough"))
    slot = Slot("test", span, direction)
    if not _ends_phrase(after):
        noun = list(takewhile(is_open, tokens[index + 1 : index + 5])) or [tokens[index + 1]]
        slot = Slot("amount", at(noun[-1].span.end), direction, None, tokens[index].span)
    return Gap(VAGUE_NUMERICAL, span, f"What value counts as “{text[slice(*span)]}”?", slot)


def _loose_ends(text: str, tokens: Sequence[Token], keys: list[str]) -> Iterator[Gap]:
    """What the author left open: a last "when", or a note to self."""
    start, end = tokens[0].span.start, tokens[-1].span.end
    if keys[-1] in ("when", "if", "unless", "until"):
        yield Gap(
            VAGUE_CONDITIONAL,
            tokens[-1].span,
            "Under what condition?",
            Slot("condition", tokens[-1].span, keys[-1]),
        )
    for note in _NOTE_TO_SELF.finditer(text, start, end):
        about_cases = re.search(r"condition|when|case", note[0]) or not re.search(
            r"\d|\b[XY]\b", text[start:end]
        )
        span = Span(*note.span())
        choice = Choice(
            "it is settled: remove the note", ((span, ""),), r"remove|settled|delete|drop"
        )
        code = VAGUE_CONDITIONAL if about_cases else VAGUE_NUMERICAL
        yield Gap(code, span, f"What is the answer to “{note[0]}”?", None, (choice,))


def _vague_manners(text: str, tokens: Sequence[Token], keys: list[str]) -> Iterator[Gap]:
    for first, last, _ in find_phrases(keys, "vague_manner"):
        if keys[first].endswith("ly") and _key(keys, last) in ("", ",", "and", "when", "if"):
            span = _span(tokens, first, last)
            question = f"What measurable limit does “{text[slice(*span)]}” stand for?"
            yield Gap(VAGUE_NUMERICAL, span, question, Slot("test", span, "either"))


def _range_with_tolerance(text: str, tokens: Sequence[Token], keys: list[str]) -> Iterator[Gap]:
    if found := _RANGE_AND_TOLERANCE.search(text, tokens[0].span.start, tokens[-1].span.end):
        low, high, margin = (Decimal(found[name]) for name in ("low", "high", "margin"))
        drop = (Span(*found.span("tolerance")), "")
        widened = (
            (Span(*found.span("low")), str(low - margin)),
            (Span(*found.span("high")), str(high + margin)),
            drop,
        )
        choices = [Choice("the limits are as written", (drop,), r"as written|includ|drop|ignore")]
        if found["link"].strip() != "or":
            choices.append(
                Choice(
                    f"{low - margin} to {high + margin}", widened, rf"widen|add|{low - margin}\b"
                )
            )
        question = "Which limits are meant, given both two values and a tolerance?"
        yield Gap(AMBIGUOUS_SEMANTIC, Span(*found.span()), question, None, tuple(choices))


def _missing_deadline(text: str, tokens: Sequence[Token], keys: list[str]) -> Iterator[Gap]:
    """An action after a trigger, in a sentence that names no time at all."""
    if not _has_trigger(keys) or _names_time(tokens, keys):
        return
    index = _find_action(keys)
    if index is None:
        return
    verb = tokens[index].span
    question = f"What is the deadline for “{text[slice(*verb)]}”, counted from its trigger?"
    slot = Slot("time", at(tokens[-1].span.end), "within")
    choices = (Choice("at the same instant", ((at(verb.start), "immediately "),)),)
    yield Gap(VAGUE_TEMPORAL, verb, question, slot, choices, missing_deadline=True)


def _has_trigger(keys: list[str]) -> bool:
    if keys[0] in ("on", "after", "following") or any(key in words("trigger_word") for key in keys):
        return True
    return any(find_phrases(keys, "trigger_phrase"))


def _names_time(tokens: Sequence[Token], keys: list[str]) -> bool:
    if any(t.key in words("instead_of_deadline") or kinds.is_time_unit(t.unit) for t in tokens):
        return True
    if "within" not in keys:
        return False
    before_number = any(a.key == "within" and b.kind != "word" for a, b in pairwise(tokens))
    return before_number or any(key in words("duration_noun") for key in keys)


def _find_action(keys: list[str]) -> int | None:
    """Where the main verb is, if it names an action that needs a deadline."""
    start = _verb_phrase_start(keys)
    if start is None:
        return None
    near = range(start, min(start + 3, len(keys)))
    index = next((n for n in near if keys[n] not in ("be", "also", "then", "automatically")), None)
    if index is None:
        return None
    verb = analyse(keys[index])
    goes_on = verb.lemma in ("remain", "stay", "continue", "not")
    if not verb.known or goes_on or is_in(verb.lemma, "lasting_act", "design_verb"):
        return None
    passive = not {"be", "is"}.isdisjoint(keys[max(start - 1, 0) : index])
    state = passive and ("participle" not in verb.forms or verb.lemma in words("stative"))
    return None if state else index


def _verb_phrase_start(keys: list[str]) -> int | None:
    modal = next((n for n, key in enumerate(keys) if key in words("demanding")), None)
    if modal is not None:
        return modal + 1
    if "," in keys and keys[0] in words("trigger_word"):  # "If …, the component sends …"
        main = range(len(keys) - keys[::-1].index(",") + 1, len(keys))
        verb = next((n for n in main if is_known_as(keys[n], "third")), None)
        return verb + 1 if verb is not None and keys[verb] == "is" else verb
    is_order = is_known_as(keys[0], "base") and _key(keys, 1) in ("a", "an", "the")
    return 0 if is_order else None
