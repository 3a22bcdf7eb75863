"""A formula in plain English, by one fixed scheme.

Each operator has one wording. A time phrase that follows a simple statement covers that statement
alone; one that leads covers all that comes after it. Whatever could otherwise be grouped in two
ways is put in brackets. Times count from the moment that the enclosing phrase speaks of.
"""

from __future__ import annotations

from collections.abc import Mapping

from stl_grammar.printer import to_text
from stl_grammar.tree import (
    UNBOUNDED,
    ZERO,
    Abs,
    Arithmetic,
    At,
    Compare,
    Conditional,
    Constant,
    Edge,
    Flag,
    Formula,
    Junction,
    Moving,
    Name,
    Not,
    Number,
    Rate,
    Tally,
    Temporal,
    Term,
    Until,
    Window,
    has_measure,
    length_of,
)

_RELATIONS = {
    "<": "below",
    "<=": "at most",
    ">": "above",
    ">=": "at least",
    "==": "equal to",
    "!=": "different from",
}
_STATISTICS = {"mean": "mean", "min": "lowest value", "max": "highest value"}
_OPERATIONS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}


def read_back(
    formula: Formula, units: Mapping[str, str | None] | None = None, *, time_unit: str = "s"
) -> str:
    """One sentence for each top-level `&` operand. `units` gives the unit of a signal's values."""
    speaker = _Speaker(units or {}, time_unit)
    conjoined = isinstance(formula, Junction) and formula.op == "&"
    parts = formula.operands if isinstance(formula, Junction) and conjoined else (formula,)
    return " ".join(f"{speaker.sentence(part)}." for part in parts)


def describe(
    formula: Formula, units: Mapping[str, str | None] | None = None, *, time_unit: str = "s"
) -> str:
    """The formula as a clause about one moment, to go inside another sentence."""
    return _Speaker(units or {}, time_unit).clause(formula)


def describe_term(term: Term, units: Mapping[str, str | None] | None = None) -> str:
    return _Speaker(units or {}, "s").term(term)


def unit_of(
    node: Term | Compare, units: Mapping[str, str | None], time_unit: str = "s"
) -> str | None:
    """The unit of a term, or of a comparison's numbers, where its signals leave no doubt."""

    def within(part: Term | Compare) -> list[str | None]:
        match part:
            case Number():
                return []
            case Name(name):
                return [unit] if (unit := units.get(name)) else []
            case Arithmetic("*" | "/") | Tally("count"):
                return [None]
            case Arithmetic() | Compare():
                return within(part.left) + within(part.right)
            case Tally():
                return [time_unit]
            case Rate(operand):
                unit = unit_of(operand, units, time_unit)
                return [unit and f"{unit}/s"]
        return within(part.operand)

    found = set(within(node))
    return found.pop() if len(found) == 1 else None


def _is_simple(formula: Formula) -> bool:
    if isinstance(formula, Not):
        return isinstance(formula.operand, Flag)
    if isinstance(formula, Edge):
        return isinstance(formula.operand, Flag)
    return isinstance(formula, Constant | Flag | Compare)


