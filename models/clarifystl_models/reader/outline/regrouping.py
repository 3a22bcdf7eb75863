"""Gives the many wordings of a measure or a sequence the one form that the grammar reads.

The patterns match a sentence's words, in which `#s` is a length of time, `#c` a number of cycles,
and `#r` a number of them in a row. Their last group is what is replaced.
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
_THEN = "(?:then|subsequently|afterwards|thereafter)"
_ELAPSED = "(?:have|has) (?:elapsed|passed)"
_MOVES = "transition|switch|change|move|return|revert|proceed"
_WAITS = "wait (?:for )?(?:at least|a minimum of)"
_RESTARTS = "before (?:restarting|starting again)"
_EACH_OTHER = "of (?:each other|one another)"
_OR_MORE = re.compile(r" for (\w+ or more (?:consecutive |successive )?\w+) ")
_STATES = r"(?!any )(?:the )?\w+ (?:or \w+ )?(?:mode |state )?"
_MOST, _LEAST = "(?:highest|maximum|max|largest|greatest)", "(?:lowest|minimum|min|smallest)"
_EXTREMES = (
    rf"(?:{_MOST} and (?:the |its )?{_LEAST}|{_LEAST} and (?:the |its )?{_MOST})(?: values?)?"
)
_ALSO_SET = r"(?:the|\w+_\w+) (?:(?!(?:shall|must|should|will|is|are|set|to|,) )\S+ ){0,5}"
_WAIT = "wait(?: for)?(?: at least| a minimum of)?"
_BEFORE_ACT = r"before (?:\w+ing|it \w+s) "
_REWORDED = {
    re.compile(pattern): said
    for pattern, said in {
        r" (in|on|over) (?:#r|#c in a row) ": "for",
        r" the (?:minimum |maximum )?(gap) between .* #s ": "interval",
        rf"^ (from) {_STATES}, .* (?:go|enter|{_MOVES}) ": "in",
        r"^ (from any (?:other )?(?:mode|state) ,) ": "",
        r" by .* (between #r) ": "per cycle",
        r"^ (the initial) (?:mode|state) ": "initially the",
        r" (?:shall|must) (start in) (?:the )?\w+ (?:mode|state) (?:\. )?$": "initially be in",
        r" (?:is|are) (?:not )?(?:open|closed|active) (in) \w+ (?:mode|state) , ": "while in",
        r" (is followed) within #s by ": "and then",
        r" is followed within #s (by) ": "",
        rf" #s (?:, )?(and) (?:\w+ )+(?:shall|must) {_THEN} ": "and then",
        rf" #s (?:, )?and (?:\w+ )+(?:shall|must) ({_THEN}) ": "",
        rf" (?:shall|must) .*#s (;) (?:\w+ )+(?:shall|must) {_THEN} ": "and then",
        rf" (?:shall|must) .*#s ; (?:\w+ )+(?:shall|must) ({_THEN}) ": "",
        r" (periodically|cyclically|regularly) (?:at|with|every|once) .*(?:±|plus|tolerance)": "",
        r" (be stable to(?: within)?) \S+ (?:peak|pk-pk|p-p)": "vary by at most",
        r" (?:limited|restricted) to (a (?:maximum )?rate of) ": "",
        rf" (?:shall|must) not (?:\w+ )+(until|before) #s {_ELAPSED} ": "for",
        rf" (?:shall|must) not (?:\w+ )+(?:until|before) #s ({_ELAPSED}) ": "",
        r" (on) (?:no |not )?(?:more than|at most) \w+ occasions ": "",
        r" (?:than|most) \w+ (occasions) ": "times",
        r" ((?:stay|remain) within a) \S+ band ": "vary by at most",
        r" (?:stay|remain) within a \S+ (band) ": "",
        rf" ({_MOST} minus (?:the )?{_LEAST}) ": "ripple",
        r" ((?:is|are) followed by) .* within ": "and then",
        r" #s (, followed by|, after which) ": "and then",
        r" (?:shall|must) .* (at all times) (?:the|an?|that) (?:\w+ )+(?:is|are) ": "while",
        r" (?:shall|must) .* , (while) (?:(?!when|if)\w+ )+(?:shall|must) ": "whereas",
        rf"(?<! be) set (?:\S+ )+?to \S+ (?:, )?(and) {_ALSO_SET}to (?!the )": "and set",
        rf" be set to \S+ (?:, )?and {_ALSO_SET}(to) (?!the )": "shall be set to",
        rf" (?:shall|must|should) ({_WAIT}) #s {_BEFORE_ACT}": "for at least",
        rf" (?:shall|must|should) {_WAIT} #s (before(?: it(?= \w+s ))?) (?:\w+ing|(?<=it )\w+) ": (
            "refrain from"
        ),
        r" (lead or lag|lag or lead) ": "differ from",
        r" (from #c to the next) ": "per cycle",
        r" (?:changes?|rise|increase|drop|decrease|variation|ripple) (in) (?!any ).* any ": "of",
        r" (?:variations|fluctuations?) (in) (?!any ).* any ": "of",
        r"^ changes (in) .* to a (?:maximum )?rate of ": "of",
        r"^ it (?:shall|must) take (no longer than) #s from ": "at most",
        rf" ({_WAITS}) #s after .* {_RESTARTS} ": "not restart for",
        rf" {_WAITS} #s after .* ({_RESTARTS}) ": "",
        rf" (not (?:occur|happen|be) within) #s {_EACH_OTHER} ": "be at least",
        rf" not (?:occur|happen|be) within #s ({_EACH_OTHER}) ": "apart",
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
_THAT_TIME = r"at the (?:moment|instant|time)(?: when| that| of)?"
_AT = rf"(?:{_THAT_TIME}|at|when)"
_SUBJECT = r"((?:\w+ ){1,4})(?:shall|must)"
_ON_ENTRY = (
    r"(?:on|upon|at) (?:the (?:moment|time) of )?"
    r"(?:(?:entry (?:to|into)|entering) (?:the|that|this) (?:mode|state)"
    r"|(?:mode |state )?entry|activation|engagement)"
)
# By what they say of when the subject had the value.
_RECALLED = {
    re.compile(pattern): when
    for pattern, when in {
        r" (?:from|than|of) (its (?:previous|prior|preceding) value) ": "cycle",
        rf" ({_WAS} (?:in|at|on) the (?:previous|last|preceding) cycle) ": "cycle",
        rf" ({_WAS} #[sc] (?:ago|earlier|before|previously)) ": "ago",
        rf" ({_WAS} (?:{_ON_ENTRY}|at that (?:moment|time))) (?!of|to)": "",
        rf" ({_HAD} {_AT}) ": "event",
        rf" the {_SUBJECT} .* (?:of|from|than) ((?:the|its) \1{_THAT_TIME}) ": "event",
        rf" (?:of|from|than) ({_WAS} {_AT}) ": "event",
    }.items()
}


def regroup(tokens: list[Token]) -> list[Token]:
    tokens = _joined_runs(tokens)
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


def _joined_runs(tokens: list[Token]) -> list[Token]:
    """So that "for 3 or more consecutive cycles" has one length, as "for at least 3 …" does."""
    match = _OR_MORE.search(_said(tokens))
    if not match:
        return tokens
    start, end = _place(match)
    count, unit, span = tokens[start], tokens[end - 1].key, _span(tokens[start:end])
    if count.kind != "number" or units.kind_of(unit) not in ("time", "steps"):
        return tokens
    length = count._replace(text=match[1], span=span, unit=unit)
    return [*tokens[:start], *_tokens("at least", span), length, *tokens[end:]]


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
    group = match.re.groups
    start = match.string.count(" ", 1, match.start(group))
    return start, start + match[group].count(" ") + 1


def _span(tokens: list[Token]) -> Span:
    return Span(tokens[0].span.start, tokens[-1].span.end)


def _tokens(said: str, span: Span) -> list[Token]:
    return [Token("word", word, word, span) for word in said.split()]
