"""The state machines that the panel draws beside a requirement."""

from __future__ import annotations

from typing import TYPE_CHECKING

from clarifystl.loop.review import Dossier
from clarifystl.lsp.context import Context, Json
from stl_grammar.printer import to_text
from stl_grammar.rules import conjuncts
from stl_grammar.tree import TRUE, Compare, Formula, Name, conjunction, operands, walk

if TYPE_CHECKING:
    from clarifystl.insight.machines import Machine, Transition


def machines_json(context: Context, dossier: Dossier) -> list[Json]:
    """Those with a transition, of which the requirement names a state."""
    formula = dossier.formula or dossier.proposal
    if not (formula and context.review.has_context and any(map(_is_a_test, walk(formula)))):
        return []
    from clarifystl.loop.modes import modes_of

    context.read_all()
    requirements, machines = modes_of(context.review)
    own = next((n for n, r in enumerate(requirements) if r.requirement is dossier.requirement), -1)
    return [
        {
            "name": machine.name,
            "aliases": list(machine.aliases),
            "states": [
                {"name": state, "initial": state in machine.initial, "current": own in indices}
                for state, indices in machine.states.items()
            ],
            "transitions": [
                _transition(context, machine, each, requirements[each.index], each.index == own)
                for each in machine.transitions
            ],
        }
        for machine in machines
        if machine.transitions and any(own in indices for indices in machine.states.values())
    ]


def _is_a_test(node: object) -> bool:
    return isinstance(node, Compare) and node.op in ("==", "!=") and isinstance(node.right, Name)


def _transition(
    context: Context, machine: Machine, transition: Transition, owner: Dossier, current: bool
) -> Json:
    def is_source(part: Formula) -> bool:
        return isinstance(part, Compare) and machine.name in operands(part)

    guard = conjunction(*(p for p in conjuncts(transition.rule.trigger) if not is_source(p)))
    return {
        "from": transition.sources,
        "to": transition.target,
        "guard": None if guard == TRUE else to_text(guard),
        "label": owner.label,
        "place": context.place(owner),
        "proposed": owner.formula is None,
        "current": current,
    }
