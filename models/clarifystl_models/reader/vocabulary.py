"""The glossary, indexed for the reader."""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from clarifystl_models.analysis import Span
from clarifystl_models.glossary import Glossary, NamedValue, Signal
from clarifystl_models.reader.grammar.terminals import is_time_unit
from clarifystl_models.reader.lexicon import find_phrases, is_in, words
from clarifystl_models.reader.text.tokens import Token, tokenize

_SKIPPED = frozenset(("the", "a", "an", "is", "are", "of"))
_ARTICLES = ("the", "a", "an", "its")
_LIKELY_NEAREST = 30
_PREPOSITIONS = {
    "within": "within",
    "for": "for",
    "for_over": "for more than",
    "every": "every",
    "past": "in the last",
}


def name_key(name: str) -> tuple[str, ...]:
    """The same for `coolantTemp`, `coolant_temp` and "the coolant temp"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    parts = re.findall(r"[^\W_]+", spaced)
    return tuple(p for n, p in enumerate(parts) if p not in _SKIPPED or n == len(parts) - 1)


def _keys(text: str) -> tuple[str, ...]:
    return tuple(token.key for token in tokenize(text))


def _trigrams(name: str) -> set[str]:
    return {name[n : n + 3] for n in range(max(1, len(name) - 2))}


class Vocabulary:
    def __init__(self, glossary: Glossary) -> None:
        self.glossary = glossary
        self._signals = {name_key(n): s for s in glossary.signals for n in (*s.aliases, s.name)}
        self._grades: dict[tuple[str, ...], str] = {}
        self._phrases: dict[str, list[tuple[tuple[str, ...], str | NamedValue | None]]] = {}
        for definition in glossary.terms:
            keys = _keys(definition.term)
            self._grades[name_key(definition.term)] = definition.meaning
            if keys and not _is_graded(keys, definition.meaning):
                self._phrases.setdefault(keys[0], []).append((keys, definition.meaning))
        values = {value.lower() for signal in glossary.signals for value in signal.values}
        for constant in glossary.constants:
            for keys in map(_keys, (*constant.aliases, constant.name)):
                if keys and " ".join(keys) not in values:
                    self._phrases.setdefault(keys[0], []).append((keys, constant))
        for alias in (alias for signal in glossary.signals for alias in signal.aliases):
            keys = tuple(alias.lower().split())
            if (
                {"is", "are"}.isdisjoint(keys)
                and len(keys) > 1
                and any(
                    is_in(key, "hard_guard", "noun_guard", "graded", "relation", "vague_quality")
                    for key in keys[:-1]
                )
            ):
                self._phrases.setdefault(keys[0], []).append((keys, None))
        for phrases in self._phrases.values():
            phrases.sort(key=lambda entry: -len(entry[0]))

    def without_terms(self) -> Vocabulary:
        return self._without_terms

    @cached_property
    def _without_terms(self) -> Vocabulary:
        return Vocabulary(replace(self.glossary, terms=()))

    def signal(self, name: str) -> Signal | None:
        return self._signals.get(name_key(name)) if self._signals else None

    def declares(self, name: str) -> bool:
        signal = self.signal(name)
        return signal is not None and (signal.type != "boolean" or " " not in name)

    def has_flag_of(self, thing: str) -> bool:
        """Whether a Boolean signal is named after it: `pump_running` after "pump"."""
        key = name_key(thing)
        return any(
            s.type == "boolean" and key in (name, name[:-1]) for name, s in self._signals.items()
        )

    def meaning(self, term: str) -> str | None:
        """What a graded term stands for, in the words of an answer."""
        return self._grades.get(name_key(term)) if self._grades else None

    def enums_with(self, value: str) -> list[tuple[Signal, str]]:
        return self._by_value.get(name_key(value), [])

    @cached_property
    def _by_value(self) -> dict[tuple[str, ...], list[tuple[Signal, str]]]:
        found: dict[tuple[str, ...], list[tuple[Signal, str]]] = {}
        for signal in self.glossary.signals:
            for value in signal.values:
                found.setdefault(name_key(value), []).append((signal, value))
        return found

    def nearest(self, name: str) -> str | None:
        """Only the names that share most with it are compared, since a glossary may be large."""
        spelt = "_".join(name_key(name))
        shared: Counter[str] = Counter()
        for trigram in _trigrams(spelt):
            shared.update(self._by_trigram.get(trigram, ()))
        likely = [other for other, _ in shared.most_common(_LIKELY_NEAREST)]
        close = difflib.get_close_matches(spelt, likely, 1, 0.6)
        return self._signals[tuple(close[0].split("_"))].name if close else None

    @cached_property
    def _by_trigram(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for spelt in map("_".join, self._signals):
            for trigram in _trigrams(spelt):
                found.setdefault(trigram, []).append(spelt)
        return found

    def substitute(self, tokens: list[Token]) -> list[Token]:
        """Puts a term's meaning or a constant's value in place of its words, and makes one token
        of each name that holds a word of logic without its meaning: "over temperature"."""
        keys = [token.key for token in tokens]
        compounds = {start: end for start, end, _ in find_phrases(keys, "compound")}
        done: list[Token] = []
        at = 0
        while at < len(tokens):
            found = (
                e
                for e in self._phrases.get(keys[at], ())
                if tuple(keys[at : at + len(e[0])]) == e[0]
            )
            phrase, meaning = next(found, ((), None))
            end = at + len(phrase) if phrase else compounds.get(at, at + 1)
            span = Span(tokens[at].span.start, tokens[end - 1].span.end)
            if meaning is not None:
                new = list(_meaning(phrase, meaning, span))
                if (
                    done
                    and done[-1].key in _ARTICLES
                    and (new[0].kind == "number" or is_in(new[0].key, "closed"))
                ):
                    start = done.pop().span.start
                    new = [token._replace(span=Span(start, span.end)) for token in new]
                done += new
            elif end > at + 1 and (phrase or _is_compound(keys, at)):
                said = "-".join(token.text for token in tokens[at:end])
                done.append(Token("word", said, said.lower(), span))
            else:
                done, end = [*done, tokens[at]], at + 1
            at = end
        return done


def _is_compound(keys: list[str], at: int) -> bool:
    """After a modal, "shut off" is the verb."""
    return not (at and is_in(keys[at - 1], "before_verb", "be")) or keys[at] in ("over", "under")


def _is_graded(keys: tuple[str, ...], meaning: str) -> bool:
    """Such a term is applied to a signal at a time, since "low" may mean many things."""
    if is_in(" ".join(keys), "vague_time", "vague_length", "vague_condition"):
        return False
    first = tokenize(meaning)[:1]
    names_signal = (
        bool(first) and first[0].kind == "word" and not is_in(first[0].key, "opens_comparison")
    )
    if len(keys) == 1 or is_in(keys[0], "degree"):
        return is_in(keys[-1], "graded") and not names_signal
    return (
        not names_signal
        and any(is_in(key, "graded", "be") for key in keys)
        and not is_in(keys[-1], "limit_noun", "duration_noun")
    )


def _meaning(phrase: tuple[str, ...], meaning: str | NamedValue, span: Span) -> Iterator[Token]:
    term = " ".join(phrase)
    if isinstance(meaning, NamedValue):
        yield Token("number", meaning.name, term, span, meaning.value, meaning.unit)
        return
    tokens = tokenize(meaning)
    if not tokens:
        yield Token("word", term, term, span)
        return
    lead = ""
    if len(tokens) == 1 and is_time_unit(tokens[0].unit):
        lead = _PREPOSITIONS.get(
            words("vague_time").get(term) or words("time_bound").get(phrase[0], ""), ""
        )
    elif term in words("vague_condition") and not is_in(
        tokens[0].key, "guard", "noun_guard", "setting"
    ):
        lead = words("vague_condition")[term]
    elif tokens[0].kind != "number" and not is_in(
        tokens[0].key, "opens_comparison", "opens_time", "guard"
    ):
        yield Token("term", meaning, f'"{term}"', span)  # a whole condition
        return
    yield from (token._replace(span=span) for token in (*tokenize(lead), *tokens))
