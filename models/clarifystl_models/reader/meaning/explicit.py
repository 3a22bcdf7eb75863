"""The explicit register: sentences that quantify over moments and name their events outright.

"There is a moment within 5 time units at which the event that x exceeds 2 occurs" leaves no scope
in doubt, so nothing is asked. Only comparisons are read this way.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import pairwise

from clarifystl_models.analysis import Span
from clarifystl_models.reader.meaning import grouping, windows
from clarifystl_models.reader.meaning.atoms import Atoms
from clarifystl_models.reader.meaning.clauses import is_negated, negation_word
from clarifystl_models.reader.meaning.context import Context, NoReadingError
from clarifystl_models.reader.shapes import guards_in, marks_in, times_in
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
    r"time units?\b|time (?:point|instant)|certain moment|value of signal|\bglobally\b"
    r"|always the case|in response\b(?! to)|the (?:simulation|execution)\b"
    r"|the (?:event|scenario|transition action|condition) that\b(?<!in the event that)"
    r"|(?:following|subsequent) conditions? (?:is|are|holds?)\b[^:]{0,60}:"
    r"|(?:state|mode) of signal|\bin the (?:future|past)\b(?! \d)|\beverytime\b",
    re.IGNORECASE,
)
_OUT_OF_PLACE = "In a sentence that speaks of moments and events, these words cannot be read."
_ADVERBS = ("eventually", "unbroken", "always", "once", "now", "together")
_TIMES = (*_ADVERBS, "within", "under", "during", "for", "between")
_PLAIN = ("on", "off", "open", "active", "inactive", "true", "false", "high", "low")
_WRAPPERS = ("fails", "rises", "falls")  # marks that put an operator around all that follows
_PICKED = ("some", "any", "none")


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
        guards = guards_in(first.front + last.back, "when", "while", "once")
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
            for clause in (claim.clause for claim in claims):
                moves = clause.predicate.aspect in ("rise", "fall")
                if moves and not isinstance(clause.subject, Happening):
                    raise NoReadingError(clause.span, _OUT_OF_PLACE)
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
            claim.times.append(self._with_moment(modifier, repeats))
        elif isinstance(modifier, Guard) and modifier.kind in ("until", "since") and not claim.end:
            claim.end = modifier
        elif isinstance(modifier, Mark) and modifier.kind != "only":
            if modifier.kind in _WRAPPERS and not first:
                raise NoReadingError(modifier.span, _OUT_OF_PLACE)
            frames.append(modifier)
        else:
            raise NoReadingError(modifier.span, _OUT_OF_PLACE)

    def _with_moment(self, time: Time, repeats: bool) -> Time:
        if time.kind not in _TIMES:
            raise NoReadingError(time.span, _OUT_OF_PLACE)
        if time.kind in _ADVERBS or time.moment:
            return time
        said = self._context.words(time.span)
        if time.kind == "between" and said.startswith(("after", "starting")):
            return time._replace(moment="some")
        return time._replace(moment="each") if repeats else time

    def _hand_over(self, event: _Claim, link: Link, held: _Claim) -> Formula | None:
        """As in "there is a moment at which A, and until then B"."""
        time = _picked_moment(event)
        if link.op not in ("until_then", "then") or time is None or _windows(held):
            return None
        past = time.frame == "past"
        if past != (link.op == "then"):
            return None
        window = windows.window_of(self._context, time, event.clause)
        return Until("S" if past else "U", window, held.formula, event.formula)

    def _join(self, claims: list[_Claim], links: list[Link], top: bool) -> Formula:
        if len(claims) == 2 and (formula := self._hand_over(claims[0], links[0], claims[1])):
            return formula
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
        own_window = any(time.moment != "some" for time in _windows(claim))
        if own_window or len(timed) > 1 or marks_in(frames, *_WRAPPERS):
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
        scopes = _scopes(times, top)
        for time in reversed(scopes):
            moment = time.moment or _implied_moment(claim, time, scopes)
            if moment == "any":
                moment = "each" if is_negated(clause) or top else "some"
            window, past = windows.window_of(self._context, time, clause), time.frame == "past"
            if moment in ("some", "none"):
                formula = windows.temporal(
                    self._context, "O" if past else "F", window, formula, time
                )
            else:
                formula = windows.temporal(
                    self._context, "H" if past else "G", window, formula, time
                )
            if moment == "none":
                formula = negation(formula)
        return formula


def _implied_moment(claim: _Claim, window: Time, scopes: list[Time]) -> str:
    """Whether a window that does not say so means "some" moment of it, or "each"."""
    if any(time.moment in _PICKED for time in scopes):
        return "each"
    clause, said = claim.clause, {time.kind for time in claim.times if not time.moment}
    if said & {"eventually", "once"}:
        return "some"
    if window.kind not in ("within", "under"):
        return "each"
    steady = (
        said & {"unbroken", "always"}
        or negation_word(clause) == "never"
        or clause.predicate.aspect == "hold"
    )
    then_held = any(later.moment == "each" and later.span > window.span for later in scopes)
    return "each" if steady and not then_held else "some"


def _scopes(times: list[Time], top: bool) -> list[Time]:
    """The times that each give an operator, outermost first. Most adverbs only echo a window."""
    scopes = [time for time in times if time.kind not in _ADVERBS or time.moment]
    for first, second in pairwise(list(scopes)):
        # "In the future there is a moment": the adverb says which moment of the window is meant.
        undecided = not first.moment or first.kind == "between"
        if first in scopes and undecided and second.moment and second.kind in _ADVERBS:
            scopes[scopes.index(first)] = first._replace(moment=second.moment)
            scopes.remove(second)
    picked = [time for time in scopes if time.moment in _PICKED]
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


def _windows(claim: _Claim) -> list[Time]:
    return [time for time in claim.times if time.kind not in _ADVERBS]


def _picked_moment(claim: _Claim) -> Time | None:
    timed = _windows(claim)
    if not timed:
        return next(iter(times_in(claim.times, "eventually")), None)
    return timed[0] if len(timed) == 1 and timed[0].moment != "each" else None
