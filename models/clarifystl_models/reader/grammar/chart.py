"""Rules, and the parser that finds the cheapest reading of any stretch of a sentence.

A pattern lists what a rule matches: `lower_case` is another symbol, `UPPER_CASE` a class of the
lexicon, and `"a|b c"` fixed words. A `?` makes an item optional. The builder gets the span and a
value for each item but the fixed words, and may refuse by returning None.

The parser is our own because rules have costs, may refuse, and leave names open.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate, product
from operator import or_
from typing import Any, NamedTuple, TypeAlias, TypeVar

from clarifystl_models.analysis import Span
from clarifystl_models.reader.text.tokens import Token

Builder = TypeVar("Builder", bound=Callable[..., Any])
Features: TypeAlias = tuple[str, ...]
Costs: TypeAlias = Mapping[str, float]
# For each token: the classes that start there, each with its ends and values.
Marks: TypeAlias = dict[str, list[tuple[int, Any]]]

_ITEM = re.compile(r'("[^"]+"|\w+)(\??)')
_OPEN = frozenset(
    (
        "WORD",
        "VERB",
        "GERUND",
        "PARTICIPLE",
        "MANNER",
        "NUMBER",
        "DURATION",
        "BLANK",
        "NAME_START",
        "NAME_END",
        "DURATION_END",
        "TAIL_START",
    )
)
_COMMON = re.compile(r'^(?:WORD|VERB|AUXILIARY|NAME_\w+|\w+_(?:START|END))$|["|](?:the|a|of)["|]')
_CUE_ROUNDS = 4
_MOST_STEPS = 60_000
_LONGEST_PHRASE = 14  # of the lexicon, in tokens
_MOST_BONUS = 1.0  # that a builder's own features are taken to bring
# Only these may reach across a word of the class `wall`, such as "shall" or "if".
_WITH_MODAL = frozenset(
    (
        "statement",
        "predicate",
        "happens",
        "time",
        "there_is_a_moment",
        "window",
        "length",
        "offset",
        "possible",
    )
)


class TooComplexError(Exception):
    pass


class Noted(NamedTuple):
    """A builder's value, with features of its own."""

    value: Any
    features: Features


class Parse(NamedTuple):
    cost: float
    value: Any
    features: Features


class Rule(NamedTuple):
    name: str  # its feature
    symbol: str
    pattern: str
    example: str
    prior: float  # where the fit starts from
    build: Callable[..., Any]


RULES: list[Rule] = []


def rule(symbol: str, pattern: str, example: str, prior: float = 0) -> Callable[[Builder], Builder]:
    def register(build: Builder) -> Builder:
        RULES.append(Rule(f"{symbol} = {pattern}", symbol, pattern, example, prior, build))
        return build

    return register


def _itself(_: Span, value: Any) -> Any:
    return value


def alias(symbol: str, pattern: str, example: str, prior: float = 0) -> None:
    """A rule whose value is that of its one item."""
    rule(symbol, pattern, example, prior)(_itself)


@dataclass(slots=True)
class _Production:
    """A rule with each of its optional items present or left out."""

    rule: Rule
    items: tuple[str, ...]
    slots: tuple[int | None, ...]  # for each argument of the builder, its item
    needs: int = 0
    cue: int = -1  # terminals of which it has at least one
    first: int = 0
    last: int = 0
    sizes: range = range(0)  # how many tokens it can cover


