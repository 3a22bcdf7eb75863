"""Every code that can be reported, with what it means and how much it matters by default."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

Severity: TypeAlias = Literal["error", "warning", "information", "hint"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "information", "hint")

STALE_FORMULA = "stale-formula"
INVALID_FORMULA = "invalid-formula"
FORMULA_DIFFERS = "formula-differs"
STALE_INTERPRETATION = "stale-interpretation"
INTERPRETATION_DIFFERS = "interpretation-differs"
STALE_APPROVAL = "stale-approval"
MISSING_FORMULA = "missing-formula"
MISSING_APPROVAL = "missing-approval"
STALE_COMPANION = "stale-companion"
SKIPPED = "skipped"
UNREAD = "unread"
PROPOSED = "proposed"
STATE_NEVER_ENTERED = "state-never-entered"
STATE_NEVER_LEFT = "state-never-left"
STATE_MISSPELT = "state-misspelt"
ONE_MACHINE = "one-machine"
# Reported as `vague-temporal`, but with a severity of its own.
MISSING_DEADLINE = "missing-deadline"


class Code(NamedTuple):
    severity: Severity
    meaning: str


CODES = {
    "vague-temporal": Code("warning", "A time has no number or no unit."),
    MISSING_DEADLINE: Code("information", "An action follows a trigger with no time at all."),
    "vague-numerical": Code("warning", "A threshold, amount or tolerance has no number."),
    "vague-conditional": Code("warning", "A condition is missing or left open."),
    "ambiguous-referential": Code("warning", "A pronoun fits several things."),
    "ambiguous-semantic": Code("warning", "Two readings give different formulas."),
    "unknown-signal": Code("warning", "The glossary does not declare this signal."),
    "unit-mismatch": Code("error", "A quantity cannot be converted to its signal's unit."),
    STALE_FORMULA: Code("warning", "The sentence or its reading changed under its formula."),
    INVALID_FORMULA: Code("error", "The stored formula does not parse."),
    FORMULA_DIFFERS: Code("warning", "A person's formula means something else than its sentence."),
    STALE_INTERPRETATION: Code("warning", "The source changed under its interpretation."),
    INTERPRETATION_DIFFERS: Code("warning", "An interpretation drops or adds a number or a not."),
    STALE_APPROVAL: Code("warning", "Something above the approval has changed."),
    MISSING_FORMULA: Code("error", "With --require: a behavioural requirement has no formula."),
    MISSING_APPROVAL: Code("error", "With --require approval: a formula is not approved."),
    "unsatisfiable": Code("error", "No behaviour satisfies the requirement."),
    "vacuous": Code("warning", "The trigger can never occur."),
    "conflict": Code("error", "Requirements can be triggered together and not all be met."),
    "redundant": Code("information", "Another requirement already implies this one."),
    STATE_NEVER_ENTERED: Code("hint", "No requirement enters a state."),
    STATE_NEVER_LEFT: Code("hint", "No requirement leaves a state."),
    STATE_MISSPELT: Code("hint", "A state's name occurs once, and is nearly another's."),
    ONE_MACHINE: Code("hint", "Two enums are taken as one state machine."),
    STALE_COMPANION: Code("warning", "A companion no longer says what its source says."),
    SKIPPED: Code("hint", "A sentence with “shall”, a page or a file is not read."),
    UNREAD: Code("hint", "The sentence is about behaviour, but could not be read."),
    PROPOSED: Code("hint", "A formula is proposed, for a person to accept or correct."),
}
