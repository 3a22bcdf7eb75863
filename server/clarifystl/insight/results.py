"""The results, as JSON values, so that they can be cached and sent to an editor as they are."""

from __future__ import annotations

from typing import Literal, NotRequired, TypedDict


class Lane(TypedDict):
    name: str
    kind: Literal["boolean", "number", "enum"]
    unit: str | None
    values: list[bool | str]  # numbers are exact text
    measure: NotRequired[bool]  # derived from the others; a value may then be a ramp, "0 to 5"


class Diagram(TypedDict):
    """Row i holds from `times[i]` seconds to the next time, and the last row for ever."""

    times: list[str]
    lanes: list[Lane]
    parameters: dict[str, str]
    counts: NotRequired[str]  # what the times count, if not seconds: "cycles"


class Scenario(TypedDict):
    story: str
    diagram: Diagram


class Distinction(TypedDict):
    question: str
    scenario: Scenario
    yes: list[int]  # the readings that allow the scenario
    no: list[int]


class Examples(TypedDict):
    passing: Scenario | None
    failing: Scenario | None
    undecided: list[str]  # why one is missing, unless it is proved that there is none


class Difference(TypedDict):
    message: str
    scenario: Scenario
    allowed_by: Literal["formula", "sentence"]


class Rival(TypedDict):
    index: int
    note: str


class Flaw(TypedDict):
    code: Literal["unsatisfiable", "vacuous", "redundant", "conflict"]
    index: int
    other: int | None
    message: str
    note: str  # to show at `other`
    scenario: Scenario | None
    more: NotRequired[list[Rival]]  # of a conflict among three or more


class CrossReport(TypedDict):
    findings: list[Flaw]
    undecided: int  # checks that ran out of time