class Grammar:
    """Sets of terminals are bit masks, which rule most productions out at a glance."""

    def __init__(self, rules: Sequence[Rule], stretches: Mapping[str, tuple[str, str]]) -> None:
        self.stretches = stretches
        self.productions = [production for each in rules for production in _expand(each)]
        items = {item for production in self.productions for item in production.items}
        items |= {end for ends in stretches.values() for end in ends}
        self.bits = {item: 1 << n for n, item in enumerate(sorted(filter(_is_terminal, items)))}
        self._common = sum(bit for item, bit in self.bits.items() if _COMMON.search(item))
        self.first, self.last = self._ends(0), self._ends(-1)
        self.by_symbol: dict[str, list[_Production]] = defaultdict(list)
        needs, cues = self._needs(), self._cues()
        for production in self.productions:
            parts = production.items
            production.needs = reduce(or_, (needs[item] for item in parts))
            production.cue = self._rarest(parts, cues)
            production.first, production.last = self.first[parts[0]], self.last[parts[-1]]
            closed = all(map(_is_terminal, parts))
            production.sizes = range(len(parts), _LONGEST_PHRASE * len(parts) if closed else 1000)
            self.by_symbol[production.rule.symbol].append(production)

    def _needs(self) -> dict[str, int]:
        """The terminals that every reading of a symbol has."""
        symbols = {production.rule.symbol for production in self.productions}
        found = dict.fromkeys(symbols, -1) | dict.fromkeys(self.stretches, 0) | self.bits
        while True:
            shared = dict.fromkeys(symbols, -1)
            for production in self.productions:
                shared[production.rule.symbol] &= reduce(
                    or_, (found[item] for item in production.items)
                )
            if all(found[symbol] == shared[symbol] for symbol in symbols):
                return found
            found |= shared

    def _cues(self) -> dict[str, int]:
        """The terminals of which every reading of a symbol has at least one."""
        symbols = {production.rule.symbol for production in self.productions}
        found = dict.fromkeys((*symbols, *self.stretches), -1) | self.bits
        for _ in range(_CUE_ROUNDS):  # each round is sound, and narrows the last
            narrowed = dict.fromkeys(symbols, 0)
            for production in self.productions:
                narrowed[production.rule.symbol] |= self._rarest(production.items, found)
            found |= narrowed
        return found

    def _rarest(self, items: Sequence[str], cues: Mapping[str, int]) -> int:
        def frequency(cue: int) -> tuple[bool, int, int]:
            return cue < 0, (cue & self._common).bit_count(), cue.bit_count()

        return (
            cues[items[0]] if len(items) == 1 else min(map(cues.__getitem__, items), key=frequency)
        )

    def _ends(self, side: int) -> dict[str, int]:
        found = defaultdict(int, self.bits)
        found |= {symbol: self.bits[ends[side]] for symbol, ends in self.stretches.items()}
        while True:
            before = dict(found)
            for production in self.productions:
                found[production.rule.symbol] |= found[production.items[side]]
            if found == before:
                return before


def _is_terminal(item: str) -> bool:
    return item[0] == '"' or item.isupper()


def _expand(source: Rule) -> Iterator[_Production]:
    items = _ITEM.findall(source.pattern)
    for present in product(*((True, False) if optional else (True,) for _, optional in items)):
        slots = tuple(
            sum(present[:n]) if present[n] else None
            for n, (name, _) in enumerate(items)
            if name[0] != '"'
        )
        kept = tuple(name for (name, _), here in zip(items, present, strict=True) if here)
        if kept:
            yield _Production(source, kept, slots)


