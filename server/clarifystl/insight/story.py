"""Tells a trace in words."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction

from clarifystl.insight.results import Diagram, Lane, Scenario
from stl_grammar.printer import number_text
from stl_grammar.solver import Witness
from stl_grammar.tree import Measure

# How a flag's name may end. Any other name is shown as it is, with "is true" or "is false".
_STATE = re.compile(
    r"\w{2,}[^e]ed|on|off|open|shut|active|inactive|present|absent|valid|invalid|available|ready"
    r"|lit|lost|set|sent|held|full|empty|high|low|complete|idle|busy|healthy|faulty|airborne"
    r"|running|moving|missing|charging|flashing|sounding|pending"
)
_OPPOSITE = {"on": "off", "off": "on", "open": "closed", "closed": "open", "shut": "open"}
_ACTION = re.compile(r"sound|start|stop|trip|land|beep|run|close|unlock|deploy|engage")
_WORDS = re.compile(r"[a-z]{2,}(?:_(?:[a-z]+|\d+))*")
_NOT_A_NOUN = frozenset({"is", "are", "was", "has", "have", "no", "not"})


def scenario(
    witness: Witness, units: Mapping[str, str], measures: Sequence[Measure] = ()
) -> Scenario:
    lanes = []
    for name, values in witness.values.items():
        shown = [number_text(v) if isinstance(v, Fraction) else v for v in values]
        lane = Lane(name=name, kind="enum", unit=None, values=shown)
        if isinstance(values[0], bool):
            lane["kind"] = "boolean"
        elif isinstance(values[0], Fraction):
            lane["kind"], lane["unit"] = "number", units.get(name)
        lanes.append(lane)
    diagram = Diagram(
        times=[number_text(time) for time in witness.times],
        lanes=lanes,
        parameters={name: number_text(value) for name, value in witness.parameters.items()},
    )
    story = _tell(diagram)
    if measures:
        from clarifystl.insight.measure_lanes import with_measures  # brings NumPy

        diagram, remarks = with_measures(diagram, witness, measures, units)
        story = " ".join((story, *remarks))
    return Scenario(story=story, diagram=diagram)


def listed(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def situation(diagram: Diagram) -> str:
    """The first row, as a clause."""
    return listed([_state(lane, 0) for lane in diagram["lanes"]]) or "nothing happens"


def _tell(diagram: Diagram) -> str:
    given = [f"{name} is {value} s" for name, value in diagram["parameters"].items()]
    sentences = [f"Suppose that {listed(given)}."] if given else []
    changes = []
    for row, time in enumerate(diagram["times"][1:], start=1):
        lanes = [
            lane for lane in diagram["lanes"] if lane["values"][row] != lane["values"][row - 1]
        ]
        if lanes:
            changes.append(f"From {time} s, {listed([_state(lane, row) for lane in lanes])}.")
    if changes:
        sentences += [f"At first, {situation(diagram)}.", *changes, "Nothing changes after that."]
    else:
        sentences.append(f"The whole time, {situation(diagram)}.")
    return " ".join(sentences)


def _noun(name: str) -> str | None:
    plain = _WORDS.fullmatch(name) and not _NOT_A_NOUN.intersection(name.split("_"))
    return f"the {name.replace('_', ' ')}" if plain else None


def _is_plural(noun: str) -> bool:
    return noun.startswith("the ") and re.search(r"[a-z]{2}[^suia ]s$", noun) is not None


def _state(lane: Lane, row: int) -> str:
    name, value = lane["name"], lane["values"][row]
    if isinstance(value, bool):
        return _flag(name, value)
    if value.startswith("(other"):
        value = "something else" if value == "(other)" else "something else again"
    subject = _noun(name) or name
    return (
        f"{subject} {'are' if _is_plural(subject) else 'is'} {value} {lane['unit'] or ''}".rstrip()
    )


def _flag(name: str, value: bool) -> str:
    head, _, last = name.rpartition("_")
    if subject := _noun(head):
        plural = _is_plural(subject)
        if not value and last in _OPPOSITE:
            last, value = _OPPOSITE[last], True
        if _STATE.fullmatch(last):
            return f"{subject} {'are' if plural else 'is'} {'' if value else 'not '}{last}"
        if _ACTION.fullmatch(last) and value:
            return f"{subject} {last}{'' if plural else 's'}"
        if _ACTION.fullmatch(last):
            return f"{subject} {'do' if plural else 'does'} not {last}"
    return f"{name} is {'true' if value else 'false'}"
