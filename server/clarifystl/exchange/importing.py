"""Brings a Word, PDF, Excel or ReqIF file, and the answers typed into it, to its companion."""

from __future__ import annotations

import gc
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from clarifystl import documents
from clarifystl.common.errors import UserError
from clarifystl.documents import Document, DocumentFile, Edit, Notes, Requirement, apply_edits
from clarifystl.documents.common.blocks import line_end_of
from clarifystl.documents.formats import COMPANION_SUFFIX
from clarifystl.documents.formats.companion.format import (
    Companion,
    Entry,
    Origin,
    content_of,
    hash_of,
    read_contents,
    stamp_of,
)
from clarifystl.documents.formats.companion.revisions import changes, match, wording_key
from clarifystl.documents.formats.companion.writing import escaped, write_companion
from clarifystl.documents.model import ImportedFormat, Reply
from clarifystl.loop import edits, interpretation
from clarifystl.loop.review import Dossier, Review
from clarifystl.loop.session import Session
from clarifystl.loop.stored import vouched_for
from clarifystl_models.analysis import QUESTION_CODES, Finding, UnsettledError
from clarifystl_models.engines import Job


class Answered(NamedTuple):
    reply: Reply
    refusal: str  # empty, if it is now part of the interpretation


@dataclass(slots=True)
class Imported:
    companion: Path
    source: Document
    is_new: bool
    added: list[Requirement] = field(default_factory=list)
    removed: list[Requirement] = field(default_factory=list)
    changed: list[Requirement] = field(default_factory=list)
    stale: list[Requirement] = field(default_factory=list)  # those of `changed` that have notes
    renumbered: list[tuple[Requirement, Requirement]] = field(default_factory=list)
    answers: list[Answered] = field(default_factory=list)


@contextmanager
def _without_collections() -> Iterator[None]:
    """Nearly all that an import makes lives to its end, so collecting would only grow with it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collections()
def import_file(
    path: Path, session: Session, output: Path | None = None, answers: Sequence[Path] = ()
) -> Imported:
    """`answers` are copies of the source, from which only what people replied is taken."""
    source = _load_source(path)
    target = output or path.with_suffix(COMPANION_SUFFIX)
    old = _load_companion(target, path, named=output is not None)
    document = source.document
    if not document.requirements:
        raise UserError(f"{path}: no requirements found, so nothing is written")
    result = Imported(target, document, is_new=old is None)
    contents = read_contents(old.document.source) if old else None
    kept = _kept(contents.entries if contents else [], document)
    if old and contents:
        _compare(result, contents.entries, kept)
        if ties := _ties_to_old_text(old.document, kept):
            stamped = read_contents(apply_edits(old.document.source, ties))
            same = dict(zip(contents.entries, stamped.entries, strict=True))
            contents, kept = stamped, {new: same[entry] for new, entry in kept.items()}
        kept = {new: _marked(entry, new) for new, entry in kept.items()}
        result.stale = [new for new in result.changed if kept[new].changes]
    else:
        result.added = list(document.requirements)
    replies: defaultdict[Requirement, dict[str, Reply]] = defaultdict(dict)
    for reply in (*document.replies, *(r for copy in answers for r in _replies_in(copy, document))):
        entry = kept.get(reply.requirement)
        if not (entry and is_recorded(reply, entry.after)):
            replies[reply.requirement][record_of(reply)] = reply
    origin = Origin(_link(path, target), hash_of(source.data), content_of(document))
    origin = origin._replace(decimal_commas=document.decimal_commas)
    records = {requirement: list(own) for requirement, own in replies.items()}
    text = write_companion(document, origin, contents, kept, records)
    if replies:
        companion = Companion().parse(text, None)
        analyst = session.analyst(companion, session.settings_for(target.parent))
        text = _with_answers(Review(companion, analyst), document, replies, result.answers)
    if old is None:
        documents.write_atomically(target, text.encode("utf-8", "replace"))
    else:
        before = old.document.source
        old.save([Edit(0, len(before), text.replace("\n", line_end_of(before)))])
    return result


def record_of(reply: Reply) -> str:
    """The line that keeps a reply in the companion, whether or not it could be applied."""
    who = f" from {reply.author}" if reply.author else ""
    which = f" ({reply.occurrence})" if reply.occurrence > 1 else ""
    about = f" to “{reply.phrase}”{which}" if reply.phrase else ""
    return escaped(f"Reply{who}{about}: {reply.text}")


def is_recorded(reply: Reply, notes: str) -> bool:
    return any(record_of(reply).split() == lines.split() for lines in notes.split("\n\n"))


def _load_source(path: Path) -> DocumentFile:
    file = documents.load(path)
    if not isinstance(file.document.format, ImportedFormat):
        raise UserError(
            f"{path} needs no companion: it takes answers itself, and "
            "`clarifystl clarify --keep-source` leaves its text as it is"
        )
    return file


def _load_companion(target: Path, source: Path, *, named: bool) -> DocumentFile | None:
    if target.suffix.lower() != ".md":
        raise UserError(f"{target}: a companion's name ends in {COMPANION_SUFFIX}")
    if not target.exists():
        return None
    file = documents.load(target, "markdown", alone=True)
    if not isinstance(file.document.format, Companion):
        raise UserError(f"{target} is there, and is no companion; choose a name with --output")
    other = target.parent / read_contents(file.document.source).origin.source
    if not named and other.exists() and not other.samefile(source):
        raise UserError(f"{target} is the companion of {other}; choose a name with --output")
    return file


def _link(source: Path, companion: Path) -> str:
    try:
        return Path(os.path.relpath(source.resolve(), companion.resolve().parent)).as_posix()
    except ValueError:  # on another drive
        return source.resolve().as_posix()


def _kept(entries: Sequence[Entry], document: Document) -> dict[Requirement, Entry]:
    """One that was gone comes back only with its very words."""
    owners = {entry.requirement: entry for entry in entries}
    candidates = document.requirements if any(entry.gone for entry in entries) else ()
    returned = {stamp_of(r.lead_in, r.text) for r in candidates}
    earlier = [e.requirement for e in entries if not e.gone or e.stamp in returned]
    return {new: owners[old] for new, old in match(earlier, document.requirements).items()}


def _compare(result: Imported, entries: Sequence[Entry], kept: Mapping[Requirement, Entry]) -> None:
    matched = set(kept.values())
    result.removed = [e.requirement for e in entries if not e.gone and e not in matched]
    for requirement in result.source.requirements:
        entry = kept.get(requirement)
        if entry is None or entry.gone:
            result.added.append(requirement)
            continue
        if _differs(entry, requirement):
            result.changed.append(requirement)
        if (entry.requirement.id or "").split() != (requirement.id or "").split():
            result.renumbered.append((entry.requirement, requirement))


def _differs(entry: Entry, new: Requirement) -> bool:
    old = entry.requirement
    is_same = old.text == new.text and old.lead_in == new.lead_in
    return not is_same and wording_key(old) != wording_key(new)


def _marked(entry: Entry, new: Requirement) -> Entry:
    """With what has changed in the source, for as long as its notes are of an earlier wording."""
    differs = _differs(entry, new)
    if not (differs or entry.changes):
        return entry
    notes = entry.requirement.notes
    note = notes.interpretation or notes.formula
    if not (note and note.fingerprints) or note.fingerprints[0] == interpretation.of_source(new):
        return replace(entry, changes="")
    latest = escaped(changes(entry.requirement, new)) if differs else ""
    return replace(entry, changes="; then ".join(filter(None, (entry.changes, latest))))


def _ties_to_old_text(companion: Document, kept: Mapping[Requirement, Entry]) -> list[Edit]:
    """What a person typed has no fingerprint, and would not go stale without one."""
    tied_notes: list[tuple[Requirement, Notes]] = []
    for old in (entry.requirement for new, entry in kept.items() if _differs(entry, new)):
        formula = old.notes.formula
        if formula and not formula.fingerprints:
            read = (interpretation.wording_of(old), interpretation.above_wording(old))
            formula = vouched_for(formula.stl, formula.remark, *read)
        tied = interpretation.stamped(old)
        tied_notes.append((old, replace(old.notes, formula=formula, interpretation=tied)))
    return companion.set_notes(tied_notes)


def _replies_in(copy: Path, source: Document) -> Iterator[Reply]:
    """As replies to the source's own requirements."""
    other = _load_source(copy).document
    pairs = match(source.requirements, other.requirements)
    for reply in other.replies:
        own = pairs.get(reply.requirement)
        if own is None:
            where = reply.requirement.id or reply.requirement.place
            raise UserError(f"{copy}: {where} has an answer, but is not in the source")
        # An answer to another wording is kept, and not applied.
        same = own.text.split() == reply.requirement.text.split()
        yield reply._replace(requirement=own, outdated=not same)


