"""The measures, for the search: their values at a symbolic time, and the times where they change.

Every measure keeps its value just after an instant, so only the side before one is told apart.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from stl_grammar.printer import to_text
from stl_grammar.solver import smt
from stl_grammar.solver.core import Measured, Point, Program, Time
from stl_grammar.solver.signature import UnsupportedError
from stl_grammar.tree import (
    Abs,
    Arithmetic,
    At,
    Formula,
    Measure,
    Moving,
    Name,
    Rate,
    Tally,
    Term,
    is_sloped,
    length_of,
)

if TYPE_CHECKING:
    from stl_grammar.solver.search import Search


def changes(search: Search, term: Term) -> list[Time]:
    """The times at which the term can jump or bend."""
    found = list(search.times)
    match term:
        case Abs(operand):
            found += changes(search, operand)
        case Arithmetic(_, left, right):
            found += changes(search, left) + changes(search, right)
        case Tally() | Moving():
            if isinstance(term, Tally):
                found += search.changes(search.program.reduce(term.operand))
            else:
                found += changes(search, term.operand)
            width = search.program.duration(length_of(term))
            found += [time.moved(width, 1) for time in found]
        case At(_, event):
            found += search.changes(search.program.reduce(event))
    return list(dict.fromkeys(found))


def truth(search: Search, node: Measured, now: Point) -> str:
    if not node.sloped:
        return _reader(search, now).formula(node.atom)
    between = search.by_row(_between_rows(search, node), Point(now.time, min(now.side, 0)))
    for row in map(Point, [] if now.side else search.times):
        if (there := _same(search, row, now)) != smt.FALSE:
            between = smt.choice(there, _reader(search, row).formula(node.atom), between)
    return between


def _between_rows(search: Search, node: Measured) -> list[str]:
    """Whether `left <= right` holds between each row and the next.

    A crossing has no symbolic time of its own, so only traces with a row there are searched.
    """
    if node in search.between_rows:
        return search.between_rows[node]
    query, gap = search.query, Arithmetic("-", node.atom.left, node.atom.right)
    bends = changes(search, gap)
    holds = search.between_rows[node] = [query.fresh("Bool") for _ in search.times]
    for row, time in enumerate(search.times):
        start, stop = Point(time, 1), [Point(t, -1) for t in search.times[row + 1 : row + 2]]
        above = []
        for point in (Point(bend, side) for bend in bends for side in (-1, 0, 1)):
            ends = (search.order(point, end) for end in stop)
            inside = smt.all_of((search.order(start, point), *ends))
            if inside != smt.FALSE:
                value = _reader(search, point).term(gap)
                beyond = f"({'>=' if point.side else '>'} {value} 0.0)"
                query.require(smt.implies(inside, f"(ite {holds[row]} (<= {value} 0.0) {beyond})"))
                above.append(smt.all_of((inside, f"(> {value} 0.0)")))
        query.require(smt.any_of((holds[row], *above)))
    return holds


def _reader(search: Search, now: Point) -> smt.Instant:
    now = Point(now.time, min(now.side, 0))

    def measure(term: Measure) -> str:
        if (term, now) not in search.values:
            sort = "Int" if smt.is_enum(term, search.program.signature) else "Real"
            search.values[term, now] = search.query.abbreviate(_value(search, term, now), sort)
        return search.values[term, now]

    return smt.Instant(
        search.program.signature, lambda name: search.by_row(search.cells[name], now), measure
    )


def _same(search: Search, first: Point, second: Point) -> str:
    return smt.all_of((search.order(first, second), search.order(second, first)))


def _or_first(search: Search, term: Term, then: Point) -> str:
    """The value at a time that may lie before the start."""
    first = _reader(search, search.origin).term(term)
    if (begun := search.order(search.origin, then)) == smt.FALSE:
        return first
    return smt.choice(begun, _reader(search, then).term(term), first)


def _value(search: Search, term: Measure, now: Point) -> str:
    if isinstance(term, Rate):
        return search.by_row(["0.0", *_slopes(search, term.operand)], now)
    if isinstance(term, At):
        return _latched(search, term, now)
    width = search.program.duration(length_of(term))
    then = Point(now.time.moved(width, -1), now.side)
    if term.op in ("time", "mean"):
        return _integral(search, term, then, now)
    if isinstance(term, Tally):
        counted = (
            smt.choice(smt.all_of((fired, smt.negated(search.order(at, then)))), "1.0", "0.0")
            for at, fired in _events(search, term.operand, now)
        )
        return f"(+ 0.0 {' '.join(counted)})"
    best = _or_first(search, term.operand, then)
    if term.op == "ago":
        return best
    if is_sloped(term.operand):
        raise UnsupportedError(f"{to_text(term)} is of something that varies between rows")
    for at in map(Point, changes(search, term.operand)):
        inside = smt.all_of(
            search.order(*pair) for pair in ((search.origin, at), (then, at), (at, now))
        )
        if inside != smt.FALSE:
            value = _reader(search, at).term(term.operand)
            better = f"({'>' if term.op == 'max' else '<'} {value} {best})"
            best = smt.choice(smt.all_of((inside, better)), value, best)
            best = search.query.abbreviate(best, "Real")
    return best


def _events(search: Search, event: Formula, now: Point) -> Iterator[tuple[Point, str]]:
    """Each time at which it may occur, and whether it does by `now`. Equal times count once."""
    node = search.program.reduce(event)
    points = [Point(time) for time in search.changes(node)]
    for index, at in enumerate(points):
        fresh = (smt.negated(_same(search, at, other)) for other in points[:index])
        if (due := smt.all_of((search.order(at, now), *fresh))) != smt.FALSE:
            yield at, smt.all_of((due, search.truth(node, at)))


def _latched(search: Search, term: At, now: Point) -> str:
    value = _reader(search, search.origin).term(term.operand)
    events = list(_events(search, term.event, now))
    for at, fired in events:
        final = (smt.implies(also, search.order(other, at)) for other, also in events)
        value = smt.choice(
            smt.all_of((fired, *final)), _reader(search, at).term(term.operand), value
        )
    return value


def _slopes(search: Search, term: Term) -> Iterator[str]:
    text = search.program.text
    for earlier, later in zip(search.times, search.times[1:], strict=False):
        first, second = (_reader(search, Point(time)).term(term) for time in (earlier, later))
        yield f"(/ (- {second} {first}) (- {text(later)} {text(earlier)}))"


def _integral(search: Search, term: Tally | Moving, then: Point, now: Point) -> str:
    program, rows = search.program, search.times
    if isinstance(term, Tally):
        node = program.reduce(term.operand)
        by_rows = set(search.changes(node)) <= set(rows)
    else:
        by_rows = set(changes(search, term.operand)) <= set(rows)
    if not by_rows:
        raise UnsupportedError(f"{to_text(term)} is of something that has a window of its own")

    def within(row: int, time: Time) -> str:
        """The nearest time of that row."""
        begun = search.order(Point(rows[row]), Point(time))
        nearest = smt.choice(begun, program.text(time), program.text(rows[row]))
        for end in rows[row + 1 : row + 2]:
            nearest = smt.choice(search.order(Point(end), Point(time)), program.text(end), nearest)
        return nearest

    areas = []
    for row, time in enumerate(rows):
        start, stop = within(row, then.time), within(row, now.time)
        length = f"(- {stop} {start})"
        if start != stop and isinstance(term, Tally):
            areas.append(smt.choice(search.truth(node, Point(time, 1)), length, "0.0"))
        elif start != stop and isinstance(term, Moving):
            areas.append(f"(* {_reader(search, Point(time)).term(term.operand)} {length})")
    area = search.query.abbreviate(f"(+ 0.0 {' '.join(areas)})", "Real")
    if isinstance(term, Tally):
        return area
    first = _reader(search, search.origin).term(term.operand)
    early = smt.choice(
        search.order(Point(now.time), Point(rows[1])) if rows[1:] else smt.TRUE,
        first,
        f"(/ {area} {program.text(now.time)})",
    )
    width = program.text(program.duration(length_of(term)))
    return smt.choice(search.order(search.origin, Point(then.time)), f"(/ {area} {width})", early)


def facts(program: Program, term: Measure, now: smt.Instant, time: str) -> Iterator[str]:
    """What is true of a measure's value on every trace, for a refutation."""
    value = now.term(term)
    match term:
        case Tally("count"):
            yield from (f"(<= 0.0 {value})", f"(is_int {value})")
        case Tally():
            yield f"(<= 0.0 {value} {program.text(program.duration(length_of(term)))})"
            yield f"(=> (<= 0.0 {time}) (<= {value} {time}))"
        case Moving("min" | "max" as op, operand):
            yield f"({'<=' if op == 'min' else '>='} {value} {now.term(operand)})"
    if isinstance(term, Moving | At) and isinstance(term.operand, Name):
        yield now.as_declared(term.operand.name, value, or_between=is_sloped(term))
