"""Takes off a PDF's pages what is no part of their text: headers, line numbers, watermarks."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from statistics import median

from clarifystl.documents.common import wording
from clarifystl.documents.formats.pdf.lines import Line, lines_of
from clarifystl.documents.formats.pdf.pages import Page, Word

_MARGIN = 0.14  # of the page's height, where headers and footers may stand
_PAGE_NUMBER = re.compile(
    r"(?:page )?[-–— ]*(?:\d{1,4}|[ivx]{1,5})(?: ?(?:/|of) ?\d+)?[-–— ]*", re.I
)
_CLOSE = 2.2  # times the size of the type, from one line of a text to the next
_RUNNING = 0.4  # the least share of the pages that have a header
_WATERMARK = 2.5  # times the size of the type
_LINE_NUMBERS = 5  # the fewest on a page


def remove_margins(pages: Sequence[Page]) -> list[tuple[Page, str]]:
    """Takes the headers and footers off the pages, and returns their texts."""
    levels: defaultdict[int, list[tuple[Page, Line]]] = defaultdict(list)
    doomed: list[tuple[Page, Line]] = []
    for page in pages:
        edge = _MARGIN * page.height
        outer = (word for word in page.words if not edge < word.baseline < page.height - edge)
        lowest = max((word.baseline for word in page.words), default=0)
        for line in lines_of(outer):
            at_foot = line.baseline > edge
            if at_foot and lowest - line.baseline < 1 and _PAGE_NUMBER.fullmatch(line.text):
                doomed.append((page, line))
            elif _is_prose(line.text) and _is_close_to_more(line, page):
                continue
            elif len(pages) == 1 and _is_document_number(line, page):
                doomed.append((page, line))
            elif line.column_names() < 2 or line.column_names() < len(line.pieces()) / 2:
                levels[round((line.baseline - at_foot * page.height) / 2)].append((page, line))
    for found in levels.values():
        keys = Counter(_running_text(line.text) for _, line in found)
        repeated = sum(count for key, count in keys.items() if key and count > 1)
        often = max(2, _RUNNING * len(pages))
        if len(found) >= often and repeated >= 0.6 * len(found):
            # The first lines of the text stand at one level too, and some of them may be alike.
            doomed += [
                (page, line)
                for page, line in found
                if (key := _running_text(line.text))
                and (keys[key] >= often or not _may_be_body(line, page))
            ]
    for page, line in doomed:
        _remove(page, line.words)
    return list({line.text: (page, line.text) for page, line in reversed(doomed)}.values())


def _is_prose(text: str) -> bool:
    first = text.split()[0]
    return first.islower() or first in ("When", "While", "If") or bool(wording.MODAL.search(text))


def _may_be_body(line: Line, page: Page) -> bool:
    return bool(wording.MODAL.search(line.text)) or _touches_the_body(line, page)


def _touches_the_body(line: Line, page: Page) -> bool:
    """By steps of a line or so, one comes out of the margin."""
    at_top = line.baseline < page.height / 2
    own = line.baseline if at_top else page.height - line.baseline
    depths = (w.baseline if at_top else page.height - w.baseline for w in page.words)
    levels = [own, *sorted(depth for depth in depths if depth > own)]
    for depth, further in pairwise(levels):
        if further - depth > _CLOSE * line.size:
            return False
        if further > _MARGIN * page.height:
            return True
    return False


def _is_close_to_more(line: Line, page: Page) -> bool:
    inward = 1 if line.baseline < page.height / 2 else -1
    return any(0.6 < inward * (w.baseline - line.baseline) / line.size < _CLOSE for w in page.words)


def _is_document_number(line: Line, page: Page) -> bool:
    """On a lone page nothing repeats, but a header's ID is unlike those of the requirements."""
    label = wording.label(line.text)
    if not (label and label.certain) or _is_prose(line.text) or line.text.endswith((".", ":")):
        return False
    others = [word.text for word in page.words if abs(word.baseline - line.baseline) > line.size]
    prefixes = {text[:2] for text in others if wording.is_id(text.rstrip(":"))}
    return bool(prefixes) and label.id[:2] not in prefixes


def _running_text(text: str) -> str:
    """What stays the same from page to page. Nothing, if the line is clearly of the body."""
    label = wording.label(text)
    if text.endswith(":") or (text.endswith(".") and not text[0].isupper()):
        return ""
    if wording.MODAL.search(text) or text.endswith("."):
        return text
    return (label.id if label and label.certain else "") + re.sub(r"\d+", "0", text)


def remove_watermarks(page: Page) -> str:
    """Upright ones: large words that lie over the text. Returns them."""
    least = _WATERMARK * median([word.size for word in page.words] or [0])
    marks = [
        large
        for large in page.words
        if large.size > least
        and any(
            0 < large.baseline - word.baseline < large.size
            and large.left < word.left < large.right
            and word.size * _WATERMARK < large.size
            for word in page.words
        )
    ]
    _remove(page, marks)
    return " ".join(word.text for word in marks)


def remove_line_numbers(page: Page) -> None:
    """Unlike the numbers of items, they also stand before lines that begin in mid-sentence."""
    edge = min((word.left for word in page.words if not word.text.isdecimal()), default=0)
    numbers = sorted((w for w in page.words if w.right < edge), key=lambda word: word.baseline)
    if len(numbers) < _LINE_NUMBERS or not all(len(word.text) < 6 for word in numbers):
        return
    steps = {int(below.text) - int(above.text) for above, below in pairwise(numbers)}
    own = set(map(id, numbers))
    numbered = (line.words for line in lines_of(page.words) if id(line.words[0]) in own)
    wrapped = [words[1].text[0].islower() for words in numbered if words[1:]]
    if len(steps) == 1 and any(wrapped) and not all(wrapped):
        _remove(page, numbers)


def _remove(page: Page, words: Iterable[Word]) -> None:
    if gone := set(map(id, words)):
        page.words = [word for word in page.words if id(word) not in gone]