class _Speaker:
    def __init__(self, units: Mapping[str, str | None], time_unit: str) -> None:
        self.units = units
        self.time_unit = time_unit

    def sentence(self, formula: Formula) -> str:
        match formula:
            case Temporal("G", window, Conditional("->", trigger, response)) if window == UNBOUNDED:
                return f"Whenever {self.rule(trigger, response)}"
            case Temporal("G", window, operand) if window == UNBOUNDED:
                return f"At all times, {self.clause(operand)}"
            case Temporal("G" | "F" as op, window, operand):
                when = self.when(op, window, "the start")
                return f"{when[0].upper()}{when[1:]}, {self.clause(operand)}"
            case Until("U" | "W"):
                return f"From the start, {self.clause(formula)}"
        return f"At the start, {self.clause(formula)}"

    def rule(self, trigger: Formula, response: Formula) -> str:
        match trigger, response:
            # A trigger that has to last: its deadline starts when that time is over.
            case (
                Temporal("G", Window(start, Number() as held, False, False), condition),
                Temporal("F", Window(low, Number() as high, False, False), action),
            ) if start == ZERO and low == held and high.value >= held.value:
                left = Number(high.value - held.value)
                when = "at the end of that time"
                if left != ZERO:
                    when = f"within {self.time(left)} of the end of that time"
                lasting = f"{self.tight(condition)} for {self.time(held)} without a break"
                return f"{lasting}, {self.tight(action)} {when}"
        leads = isinstance(response, Temporal) and not _is_simple(response.operand)
        then = "then " if leads else ""
        return f"{self.list_item(trigger, whole=True)}, {then}{self.clause(response)}"

    def clause(self, formula: Formula) -> str:
        match formula:
            case Constant(value):
                return "anything is allowed" if value else "the impossible happens"
            case Flag(name):
                return f"{name} is true"
            case Not(Flag(name)):
                return f"{name} is false"
            case Not(operand):
                return f"it is not the case that ({self.clause(operand)})"
            case Compare():
                return self.comparison(formula)
            case Edge(op, operand):
                subject = operand.name if isinstance(operand, Flag) else f"({self.clause(operand)})"
                return f"{subject} becomes {'true' if op == 'rise' else 'false'}"
            case Junction(op, operands):
                return (" and " if op == "&" else " or ").join(map(self.list_item, operands))
            case Conditional("->", left, right):
                return f"if {self.list_item(left, whole=True)}, then {self.clause(right)}"
            case Conditional(_, left, right):
                return f"{self.tight(left)} if and only if {self.tight(right)}"
            case Temporal(op, window, operand):
                if _is_simple(operand):
                    return f"{self.clause(operand)} {self.when(op, window)}"
                return f"{self.when(op, window)}, ({self.clause(operand)})"
            case Until():
                return self.handover(formula)

    def tight(self, formula: Formula) -> str:
        return self.clause(formula) if _is_simple(formula) else f"({self.clause(formula)})"

    def list_item(self, formula: Formula, *, whole: bool = False) -> str:
        """An operand of "and" or "or"; with `whole`, all that stands between "if" and its comma."""
        timed = isinstance(formula, Temporal) and _is_simple(formula.operand)
        closed = isinstance(formula, Not | Edge) or (
            whole and (timed or isinstance(formula, Junction))
        )
        return self.clause(formula) if closed else self.tight(formula)

    def handover(self, formula: Until) -> str:
        left, right = self.tight(formula.left), self.tight(formula.right)
        bounded = formula.window != UNBOUNDED
        if formula.op == "S":
            return f"{right} {self.when('O', formula.window)}, and {left} ever since"
        if formula.op == "U":
            when = self.when("F", formula.window) if bounded else "eventually"
            return f"{left} until {right}, which must happen {when}"
        if not bounded:
            return f"{left} until {right}, or for ever if that never happens"
        otherwise = self.when(
            "G", Window(ZERO, formula.window.high, False, formula.window.high_open)
        )
        return f"{left} until {right} {self.when('F', formula.window)}, or failing that {otherwise}"

    def when(self, op: str, window: Window, origin: str = "that moment") -> str:
        """The time phrase of G, F, H or O."""
        future, every = op in "GF", op in "GH"
        side = "after" if future else "before"
        low = self.time(window.low)
        quantifier = "at all times" if every else "at some time"
        if window.high is None:
            if window.low == ZERO and not window.low_open:
                return (
                    f"{quantifier} from {origin} on" if future else f"{quantifier} up to {origin}"
                )
            distance = "more than" if window.low_open else "at least"
            return f"{quantifier} {distance} {low} {side} {origin}"
        high = self.time(window.high)
        if window.low == window.high and not (window.low_open or window.high_open):
            return f"exactly {low} {side} {origin}"
        if window.low == ZERO and not window.low_open:
            if window.high_open:
                return f"{quantifier} less than {high} {side} {origin}"
            if origin != "that moment":
                return f"{'throughout' if every else 'at some time in'} the first {high}"
            if future:
                return f"throughout the next {high}" if every else f"within {high}"
            return f"{'throughout' if every else 'at some time in'} the last {high}"
        start = f"just over {low}" if window.low_open else low
        end = f"just under {high}" if window.high_open else high
        return f"{quantifier} from {start} to {end} {side} {origin}"

    def time(self, term: Term) -> str:
        if isinstance(term, Number):
            one = term.value == 1 and len(self.time_unit) > 2
            return f"{to_text(term)} {self.time_unit.removesuffix('s' * one)}".rstrip()
        return to_text(term) if isinstance(term, Name) else f"({to_text(term)})"

    def comparison(self, compare: Compare) -> str:
        unit = unit_of(compare, self.units, self.time_unit)

        def amount(term: Term) -> str:
            text = self.term(term)
            return f"{text} {unit}" if unit and isinstance(term, Number) else text

        match compare:
            case Compare("<=", Abs(Arithmetic("-", value, centre)), margin):
                return f"{amount(value)} is within {amount(margin)} of {amount(centre)}"
        return f"{amount(compare.left)} is {_RELATIONS[compare.op]} {amount(compare.right)}"

    def term(self, term: Term) -> str:
        """Plain arithmetic keeps its symbols. A measure, and what is done to it, is in words."""
        match term:
            case Tally(op, operand):
                what = "the number of times" if op == "count" else "the total time"
                span = self.time(length_of(term))
                return f"{what} in the last {span} that {self.past(operand)}"
            case Moving("ago", operand):
                return f"the value of {self.part(operand)} {self.time(length_of(term))} ago"
            case Moving(op, operand):
                span = self.time(length_of(term))
                return f"the {_STATISTICS[op]} of {self.part(operand)} over the last {span}"
            case Rate(operand):
                return f"the rate of change of {self.part(operand)}"
            case At(operand, event):
                return f"the value of {self.part(operand)} the last time that {self.past(event)}"
            case Abs(operand) if has_measure(term):
                inner = (
                    self.part(operand) if isinstance(operand, Arithmetic) else self.term(operand)
                )
                return f"the magnitude of {inner}"
            case Arithmetic(op, left, right) if has_measure(term):
                return f"{self.part(left)} {_OPERATIONS[op]} {self.part(right)}"
        return to_text(term)

    def part(self, term: Term) -> str:
        return self.term(term) if isinstance(term, Name | Number) else f"({self.term(term)})"

    def past(self, formula: Formula) -> str:
        match formula:
            case Flag(name):
                return f"{name} was true"
            case Not(Flag(name)):
                return f"{name} was false"
            case Edge(op, Flag(name)):
                return f"{name} became {'true' if op == 'rise' else 'false'}"
        return f"({self.clause(formula)})"
