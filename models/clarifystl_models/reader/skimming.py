"""Sound questions about a sentence that cannot be parsed whole."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import takewhile

from clarifystl_models.analysis import (
    AMBIGUOUS_SEMANTIC,
    VAGUE_CONDITIONAL,
    VAGUE_NUMERICAL,
    VAGUE_TEMPORAL,
    Span,
)
from clarifystl_models.reader import kinds
from clarifystl_models.reader.gaps import Choice, Gap, Slot, at
from clarifystl_models.reader.lexicon import find_phrases, words
from clarifystl_models.reader.morphology import analyse
from clarifystl_models.reader.terminals import is_open
from clarifystl_models.reader.tokens import Token

_PREPOSITION = {"for": "for", "for_over": "for more than", "every": "at least once every"}
_COPULAS = frozenset(
    [
        "is",
        "are",
        "be",
        "was",
        "were",
        "gets",
        "get",
        "becomes",
        "become",
        "stays",
        "stay",
        "remains",
        "remain",
        "too",
        "very",
    ]
)
_TRIGGERS = frozenset(("when", "whenever", "if", "upon", "once"))
_TIMES = frozenset(
    ["immediately", "eventually", "until", "always", "instantly", "continuously", "only", "every"]
)
_NOTE_TO_SELF = re.compile(r"\((?:(?i:todo|fixme|tbd)\b[^()]{0,80}|[^()]{0,80}\?)\)")
_RANGE_AND_TOLERANCE = re.compile(
    r"(?<![\w.])(?P<low>\d{1,9}(?:\.\d{1,9})?)(?P<link> to | or | ?[-–] ?)(?P<high>\d{1,9}(?:\.\d{1,9})?)[^,;()±+]{0,30}?"
    r"(?P<tolerance> ?\(?(?:±|\+/?-) ?(?P<margin>\d{1,9}(?:\.\d{1,9})?) ?[A-Za-z°]{0,8}\)?)"
)
# Too often harmless to be called vague without a parse.
_UNSURE = frozenset(
    ("fast", "early", "later", "normally", "in time", "on time", "slowly", "typically", "usually")
)


def skim(text: str, tokens: Sequence[Token]) -> list[Gap]:
    keys = [token.key for token in tokens]
    gaps = [
        *_phrases(text, tokens, keys),
        *_amounts(text, tokens, keys),
        *_loose_ends(text, tokens, keys),
    ]
    if all(gap.code != VAGUE_TEMPORAL for gap in gaps):
        gaps += _missing_deadline(text, tokens, keys)
    return gaps


def _span(tokens: Sequence[Token], start: int, end: int) -> Span:
    return Span(tokens[start].span.start, tokens[end - 1].span.end)


def _phrases(text: str, tokens: Sequence[Token], keys: list[str]) -> Iterator[Gap]:
    numbered = any(token.kind == "number" and kinds.is_time_unit(token.unit) for token in tokens)
    for start, end, kind in find_phrases(keys, "vague_time"):
        span = _span(tokens, start, end)
        if " ".join(keys[start:end]) not in _UNSURE and not numbered:
            slot = Slot("time", span, _PREPOSITION.get(kind, "within"))
            yield Gap(
                VAGUE_TEMPORAL,
                span,
                f"What length of time does “{text[slice(*span)]}” mean?",
                slot,
                definable=True,
            )
    for start, end, _ in find_phrases(keys, "vague_length"):
        if start and keys[start - 1] in ("for", "within", "after"):
            span = _span(tokens, start, end)
            yield Gap(
                VAGUE_TEMPORAL,
                span,
                f"How long is “{text[slice(*span)]}”?",
                Slot("length", span),
                definable=True,
            )
    for start, end, kind in find_phrases(keys, "vague_condition"):
        span = _span(tokens, start, end)
        ends = end == len(keys) or keys[end] in (",", ";", ")", "to", "for", "and")
        if " ".join(keys[start:end]) not in _UNSURE and (ends or end - start > 2):
            question = f"Exactly which cases does “{text[slice(*span)]}” mean?"
            yield Gap(
                VAGUE_CONDITIONAL, span, question, Slot("condition", span, kind), definable=True
            )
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
        before, after = keys[index - 1] if index else "", keys[index + 1 : index + 2]
        if token.kind == "blank" and token.text[0] != "?":
            timed = kinds.is_time_unit(token.unit) and before not in ("of", "than", "exceed")
            slot = Slot("length" if timed else "value", token.span, unit=token.unit)
            code = VAGUE_TEMPORAL if timed else VAGUE_NUMERICAL
            yield Gap(code, token.span, f"What number does “{token.text}” stand for?", slot)
            continue
        direction = words("graded").get(token.key) if token.text.islower() or index == 0 else None
        if direction is None:
            compared = (
                not words("relation").keys().isdisjoint(keys[max(0, index - 3) : index])
                or "exceeds" in keys[max(0, index - 3) : index]
            )
            if (
                token.key == "threshold"
                and compared
                and before in ("the", "a", "above", "below")
                and after != ["of"]
            ):
                span = _span(tokens, index - (before in ("the", "a")), index + 1)
                if not after or after[0] in words("closed") or after[0] == ",":
                    yield Gap(
                        VAGUE_NUMERICAL,
                        span,
                        "What number does the threshold stand for?",
                        Slot("value", span),
                    )
            continue
        alone = not after or after[0] in words("closed") or after[0] in ",;()"
        measured = bool(after) and after[0] in words("measure") and before != "the"
        measured = measured and words("indicator").keys().isdisjoint(keys[index + 2 : index + 4])
        if (
            token.key in words("vague_quality")
            or (measured and direction in ("above", "below"))
            or (measured and token.key in ("safe", "critical"))
            or (
                before in _COPULAS
                and alone
                and direction != "measure"
                and after != ["than"]
                and token.key != "close"
            )
        ):
            span = _span(
                tokens, index - (before in words("degree")), index + 1 + (after == ["enough"])
            )
            slot = Slot("test", span, direction)
            if not alone:
                rest = list(takewhile(is_open, tokens[index + 1 : index + 5])) or [
                    tokens[index + 1]
                ]
                slot = Slot("amount", at(rest[-1].span.end), direction, None, token.span)
            yield Gap(VAGUE_NUMERICAL, span, f"What value counts as “{text[slice(*span)]}”?", slot)


def _loose_ends(text: str, tokens: Sequence[Token], keys: list[str]) -> Iterator[Gap]:
    """What the author left open: a last "when", a note to self, a range that also has a tolerance."""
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
    for first, last, _ in find_phrases(keys, "vague_manner"):
        if keys[first].endswith("ly") and keys[last : last + 1] in (
            [],
            [","],
            ["and"],
            ["when"],
            ["if"],
        ):
            span = _span(tokens, first, last)
            question = f"What measurable limit does “{text[slice(*span)]}” stand for?"
            yield Gap(VAGUE_NUMERICAL, span, question, Slot("test", span, "either"))
    if found := _RANGE_AND_TOLERANCE.search(text, start, end):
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
    triggered = (
        keys[0] in ("on", "after", "following")
        or not _TRIGGERS.isdisjoint(keys)
        or any(
            keys[n : n + 3] == ["in", "the", "event"] or keys[n : n + 2] == ["in", "case"]
            for n in range(len(keys))
        )
    )
    timed = not _TIMES.isdisjoint(keys) or any(kinds.is_time_unit(token.unit) for token in tokens)
    timed |= any(
        key == "within" and (tokens[n + 1 :][:1] or tokens)[0].kind != "word"
        for n, key in enumerate(keys)
    )
    timed |= "within" in keys and any(key in words("duration_noun") for key in keys)
    modal = next(
        (n for n, key in enumerate(keys) if key in ("shall", "must", "should", "will")), None
    )
    if modal is None and "," in keys and keys[0] in _TRIGGERS:  # "If …, the component sends …"
        main = range(len(keys) - keys[::-1].index(",") + 1, len(keys))
        modal = next(
            (n - 1 for n in main if analyse(keys[n]).known and "third" in analyse(keys[n]).forms),
            None,
        )
        modal = modal if modal is None or keys[modal + 1] != "is" else modal + 1
    elif (
        modal is None
        and analyse(keys[0]).known
        and "base" in analyse(keys[0]).forms
        and keys[1:2] in (["a"], ["an"], ["the"])
    ):
        modal = -1  # an order
    if not triggered or timed or modal is None:
        return
    verbs = [
        n
        for n in range(modal + 1, min(modal + 4, len(keys)))
        if keys[n] not in ("be", "also", "then", "automatically")
    ]
    if not verbs:
        return
    verb = analyse(keys[verbs[0]])
    passive = not {"be", "is"}.isdisjoint(keys[max(modal, 0) : verbs[0]])
    still = (*words("lasting_act"), *words("design_verb"), "remain", "stay", "continue", "not")
    if (
        not verb.known
        or verb.lemma in still
        or (passive and ("participle" not in verb.forms or verb.lemma in words("stative")))
    ):
        return
    end = at(tokens[-1].span.end)
    action = text[tokens[verbs[0]].span.start : tokens[verbs[0]].span.end]
    question = f"Within how long of the trigger must “{action}” happen?"
    choices = (Choice("at the same instant", ((at(tokens[verbs[0]].span.start), "immediately "),)),)
    yield Gap(
        VAGUE_TEMPORAL,
        tokens[verbs[0]].span,
        question,
        Slot("time", end, "within"),
        choices,
        missing_deadline=True,
    )
