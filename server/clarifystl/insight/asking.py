"""Puts questions to the solver, and remembers the answers."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from typing import TypeVar, cast

from clarifystl.insight.vocabulary import Vocabulary
from clarifystl_models.cache import Cache, make_key
from stl_grammar.printer import to_text
from stl_grammar.solver import CancelledError, Limits, Outcome, satisfy
from stl_grammar.tree import Flag, Formula, Name, Node, transform

# Part of every cache key: raise it when an answer or its wording changes.
VERSION = 2
_SECONDS_A_QUESTION = 3.0

T = TypeVar("T")


class Asker:
    """Serves one call, on one thread. Leaving the `with` block stores what was learnt."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        cache: Cache | None,
        cancelled: Callable[[], bool] | None,
        seconds: float = math.inf,
    ) -> None:
        self.vocabulary = vocabulary
        self.timeouts = 0
        self._deadline = time.monotonic() + seconds
        self._cache = cache
        self._cancelled = cancelled
        self._known: dict[str, object] = {}
        self._unsaved: dict[str, object] = {}

    def __enter__(self) -> Asker:
        return self

    def __exit__(self, *_: object) -> None:
        if self._cache and self._unsaved:
            self._cache.set_many(self._unsaved)

    def stop_if_cancelled(self) -> None:
        if self._cancelled and self._cancelled():
            raise CancelledError

    def has_time(self) -> bool:
        """Whether more work may start. Work that may not counts as a timeout."""
        self.stop_if_cancelled()
        late = time.monotonic() >= self._deadline
        self.timeouts += late
        return not late

    def solve(self, formula: Formula, *, switches: int = 6, readable: bool = True) -> Outcome:
        seconds = min(_SECONDS_A_QUESTION, self._deadline - time.monotonic())
        limits = Limits(switches, seconds, self._cancelled)
        outcome = satisfy(formula, self.vocabulary.domain, limits, readable=readable)
        self.timeouts += outcome.timed_out
        return outcome

    def is_possible(self, formula: Formula) -> bool:
        """A trace was found. An unknown is neither possible nor impossible."""
        return self._status(formula) == "found"

    def is_impossible(self, formula: Formula) -> bool:
        return self._status(formula) == "impossible"

    def about(self, question: str, formulas: list[Formula], compute: Callable[[], T]) -> T:
        texts = [to_text(formula) for formula in formulas]
        return self.remember([question, texts, self.vocabulary.facts(*formulas)], compute)

    def remember(self, question: object, compute: Callable[[], T]) -> T:
        """`compute()`, cached unless time ran out on the way to it."""
        key = make_key("insight", VERSION, question)
        if key not in self._known:
            # In a list, since None is an answer too.
            if self._cache and isinstance(stored := self._cache.get(key), list):
                self._known[key] = stored[0]
            else:
                timeouts = self.timeouts
                answer = compute()
                if self.timeouts > timeouts:
                    return answer
                self._known[key], self._unsaved[key] = answer, [answer]
        return cast(T, self._known[key])

    def _status(self, formula: Formula) -> str:
        return self.remember(
            ["status", *self._shape(formula)],
            lambda: self.solve(formula, switches=4, readable=False).status,
        )

    def _shape(self, formula: Formula) -> tuple[str, list[object]]:
        """Without its names, since a document asks the same question of many signals."""
        numbers: dict[str, str] = {}

        def numbered(name: str) -> str:
            return numbers.setdefault(name, f"n{len(numbers)}")

        def change(node: Node) -> Node:
            return type(node)(numbered(node.name)) if isinstance(node, Name | Flag) else node

        text = to_text(transform(formula, change))
        declared = [self.vocabulary.domain.get(name) for name in numbers]
        return text, [d and (d.type, repr(d.range), [*map(numbered, d.values)]) for d in declared]
