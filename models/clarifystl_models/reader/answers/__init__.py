"""Writes a typed answer into its sentence. Each writer offers edits, the best first."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from clarifystl_models.analysis import UnsettledError
from clarifystl_models.reader.answers.amounts import (
    write_amount,
    write_approach,
    write_margin,
    write_region,
    write_test,
    write_tolerance,
    write_trend,
    write_value,
)
from clarifystl_models.reader.answers.conditions import as_condition, write_condition, write_noun
from clarifystl_models.reader.answers.picking import pick_reading
from clarifystl_models.reader.answers.times import write_length, write_time
from clarifystl_models.reader.gaps import Choice, Edits, Gap, Slot

_HEDGE = re.compile(
    r"^(?:(?:i mean|it means|meaning|say|make it|use|it is|it's|that is|ie|i\.e\.)[,:]? )+", re.I
)
_WRITERS: dict[str, Callable[[str, Slot, str], Iterator[Edits]]] = {
    "time": write_time,
    "length": write_length,
    "test": write_test,
    "approach": write_approach,
    "margin": write_margin,
    "region": write_region,
    "trend": write_trend,
    "value": write_value,
    "tolerance": write_tolerance,
    "amount": write_amount,
    "condition": write_condition,
    "noun": write_noun,
}


def edits_for(text: str, gap: Gap, answer: str) -> Iterator[Edits]:
    """Raises UnsettledError if the answer is not of the kind that was asked for."""
    answer = _HEDGE.sub("", " ".join(answer.split())).rstrip(".!").strip()
    answer = (
        re.sub(r",? (?:and )?not (?:the )?[\w ]+$|,? is the (?:limit|threshold)$", "", answer)
        if re.search(r", (?:and )?not | is the (?:limit|threshold)$", answer)
        else answer
    )
    if not answer:
        raise UnsettledError("The answer is empty.")
    slot, choice = gap.slot, _chosen(gap, answer)
    if choice:
        yield choice.edits
    if slot is None:
        if choice is None:
            listed = "; ".join(f"{n}. {c.label}" for n, c in enumerate(gap.choices, 1))
            raise UnsettledError(f"That does not pick one of the readings: {listed}.")
    elif choice is None or slot.kind != "noun":
        for edits in _WRITERS[slot.kind](text, slot, answer):
            fills_slot = edits[0][0] == slot.span
            yield (*edits, (slot.remove, "")) if slot.remove and fills_slot else edits


def _chosen(gap: Gap, answer: str) -> Choice | None:
    for choice in gap.choices:
        if choice.label.casefold() == answer.casefold():
            return choice
    if gap.slot and gap.slot.kind == "condition" and as_condition(answer, "when") is not None:
        return None  # a new condition, whatever words it shares with a reading
    return pick_reading(gap, answer)
