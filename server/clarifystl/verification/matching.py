"""Which of a log's channels is which signal. A near miss is offered, and never used."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher, get_close_matches
from functools import lru_cache

from clarifystl.logs.headers import Header, key
from clarifystl_models import units

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")

_REMEDY = "pick its channel in a terminal or in VS Code, or name it under [logs.channels]"
_DENIAL = re.compile(
    r"(?i)(?<![a-z])(?:no|not|lost|loss|failed|absent|missing|off|down|invalid)(?![a-z])"
)


class UnboundError(ValueError):
    """The log does not have what the formula needs."""

    def __init__(self, message: str, signals: Iterable[str]) -> None:
        super().__init__(f"{message}; {_REMEDY}")
        self.signals = tuple(signals)


class Names:
    """Matches whatever the case and punctuation. `spellings` come in order of preference."""

    def __init__(self, headers: Sequence[Header], spellings: Mapping[str, Sequence[str]]) -> None:
        self._headers = headers
        self._spellings = spellings
        self._exact: dict[str, list[int]] = {}
        self._alike: dict[str, list[int]] = {}
        self._stems: dict[str, list[int]] = {}
        self._short: dict[str, list[int]] = {}
        for index, header in enumerate(headers):
            self._exact.setdefault(header.text, []).append(index)
            self._alike.setdefault(key(header.text), []).append(index)
            self._stems.setdefault(key(header.stem), []).append(index)
            for short in set(map(key, header.short_names)):
                self._short.setdefault(short, []).append(index)

    def spellings(self, name: str) -> Sequence[str]:
        return self._spellings.get(name, (name,))

    def candidates(self, name: str) -> list[int]:
        for spelling in self.spellings(name):
            short = key(spelling)
            found = self._exact.get(spelling) or self._alike.get(short) or self._stems.get(short)
            if found := found or self._short.get(short):
                return found
        return []

    def find(self, name: str) -> int | None:
        found = self.candidates(name)
        if len(found) > 1:
            listed = " and ".join(f"“{self._headers[n].text}”" for n in found[:4])
            more = f" and {len(found) - 4} more" if found[4:] else ""
            raise UnboundError(f"{name} matches the columns {listed}{more}", [name])
        return found[0] if found else None

    def missing(self, names: Sequence[str]) -> UnboundError:
        def described(name: str) -> str:
            known = self._short | self._stems
            near = get_close_matches(key(name), known, 1, 0.7)
            if not near:
                return name
            column = self._headers[known[near[0]][0]].text
            opposite = bool(_DENIAL.search(name)) != bool(_DENIAL.search(column))
            return f"{name} (nearest: “{column}”{', which may be its opposite' * opposite})"

        return UnboundError(f"the log has no column for {', '.join(map(described, names))}", names)


@lru_cache(maxsize=2**15)
def _words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


def _kinship(word: str, other: str) -> float:
    """1 for the same word, and less for an abbreviation such as `veh` or `spd`."""
    short, long = sorted((word, other), key=len)
    if short == long:
        return 1
    letters = iter(long)
    if short[0] != long[0] or not all(letter in letters for letter in short):
        return 0
    return 0.8 if len(short) > 2 else 0.3


def likeness(name: str, unit: str | None, channel: str, channel_unit: str | None) -> float:
    ours, theirs = _words(name), _words(channel)
    if not ours or not theirs:
        return 0
    shared = sum(max(_kinship(word, other) for other in theirs) for word in ours)
    field = key(channel.rpartition(".")[2])
    score = shared / len(ours) + 0.2 * shared / len(theirs)
    score += 0.3 * SequenceMatcher(None, key(name), field).quick_ratio()
    kinds = units.kind_of(unit), units.kind_of(channel_unit)
    return score + (0 if not all(kinds) else 0.4 if kinds[0] == kinds[1] else -0.6)


def best_first(name: str, unit: str | None, channels: Mapping[str, str | None]) -> list[str]:
    """`channels` has the unit of each."""
    return sorted(channels, key=lambda channel: -likeness(name, unit, channel, channels[channel]))
