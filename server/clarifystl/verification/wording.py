"""A violation or a close call in plain words: "due by 9.5 s, came at 10.5 s, 1 s late"."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, timedelta
from fractions import Fraction

from clarifystl.formulas import quantities
from clarifystl.logs.model import NO_DATE
from stl_grammar.evidence import Course, Deadline, Episode, Limit
from stl_grammar.printer import to_text
from stl_grammar.tree import TRUE, Number, Temporal, Until, walk
from stl_grammar.verdict import Rule


def number(value: Fraction | float) -> str:
    """A time in full, and a measured value to six digits."""
    return f"{float(value):.15g}" if isinstance(value, Fraction) else f"{value:.6g}"


def tidy(value: float) -> float:
    """Without what floats add to a difference: 4.3 − 4.2 is 0.1."""
    return float(f"{value:.12g}") + 0.0


def clock_time(origin: datetime | None, seconds: Fraction, *, dated: bool = False) -> str:
    try:
        moment = origin and origin + timedelta(milliseconds=round(seconds * 1000))
    except OverflowError:
        return ""
    if not moment:
        return ""
    day = f"{moment:%Y-%m-%d} " if dated and moment.year > NO_DATE.year else ""
    fraction = f".{moment.microsecond // 1000:03}".rstrip("0").rstrip(".")
    return f"{day}{moment:%H:%M:%S}{fraction} {moment.tzname() or ''}".strip()


def awaits_response(rule: Rule) -> bool:
    """Whether time passes between the rule's trigger and what breaks it."""
    if rule.trigger == TRUE:
        return False
    return any(isinstance(n, Temporal | Until) and n.op in "GFUW" for n in walk(rule.response))


class Words:
    def __init__(self, origin: datetime | None, units: Mapping[str, str | None], tick: str) -> None:
        """`tick` is "s", or what else the log's time counts."""
        self._origin, self._units, self._tick = origin, units, tick

    def _time(self, seconds: Fraction) -> str:
        return f"{number(seconds)} {self._tick}"

    def _moment(self, seconds: Fraction) -> str:
        clock = clock_time(self._origin, seconds)
        return self._time(seconds) + (f" ({clock})" if clock else "")

    def violation(self, episode: Episode, course: Course) -> str:
        start, deadline, limit = self._moment(episode.start), episode.deadline, episode.limit
        if deadline:
            triggered = episode.rule.trigger != TRUE
            told = f"triggered at {start}, " * triggered + self._deadline(deadline, not triggered)
        elif not awaits_response(episode.rule):
            length = episode.end - episode.start
            told = self._breach(course.triggered, episode.start)
            told += f" for {self._time(length)}" if length else ""
        elif course.broken is not None:
            told = self._breach(course.triggered, course.broken)
        else:
            told = f"violated for the trigger at {start}"
        if limit is None:
            return told
        told_at = episode.start if deadline or course.broken is None else course.broken
        peak = f", at {self._moment(limit.at)}" if limit.at != told_at else ""
        return f"{told}: {self._limit(limit)}{peak}"

    def _breach(self, triggered: Fraction | None, moment: Fraction) -> str:
        told = f"violated at {self._moment(moment)}"
        if triggered is None:
            return told
        if triggered == moment:
            return f"triggered and {told}"
        return f"triggered at {self._moment(triggered)}, {told}"

    def closest_call(self, episode: Episode) -> str:
        if episode.deadline:
            return self._deadline(episode.deadline, True, kept=True)
        limit = episode.limit
        return f"{self._limit(limit, kept=True)}, at {self._moment(limit.at)}" if limit else ""

    def _deadline(self, deadline: Deadline, by_the_clock: bool, *, kept: bool = False) -> str:
        due = f"due by {(self._moment if by_the_clock else self._time)(deadline.due)}"
        if deadline.came is None:
            return f"{due}, had not come by {self._time(deadline.watched_until)}"
        by = self._time(abs(deadline.came - deadline.due))
        return f"{due}, came at {self._time(deadline.came)}, {by} {'to spare' if kept else 'late'}"

    def _limit(self, limit: Limit, *, kept: bool = False) -> str:
        op, left, right = limit.atom.op, limit.atom.left, limit.atom.right
        is_ceiling = op[0] == "<"
        if isinstance(left, Number):
            is_ceiling, left, right = not is_ceiling, right, left
        unit = quantities.unit_of_comparison(limit.atom, self._units)

        def amount(value: float) -> str:
            return f"{value:.8g} {unit}" if unit else f"{value:.8g}"

        size, is_equality = amount(abs(limit.margin)), op in ("==", "!=")
        side = "away from" if is_equality else "over" if is_ceiling != kept else "under"
        if is_equality or not isinstance(right, Number):
            relation = f"{size} {side}" if limit.margin else "equal to"
            return f"{to_text(left)} was {relation} {to_text(right)}"
        value = float(right.value) + (-limit.margin if is_ceiling else limit.margin)
        by = f"{size} {side}" if limit.margin else "on the limit"
        return f"{to_text(left)} was {amount(value)}, {by}"
