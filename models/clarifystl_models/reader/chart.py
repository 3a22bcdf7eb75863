"""A memoised parser for ambiguous grammars.

A rule is a pattern and a function that builds its value. In a pattern, `name` is another rule,
`CLASS` is a class of the lexicon, and `"a b|c"` is a choice of literal phrases. An element may end
in `?` or `*`. Literals, and elements that start with `~`, pass no value to the function.

Every attachment is kept, each with a cost that says how unusual it is. Only the few cheapest
parses of each stretch of words survive, so time stays polynomial.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias, TypeVar

from clarifystl_models.analysis import Span
from clarifystl_models.reader.tokens import Token

Hit: TypeAlias = tuple[int, float, Any]  # where it ends, its cost, its value
Marks: TypeAlias = dict[str, list[Hit]]  # the terminals that start at one token
Build = TypeVar("Build", bound=Callable[..., Any])
_BEAM = 4  # parses kept of one stretch of words
_BEAM_WIDTH = 3.0  # how much more than the cheapest of them one may cost
_CROWD = 24  # fewer partial parses than this are not worth pruning
_STEP_LIMIT = 60_000
_ELEMENT = re.compile(r'(~?)("[^"]+"|\w+)([?*]?)')
_BY_COST = itemgetter(1)


class TooComplexError(Exception):
    """The sentence has more structure than one reading may spend time on."""


class Costly(NamedTuple):
    """What a rule returns for a value that is possible, but unusual."""

    value: Any
    cost: float


class _Rule(NamedTuple):
    elements: tuple[tuple[str, str, bool], ...]  # symbol, "?" or "*" or "", whether it is passed on
    build: Callable[..., Any] | None
    cost: float
    needs: int  # a bit for each terminal that it cannot do without


_Table: TypeAlias = dict[str, list[_Rule]]


class Grammar:
    """Every rule is added before the first parse. After that, threads may share the grammar:
    its caches only gain finished entries, and two threads would work out the same one."""

    def __init__(self) -> None:
        self.rules: _Table = {}
        self.literals: set[str] = set()
        self.bits: dict[str, int] = {}
        self._firsts: dict[str, frozenset[str]] = {}
        self._viable: dict[frozenset[str], _Table] = {}

    def rule(self, name: str, *patterns: str, cost: float = 0) -> Callable[[Build], Build]:
        """The function gets the span and the elements' values, and returns None to refuse."""

        def register(build: Build) -> Build:
            for pattern in patterns:
                self._add(name, pattern, build, cost)
            return build

        return register

    def choice(self, name: str, *patterns: str, cost: float = 0) -> None:
        """Rules whose value is that of their first element that has one."""
        for pattern in patterns:
            self._add(name, pattern, None, cost)

    def _add(self, name: str, pattern: str, build: Callable[..., Any] | None, cost: float) -> None:
        elements, needs = [], 0
        for silent, symbol, repeat in _ELEMENT.findall(pattern):
            literal = symbol.startswith('"')
            if literal:
                self.literals.add(symbol)
            if not repeat and (literal or symbol.isupper()):
                needs |= self.bits.setdefault(symbol, 1 << len(self.bits))
            elements.append((symbol, repeat, not silent and not literal))
        self.rules.setdefault(name, []).append(_Rule(tuple(elements), build, cost, needs))

    def terminals(self) -> set[str]:
        rules = (rule for rules in self.rules.values() for rule in rules)
        return {symbol for rule in rules for symbol, _, _ in rule.elements} - self.rules.keys()

    def _first_of_rule(self, rule: _Rule) -> frozenset[str]:
        first: frozenset[str] = frozenset()
        for symbol, repeat, _ in rule.elements:
            first |= self._first(symbol)
            if not repeat:
                break
        return first

    def _first(self, symbol: str) -> frozenset[str]:
        if symbol not in self.rules:
            return frozenset((symbol,))
        if symbol not in self._firsts:
            firsts = map(self._first_of_rule, self.rules[symbol])
            self._firsts[symbol] = frozenset().union(*firsts)
        return self._firsts[symbol]

    def viable(self, terminals: frozenset[str]) -> _Table:
        """For each name, the rules that can start with one of these terminals."""
        table = self._viable.get(terminals)
        if table is None:
            table = {}
            starts = self._rules_by_start
            for index in sorted({n for terminal in terminals for n in starts.get(terminal, ())}):
                name, rule = self._in_order[index]
                table.setdefault(name, []).append(rule)
            self._viable[terminals] = table
        return table

    @cached_property
    def _in_order(self) -> list[tuple[str, _Rule]]:
        return [(name, rule) for name, rules in self.rules.items() for rule in rules]

    @cached_property
    def _rules_by_start(self) -> dict[str, list[int]]:
        starts: dict[str, list[int]] = {}
        for index, (_, rule) in enumerate(self._in_order):
            for terminal in self._first_of_rule(rule):
                starts.setdefault(terminal, []).append(index)
        return starts


