"""The way back: a copy of a companion's source, with the questions and formulas in it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from clarifystl import documents
from clarifystl.common.errors import UserError
from clarifystl.documents import DocumentError, DocumentFile, Requirement
from clarifystl.documents.common.remarks import Question, Remark
from clarifystl.documents.formats.companion.format import (
    Companion,
    content_of,
    read_contents,
    source_of,
)
from clarifystl.documents.model import ImportedFormat
from clarifystl.exchange.importing import is_recorded
from clarifystl.loop import meaning
from clarifystl.loop.diagnostics import asked
from clarifystl.loop.review import Dossier, Review
from clarifystl_models.analysis import Finding, Span
from stl_grammar.printer import to_text

_KIND_OF_FORMAT = {"docx": "docx", "xlsx": "xlsx", "reqif": "reqif", "reqifz": "reqif"}


class Returned(NamedTuple):
    source: Path
    formulas: int
    questions: int


def write_copy(review: Review, kind: str, output: Path) -> Returned:
    """`review` is of a companion, or of a source that has none."""
    source = _source(review)
    if output.exists() and any(output.samefile(path) for path in (source.path, review.path)):
        raise UserError(f"{output} is the original, which is never written; name a copy")
    is_copy = _KIND_OF_FORMAT.get(source.document.format.name) == kind
    if not is_copy and kind != "xlsx":
        raise UserError(f"{source.path} is no .{kind} file; --to xlsx lists any source's questions")
    suffix = source.path.suffix.lower() if is_copy else ".xlsx"
    if output.suffix.lower() != suffix:
        raise UserError(f"{output}: the name of this copy must end in {suffix}")
    if output.exists():
        _refuse_to_lose_replies(review, output)
    remarks = [_remark(review, dossier) for dossier in review.requirements]
    try:
        data = _copy(source, kind if is_copy else "", remarks)
    except DocumentError as error:
        raise DocumentError(f"cannot copy {source.path}: {error}") from error
    documents.write_atomically(output, data)
    questions = sum(len(remark.questions) for remark in remarks)
    return Returned(source.path, sum(bool(remark.formula) for remark in remarks), questions)


def _source(review: Review) -> DocumentFile:
    if isinstance(review.document.format, ImportedFormat) and review.file:
        source = review.file
    elif isinstance(review.document.format, Companion):
        origin = read_contents(review.document.source).origin
        source = documents.load(source_of(Path(review.path), origin))
        if content_of(source.document) != content_of(review.document):
            raise UserError(f"{review.path} is behind {source.path}; run `clarifystl import` first")
    else:
        raise UserError(f"{review.path} is no companion of a Word, PDF, Excel or ReqIF file")
    if _has_new_replies(review, source):
        raise UserError(f"{source.path} holds new answers; run `clarifystl import` first")
    return source


def _has_new_replies(review: Review, file: DocumentFile) -> bool:
    notes = review.document.source.replace("\r\n", "\n")
    return not all(is_recorded(reply, notes) for reply in file.document.replies)


def _refuse_to_lose_replies(review: Review, output: Path) -> None:
    try:
        earlier = documents.load(output)
    except DocumentError:
        return
    if _has_new_replies(review, earlier):
        raise UserError(
            f"{output} holds answers that would be lost; bring them in with "
            f"`clarifystl import SOURCE --answers {output}`, or name another file"
        )


def _copy(source: DocumentFile, kind: str, remarks: Sequence[Remark]) -> bytes:
    if kind == "docx":
        from clarifystl.documents.formats.word.comments import with_comments
        from clarifystl.documents.formats.word.file import open_word

        return with_comments(open_word(source.document.format, source.data, source.path), remarks)
    if kind == "reqif":
        from clarifystl.documents.formats.reqif.attributes import with_attributes

        return with_attributes(source.data, source.document, remarks)
    from clarifystl.documents.formats.excel.columns import new_workbook, with_columns

    if kind == "xlsx":
        return with_columns(source.data, source.document, remarks)
    return new_workbook(source.document.requirements, remarks)


def _remark(review: Review, dossier: Dossier) -> Remark:
    if dossier.off:
        return Remark("not checked")
    formula, interpreted = dossier.formula, dossier.interpretation
    status = dossier.status.replace("-", " ")
    if formula is not None:
        status = "formalised"
    elif dossier.standing == "stale":
        status = "stale"
    elif dossier.proposal is not None:
        status, formula = "proposed, and not yet accepted", dossier.proposal
    return Remark(
        status,
        interpreted.text if interpreted and interpreted.state == "current" else "",
        to_text(formula) if formula else "",
        meaning.in_english(formula, dossier.analysis, review.glossary) if formula else "",
        tuple(_notes(dossier)),
        tuple(_questions(dossier)),
    )


def _notes(dossier: Dossier) -> Iterator[str]:
    if dossier.formula is not None and dossier.is_partial:
        yield f"The formula {dossier.coverage_note}."
    questions = dossier.questions
    others = (d for d in dossier.diagnostics if d.finding not in questions and d.code != "proposed")
    yield from dict.fromkeys(diagnostic.message for diagnostic in others)
    for waiver in dossier.requirement.notes.waivers:
        yield f"“{waiver.phrase}” is waived" + (f": {waiver.reason}" if waiver.reason else ".")
    if dossier.is_approved and dossier.approval:
        yield f"It is {dossier.approval.summary}."


def _questions(dossier: Dossier) -> Iterator[Question]:
    seen: Counter[str] = Counter()
    for finding in dossier.questions:
        phrase = " ".join(finding.phrase.split())
        seen[phrase] += 1
        options = tuple(option.label for option in finding.options)
        span = _in_source(dossier.requirement, dossier.text, finding)
        yield Question(phrase, seen[phrase], asked(finding), options, span)


def _in_source(requirement: Requirement, read: str, finding: Finding) -> Span:
    """A question on an interpretation goes to the same words of the source, if they are there."""
    own = requirement.text
    if read == own and finding.span.start < finding.span.end:
        return finding.span
    start = own.find(finding.phrase) if own.count(finding.phrase) == 1 else -1
    return Span(start, start + len(finding.phrase)) if start >= 0 else Span(0, len(own))
