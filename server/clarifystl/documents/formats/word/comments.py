"""Questions and formulas as comments on the words of a Word file, and the replies to them."""

from __future__ import annotations

import io
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from copy import deepcopy
from datetime import UTC, datetime
from itertools import count
from typing import NamedTuple

from clarifystl.documents.common.flow import Paragraph
from clarifystl.documents.common.remarks import TOPIC, Remark, for_xml, reply_to
from clarifystl.documents.formats.word.file import WordFile, related
from clarifystl.documents.formats.word.styles import Element, W, integer
from clarifystl.documents.formats.word.text import Piece
from clarifystl.documents.model import Reply
from clarifystl_models.analysis import Span

_AUTHOR = "ClarifySTL"
_ASKS, _SAYS = f"{_AUTHOR} asks about ", f"{_AUTHOR}: "
_HOW_TO_ANSWER = "Reply to this comment to answer."
_QUESTION = re.compile(_ASKS + TOPIC.pattern)
_PARAGRAPH_ID = "{http://schemas.microsoft.com/office/word/2010/wordml}paraId"
_W15 = "{http://schemas.microsoft.com/office/word/2012/wordml}"
_MARKS = (f"{W}commentRangeStart", f"{W}commentRangeEnd", f"{W}commentReference")
_FIRST_PARAGRAPH_ID = 0x5C1A0000


class _Comment(NamedTuple):
    element: Element
    words: str
    span: Span | None  # in the document's source

    @property
    def is_ours(self) -> bool:
        return self.words.startswith((_ASKS, _SAYS))

    @property
    def paragraph_ids(self) -> list[str]:
        return list(filter(None, (p.get(_PARAGRAPH_ID) for p in self.element.iter(f"{W}p"))))

    @property
    def typed_in(self) -> str:
        """What someone added to our own text, in place of replying."""
        return self.words.partition(_HOW_TO_ANSWER)[2].strip()


def _threads(file: WordFile) -> list[tuple[_Comment, list[_Comment]]]:
    """Our comments, with their replies. Some editors only put a later one on the same words."""
    root, extended = related(file.package, "comments"), related(file.package, "commentsExtended")
    comments = [
        _comment(file, found) for found in (() if root is None else root.iter(f"{W}comment"))
    ]
    comments.sort(key=lambda comment: integer(comment.element, attribute=f"{W}id"))
    links = () if extended is None else extended.iter(f"{_W15}commentEx")
    parents = {link.get(f"{_W15}paraId"): link.get(f"{_W15}paraIdParent") for link in links}
    threads = [(comment, list[_Comment]()) for comment in comments if comment.is_ours]
    by_id = {key: replies for comment, replies in threads for key in comment.paragraph_ids}
    by_element = {comment.element: replies for comment, replies in threads}
    by_span: dict[Span | None, list[_Comment]] = {}
    for comment in comments:
        parent = next(filter(None, map(parents.get, comment.paragraph_ids)), None)
        if comment.is_ours:
            by_span[comment.span] = by_element[comment.element]
            if comment.span:
                by_span[Span(comment.span.end, comment.span.end)] = by_span[comment.span]
        elif parent in by_id:
            by_id[parent].append(comment)
        elif parent is None and comment.span and comment.span in by_span:
            by_span[comment.span].append(comment)
    return threads


def _comment(file: WordFile, element: Element) -> _Comment:
    lines = ("".join(t.text or "" for t in p.iter(f"{W}t")) for p in element.iter(f"{W}p"))
    edges = file.text.comment_edges.get(element.get(f"{W}id", ""), ())
    offsets = [paragraph.start + offset for paragraph, offset in edges if paragraph.start >= 0]
    span = Span(min(offsets), max(offsets)) if offsets else None
    return _Comment(element, "\n".join(lines).strip(), span)


def replies_in(file: WordFile) -> Iterator[Reply]:
    requirements = file.document.requirements
    for comment, replies in _threads(file):
        if comment.span is None:
            continue
        index = bisect_left(requirements, comment.span.end, key=lambda r: r.span.start) - 1
        if index < 0 or requirements[index].span.end < comment.span.start:
            continue
        topic = _QUESTION.match(comment.words)
        said = [
            (comment.typed_in, ""),
            *((r.words, r.element.get(f"{W}author", "")) for r in replies),
        ]
        for words, author in said:
            if words:
                reply = reply_to(requirements[index], topic, words, author)
                yield reply if topic else reply._replace(phrase="")


def with_comments(file: WordFile, remarks: Sequence[Remark]) -> bytes:
    _remove_unanswered(file)
    writer = _Writer(file)
    for requirement, remark in zip(file.document.requirements, remarks, strict=True):
        if remark.formula or remark.interpretation or remark.notes:
            writer.add(requirement.span, _summary(remark))
        for question in remark.questions:
            first, *options = question.lines
            lines = [_ASKS + first, *options, _HOW_TO_ANSWER]
            writer.add(requirement.source_span(*question.span), lines)
    output = io.BytesIO()
    file.package.save(output)
    return output.getvalue()


