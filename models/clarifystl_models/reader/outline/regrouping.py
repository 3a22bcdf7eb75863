"""Gives the many wordings of a measure or a sequence the one form that the grammar reads.

The patterns match a sentence's words, in which `#s` is a length of time, `#c` a number of cycles,
and `#r` a number of them in a row. Their first group is what is replaced.
"""

from __future__ import annotations

import re
from fractions import Fraction

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar.syntax import Amount, Time
from clarifystl_models.reader.lexicon import find_phrases
from clarifystl_models.reader.text.tokens import Token

FORMER = "bygone"  # it marks a past value, and is in no class of the lexicon but `kept_value`

_IN_A_ROW = re.compile("consecutive|successive")
_MOST, _LEAST = "(?:highest|maximum|max|largest|greatest)", "(?:lowest|minimum|min|smallest)"
_EXTREMES = (
    rf"(?:{_MOST} and (?:the |its )?{_LEAST}|{_LEAST} and (?:the |its )?{_MOST})(?: values?)?"
)
_REWORDED = {
    re.compile(pattern): said
    for pattern, said in {
        r" (in|on|over) (?:#r|#c in a row) ": "for",
        r" the (?:minimum |maximum )?(gap) between .* #s ": "interval",
        r"^ (from) \w+ (?:mode |state )?, .* (?:go|transition|switch|change|move|enter) ": "in",
        r"^ (the initial) (?:mode|state) ": "initially the",
        r" (?:shall|must) (start in) (?:the )?\w+ (?:mode|state) (?:\. )?$": "initially be in",
        r" (?:is|are) (?:not )?(?:open|closed|active) (in) \w+ (?:mode|state) , ": "while in",
        r" (is followed) within #s by ": "and then",
        r" is followed within #s (by) ": "",
        r" #s (?:, )?(and) (?:\w+ )+(?:shall|must) then ": "and then",
        r" #s (?:, )?and (?:\w+ )+(?:shall|must) (then) ": "",
        r" (on) (?:no |not )?(?:more than|at most) \w+ occasions ": "",
        r" (?:than|most) \w+ (occasions) ": "times",
        r" ((?:stay|remain) within a) \S+ band ": "vary by at most",
        r" (?:stay|remain) within a \S+ (band) ": "",
        rf" ({_MOST} minus (?:the )?{_LEAST}) ": "ripple",
        r" ((?:is|are) followed by) .* within ": "and then",
        r" #s (, followed by|, after which) ": "and then",
        r" (from #c to the next) ": "per cycle",
        r" (?:changes?|rise|increase|drop|decrease|variation|ripple) (in) (?!any ).* any ": "of",
        rf" ((?:difference|spread|range|gap|span) between (?:the |its )?{_EXTREMES}) ": "ripple",
        rf" ({_EXTREMES}) .*differ ": "ripple",
        r" (?:minimum|maximum|total|cumulative) (on time) ": "on-time",
        r" (?:minimum|maximum|total|cumulative) (off time) ": "off-time",
        r"^ (after) (?:#s|#r|#c in a row) (?:with|in) ": "once for",
        r"^ after (?:#s|#r|#c in a row) (with) ": "",
    }.items()
}
_HAD = r"(?:the|its) (?:value|level|reading) (?:that |which )?it (?:had|held)"
_WAS = rf"(?:{_HAD}|its (?:value|level|reading)|what it was|(?<=than )it was)"
_AT = r"(?:at the (?:moment|instant|time)(?: when| that| of)?|at|when)"
# By what they say of when the subject had the value.
_RECALLED = {
    re.compile(pattern): when
    for pattern, when in {
        r" (?:from|than|of) (its (?:previous|prior|preceding) value) ": "cycle",
        rf" ({_WAS} (?:in|at|on) the (?:previous|last|preceding) cycle) ": "cycle",
        rf" ({_WAS} #[sc] (?:ago|earlier|before|previously)) ": "ago",
        rf" ({_WAS} (?:(?:on|at) (?:entry|activation)|at that (?:moment|time))) (?!of|to)": "",
        rf" ({_HAD} {_AT}) ": "event",
        rf" (?:of|from|than) ({_WAS} {_AT}) ": "event",
    }.items()
}


def regroup(tokens: list[Token]) -> list[Token]:
    said = _said(tokens)
    found = [
        *find_phrases([token.key for token in tokens], "reworded"),
        *(
            (*_place(match), new)
            for pattern, new in _REWORDED.items()
            for match in pattern.finditer(said)
        ),
    ]
    done, at = [], 0
    for start, end, new in sorted(found):
        if start >= at:
            done += [*tokens[at:start], *_tokens(new, _span(tokens[start:end]))]
            at = end
    return [*done, *tokens[at:]]


def recall(tokens: list[Token]) -> tuple[list[Token], dict[int, tuple[int, str, Time | None]]]:
    """A past value of the subject becomes "its bygone value", and an inset that says when."""
    said = _said(tokens)
    for pattern, when in _RECALLED.items():
        if match := pattern.search(said):
            start, end = _place(match)
            span, number = _span(tokens[start:end]), tokens[end - 2]
            lengths = {
                "cycle": Amount(Fraction(1), "cycle", span),
                "ago": Amount(number.value, number.unit, number.span),
            }
            time = Time("recalled", span, lengths.get(when), anchored=when == "event")
            new = _tokens(f"its {FORMER} value then {'counted-from' * time.anchored}", span)
            return [*tokens[:start], *new, *tokens[end:]], {start + 3: (start + 4, "time", time)}
    return tokens, {}


def _said(tokens: list[Token]) -> str:
    def shape(token: Token) -> str:
        kind = token.unit and units.kind_of(token.unit)
        if kind == "steps":
            return "#r" if _IN_A_ROW.search(token.text) else "#c"
        return "#s" if kind == "time" else token.key.replace(" ", "_")

    return f" {' '.join(map(shape, tokens))} "


def _place(match: re.Match[str]) -> tuple[int, int]:
    start = match.string.count(" ", 1, match.start(1))
    return start, start + match[1].count(" ") + 1


def _span(tokens: list[Token]) -> Span:
    return Span(tokens[0].span.start, tokens[-1].span.end)


def _tokens(said: str, span: Span) -> list[Token]:
    return [Token("word", word, word, span) for word in said.split()]
