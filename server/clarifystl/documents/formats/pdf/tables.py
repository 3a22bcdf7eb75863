"""Finds the tables on a PDF page: by their lines, or else by a row of known headers."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from clarifystl.documents.common import wording
from clarifystl.documents.formats.pdf.lines import Line, lines_of
from clarifystl.documents.formats.pdf.pages import Page, Ruling, Word

_NEAR = 3  # points
_GAP = 0.42  # of the size of the type: wider than a space
_END_OF_TABLE = 5  # times the size of the type, from one line to the next
_SAMPLED_LINES = 25
_LINES_OF_A_ROW = 12
_MOST_RULES = 3000  # a page with more is a drawing


@dataclass(slots=True)
class Area:
    """A table on one page. Cells that are merged downwards are one list."""

    top: float
    edges: list[float]  # of its columns
    rows: list[list[list[Word]]]
    ruled: bool


def take_tables(page: Page, open_edges: Sequence[float] = ()) -> list[Area]:
    """Their words leave the page. `open_edges` are those of a table without lines that goes on."""
    areas: list[Area] = []
    if len(page.across) + len(page.down) <= _MOST_RULES:
        for across, down in _frames(_joined(page.across), _joined(page.down)):
            areas += filter(None, [_ruled(page, across, down)])
    areas += list(_unruled(page, open_edges))
    return sorted(areas, key=lambda area: area.top)


def _joined(rules: Iterable[Ruling]) -> list[Ruling]:
    """Word draws each cell's border by itself."""
    levels: list[list[Ruling]] = []
    for rule in sorted(rules):
        if not levels or rule.position - levels[-1][0].position > _NEAR:
            levels.append([])
        levels[-1].append(rule)
    joined: list[Ruling] = []
    for level in levels:
        position, first = level[0].position, len(joined)
        for _, start, end in sorted(level, key=lambda rule: rule.start):
            if len(joined) > first and start <= joined[-1].end + _NEAR:
                joined[-1] = Ruling(position, joined[-1].start, max(end, joined[-1].end))
            else:
                joined.append(Ruling(position, start, end))
    return joined


def _meet(one: Ruling, other: Ruling) -> bool:
    return (
        one.start - _NEAR <= other.position <= one.end + _NEAR
        and other.start - _NEAR <= one.position <= other.end + _NEAR
    )


def _frames(across: list[Ruling], down: list[Ruling]) -> list[tuple[set[Ruling], list[Ruling]]]:
    """The groups of lines that touch each other."""
    frames: list[tuple[set[Ruling], list[Ruling]]] = []
    for upright in down:
        met, uprights = {rule for rule in across if _meet(rule, upright)}, [upright]
        for frame in [frame for frame in frames if frame[0] & met]:
            frames.remove(frame)
            met, uprights = met | frame[0], uprights + frame[1]
        frames += [(met, uprights)] if met else []
    return frames


def _edges(rules: Iterable[Ruling], crossing: Iterable[Ruling]) -> list[float]:
    """Where the lines are, and where the crossing ones end: an outer border may be missing."""
    found = {rule.position for rule in rules}
    ends = [end for rule in crossing for end in (rule.start, rule.end)]
    outer = [
        end for end in (min(ends), max(ends)) if all(abs(end - at) > 2 * _NEAR for at in found)
    ]
    return sorted([*found, *outer])


def _ruled(page: Page, across: set[Ruling], down: list[Ruling]) -> Area | None:
    xs, ys = _edges(down, across), _edges(across, down)
    if len(xs) < 3 or len(ys) < 2:
        return None

    def drawn(rules: Iterable[Ruling], position: float, at: float) -> bool:
        return any(rule.position == position and rule.start <= at <= rule.end for rule in rules)

    owners: list[list[list[Word]]] = []  # for each square of the grid, the cell that it is in
    rows: list[list[list[Word]]] = []
    for top, bottom in pairwise(ys):
        owner: list[list[Word]] = []
        row: list[list[Word]] = []
        for column, (left, right) in enumerate(pairwise(xs)):
            if column and not drawn(down, left, (top + bottom) / 2):
                owner.append(owner[-1])
                row.append([])
                continue
            merged = owners and not drawn(across, top, (left + right) / 2)
            owner.append(owners[-1][column] if merged else [])
            row.append(owner[-1])
        owners.append(owner)
        rows.append(row)
    outside = []
    for word in page.words:
        column = bisect_right(xs, (word.left + word.right) / 2) - 1
        level = bisect_right(ys, word.baseline - 0.3 * word.size) - 1
        if 0 <= column < len(xs) - 1 and 0 <= level < len(ys) - 1:
            owners[level][column].append(word)
        else:
            outside.append(word)
    if len(outside) == len(page.words):
        return None
    page.words = outside
    return Area(ys[0], xs, [row for row in rows if any(row)], ruled=True)


