"""Plain sentences with awkward names swapped in, whose formulas are known to the letter.

The oracle passes any name, so without these the fit would not mind `lid_opens` for `lid_open`.
"""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from fitting.cases import Case

_THINGS = """\
lid, hatch, stop lamp, feed valve, return spring latch, main cooling pump, power supply,
drive brake, boom lock, charge relay, landing light, start switch, test jumper,
purge blower, steering lock, load switch, trim motor, left mixing valve,
backup heating element, fill gate"""
_QUANTITIES = """\
oil pressure, drive torque, feed rate, return temperature, start current, lift speed,
cooling water flow, steering angle, charge voltage, main bearing temperature,
pump discharge pressure"""
_EVENTS = (
    "load step, rate change, blood leak, gear shift, power failure, turbine trip, stop request"
)

_CONDITIONS = (
    ("when the {a} opens", "{a}_open"),
    ("if the {a} closes", "!{a}_open"),
    ("when the {a} starts", "{a}_running"),
    ("if the {a} fails", "{a}_failed"),
    ("should the {a} fail", "{a}_failed"),
    ("once the {a} trips", "{a}_tripped"),
    ("while the {a} runs", "{a}_running"),
    ("when the {a}s are active", "{a}s_active"),
    ("if the {a} and the {c} run", "({a}_running & {c}_running)"),
    ("when the {a} or the {c} is locked", "({a}_locked | {c}_locked)"),
    ("if the {x} exceeds 5", "{x} > 5"),
    ("when the {x} drops below 5", "{x} < 5"),
    ("if the {x} minus the {y} is above 5", "{x} - {y} > 5"),
    ("after a {e}", "{e}"),
    ("upon a {e}", "{e}"),
    ("when the mode changes from IDLE to RUN", "(fall(mode == idle) & rise(mode == run))"),
)
_DEMANDS = (
    ("the {b} shall close within 2 s", "F[0,2] !{b}_open"),
    ("the {b} stops within 2 s", "F[0,2] !{b}_running"),
    ("the {b} must be on", "{b}_on"),
    ("the {b} shall stay locked for 3 s", "G[0,3] {b}_locked"),
    ("the {y} shall be below 7", "{y} < 7"),
    ("the controller shall open the {b} within 2 s", "F[0,2] {b}_open"),
)
_WHOLE = (
    ("The {b} shall close within 2 s of a {e}.", "G({e} -> F[0,2] !{b}_open)"),
    (
        "A {a} running on battery shall keep the {x} below 5.",
        "G({a}_running_on_battery -> {x} < 5)",
    ),
    ("A {a} that is locked shall not be on.", "G({a}_locked -> !{a}_on)"),
    ("The {x} shall be limited to 5 V in zone 2.", "G(zone_2 -> {x} <= 5)"),
    ("The difference between the {x} and the {y} shall not exceed 5.", "G(abs({x} - {y}) <= 5)"),
    ("The {x} shall not exceed 5 V in either direction.", "G(abs({x}) <= 5)"),
    ("Either the {a} or the {b} shall be on.", "G({a}_on | {b}_on)"),
    ("Eventually p and q hold.", "F(p & q)"),
    ("If armed and phase = climb, the {b} shall be on.", "G((armed & phase == climb) -> {b}_on)"),
    (
        "The {a} shall change states from IDLE to RUN within 2 s when the {b} is on.",
        "G(({b}_on & mode == idle) -> F[0,2] mode == run)",
    ),
)


def _listed(names: str) -> list[str]:
    return [" ".join(name.split()) for name in names.split(",")]


def _templates(dice: Random) -> Iterator[tuple[str, str]]:
    for condition, cause in _CONDITIONS * 12:
        demand, effect = dice.choice(_DEMANDS)
        shape = dice.choice(("{0}, {1}.", "{0}, {1}.", "{1} {0}.", "{0} {1}."))
        text = shape.format(condition, demand)
        yield text[0].upper() + text[1:], f"G({cause} -> {effect})"
    yield from _WHOLE * 8


def anchors() -> list[Case]:
    dice, found = Random(0), []
    for number, (text, formula) in enumerate(_templates(dice)):
        words = dict(zip("abc", dice.sample(_listed(_THINGS), 3), strict=True))
        words |= dict(zip("xy", dice.sample(_listed(_QUANTITIES), 2), strict=True))
        words["e"] = dice.choice(_listed(_EVENTS))
        names = {key: said.replace(" ", "_") for key, said in words.items()}
        case = {"id": f"anchor-{number}", "set": "anchors", "source": f"anchors {number}"}
        found.append(
            case
            | {"text": text.format(**words), "expect": "clear", "stl": [formula.format(**names)]}
        )
    return found
