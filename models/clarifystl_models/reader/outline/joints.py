"""A joint is what stands between two parts of a sentence: a comma, "and", "when", or nothing."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from clarifystl_models.analysis import Span
from clarifystl_models.reader.grammar.chart import Chart, Marks
from clarifystl_models.reader.grammar.syntax import Word
from clarifystl_models.reader.lexicon import is_in

_PUNCTUATION = (",", ";", ":", "->", "-")


class Joint(NamedTuple):
    start: int
    end: int  # where the next clause starts
    span: Span
    punctuation: str = ""
    link: Word | None = None
    guard: Word | None = None
    strength: str = ""  # the guard's class in the lexicon
    guard_at: int = 0
    closes: int = 0  # brackets
    opens: int = 0
    either: bool = False

    @property
    def op(self) -> str:
        return self.link.value if self.link else ""

    @property
    def denies(self) -> bool:
        """A "nor" denies its clause, but not in "not while A, nor when B"."""
        return self.link is not None and self.link.key == "nor" and not self.guard

    @property
    def kind(self) -> str:
        if self.guard:
            return self.strength
        if self.link:
            return (
                "link"
                if self.op in ("and", "or", "and/or")
                else self.link.key
                if self.op == "then"
                else self.op
            )
        return self.punctuation or ("none" if self.start else "start")


def joints_at(chart: Chart, start: int) -> Iterator[Joint]:
    """Each way to read the words from here on as a joint. The first may be empty."""
    tokens, marks, at = chart.tokens, chart.marks, start

    def key(position: int) -> str:
        return tokens[position].key if position < len(tokens) else ""

    while key(at) == ")":
        at += 1
    closes, punctuation, link = at - start, "", None
    if at == len(tokens):
        yield Joint(start, at, Span(0, 0), closes=closes)
        return
    while key(at) in _PUNCTUATION and (key(at) != "-" or not punctuation):
        punctuation, at = key(at) if key(at) != "," or not punctuation else punctuation, at + 1
    if at < len(tokens) and _is_link(marks[at]):
        at, link = marks[at]["LINK"][-1]
        at += key(at) in (",", ":")
    guards: list[tuple[int, Word | None, str]] = [(at, None, "")]
    for strength in ("guard", "noun_guard", "setting") if at < len(tokens) else ():
        for end, guard in marks[at].get(strength.upper(), ()):
            if guard.key == "from" and all(t.key not in ("until", "till") for t in tokens[end:]):
                continue
            if guard.key != "should" or is_in(key(end), "determiner"):
                guards.append((end + (key(end) in (",", ":")), guard, strength))
    for end, guard, strength in guards:
        for stop, opens, either in _openings(chart, end):
            if stop < len(tokens):
                first = tokens[min(start + closes, stop)].span.start
                span = Span(first, tokens[stop - 1].span.end if stop > start + closes else first)
                yield Joint(
                    start, stop, span, punctuation, link, guard, strength, at, closes, opens, either
                )


def _is_link(here: Marks) -> bool:
    """A guard wins over a link that starts with it, but for "if not"."""
    guarded = not here.keys().isdisjoint(("GUARD", "NOUN_GUARD"))
    return "LINK" in here and (not guarded or here["LINK"][-1][1].value == "otherwise")


def _openings(chart: Chart, at: int) -> Iterator[tuple[int, int, bool]]:
    yield at, 0, False
    opens, either = 0, False
    while at < len(chart.tokens) and chart.tokens[at].key in ("(", "either", "both"):
        opens += chart.tokens[at].key == "("
        either |= chart.tokens[at].key != "("
        at += 1
        yield at, opens, either
