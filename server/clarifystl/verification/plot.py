"""An excerpt of a log as SVG: one lane for each signal, over one time axis."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from html import escape

from clarifystl.output.as_text import printable
from clarifystl.verification.excerpt import Excerpt, Lane

_WIDTH, _LEFT, _RIGHT = 880, 64, 856
_TOP, _TITLE, _GAP, _AXIS = 26, 22, 10, 40
_HEIGHTS = {"number": 96, "boolean": 26, "enum": 26}
_INK, _MUTED, _GRID = "#1f2328", "#59636e", "#e3e6ea"
_SIGNAL, _FAIL, _WINDOW = "#0b62c4", "#c62828", "#b26a00"
_CHARACTER = 6.6  # pixels, about, at this font size

_Scale = Callable[[float], float]


def svg(excerpt: Excerpt, title: str) -> str:
    def x(time: float) -> float:
        share = (time - excerpt.start) / (excerpt.end - excerpt.start or 1)
        return _LEFT + (_RIGHT - _LEFT) * min(max(share, 0), 1)

    lanes: list[str] = []
    bottom = _TOP
    for lane in excerpt.lanes:
        lanes += _lane(lane, x, bottom + _TITLE)
        bottom += _TITLE + _HEIGHTS[lane.kind] + _GAP
    height = bottom + _AXIS
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" role="img" '
            f'width="{_WIDTH}" font-family="system-ui, sans-serif" font-size="12">',
            f"<title>{escape(printable(title))}</title>",
            f'<rect width="{_WIDTH}" height="{height}" fill="#fff"/>',
            *_backdrop(excerpt, x, bottom),
            *lanes,
            "</svg>",
        ]
    )


def _text(x: float, y: float, words: str, colour: str = _MUTED, anchor: str = "start") -> str:
    return (
        f'<text x="{x:.1f}" y="{y:.1f}" fill="{colour}" text-anchor="{anchor}">'
        f"{escape(printable(words))}</text>"
    )


def _line(start: tuple[float, float], end: tuple[float, float], colour: str, more: str = "") -> str:
    path = f"M{start[0]:.1f} {start[1]:.1f}L{end[0]:.1f} {end[1]:.1f}"
    return f'<path d="{path}" stroke="{colour}" {more}/>'


def _box(left: float, right: float, top: float, height: float, colour: str, opacity: float) -> str:
    return (
        f'<rect x="{left:.1f}" y="{top}" width="{max(right - left, 1.5):.1f}" height="{height}" '
        f'fill="{colour}" opacity="{opacity}"/>'
    )


def _round_numbers(low: float, high: float, about: int) -> list[float]:
    rough = (high - low) / about
    if not rough > 0:
        return [low]
    power = 10 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [count * step for count in counts]


def _backdrop(excerpt: Excerpt, x: _Scale, bottom: int) -> Iterator[str]:
    about = 9 if abs(excerpt.end) < 1e6 else 5
    for time in _round_numbers(excerpt.start, excerpt.end, about):
        yield _line((x(time), _TOP), (x(time), bottom), _GRID)
        yield _text(x(time), bottom + 20, f"{time:.13g}", anchor="middle")
    yield _text(_RIGHT, bottom + 36, "time (s)", anchor="end")
    if excerpt.window:
        low, high = excerpt.window
        yield _box(x(low), x(high), _TOP, bottom - _TOP, _WINDOW, 0.1)
        words = f"shaded: the window, {low:.13g} s to {high:.13g} s"
        yield _text(_LEFT + 250, bottom + 36, words, _WINDOW)
    for low, high in excerpt.violations:
        yield _box(x(low), x(high), bottom, 5, _FAIL, 1)
    bar = "bar: triggers that were not met" if excerpt.triggered else "bar: in violation"
    yield _text(_LEFT, bottom + 36, bar, _FAIL)
    at = x(excerpt.moment)
    yield _line((at, _TOP - 6), (at, bottom), _FAIL, 'stroke-width="1.5"')
    words = f"{'trigger' if excerpt.triggered else 'violation'} at {excerpt.moment:.13g} s"
    half = len(words) * _CHARACTER / 2
    middle = min(max(at, half), _WIDTH - half)
    yield _text(middle, _TOP - 11, words, _FAIL, "middle")
    if excerpt.came is not None:
        at, words = x(excerpt.came), f"came at {excerpt.came:.13g} s"
        yield _line((at, _TOP - 6), (at, bottom), _WINDOW, 'stroke-width="1.5"')
        own_half = len(words) * _CHARACTER / 2
        place = max(min(at, _WIDTH - own_half), middle + half + own_half + 8)
        yield _text(place, _TOP - 11, words, _WINDOW, "middle")


def _lane(lane: Lane, x: _Scale, top: int) -> Iterator[str]:
    height = _HEIGHTS[lane.kind]
    yield _text(_LEFT, top - 6, f"{lane.name} ({lane.unit})" if lane.unit else lane.name, _INK)
    lefts = list(map(x, lane.times))
    pieces = zip(lefts, [*lefts[1:], float(_RIGHT)], lane.values, strict=True)
    steps = [piece for piece in pieces if not math.isnan(piece[2])]
    if lane.kind == "enum":
        for count, (left, right, code) in enumerate(steps):
            yield _box(left, right, top, height, _SIGNAL, 0.22 if count % 2 else 0.1)
            label = lane.labels[int(code)]
            if len(label) * _CHARACTER + 8 < right - left:
                yield _text((left + right) / 2, top + 17, label, _INK, "middle")
        return
    levels = [v for v in (*lane.values, *lane.limits) if math.isfinite(v)] or [0.0]
    low, high = (0.0, 1.0) if lane.kind == "boolean" else (min(levels), max(levels))
    padding = 0.08 * (high - low) or 0.1 * abs(high) or 1
    low, high = low - padding, high + padding

    def y(value: float) -> float:
        return top + height * min(max((high - value) / (high - low), 0), 1)

    if lane.kind == "boolean":
        marks = {0.0: "false", 1.0: "true"}
    else:
        marks = {value: f"{value:.6g}" for value in _round_numbers(low, high, 4)}
    for value, label in marks.items():
        yield _line((_LEFT, y(value)), (_RIGHT, y(value)), _GRID)
        if all(abs(y(value) - y(limit)) > 12 for limit in lane.limits):
            yield _text(_LEFT - 6, y(value) + 4, label, anchor="end")
    for limit in lane.limits:
        yield _line((_LEFT, y(limit)), (_RIGHT, y(limit)), _INK, 'stroke-dasharray="5 4"')
        yield _text(_LEFT - 6, y(limit) + 4, f"{limit:.6g}", _INK, "end")
    if steps:
        # The line is broken where the signal is unknown.
        path, reached = "", None
        for left, right, value in steps:
            path += f"V{y(value):.1f}" if left == reached else f"M{left:.1f} {y(value):.1f}"
            path += f"H{right:.1f}"
            reached = right
        yield (
            f'<path d="{path}" fill="none" '
            f'stroke="{_SIGNAL}" stroke-width="1.8" stroke-linejoin="round"/>'
        )
