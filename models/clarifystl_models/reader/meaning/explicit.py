"""The explicit register: sentences that quantify over moments and name their events outright.

"There is a moment within 5 time units at which the event that x exceeds 2 occurs" leaves no scope
in doubt, so nothing is asked. Only comparisons are read this way.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from clarifystl_models.analysis import Span
from clarifystl_models.reader.meaning import grouping, windows
from clarifystl_models.reader.meaning.atoms import Atoms, is_negated
from clarifystl_models.reader.meaning.context import Context, NoReadingError
from clarifystl_models.reader.syntax import (
    Chain,
    Clause,
    Guard,
    Happening,
    Link,
    Mark,
    Modifier,
    Same,
    State,
    Time,
)
from stl_grammar.tree import (
    UNBOUNDED,
    Conditional,
    Edge,
    Formula,
    Not,
    Temporal,
    Until,
    negation,
)

_MARKS = re.compile(
    r"time units?\b|time (?:point|instant)|certain moment|value of signal|\bglobally\b|always the case"
    r"|the (?:event|scenario|transition action|condition) that\b(?<!in the event that)|in response\b(?! to)"
    r"|(?:following|subsequent) conditions? (?:is|are|holds?)\b[^:]{0,60}:|the (?:simulation|execution)\b"
    r"|(?:state|mode) of signal|\bin the (?:future|past)\b(?! \d)|\beverytime\b",
    re.IGNORECASE,
)
_OUT_OF_PLACE = "In a sentence that speaks of moments and events, these words cannot be read."
_ADVERBS = ("eventually", "unbroken", "always", "once", "now", "together")


def registers(sentence: str) -> tuple[bool, ...]:
    """The ways in which to try the sentence: True is explicit, False is ordinary."""
    marks = len(_MARKS.findall(sentence))
    return (False,) if marks == 0 else (True, False) if marks < 3 else (True,)


@dataclass(slots=True)
class _Claim:
    clause: Clause
    formula: Formula
    times: list[Time] = field(default_factory=list)
    end: Guard | None = None


class Explicit:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._atoms = Atoms(context, self._chain)

    def sentence(self, chain: Chain) -> Formula:
        first = next(chain.clauses())
        last = chain.items[-1]
        assert isinstance(last, Clause)
        guards = [
            m
            for m in first.front + last.back
            if isinstance(m, Guard) and m.kind in ("when", "while", "once")
        ]
        if not guards:
            return self._chain(chain, top=True)
        # What comes before the condition, such as "globally", only says what G already does.
        before = [
            m
            for m in first.front
            if m.span.end <= guards[0].span.start and guards[0] in first.front
        ]
        if len(guards) > 1 or any(not isinstance(m, Time) or m.kind != "always" for m in before):
            raise NoReadingError(guards[0].span, _OUT_OF_PLACE)
        condition = self._chain(guards[0].chain)
        response = self._chain(chain, skip=(*before, *guards), response=True)
        return Temporal("G", UNBOUNDED, Conditional("->", condition, response))

    def _chain(
        self,
        chain: Chain,
        *,
        top: bool = False,
        response: bool = False,
        skip: tuple[Modifier, ...] = (),
    ) -> Formula:
        claims, links, frames = self._claims(chain, skip)
        if response and not any(c.times or c.end for c in claims):
            for claim in claims:
                if claim.clause.predicate.aspect in ("rise", "fall") and not isinstance(
                    claim.clause.subject, Happening
                ):
                    raise NoReadingError(claim.clause.span, _OUT_OF_PLACE)
        formula = self._join(claims, links, top)
        for frame in reversed(frames):
            if frame.kind == "fails":
                formula = Not(formula)
            elif frame.kind in ("rises", "falls"):
                formula = Edge("rise" if frame.kind == "rises" else "fall", formula)
        return formula

    def _claims(
        self, chain: Chain, skip: tuple[Modifier, ...] = ()
    ) -> tuple[list[_Claim], list[Link], list[Mark]]:
        claims: list[_Claim] = []
        links: list[Link] = []
        frames: list[Mark] = []
        for index, item in enumerate(chain.items):
            if isinstance(item, Chain):
                claim = _Claim(next(item.clauses()), self._chain(item))
            else:
                repeats = isinstance(item.predicate.test, Same) and bool(claims)
                claim = claims[-1] if repeats else _Claim(item, self._literal(item, claims))
                for modifier in item.modifiers:
                    if modifier not in skip:
                        self._add(claim, modifier, frames, repeats, first=index == 0)
                if repeats:
                    continue
            claims.append(claim)
            links += [chain.links[index - 1]] if index else []
        return claims, links, frames

    def _literal(self, clause: Clause, earlier: list[_Claim]) -> Formula:
        if clause.subject is None and earlier:
            clause = clause._replace(subject=earlier[-1].clause.subject)
        test = clause.predicate.test
        wordy = isinstance(test, State) and (
            test.verbal or test.word == "" or test.word in _PLAIN or test.tail
        )
        if (wordy and not isinstance(clause.subject, Happening)) or clause.predicate.target:
            raise NoReadingError(clause.span, _OUT_OF_PLACE)
        return self._atoms.literal(clause, edges=True)

    def _add(
        self, claim: _Claim, modifier: Modifier, frames: list[Mark], repeats: bool, first: bool
    ) -> None:
        if isinstance(modifier, Time) and modifier.anchor is None and modifier.vague is None:
            if modifier.kind not in (*_ADVERBS, "within", "under", "during", "for", "between"):
                raise NoReadingError(modifier.span, _OUT_OF_PLACE)
            windowed = modifier.kind not in _ADVERBS and not modifier.moment
            if (
                windowed
                and modifier.kind == "between"
                and self._context.words(modifier.span).startswith(("after", "starting"))
            ):
                modifier, windowed = modifier._replace(moment="some"), False
            claim.times.append(
                modifier._replace(moment="each") if repeats and windowed else modifier
            )
        elif (
            isinstance(modifier, Guard)
            and modifier.kind in ("until", "since")
            and claim.end is None
        ):
            claim.end = modifier
        elif isinstance(modifier, Mark) and modifier.kind != "only":
            if modifier.kind in ("fails", "rises", "falls") and not first:
                raise NoReadingError(modifier.span, _OUT_OF_PLACE)
            frames.append(modifier)
        else:
            raise NoReadingError(modifier.span, _OUT_OF_PLACE)

    def _join(self, claims: list[_Claim], links: list[Link], top: bool) -> Formula:
        if len(claims) == 2 and links[0].op in ("until_then", "then"):
            event, held = claims
            time = _picked_moment(event)
            if (
                time is not None
                and (time.frame == "past") == (links[0].op == "then")
                and not _windows(held)
            ):
                op: Literal["U", "S"] = "S" if time.frame == "past" else "U"
                return Until(
                    op,
                    windows.window_of(self._context, time, event.clause),
                    held.formula,
                    event.formula,
                )
        if any(link.op not in ("and", "or") for link in links):
            raise NoReadingError(links[0].span, _OUT_OF_PLACE)
        clauses = [claim.clause for claim in claims]

        def joined(formulas: list[Formula]) -> Formula:
            return grouping.group(self._context, clauses, links, formulas, grouping.connect)

        timed = [claim for claim in claims if _windows(claim) or claim.end]
        if len(timed) > 1 or (timed and len(claims) > 1 and _alone_in_the_past(timed[0], claims)):
            return joined([self._timed(claim, top and not claim.end) for claim in claims])
        # One window, or one "until", covers every clause.
        times = [time for claim in claims for time in claim.times]
        whole = _Claim(
            clauses[0],
            joined([claim.formula for claim in claims]),
            times,
            timed[0].end if timed else None,
        )
        return self._timed(whole, top and not whole.end)

    def _until(self, claim: _Claim, guard: Guard) -> Formula:
        ends, links, frames = self._claims(guard.chain)
        timed = [time for end in ends for time in _windows(end)]
        if (
            any(time.moment != "some" for time in _windows(claim))
            or len(timed) > 1
            or any(f.kind in ("fails", "rises", "falls") for f in frames)
        ):
            raise NoReadingError(guard.span, _OUT_OF_PLACE)
        if timed and (timed[0].frame == "past") != (guard.kind == "since") and timed[0].high:
            raise NoReadingError(guard.span, _OUT_OF_PLACE)
        window = windows.window_of(self._context, timed[0], ends[0].clause) if timed else UNBOUNDED
        for end in ends:
            end.times = []
        return Until(
            "U" if guard.kind == "until" else "S",
            window,
            claim.formula,
            self._join(ends, links, False),
        )

    def _timed(self, claim: _Claim, top: bool) -> Formula:
        clause, times = claim.clause, claim.times
        formula = self._until(claim, claim.end) if claim.end else claim.formula
        said = {time.kind for time in times if not time.moment}
        steady = bool(said & {"unbroken", "always"}) or (
            clause.negation is not None and clause.negation.key == "never"
        )
        scopes = _scopes(times, top)
        picked = any(time.moment in ("some", "any", "none") for time in scopes)
        for time in reversed(scopes):
            moment = time.moment
            if not moment:
                reaches = bool(said & {"eventually", "once"}) and not picked
                then_held = any(
                    later.moment == "each" and later.span > time.span for later in scopes
                )
                loose = time.kind in ("within", "under") and (
                    then_held or not (steady or clause.predicate.aspect == "hold")
                )
                moment = "some" if reaches or (loose and not picked) else "each"
            window = windows.window_of(self._context, time, clause)
            ops: tuple[Literal["O", "F"], Literal["H", "G"]] = (
                ("O", "H") if time.frame == "past" else ("F", "G")
            )
            if moment == "any":
                moment = "each" if is_negated(clause) or top else "some"
            if moment == "none":
                formula = negation(windows.temporal(self._context, ops[0], window, formula, time))
            else:
                formula = windows.temporal(
                    self._context, ops[moment != "some"], window, formula, time
                )
        return formula


def _scopes(times: list[Time], top: bool) -> list[Time]:
    """The times that each give an operator, outermost first. Most adverbs only echo a window."""
    scopes = [time for time in times if time.kind not in _ADVERBS or time.moment]
    for first, second in pairwise(list(scopes)):
        if (
            first in scopes
            and second.moment
            and second.kind in _ADVERBS
            and (not first.moment or first.kind == "between")
        ):  # "in the future there is a moment"
            scopes[scopes.index(first)] = first._replace(moment=second.moment)
            scopes.remove(second)
    picked = [time for time in scopes if time.moment in ("some", "any", "none")]
    adverbs = {time.kind: time for time in times if time.kind in _ADVERBS and not time.moment}
    if "eventually" in adverbs and not picked and all(time.moment for time in scopes):
        scopes = sorted(
            [*scopes, adverbs["eventually"]._replace(moment="some")], key=lambda time: time.span
        )
    if "always" in adverbs and picked == scopes and scopes:
        always = adverbs["always"]._replace(moment="each")
        if always.span > scopes[-1].span and scopes[-1].onwards:
            scopes.append(always)
        elif top and always.span < scopes[0].span:
            scopes.insert(0, always)
    return scopes or ([Time("always", Span(0, 0), moment="each")] if top else [])


def _alone_in_the_past(claim: _Claim, claims: list[_Claim]) -> bool:
    """In "x is 1 and y was 2 in the last 5 s", the tense keeps the window to its own clause."""

    def present(other: _Claim) -> bool:
        verb = other.clause.predicate.verb
        return verb is not None and "third" in verb.forms and not other.clause.perfect

    past = any(time.frame == "past" for time in claim.times)
    return (
        past
        and not present(claim)
        and all(present(other) for other in claims if other is not claim)
    )


_PLAIN = ("on", "off", "open", "active", "inactive", "true", "false", "high", "low")


def _windows(claim: _Claim) -> list[Time]:
    return [time for time in claim.times if time.kind not in _ADVERBS]


def _picked_moment(claim: _Claim) -> Time | None:
    timed = _windows(claim)
    if len(timed) == 1 and timed[0].moment != "each":
        return timed[0]
    return (
        next((time for time in claim.times if time.kind == "eventually"), None)
        if not timed
        else None
    )
