"""The state machines in a document's formulas: enums, their states, and the transitions."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from clarifystl.insight.claims import Claim
from clarifystl.insight.story import listed
from clarifystl_models.glossary import Glossary
from stl_grammar.rules import Rule, conjuncts, rules_of
from stl_grammar.solver.core import is_state
from stl_grammar.solver.signature import names_in
from stl_grammar.tree import (
    TRUE,
    ZERO,
    Compare,
    Edge,
    Formula,
    Junction,
    Name,
    Node,
    Not,
    Temporal,
    Until,
    transform,
    walk,
)

_OF_A_THING = re.compile(r"(?:(.+)_)?(?:mode|state)")
# They name no thing: the system's mode is the mode.
_NO_THING = re.compile(r"system|operating|operation|operational|current")
_POWER_UP = re.compile(r"(?i)(?:\w+_)?(?:power(?:ed)?_?(?:up|on)|start_?up|boot(?:_?up)?)")
# Unrelated enums have these too, so one of them alone shows no kinship.
_COMMONPLACE = frozenset({"on", "off", "none", "unknown", "fault", "error", "ok", "normal"})


@dataclass(frozen=True, slots=True)
class Transition:
    index: int  # of the requirement
    rule: Rule
    sources: tuple[str, ...] | None  # None where the trigger names no state
    target: str


@dataclass
class Machine:
    name: str
    aliases: dict[str, int] = field(default_factory=dict)  # with the first requirement of each
    # For each state, the requirements that name it.
    states: dict[str, list[int]] = field(default_factory=dict)
    declared: tuple[str, ...] = ()
    transitions: list[Transition] = field(default_factory=list)
    initial: set[str] = field(default_factory=set)
    entered: set[str] = field(default_factory=set)
    left: set[str] = field(default_factory=set)

    @property
    def assumption(self) -> str:
        names = listed([self.name, *self.aliases])
        return f"{names} are taken as one, since they share states." if self.aliases else ""


def renamed(formula: Formula, machines: Sequence[Machine]) -> Formula:
    """With one name for each machine."""
    names = {Name(alias): Name(machine.name) for machine in machines for alias in machine.aliases}
    if not names:
        return formula
    return transform(
        formula, lambda node: names.get(node, node) if isinstance(node, Name) else node
    )


def machines_in(claims: Sequence[Claim], glossary: Glossary | None) -> list[Machine]:
    glossary = glossary or Glossary()
    declared = {signal.name: signal.values for signal in glossary.signals if signal.values}
    kinds = {use.name: use.kind for claim in claims for use in claim.signals}
    kinds |= {signal.name: signal.type for signal in glossary.signals}
    named: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, claim in enumerate(claims):
        for enum, value in dict.fromkeys(filter(None, map(_test, walk(claim.formula)))):
            # `mode == wanted_mode` names no state.
            is_signal = kinds.get(value) == "enum" and value not in declared.get(enum, ())
            if kinds.get(enum, "enum") == "enum" and not is_signal:
                named[enum][value].append(index)
    rules = {
        index: rules_of(claims[index].formula)
        for states in named.values()
        for indices in states.values()
        for index in indices
    }
    values = {enum: {*states, *declared.get(enum, ())} for enum, states in named.items()}
    machines = []
    for name, *aliases in _families(values, declared, [r for each in rules.values() for r in each]):
        machine = Machine(name, declared=declared.get(name, ()))
        machine.aliases = {a: min(min(at) for at in named[a].values()) for a in aliases}
        for enum in (name, *aliases):
            for state, indices in named[enum].items():
                machine.states[state] = sorted({*machine.states.get(state, ()), *indices})
        machine.states = dict(sorted(machine.states.items(), key=lambda item: item[1][0]))
        machine.states |= {state: [] for state in machine.declared if state not in machine.states}
        for index in sorted({index for indices in machine.states.values() for index in indices}):
            outputs = {use.name for use in claims[index].signals if use.restricted}
            for rule in rules_of(renamed(claims[index].formula, [machine])):
                # "B only in run mode" restricts B, and does not make the mode run.
                if outputs.isdisjoint(names_in(rule.trigger)):
                    _follow(machine, index, rule)
        machines.append(machine)
    return machines


def _test(node: Node) -> tuple[str, str] | None:
    match node:
        case Compare("==" | "!=", Name(enum), Name(value)):
            return enum, value
    return None


def _thing(enum: str) -> str:
    found = _OF_A_THING.fullmatch(enum)
    thing = (found[1] or "") if found else enum
    return "" if _NO_THING.fullmatch(thing) else thing


def _families(
    values: Mapping[str, set[str]], declared: Mapping[str, object], rules: Sequence[Rule]
) -> list[list[str]]:
    """The enums, grouped by the machine that they speak of, each group's best name first."""
    families = {enum: [enum] for enum in values}
    apart = [
        set(names_in(part))
        for rule in rules
        for part in ([rule.body] if is_state(rule.response) else [rule.trigger, rule.response])
    ]

    def kinship(one: list[str], other: list[str]) -> int:
        both = [*one, *other]
        if len({_thing(enum) for enum in both} - {""}) > 1 or sum(e in declared for e in both) > 1:
            return 0
        # One thing is not in two states at once.
        if any(names & set(one) and names & set(other) for names in apart):
            return 0
        ours, theirs = (set().union(*map(values.__getitem__, side)) for side in (one, other))
        shared = ours & theirs
        spoken_of = all(_OF_A_THING.fullmatch(enum) for enum in both) or all(map(_thing, both))
        # "Enter the fault state" may be all that a document says in those words.
        telling = shared - ({"on", "off"} if shared in (ours, theirs) else _COMMONPLACE)
        return len(shared) if spoken_of and (len(shared) > 1 or telling) else 0

    pending = [enum for enum in values if _OF_A_THING.fullmatch(enum)]
    # Those that name their thing are joined first, so that a bare `mode` meets each thing once.
    for enum in sorted(pending, key=lambda enum: not _thing(enum)) * 2:
        if enum not in families:
            continue
        own = families[enum]
        scores = {
            key: kinship(own, family)
            for key, family in families.items()
            if key != enum and (not _thing(enum) or _thing(key) == _thing(enum))
        }
        best = [key for key, score in scores.items() if 0 < score == max(scores.values())]
        if best and len({_thing(key) for key in best} - {""}) <= 1:
            families[best[0]] += families.pop(enum)
    order = list(values)
    return [
        sorted(family, key=lambda e: (e not in declared, not _thing(e), order.index(e)))
        for family in families.values()
    ]