class Chart:
    """The parses of one list of tokens."""

    def __init__(self, grammar: Grammar, tokens: Sequence[Token], marks: list[Marks]) -> None:
        self._tokens = tokens
        self._viable = [grammar.viable(frozenset(here)) for here in marks] + [{}]
        self._found = [dict(here) for here in marks] + [{}]
        self._absent = [-1] * (len(marks) + 1)  # the terminals that occur nowhere from here on
        for at in reversed(range(len(marks))):
            present = sum([grammar.bits.get(terminal, 0) for terminal in marks[at]])
            self._absent[at] = self._absent[at + 1] & ~present
        self._steps = 0
        self.reached = 0  # the first token that no rule could take

    def complete(self, name: str) -> list[tuple[float, Any]]:
        """The parses of all the tokens, cheapest first."""
        hits = self._parse(name, 0) if name in self._viable[0] else []
        return [(cost, value) for end, cost, value in hits if end == len(self._tokens)]

    def _parse(self, name: str, start: int) -> list[Hit]:
        """Every way to read `name` from `start`. The reader spends most of its time here."""
        hits: list[Hit] = []
        found, viable, tokens = self._found, self._viable, self._tokens
        begin = tokens[start].span.start
        absent = self._absent[start]
        for elements, build, base, needs in viable[start][name]:
            if needs & absent:
                continue
            states: list[Hit] = [(start, base, ())]
            for symbol, repeat, passed in elements:
                if repeat == "*":
                    states = self._repeat(symbol, passed, states)
                    continue
                grown: list[Hit] = []
                for at, cost, values in states:
                    if repeat:
                        grown.append((at, cost, (*values, None) if passed else values))
                    ahead = found[at].get(symbol)
                    if ahead is None:
                        if symbol not in viable[at]:
                            continue
                        ahead = self._parse(symbol, at)
                    for end, more, value in ahead:
                        grown.append((end, cost + more, (*values, value) if passed else values))
                states = _prune(grown, 2 * _BEAM) if len(grown) > _CROWD else grown
                if not states:
                    break
            for end, cost, values in states:
                if end == start:
                    continue
                if build is None:
                    value = values[0] if values else True
                else:
                    value = build(Span(begin, tokens[end - 1].span.end), *values)
                    if value is None:
                        continue
                    if type(value) is Costly:
                        value, cost = value.value, cost + value.cost
                hits.append((end, cost, value))
                if end > self.reached:
                    self.reached = end
        self._steps += len(hits) + 1
        if self._steps > _STEP_LIMIT:
            raise TooComplexError
        found[start][name] = hits = _prune(hits) if len(hits) > 1 else hits
        return hits

    def _repeat(self, symbol: str, passed: bool, states: list[Hit]) -> list[Hit]:
        """Each state, followed by any number of the symbol."""
        done: list[Hit] = []
        found, viable = self._found, self._viable
        runs: list[Hit] = [(at, cost, (values, ())) for at, cost, values in states]
        while runs:
            longer: list[Hit] = []
            for at, cost, (values, run) in runs:
                done.append((at, cost, (*values, run) if passed else values))
                ahead = found[at].get(symbol)
                if ahead is None:
                    if symbol not in viable[at]:
                        continue
                    ahead = self._parse(symbol, at)
                for end, more, value in ahead:
                    longer.append((end, cost + more, (values, (*run, value))))
            self._steps += len(longer)
            runs = _prune(longer) if len(longer) > _BEAM else longer
        return _prune(done) if len(done) > _CROWD else done


def _prune(hits: list[Hit], beam: int = _BEAM) -> list[Hit]:
    """For each end, the few cheapest hits. The sort is stable, so the earlier rule wins a tie."""
    hits.sort(key=_BY_COST)
    if len(hits) <= beam and hits and hits[-1][1] <= hits[0][1] + _BEAM_WIDTH:
        return hits
    kept: list[Hit] = []
    seen: dict[int, tuple[int, float]] = {}
    for hit in hits:
        count, best = seen.get(hit[0], (0, hit[1]))
        if count < beam and hit[1] <= best + _BEAM_WIDTH:
            seen[hit[0]] = (count + 1, best)
            kept.append(hit)
    return kept
