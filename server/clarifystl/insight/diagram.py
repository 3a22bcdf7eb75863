"""A timing diagram in monospace text. Every row is equally wide: the axis gives the times.

door_open     ________/‾‾‾‾‾‾‾‾‾‾‾‾‾‾‾
speed (km/h)  4 ──────────────│6 ─────
time (s)      0       1       2.5    →
"""

from __future__ import annotations

from clarifystl.insight.results import Diagram, Lane

_ASCII = str.maketrans({"‾": "^", "─": "-", "│": "|", "→": ">"})
_MIN_WIDTH = 8


def draw(diagram: Diagram, *, ascii_only: bool = False) -> str:
    times, lanes = diagram["times"], diagram["lanes"]
    texts = [*times, *(v for lane in lanes for v in lane["values"] if isinstance(v, str))]
    width = max(_MIN_WIDTH, *(len(text) + 3 for text in texts))
    rows = [(_label(lane), _wave(lane, width)) for lane in lanes]
    unit = diagram.get("counts", "s")
    rows.append((f"time ({unit})", "".join(time.ljust(width) for time in times)[:-1] + "→"))
    margin = max(len(label) for label, _ in rows) + 2
    lines = [label.ljust(margin) + wave for label, wave in rows]
    lines += [f"{name} = {value} {unit}" for name, value in diagram["parameters"].items()]
    text = "\n".join(lines)
    return text.translate(_ASCII) if ascii_only else text


def _label(lane: Lane) -> str:
    return f"{lane['name']} ({lane['unit']})" if lane["unit"] else lane["name"]


def _wave(lane: Lane, width: int) -> str:
    cells = []
    for row, value in enumerate(lane["values"]):
        changed = row > 0 and value != lane["values"][row - 1]
        if isinstance(value, bool):
            edge = ("/" if value else "\\") if changed else ""
            cells.append(edge.ljust(width, "‾" if value else "_"))
        else:
            start = f"│{value} " if changed else "" if row else f"{value} "
            cells.append(start.ljust(width, "─"))
    return "".join(cells)