def _follow(machine: Machine, index: int, rule: Rule) -> None:
    """Records what the rule does to the machine."""
    enum = machine.name
    at_first = rule.trigger == TRUE and rule.scope.low == ZERO and rule.scope.high is not None
    sources = tuple(s for s in machine.states if _holds(rule.trigger, enum, s) is not False)
    # Switching off and on again is no way out of a state.
    causes = names_in(rule.trigger)
    powers_up = bool(causes) and all(map(_POWER_UP.fullmatch, causes))
    for goal in _goals(rule.response):
        allowed = [state for state in machine.states if _holds(goal, enum, state) is not False]
        targets = [state for state in allowed if _holds(goal, enum, "") is False]
        if at_first or powers_up:
            machine.initial.update(targets if len(targets) == 1 else ())
        elif rule.trigger != TRUE or not is_state(rule.response):
            machine.left.update(state for state in sources if state not in allowed)
        moves = rule.trigger != TRUE and len(targets) == 1
        if moves and (others := tuple(state for state in sources if state != targets[0])):
            anywhere = len(sources) == len(machine.states) and enum not in names_in(rule.trigger)
            transition = Transition(index, rule, None if anywhere else others, targets[0])
            machine.transitions += [transition] * (transition not in machine.transitions)
        # An invariant that lists the states, and a rule to stay in one, enter nothing.
        if rule.trigger != TRUE or at_first or not is_state(rule.response):
            machine.entered.update(t for t in targets if sources != (t,))


def _goals(response: Formula) -> Iterator[Formula]:
    """The first thing that each part of the response asks for."""
    for part in conjuncts(response):
        match part:
            case Temporal("F" | "G", _, goal) | Edge("rise", goal):
                yield from _goals(goal)
            case Until("U" | "W", window, held, goal):
                # In "stay until", the end is a condition; with a deadline, it is the demand.
                yield from _goals(held if window.high is None else goal)
            case _ if is_state(part):
                yield part


def _holds(formula: Formula, enum: str, state: str) -> bool | None:
    """Whether it holds in that state; None where that depends on something else."""
    match formula:
        case Compare("==" | "!=" as op, Name(name), Name(value)) if name == enum:
            return (value == state) == (op == "==")
        case Not(operand):
            inner = _holds(operand, enum, state)
            return None if inner is None else not inner
        case Junction(op, operands):
            parts = {_holds(part, enum, state) for part in operands}
            decisive = op == "|"
            return decisive if decisive in parts else None if None in parts else not decisive
        case Edge(op, operand):
            return False if _holds(operand, enum, state) == (op == "fall") else None
        case Temporal("G" | "H", window, operand) if window.low == ZERO:
            return False if _holds(operand, enum, state) is False else None
    return None
