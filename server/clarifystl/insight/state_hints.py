"""Hints on a state machine. None is a proof: another document may say what this one leaves out.

`state-never-entered`, `state-never-left`: a transition may be missing.
`state-misspelt`: "STANBY" beside "STANDBY" is a state of its own, which nothing else speaks of.
`one-machine`: `mode` and `state` are taken as two names of one thing.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from clarifystl.common import codes
from clarifystl.insight.machines import Machine

_ALIKE = 0.8


@dataclass(frozen=True, slots=True)
class Hint:
    code: str
    index: int
    word: str  # that it is about
    message: str


def hints_on(machine: Machine, unread: Sequence[str] = ()) -> Iterator[Hint]:
    """`unread` has the texts that have no formula, and so may hide a transition."""
    name = machine.name
    for alias, index in machine.aliases.items():
        advice = "If they are not, declare both in the glossary."
        yield Hint(codes.ONE_MACHINE, index, alias, f"{machine.assumption} {advice}")
    misspelt = dict(_misspelt(machine))
    for state, meant in misspelt.items():
        message = f"Only this requirement has the state “{state}” of {name}. Is it “{meant}”?"
        yield Hint(codes.STATE_MISSPELT, machine.states[state][0], state, message)
    # Where nothing says how a mode changes, it is an input.
    if len(machine.transitions) < 2 or not any(t.sources for t in machine.transitions):
        return
    for state, indices in machine.states.items():
        if state in misspelt or any(spelt(state).search(text) for text in unread):
            continue
        index = indices[0] if indices else machine.transitions[0].index
        if not indices:
            message = f"The glossary gives {name} the state “{state}”, but nothing enters it."
            yield Hint(codes.STATE_NEVER_ENTERED, index, state, message)
        elif state not in machine.entered:
            message = f"No requirement enters the state “{state}” of {name}."
            advice = (
                "" if machine.initial else " If it is the first, say that it holds at the start."
            )
            yield Hint(codes.STATE_NEVER_ENTERED, index, state, message + advice)
        if indices and state not in machine.left:
            entering = (t.index for t in machine.transitions if t.target == state)
            message = f"No requirement leaves the state “{state}” of {name}."
            yield Hint(codes.STATE_NEVER_LEFT, next(entering, index), state, message)


def spelt(state: str) -> re.Pattern[str]:
    """The state's name as a sentence may have it."""
    words = r"[\W_]*".join(map(re.escape, state.split("_")))
    return re.compile(rf"(?<![^\W_]){words}(?![^\W_])", re.IGNORECASE)


def _misspelt(machine: Machine) -> Iterator[tuple[str, str]]:
    states = machine.states
    for state, own in states.items():
        if len(own) != 1 or state in machine.declared:
            continue
        for other, theirs in states.items():
            # Of two that occur once each, the later is reported.
            known = other in machine.declared or len(theirs) > 1 or theirs < own
            if other != state and known and _nearly(state, other):
                yield state, other
                break


def _nearly(one: str, other: str) -> bool:
    short, long = sorted((name.replace("_", "").lower() for name in (one, other)), key=len)
    if short == long or re.fullmatch(rf"{re.escape(short)}{re.escape(short[-1:])}?(ing|ed)", long):
        return True
    # `gear_1` and `gear_2`, `phase_a` and `phase_b`, `locked` and `unlocked` differ on purpose.
    first, second = (re.sub(r"\d+|_[a-z](?![a-z])", "", name.lower()) for name in (one, other))
    if first == second or (long.endswith(short) and len(long) - len(short) > 1):
        return False
    ours, theirs = (
        set(first.split("_")) - set(second.split("_")),
        set(second.split("_")) - set(first.split("_")),
    )
    if len(ours) == len(theirs) == 1:  # `turn_left` and `turn_right` are as unlike as their ends
        short, long = ours.pop(), theirs.pop()
    alike = sorted(short) == sorted(long) or SequenceMatcher(None, short, long).ratio() >= _ALIKE
    return alike and len(short + long) > 6
