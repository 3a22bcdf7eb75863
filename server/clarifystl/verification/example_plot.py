"""An example trace as SVG. Its steps are equally wide, since 50 ms and 10 min may be in one."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING

from clarifystl.output.as_text import printable
from clarifystl.verification.wording import number
from stl_grammar import evidence
from stl_grammar.monitor import bounds, with_parameters
from stl_grammar.trace import Trace, Value
from stl_grammar.tree import Formula, Temporal, Until, Window, walk
from stl_grammar.verdict import Court, spans

if TYPE_CHECKING:
    from clarifystl.insight.results import Diagram, Lane

_LANE, _HIGH, _LOW = 36, 17, 32  # pixels; a lane has its name above its wave
_TOP, _AXIS, _LEAST_WIDTH, _CHARACTER = 14, 18, 400, 6.4


def deadline_in(diagram: Diagram, formula: Formula) -> Fraction | None:
    """When the window that the example is about ends."""
    try:
        court = _replayed(diagram, formula)
        episode = next(iter(evidence.violations(court)), None) or evidence.closest_call(court)
        if episode and episode.deadline:
            return episode.deadline.due
        for hearing in court.hearings:
            starts = spans(hearing.violated if episode else hearing.decided)[0]
            response = hearing.rule.response
            if len(starts) and isinstance(response, Temporal | Until) and response.op in "GFUW":
                length = bounds(response.window)[1]
                return length and court.clock.seconds(int(starts[0])) + length
    except ValueError:  # the solver has chosen a value for something that a log would have
        pass
    return None


def _replayed(diagram: Diagram, formula: Formula) -> Court:
    def values(lane: Lane) -> list[Value]:
        rows: list[Value] = [*lane["values"], lane["values"][-1]]
        return [float(Fraction(v)) for v in rows] if lane["kind"] == "number" else rows

    times = list(map(Fraction, diagram["times"]))
    given = {name: Fraction(value) for name, value in diagram["parameters"].items()}
    formula = with_parameters(formula, Trace([0], {}), given)
    reach = sum(bounds(node)[1] or 0 for node in walk(formula) if isinstance(node, Window))
    signals = {lane["name"]: values(lane) for lane in diagram["lanes"] if "measure" not in lane}
    return Court(formula, Trace([*times, times[-1] + 2 * reach + 1], signals))


def _text(x: float, y: float, words: str, kind: str = "") -> str:
    styled = f' class="{kind}"' if kind else ""
    return f'<text x="{x:.0f}" y="{y:.0f}"{styled}>{escape(printable(words))}</text>'


def svg(diagram: Diagram, deadline: Fraction | None) -> str:
    """Its colours come from the page's style, which keeps a thousand of them small."""
    own = list(map(Fraction, diagram["times"]))
    times = sorted({*own, deadline} if deadline is not None else set(own))
    rows = [sum(start <= time for start in own) - 1 for time in times]
    ticks = [f"{number(time):.10} {diagram.get('counts', 's')}" for time in times]
    texts = [
        *ticks,
        *(v for lane in diagram["lanes"] for v in lane["values"] if isinstance(v, str)),
    ]
    step = round(max(max(map(len, texts)) * _CHARACTER + 14, _LEAST_WIDTH / len(times)))
    bottom = _TOP + _LANE * len(diagram["lanes"]) + 4
    parts: list[str] = []
    for n, (time, tick) in enumerate(zip(times, ticks, strict=True)):
        kind = "due" if time == deadline else "grid"
        parts += (
            f'<path class="{kind}" d="M{n * step} 2V{bottom + 12}"/>',
            _text(n * step + 4, bottom + 12, tick),
        )
        parts += [_text(n * step + 4, 11, "deadline", "due")] if time == deadline else []
    for n, lane in enumerate(diagram["lanes"]):
        parts += _lane(lane, [lane["values"][row] for row in rows], step, _TOP + n * _LANE)
    box = f"-1 0 {step * len(times) + 2} {bottom + _AXIS}"
    return f'<svg class="example" viewBox="{box}" aria-hidden="true">{"".join(parts)}</svg>'


def _lane(lane: Lane, values: list[bool | str], step: int, top: int) -> Iterator[str]:
    high, low = top + _HIGH, top + _LOW
    yield _text(
        4, top + 12, f"{lane['name']} ({lane['unit']})" if lane["unit"] else lane["name"], "name"
    )
    if lane["kind"] == "boolean":
        edges = "".join(
            f"V{high if value else low}H{n * step}" for n, value in enumerate(values, 1)
        )
        yield f'<path class="fill" d="M0 {low}{edges}V{low}Z"/>'
        yield f'<path class="wave" d="M0 {high if values[0] else low}{edges}"/>'
        return
    left = 0
    for value, run in groupby(values):
        right = left + step * len(list(run))
        yield f'<path class="wave" d="M{left} {high}H{right}V{low}H{left}Z"/>'
        yield _text(left + 6, low - 4, str(value), "name")
        left = right
