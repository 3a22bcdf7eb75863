"""What every format gives and takes. Offsets count characters of the decoded source."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import ClassVar, NamedTuple, TypeAlias

from clarifystl.common.errors import UserError
from clarifystl.documents.common.text import Text
from clarifystl_models.analysis import Span, Waiver
from clarifystl_models.glossary import Definition, NamedValue

_COVERAGE = re.compile(r"(?:\) \()?covers \d+ of \d+ sentences(?:; |\) \()?")


class DocumentError(UserError):
    """A document cannot be read or written. The message names the cause."""

    @property
    def reason(self) -> str:
        """The message without the name of the file."""
        return str(self)


class FileError(DocumentError):
    def __init__(self, verb: str, path: Path, reason: str) -> None:
        super().__init__(verb, path, reason)
        self._reason = reason

    def __str__(self) -> str:
        return "cannot {} {}: {}".format(*self.args)

    @property
    def reason(self) -> str:
        return self._reason


class Edit(NamedTuple):
    """Replace `source[start:end]` with `text`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class StoredFormula:
    stl: str
    fingerprints: tuple[str, ...] = ()  # lower-case hex; none when a person wrote the line
    remark: str = ""


@dataclass(frozen=True, slots=True)
class AnswerLine:
    """A line to type an answer on, in an editor that has no input box."""

    code: str
    phrase: str
    text: str = ""


@dataclass(frozen=True, slots=True)
class Interpretation:
    """English that is read in place of the requirement's own text."""

    text: str
    fingerprints: tuple[str, ...] = ()
    mapped: Text | None = field(default=None, compare=False, repr=False)  # from its note's start


@dataclass(frozen=True, slots=True)
class Proposal:
    """An assistant's wording, which counts for nothing until a person accepts it."""

    text: str
    fingerprints: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Approval:
    by: str
    date: str
    reason: str = ""
    fingerprints: tuple[str, ...] = ()


Value: TypeAlias = Interpretation | StoredFormula | Waiver | Approval | Proposal | AnswerLine


@dataclass(frozen=True, slots=True)
class Notes:
    """What is stored beside a requirement."""

    formula: StoredFormula | None = None
    waivers: tuple[Waiver, ...] = ()
    answer: AnswerLine | None = None
    interpretation: Interpretation | None = None
    approvals: tuple[Approval, ...] = ()
    proposal: Proposal | None = None


NO_NOTES = Notes()


class Note(NamedTuple):
    """One stored note. `body` is the formula, the reason or the answer, without its frame."""

    value: Value
    span: Span
    body: Span


@dataclass(slots=True, eq=False)
class Requirement:
    """A requirement of one version of a document. Treat it as read-only."""

    mapped: Text
    base: int  # the offsets in `mapped` and `stored` count from here, so blocks can be reused
    line: int  # of the text's first character, from 1
    id: str | None = None
    title: str = ""
    section: str = ""
    lead_in: str = ""
    place: str = ""  # where lines mean nothing to a person: "Sheet1!C7", or the ReqIF ID
    stored: tuple[Note, ...] = ()
    anchor: object = None  # the format's own record of where notes go
    origin: str = ""  # in a companion: its place in the source
    _notes: Notes | None = field(default=None, init=False, repr=False)

    @property
    def text(self) -> str:
        return self.mapped.text

    @property
    def labels(self) -> Iterator[str]:
        """How its ID may be written. Version 0.1.0 took some, such as "X-1:", as part of the text,
        and what it stored has them in its fingerprints."""
        if not self.id:
            return
        title = f" ({self.title})" if self.title else ""
        names = (self.id, f"[{self.id}]", f"({self.id})")
        gaps = (":", "", ".", " :", " -", " \N{EN DASH}", " \N{EM DASH}")
        yield from map("".join, product(names, {"", title}, gaps))

    @property
    def span(self) -> Span:
        return self.source_span(0, len(self.mapped.text))

    def source_span(self, start: int, end: int) -> Span:
        """Where `text[start:end]` stands in the source."""
        first, last = self.mapped.source_span(start, end)
        return Span(self.base + first, self.base + last)

    def text_offset(self, source_offset: int) -> int:
        """The offset in `text` that is nearest to an offset in the source."""
        return self.mapped.text_offset(source_offset - self.base)

    @property
    def extent(self) -> Span:
        """From the first character of the text or its notes to the last."""
        spans = [self.span, *(note.span for note in self.located_notes)]
        return Span(min(span.start for span in spans), max(span.end for span in spans))

    @property
    def notes(self) -> Notes:
        if self._notes is None:
            self._notes = self._gathered() if self.stored else NO_NOTES
        return self._notes

    def _gathered(self) -> Notes:
        values = [note.value for note in self.stored]
        formulas = [value for value in values if isinstance(value, StoredFormula)]
        if len(formulas) > 1:  # only a person stores two, and means both
            formulas = [StoredFormula(" & ".join(f"({formula.stl})" for formula in formulas))]
        wordings = [value for value in values if isinstance(value, Interpretation)]
        if len(wordings) > 1:  # likewise
            text = " ".join(wording.text for wording in wordings)
            stamped = next((w.fingerprints for w in wordings if w.fingerprints), ())
            wordings = [Interpretation(text, stamped, wordings[0].mapped)]
        return Notes(
            formulas[0] if formulas else None,
            tuple(value for value in values if isinstance(value, Waiver)),
            next((value for value in values if isinstance(value, AnswerLine)), None),
            wordings[0] if wordings else None,
            tuple(value for value in values if isinstance(value, Approval)),
            next((value for value in values if isinstance(value, Proposal)), None),
        )

    @property
    def located_notes(self) -> tuple[Note, ...]:
        """The stored notes with their spans in the source."""
        base = self.base
        return tuple(
            Note(value, Span(base + span[0], base + span[1]), Span(base + body[0], base + body[1]))
            for value, span, body in self.stored
        )

    @property
    def formula_span(self) -> Span | None:
        return self._body_of(StoredFormula)

    @property
    def answer_span(self) -> Span | None:
        return self._body_of(AnswerLine)

    def note_of(self, kind: type) -> Note | None:
        return next((note for note in self.located_notes if isinstance(note.value, kind)), None)

    def _body_of(self, kind: type) -> Span | None:
        note = self.note_of(kind)
        return note.body if note else None