def _with_answers(
    review: Review,
    source: Document,
    replies: Mapping[Requirement, Mapping[str, Reply]],
    answered: list[Answered],
) -> str:
    texts = []
    for requirement, dossier in zip(source.requirements, review.requirements, strict=True):
        topics: defaultdict[tuple[int, str | None], list[Reply]] = defaultdict(list)
        for reply in replies.get(requirement, {}).values():
            topics[reply.occurrence, reply.phrase].append(reply)
        text = dossier.text
        # An answer removes its phrase, so the later occurrences go first.
        for topic in sorted(topics, key=lambda topic: -topic[0]):
            outcomes = {reply: _answer(review, dossier, text, reply) for reply in topics[topic]}
            wordings = {wording for wording, refusal in outcomes.values() if not refusal}
            clash = "The replies to this question differ." if len(wordings) > 1 else ""
            answered += [Answered(r, refusal or clash) for r, (_, refusal) in outcomes.items()]
            text = wordings.pop() if len(wordings) == 1 else text
        texts += [(dossier, text)] if text != dossier.text else []
    return apply_edits(review.document.source, edits.rewrite_all(review, texts))


def _answer(review: Review, dossier: Dossier, text: str, reply: Reply) -> tuple[str, str]:
    """The wording with this answer in it, or else why there is none."""
    if reply.outdated or dossier.has_stale_interpretation:
        return "", "The requirement has changed since the question was asked."
    if reply.phrase == "" or reply.text.endswith("?"):
        return "", "It answers no question."
    findings = review.reread(dossier, text, Job()).findings  # a model may have asked it
    questions = [finding for finding in findings if finding.code in QUESTION_CODES]
    if reply.phrase is not None:
        questions = [f for f in questions if f.phrase.split() == reply.phrase.split()]
        questions = questions[reply.occurrence - 1 : reply.occurrence]
    wordings, refusal = set(), "That question is no longer open."
    for finding in questions:
        try:
            wordings.add(review.answer(dossier, finding, _chosen(finding, reply.text), text=text))
        except UnsettledError as error:
            refusal = str(error)
    if len(wordings) > 1:
        return "", "It fits several questions; give it the number of one."
    return (wordings.pop(), "") if wordings else ("", refusal)


def _chosen(finding: Finding, typed: str) -> str:
    """An option may be picked by its letter."""
    if letter := re.fullmatch(r"\(?([a-z])[).]?", typed.lower()):
        with suppress(IndexError):
            return finding.options[ord(letter[1]) - ord("a")].label
    return typed