def _summary(remark: Remark) -> list[str]:
    labelled = {"Read as": remark.interpretation, "STL": remark.formula, "That is": remark.meaning}
    lines = [f"{label}: {words}" for label, words in labelled.items() if words]
    return [_SAYS + remark.status, *lines, *remark.notes]


def _remove_unanswered(file: WordFile) -> None:
    """Those of an earlier export. One that a person has answered stays."""
    old = [comment for comment, replies in _threads(file) if not (replies or comment.typed_in)]
    ids = {comment.element.get(f"{W}id") for comment in old}
    marks = [m for m in file.package.element.iter(*_MARKS) if m.get(f"{W}id") in ids]
    for element in (*marks, *(comment.element for comment in old)):
        if (parent := element.getparent()) is not None:
            parent.remove(element)
    keys = {key.encode() for comment in old for key in comment.paragraph_ids}
    for link in file.package.part.rels.values():
        if keys and link.reltype.endswith(("/commentsExtended", "/commentsIds")):
            link.target_part._blob = re.sub(
                rb'<\w+:comment(?:Ex|Id) [^>]*?\bparaId="(\w+)"[^>]*/>',
                lambda entry: b"" if entry[1] in keys else entry[0],
                link.target_part.blob,
            )


class _Writer:
    """python-docx would search all comments for each new one, and marks only whole runs."""

    def __init__(self, file: WordFile) -> None:
        len(file.package.comments)  # which adds the part, if there is none
        root = related(file.package, "comments")
        assert root is not None
        self._root, self._pieces = root, file.text.pieces
        self._paragraphs = sorted((p for p in self._pieces if p.start >= 0), key=lambda p: p.start)
        self._ids = count(1 + max((integer(c, attribute=f"{W}id") for c in root), default=-1))
        used = {p.get(_PARAGRAPH_ID) for r in (root, file.package.element) for p in r.iter(f"{W}p")}
        self._paragraph_ids = (
            k for n in count(_FIRST_PARAGRAPH_ID) if (k := f"{n:08X}") not in used
        )
        self._date = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    def add(self, span: Span, lines: Sequence[str]) -> None:
        first, last = (
            max(bisect_right(self._paragraphs, offset, key=lambda p: p.start) - 1, 0)
            for offset in (span.start, span.end - 1)
        )
        covered = [e for p in self._paragraphs[first : last + 1] for e in self._within(p, span)]
        if not covered:  # an equation has no runs, so the comment goes to its paragraph
            covered = [piece.element for piece in self._pieces[self._paragraphs[first]]]
        if not covered:
            return
        key = {f"{W}id": str(next(self._ids))}
        _run_from(covered[0]).addprevious(_new(self._root, "commentRangeStart", key))
        if (following := covered[-1].getnext()) is not None:
            _run_from(following)
        run, reference = _parent(covered[-1]), _new(self._root, "r")
        reference.append(_new(self._root, "commentReference", key))
        run.addnext(reference)
        run.addnext(_new(self._root, "commentRangeEnd", key))
        signed = {f"{W}author": _AUTHOR, f"{W}initials": "STL", f"{W}date": self._date}
        comment = _append(self._root, "comment", key | signed)
        for line in lines:
            paragraph = _append(comment, "p", {_PARAGRAPH_ID: next(self._paragraph_ids)})
            if line is lines[0]:
                _append(_append(paragraph, "r"), "annotationRef")
            _set_text(_append(_append(paragraph, "r"), "t"), for_xml(" ".join(line.split())))

    def _within(self, paragraph: Paragraph, span: Span) -> list[Element]:
        """The children of runs that make up a span, cut to fit it."""
        pieces = self._pieces[paragraph]
        start, end = span.start - paragraph.start, span.end - paragraph.start
        for offset in (start, end):
            for index, (element, first, last) in enumerate(pieces):
                if first < offset < last:
                    words, rest = element.text or "", _new(element, "t")
                    _set_text(element, words[: offset - first])
                    _set_text(rest, words[offset - first :])
                    element.addnext(rest)
                    pieces[index : index + 1] = (
                        Piece(element, first, offset),
                        Piece(rest, offset, last),
                    )
                    break
        return [piece.element for piece in pieces if start <= piece.start < end]


def _new(like: Element, tag: str, attributes: dict[str, str] | None = None) -> Element:
    return like.makeelement(W + tag, attributes or {})


def _append(parent: Element, tag: str, attributes: dict[str, str] | None = None) -> Element:
    parent.append(child := _new(parent, tag, attributes))
    return child


def _parent(element: Element) -> Element:
    parent = element.getparent()
    assert parent is not None
    return parent


def _set_text(element: Element, words: str) -> None:
    element.text = words
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _run_from(element: Element) -> Element:
    """The run that begins with this element. Its run is split in two, if need be."""
    run, before = _parent(element), element.getprevious()
    if before is None or before.tag == f"{W}rPr":
        return run
    rest = _new(run, "r")
    rest.extend([*map(deepcopy, run.findall(f"{W}rPr")), element, *element.itersiblings()])
    run.addnext(rest)
    return rest
