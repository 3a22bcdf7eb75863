"""Finds the requirements of one revision again in the next, though numbers and words change."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher

from clarifystl.documents.model import Requirement

# The share of words that two wordings of one requirement have in common.
_ALIKE, _NEARLY_SAME = 0.6, 0.85
_SAME_ID_BONUS = 0.15
_CHANGES_TOLD = 5
_NEIGHBOURS = 100  # on either side, among those that are still unmatched


def wording_key(requirement: Requirement) -> str:
    return " ".join(f"{requirement.lead_in} {requirement.text}".split())


def changes(old: Requirement, new: Requirement) -> str:
    """In words: “120” is now “110”."""
    before, now = wording_key(old).split(), wording_key(new).split()
    told = []
    for kind, start, stop, first, last in SequenceMatcher(None, before, now).get_opcodes():
        went, came = (f"“{' '.join(words)}”" for words in (before[start:stop], now[first:last]))
        ways = {
            "replace": f"{went} is now {came}",
            "delete": f"{went} is gone",
            "insert": f"{came} is new",
        }
        told += [ways[kind]] if kind in ways else []
    return "; ".join(told) if len(told) <= _CHANGES_TOLD else f"it read “{' '.join(before)}”"


def match(old: Sequence[Requirement], new: Sequence[Requirement]) -> dict[Requirement, Requirement]:
    """The old requirement of each new one that has one. Words count for more than IDs."""
    pairs: dict[Requirement, Requirement] = {}

    def unmatched() -> tuple[list[Requirement], list[Requirement]]:
        taken = set(pairs.values())
        return [r for r in old if r not in taken], [r for r in new if r not in pairs]

    def pair_by(key: Callable[[Requirement], Hashable]) -> None:
        earlier, later = unmatched()
        waiting: defaultdict[Hashable, deque[Requirement]] = defaultdict(deque)
        for requirement in earlier:
            waiting[key(requirement)].append(requirement)
        for requirement in later if earlier else ():
            if (found := key(requirement)) and waiting[found]:
                pairs[requirement] = waiting[found].popleft()

    pair_by(lambda r: (r.id, r.section, wording_key(r)))
    pair_by(lambda r: (r.id, wording_key(r)))
    pair_by(lambda r: r.text and (r.section, wording_key(r)))
    pair_by(wording_key)
    renumbered = any(now.id != before.id for now, before in pairs.items())
    if not renumbered:
        _pair_alike(pairs, *unmatched(), least=_NEARLY_SAME)
        pair_by(lambda r: r.id)
    earlier, later = unmatched()
    if not renumbered:  # where IDs last, another ID is another requirement
        earlier, later = ([r for r in side if not r.id] for side in (earlier, later))
    _pair_alike(pairs, earlier, later, least=_ALIKE)
    return pairs


def _pair_alike(
    pairs: dict[Requirement, Requirement],
    old: Sequence[Requirement],
    new: Sequence[Requirement],
    least: float,
) -> None:
    taken = set()
    for likeness, before, now in sorted(_candidates(old, new), key=lambda found: -found[0]):
        if likeness >= least and before not in taken and now not in pairs:
            taken.add(before)
            pairs[now] = before


def _candidates(
    old: Sequence[Requirement], new: Sequence[Requirement]
) -> Iterator[tuple[float, Requirement, Requirement]]:
    earlier = [(requirement, _words(requirement)) for requirement in old]
    for index, now in enumerate(new if old else ()):
        words, middle = _words(now), index * len(old) // len(new)
        for before, others in earlier[max(middle - _NEIGHBOURS, 0) : middle + _NEIGHBOURS]:
            likeness = 2 * len(words & others) / (len(words) + len(others) or 1)
            likeness += _SAME_ID_BONUS * (now.id is not None and now.id == before.id)
            if likeness >= _ALIKE:
                yield likeness, before, now


def _words(requirement: Requirement) -> set[str]:
    return set(re.findall(r"\w+", wording_key(requirement).lower()))