def _unruled(page: Page, open_edges: Sequence[float]) -> Iterator[Area]:
    area = Area(0, list(open_edges), [], ruled=False) if open_edges else None
    areas, outside = [area] if area else [], []
    above: Line | None = None
    lines = lines_of(page.words)
    title: Line | None = None  # the last that spans the table
    ruled_off = False  # the last row began below a line
    centred = area is not None and _is_centred(lines, area.edges)
    for index, line in enumerate(lines):
        if _is_header(line):
            edges = _gutters(line, lines[index + 1 : index + _SAMPLED_LINES])
            area = Area(line.baseline - line.size, edges, [], ruled=False)
            areas.append(area)
            centred = _is_centred(lines[index + 1 :], edges)
        cells = area and _cells(line, area.edges)
        if area and cells and _belongs(line, above, cells, area):
            parted = above and any(above.baseline < r.position < line.baseline for r in page.across)
            is_first = len(area.rows) < (2 if area.top else 1)  # below the header, if it has one
            # An ID may be centred beside its text, and so come after that has begun.
            awaits_id = ruled_off and bool(area.rows) and not area.rows[-1][0]
            if is_first or parted or above is title:
                opens = True
            elif centred and not ruled_off:
                opens = _is_past(line, area.rows[-1])
            else:
                opens = not awaits_id and _opens_row(cells, area.rows[-1])
            if opens:
                ruled_off = bool(parted)
                area.rows.append(cells)
            else:
                for cell, more in zip(area.rows[-1], cells, strict=True):
                    cell += more
        elif area and _is_title(line, lines[index + 1 : index + _LINES_OF_A_ROW], area.edges):
            title = line
            area.rows.append([list(line.words), *([] for _ in area.edges[1:])])
        else:
            area = None
            outside += line.words
        above = line
    page.words = outside
    return (area for area in areas if area.rows)


def _is_title(line: Line, below: Sequence[Line], edges: Sequence[float]) -> bool:
    """A row that spans the table, which goes on below it or on the next page."""
    if wording.MODAL.search(line.text):
        return False
    for other in below:
        cells = None if _is_header(other) else _cells(other, edges)
        if cells is None or cells[0]:
            return cells is not None and _has_id(cells)
    return not below and not line.text.endswith(".")


def _has_id(cells: list[list[Word]]) -> bool:
    return len(cells[0]) == 1 and wording.is_id(cells[0][0].text)


def _is_centred(lines: Sequence[Line], edges: Sequence[float]) -> bool:
    """Whether IDs stand beside the middle of their texts, and not beside the first line."""
    rows = [cells for line in lines if (cells := _cells(line, edges))]
    widest = max(range(len(edges)), key=lambda column: sum(len(row[column]) for row in rows))
    midway = [not row[widest] or row[widest][0].text[0].islower() for row in rows if _has_id(row)]
    begun = any(row[widest] and row[widest][0].text[0].isupper() and not row[0] for row in rows)
    return begun and 3 * sum(midway) > len(midway)


def _is_past(line: Line, row: list[list[Word]]) -> bool:
    """Whether the line is below a row, which ends as far under its ID as it began above."""
    words = [word for cell in row for word in cell]
    if not row[0]:  # the rest of a row from the page before ends with its sentence
        text = max(row, key=len)
        return text[0].text[0].islower() and text[-1].text.endswith(".")
    middle = (row[0][0].baseline + row[0][-1].baseline) / 2
    return line.baseline > 2 * middle - min(word.baseline for word in words) + line.size / 3


def _is_header(line: Line) -> bool:
    return len(line.words) < 20 and line.column_names() >= max(2, len(line.pieces()) / 2)


def _gutters(header: Line, below: Sequence[Line]) -> list[float]:
    """Left of each header, which may be centred, where few texts cross and many start."""
    texts = [(piece[0].left, piece[-1].right) for line in below for piece in line.pieces(_GAP)]
    starts = [piece[0].left for piece in header.pieces()]

    def rank(x: float) -> tuple[int, int, float]:
        return sum(a < x - 1 < b for a, b in texts), -sum(abs(a - x) < 1 for a, _ in texts), -x

    edges = [starts[0] - header.size]
    for before, start in pairwise(starts):
        places = [start, *(left for left, _ in texts if before + header.size < left < start)]
        edges.append(min(places, key=rank) - 1)
    return edges


def _cells(line: Line, edges: Sequence[float]) -> list[list[Word]] | None:
    """Nothing, if its words run on across an edge."""
    cells: list[list[Word]] = [[] for _ in edges]
    before: Word | None = None
    for word in line.words:
        cell = cells[max(bisect_right(edges, word.left + 1) - 1, 0)]
        if before and not cell and word.left - before.right < _GAP * line.size:
            return None
        cell.append(word)
        before = word
    return cells


def _belongs(line: Line, above: Line | None, cells: list[list[Word]], area: Area) -> bool:
    """A line in the first column alone is a heading or prose, unless it is wrapped from above."""
    close = above is not None and line.baseline - above.baseline < 1.5 * line.size
    if above and line.baseline - above.baseline > _END_OF_TABLE * line.size and area.rows:
        return False
    starts_id = len(line.words) == 1 and line.text.endswith("-")
    return any(cells[1:]) or starts_id or (close and bool(area.rows))


def _opens_row(cells: list[list[Word]], last: list[list[Word]]) -> bool:
    if not cells[0] or not any(cells[1:]) or (last[0] and last[0][-1].text.endswith("-")):
        return False
    first = cells[0][0].text
    ended = any(cell and cell[-1].text.endswith(".") for cell in last)
    return ended or wording.is_id(first) or first.rstrip(".").replace(".", "").isdigit()