class Chart:
    def __init__(
        self,
        grammar: Grammar,
        tokens: Sequence[Token],
        marks: Sequence[Marks],
        costs: Costs,
        stretch: Callable[[str, int, int], Noted | None],
    ) -> None:
        self.tokens, self.marks = tokens, marks
        self._grammar, self._costs, self._stretch = grammar, costs, stretch
        self._first, self._last = grammar.first, grammar.last
        self._opens = [0] * (len(tokens) + 1)
        self._closes = [0] * (len(tokens) + 1)
        present = 0
        for start, here in enumerate(marks):
            for terminal, hits in here.items():
                bit = grammar.bits.get(terminal, 0)
                self._opens[start] |= bit
                present |= bit
                for end, _ in hits:
                    self._closes[end] |= bit
        self._present = present
        self._walls = list(accumulate(("WALL" in here for here in marks), initial=0))
        self._productions: dict[str, list[_Production]] = {}
        self._starting: dict[tuple[str, int], list[_Production]] = {}
        self._within: dict[tuple[int, int], int] = {}
        self._best: dict[tuple[str, int, int], Parse | None] = {}

    def closed_words(self) -> set[int]:
        """Where each token starts that is part of a phrase of the lexicon."""
        reach = (
            max((hits[-1][0] for name, hits in here.items() if name not in _OPEN), default=0)
            for here in self.marks
        )
        return {
            token.span.start
            for at, (token, end) in enumerate(zip(self.tokens, accumulate(reach, max), strict=True))
            if at < end
        }

    def may_start(self, symbol: str, start: int) -> bool:
        return bool(self._first[symbol] & self._opens[start])

    def parse(self, symbol: str, start: int, end: int) -> Parse | None:
        """The cheapest reading of exactly these tokens."""
        key = (symbol, start, end)
        if key in self._best:
            return self._best[key]
        if not (
            self._first[symbol] & self._opens[start] and self._last[symbol] & self._closes[end]
        ):
            return None
        if len(self._best) > _MOST_STEPS:
            raise TooComplexError
        self._best[key] = None
        if self._walls[start] != self._walls[end] and symbol not in _WITH_MODAL:
            return None
        if symbol in self._grammar.stretches:
            noted = self._stretch(symbol, start, end)
            best = noted and Parse(self._cost(noted.features), noted.value, noted.features)
        else:
            best = self._cheapest(symbol, start, end)
        self._best[key] = best
        return best

    def _cost(self, features: Features) -> float:
        costs = self._costs
        return sum([costs.get(feature, 0.0) for feature in features])

    def _cheapest(self, symbol: str, start: int, end: int) -> Parse | None:
        productions = self._starting.get((symbol, start))
        if productions is None:
            if symbol not in self._productions:
                every = self._grammar.by_symbol[symbol]
                present, absent = self._present, ~self._present
                self._productions[symbol] = [
                    p for p in every if p.cue & present and not p.needs & absent
                ]
            opens = self._opens[start]
            productions = [p for p in self._productions[symbol] if p.first & opens]
            self._starting[symbol, start] = productions
        inside = self._within.get((start, end))
        if inside is None:
            inside = self._within[start, end] = reduce(or_, self._opens[start:end])
        absent = ~inside
        best, closes, size = None, self._closes[end], end - start
        for production in productions:
            if (
                not production.cue & inside
                or production.needs & absent
                or not production.last & closes
                or size not in production.sizes
            ):
                continue
            for cost, values, features in self._match(production.items, 0, start, end):
                source = production.rule
                cost += self._costs.get(source.name, 0.0)
                if best is not None and cost > best.cost + _MOST_BONUS:
                    continue
                span = Span(self.tokens[start].span.start, self.tokens[end - 1].span.end)
                built = source.build(
                    span, *[n if n is None else values[n] for n in production.slots]
                )
                if built is None:
                    continue
                features += (source.name,)
                if type(built) is Noted:
                    cost += self._cost(built.features)
                    built, features = built.value, features + built.features
                if best is None or cost < best.cost:
                    best = Parse(cost, built, features)
        return best

    def _match(
        self, items: tuple[str, ...], index: int, start: int, end: int
    ) -> list[tuple[float, tuple[Any, ...], Features]]:
        item, left = items[index], len(items) - index - 1
        found: list[tuple[float, tuple[Any, ...], Features]] = []
        if item in self._grammar.bits:
            for stop, value in self.marks[start].get(item, ()):
                if not left:
                    if stop == end:
                        found.append((0.0, (value,), ()))
                elif stop + left <= end:
                    for cost, values, features in self._match(items, index + 1, stop, end):
                        found.append((cost, (value, *values), features))
        elif not left:
            if last := self.parse(item, start, end):
                found.append((last.cost, (last.value,), last.features))
        elif self._first[item] & self._opens[start]:
            follows, ends = self._first[items[index + 1]], self._last[item]
            opens, closes, known = self._opens, self._closes, self._best
            for stop in range(start + 1, end - left + 1):
                if follows & opens[stop] and ends & closes[stop]:
                    head = known.get((item, start, stop)) or self.parse(item, start, stop)
                    if head is None:
                        continue
                    for cost, values, features in self._match(items, index + 1, stop, end):
                        found.append(
                            (head.cost + cost, (head.value, *values), head.features + features)
                        )
        return found