class Skipped(NamedTuple):
    """Something that may be a requirement, and that is not read."""

    passage: Requirement
    message: str
    behind: bool = False  # it is a companion's source that is not read, since it has changed

    @staticmethod
    def sentence(passage: Requirement, reason: str) -> Skipped:
        return Skipped(passage, f"This is not read as a requirement: {reason}.")

    @staticmethod
    def whole(place: str, message: str) -> Skipped:
        """A page or a file, of which no words are known."""
        return Skipped(Requirement(Text.verbatim(""), 0, 1, place=place), message)


class Reply(NamedTuple):
    """What someone typed into an exported copy."""

    requirement: Requirement
    phrase: str | None  # that was asked about. None: it is not known which. Empty: none was.
    occurrence: int
    text: str
    author: str = ""
    outdated: bool = False  # it was given to another wording of the requirement


@dataclass(slots=True, eq=False)
class Document:
    """One version of a document, parsed."""

    source: str
    format: Format
    requirements: list[Requirement] = field(default_factory=list)
    constants: tuple[NamedValue, ...] = ()
    terms: tuple[Definition, ...] = ()
    decimal_commas: bool = False
    skipped: Sequence[Skipped] = ()
    replies: Sequence[Reply] = ()

    @property
    def writable(self) -> bool:
        return self.format.read_only_reason is None

    def rewrite(self, requirement: Requirement, text: str) -> list[Edit]:
        """The smallest edits that make the requirement read `text`."""
        self._require_writable()
        return self.format.rewrite(self, requirement, text)

    def set_notes(self, changes: Iterable[tuple[Requirement, Notes]]) -> list[Edit]:
        """Edits, in order and without overlap, that leave exactly these notes stored."""
        self._require_writable()
        kept = ((owner, _with_remark(new, owner.notes)) for owner, new in dict(changes).items())
        wanted = [(owner, notes) for owner, notes in kept if notes != owner.notes]
        return in_order(self.format.set_notes(self, wanted)) if wanted else []

    def _require_writable(self) -> None:
        if self.format.read_only_reason is not None:
            raise DocumentError(self.format.read_only_reason)


def _with_remark(new: Notes, old: Notes) -> Notes:
    """A person's remark on a formula stays when the formula is replaced."""
    own = _COVERAGE.sub("", old.formula.remark) if old.formula else ""
    if new.formula is None or own in new.formula.remark:
        return new
    remark = "; ".join(filter(None, (new.formula.remark, own)))
    return replace(new, formula=replace(new.formula, remark=remark))


class Format(ABC):
    """A kind of document. Each is one module, listed in `formats`."""

    name: ClassVar[str]
    keeps_source: ClassVar[bool] = False  # its text is another's, so answers go beneath it

    @property
    def read_only_reason(self) -> str | None:
        return None

    @abstractmethod
    def parse(self, source: str, path: Path | None) -> Document:
        """`path` tells a README from a specification, and finds the files that this one imports."""

    @abstractmethod
    def rewrite(self, document: Document, requirement: Requirement, text: str) -> list[Edit]: ...

    @abstractmethod
    def set_notes(
        self, document: Document, changes: Sequence[tuple[Requirement, Notes]]
    ) -> list[Edit]: ...


class ImportedFormat(Format):
    """Another tool's file, which is only read. Its `source` is a listing of its requirements."""

    kind: ClassVar[str]  # "a Word file"

    @property
    def read_only_reason(self) -> str:
        return (
            f"{self.kind} is only read; `clarifystl import` makes a Markdown companion of it, "
            "which takes answers and formulas"
        )

    @abstractmethod
    def read(self, data: bytes, path: Path | None = None) -> Document: ...

    def parse(self, source: str, path: Path | None) -> Document:
        return self.read(source.encode(errors="replace"))

    def rewrite(self, document: Document, requirement: Requirement, text: str) -> list[Edit]:
        raise DocumentError(self.read_only_reason)

    def set_notes(
        self, document: Document, changes: Sequence[tuple[Requirement, Notes]]
    ) -> list[Edit]:
        raise DocumentError(self.read_only_reason)


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    """Insertions at one offset keep their order, as in LSP."""
    return sorted(edits, key=lambda edit: (edit.start, edit.end))


def apply_edits(source: str, edits: Iterable[Edit]) -> str:
    pieces = []
    position = 0
    for start, end, text in in_order(edits):
        if start < position:
            raise ValueError(f"edits overlap at offset {start}")
        pieces += [source[position:start], text]
        position = end
    return "".join([*pieces, source[position:]])
