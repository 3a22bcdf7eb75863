"""Every step of the dialogue as edits of the document, which is the only state."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from clarifystl.documents import AnswerLine, Edit, Notes, Requirement, StoredFormula
from clarifystl.loop import approval, dismissal, interpretation
from clarifystl.loop.proposals import proposing
from clarifystl.loop.review import Dossier, Review, term_of
from clarifystl.loop.stored import coverage_note, vouched_for, written_by_us
from clarifystl_models.analysis import Finding, UnsettledError, Waiver
from clarifystl_models.engines import Job
from clarifystl_models.engines.suggestions import is_offered, suggested_text
from stl_grammar.printer import to_text

_MOST_ALIKE = 20  # in one requirement; it bounds a reader whose answer leaves the gap open


def _set(review: Review, dossier: Dossier, notes: Notes) -> list[Edit]:
    return review.document.set_notes([(dossier.requirement, notes)])


def _with_formula(requirement: Requirement, formula: StoredFormula) -> Notes:
    stamped = interpretation.stamped(requirement)
    return replace(requirement.notes, formula=formula, interpretation=stamped)


def _store(review: Review, dossier: Dossier, formula: StoredFormula) -> list[Edit]:
    return _set(review, dossier, _with_formula(dossier.requirement, formula))


def keeps_source(review: Review, dossier: Dossier) -> bool:
    """Whether answers go to the interpretation. A lone sentence has no place for one."""
    notes = dossier.requirement.notes
    # Someone else's wording never takes the place of the source.
    always = review.settings.keep_source or review.document.format.keeps_source
    wanted = always or any((notes.interpretation, notes.proposal, suggested_text(dossier.analysis)))
    return wanted and review.has_context


def rewrite_all(review: Review, texts: Iterable[tuple[Dossier, str]]) -> list[Edit]:
    """Give requirements new English. An answer line has then served, and goes."""
    edits: list[Edit] = []
    changed: list[tuple[Requirement, Notes]] = []
    for dossier, text in texts:
        requirement = dossier.requirement
        notes = replace(requirement.notes, answer=None, proposal=None)
        picked = review.has_context and is_offered(dossier.analysis, text)
        if picked or keeps_source(review, dossier):
            # An answer must not hide a difference that was there before it.
            differed = dossier.interpretation is not None and bool(dossier.interpretation.drift)
            note = interpretation.interpreting(requirement, text, vouched=not differed)
            notes = replace(notes, interpretation=note)
        else:
            edits += review.document.rewrite(requirement, text)
        changed.append((requirement, notes))
    return edits + review.document.set_notes(changed)


def rewrite(review: Review, dossier: Dossier, text: str) -> list[Edit]:
    return rewrite_all(review, [(dossier, text)])


def is_alike(finding: Finding, other: Finding) -> bool:
    """Whether one answer can serve both: two missing deadlines, or one vague term used twice."""
    if finding.missing_deadline or other.missing_deadline:
        return finding.missing_deadline and other.missing_deadline
    same_words = term_of(finding).casefold() == term_of(other).casefold()
    return finding.definable and other.definable and finding.code == other.code and same_words


def asking_alike(requirements: Iterable[Dossier], finding: Finding) -> list[Dossier]:
    return [r for r in requirements if any(is_alike(finding, other) for other in r.questions)]


def is_surely_placed(dossier: Dossier, finding: Finding) -> bool:
    """Whether an answer may be written unseen. In a misread sentence it lands anywhere."""
    return not any(
        sentence.unsure or other.engine != "builtin"
        for sentence in dossier.analysis.sentences
        for other in sentence.findings
        if is_alike(finding, other)
    )


def safe_unseen(requirements: Iterable[Dossier], asked: Dossier, finding: Finding) -> list[Dossier]:
    """The one that was asked about, and those in which its answer surely lands well."""
    alike = asking_alike(requirements, finding)
    return [r for r in alike if r is asked or is_surely_placed(r, finding)]


def answered_alike(
    review: Review,
    requirements: Iterable[Dossier],
    finding: Finding,
    typed: str,
    watching: Job | None = None,
) -> list[tuple[Dossier, str]]:
    """The new texts, when one answer is given to every question that is like this one."""
    job = Job(allow_llm=False)
    texts = []
    alike = asking_alike(requirements, finding)
    for done, dossier in enumerate(alike):
        if watching:
            watching.raise_if_cancelled()
            watching.report("Trying the answer on other requirements", done / len(alike))
        analysis = dossier.analysis
        for _ in range(_MOST_ALIKE):
            other = next((f for f in analysis.findings if is_alike(finding, f)), None)
            if other is None:
                break
            try:
                text = review.answer(dossier, other, typed, text=analysis.text, job=job)
            except UnsettledError:
                break
            analysis = review.reread(dossier, text)
        if analysis.text != dossier.text:
            texts.append((dossier, analysis.text))
    return texts


def asked_on_line(dossier: Dossier) -> Finding | None:
    """The question that the requirement's answer line is for, if that is still open."""
    line = dossier.requirement.notes.answer
    return next((finding for finding in dossier.questions if is_line_for(line, finding)), None)


def is_line_for(line: AnswerLine | None, finding: Finding) -> bool:
    return line is not None and (line.code, line.phrase) == (finding.code, _phrase(finding))


def _phrase(finding: Finding) -> str:
    return " ".join(finding.phrase.split())


def open_answer_line(review: Review, dossier: Dossier, finding: Finding) -> list[Edit]:
    line = AnswerLine(finding.code, _phrase(finding))
    return _set(review, dossier, replace(dossier.requirement.notes, answer=line))


def close_answer_line(review: Review, dossier: Dossier) -> list[Edit]:
    return _set(review, dossier, replace(dossier.requirement.notes, answer=None))


def waive_all(review: Review, waived: Iterable[tuple[Dossier, Finding]], reason: str) -> list[Edit]:
    wanted: dict[Requirement, Notes] = {}
    for dossier, finding in waived:
        notes = wanted.get(dossier.requirement, dossier.requirement.notes)
        waiver = Waiver(finding.code, _phrase(finding), " ".join(reason.split()))
        others = [w for w in notes.waivers if (w.code, w.phrase) != (waiver.code, waiver.phrase)]
        answer = None if is_line_for(notes.answer, finding) else notes.answer
        wanted[dossier.requirement] = replace(notes, waivers=(*others, waiver), answer=answer)
    return review.document.set_notes(wanted.items())


def waive(review: Review, dossier: Dossier, finding: Finding, reason: str) -> list[Edit]:
    return waive_all(review, [(dossier, finding)], reason)


def formula_to_insert(dossier: Dossier, *, replace_persons: bool = False) -> StoredFormula | None:
    """What inserting would store, or None if there is nothing to do."""
    formula, stored = dossier.analysis.formula, dossier.stored
    if formula is None or (stored and stored.by_person and not replace_persons):
        return None
    if dossier.has_stale_interpretation or dossier.off:
        return None
    current = stored is not None and stored.state == "current"
    if current and stored and (stored.text == to_text(formula) or not replace_persons):
        return None  # it keeps its signals' names, unless its author asks for today's
    note = written_by_us(
        formula, dossier.analysis, interpretation.above_wording(dossier.requirement)
    )
    return None if note == dossier.requirement.notes.formula else note


def insert(
    review: Review, requirements: Iterable[Dossier], *, replace_persons: bool = False
) -> list[Edit]:
    """Insert or update formulas. A second time, there are no edits."""
    return review.document.set_notes(
        (dossier.requirement, _with_formula(dossier.requirement, note))
        for dossier in requirements
        if (note := formula_to_insert(dossier, replace_persons=replace_persons))
    )


def keep(review: Review, dossier: Dossier) -> list[Edit]:
    """The stored formula still says what the sentence means."""
    stored, requirement = dossier.stored, dossier.requirement
    if stored is None or dossier.has_stale_interpretation:
        return []
    above = interpretation.above_wording(requirement)
    note = vouched_for(stored.text, stored.remark, dossier.text, above)
    return _store(review, dossier, note)


def accept(review: Review, dossier: Dossier) -> list[Edit]:
    """Store a proposal as the person's own."""
    analysis = dossier.analysis
    if dossier.proposal is None:
        return []
    if wording := suggested_text(analysis):
        return adopt(review, dossier, wording)
    stl, above = to_text(dossier.proposal), interpretation.above_wording(dossier.requirement)
    return _store(review, dossier, vouched_for(stl, coverage_note(analysis), analysis.text, above))


def dismiss(review: Review, dossier: Dossier) -> list[Edit]:
    """Note that it is not behaviour, so that no formula is proposed for it."""
    notes = dossier.requirement.notes
    others = (waiver for waiver in notes.waivers if not dismissal.is_dismissal(waiver))
    waivers = (*others, dismissal.dismissing(dossier.requirement))
    return _set(review, dossier, replace(notes, waivers=waivers, proposal=None))


def adopt(review: Review, dossier: Dossier, wording: str) -> list[Edit]:
    """Store a wording that a person has seen, and the formula that it gives if it gives one."""
    if not review.has_context:
        return rewrite(review, dossier, wording)
    requirement, reading = dossier.requirement, review.read_plainly(dossier, wording)
    note, above = None, requirement.lead_in
    if wording.split() != requirement.text.split():
        note = interpretation.interpreting(requirement, wording, vouched=True)
        above = interpretation.above_interpretation(requirement)
    formula = requirement.notes.formula
    if reading.formula is not None:
        formula = written_by_us(reading.formula, reading, above)
    elif reading.proposal is not None:
        formula = vouched_for(to_text(reading.proposal), coverage_note(reading), wording, above)
    notes = replace(requirement.notes, answer=None, proposal=None)
    return _set(review, dossier, replace(notes, interpretation=note, formula=formula))


def open_interpretation(review: Review, dossier: Dossier, wording: str) -> list[Edit]:
    """A line for the author to go on with, in an editor that has no form."""
    note = interpretation.interpreting(dossier.requirement, wording, vouched=False)
    return _set(review, dossier, replace(dossier.requirement.notes, interpretation=note))


def propose(review: Review, dossier: Dossier, wording: str | None) -> list[Edit]:
    """With None, the proposal is removed."""
    note = None if wording is None else proposing(dossier.requirement, wording)
    return _set(review, dossier, replace(dossier.requirement.notes, proposal=note))


def keep_interpretation(review: Review, dossier: Dossier) -> list[Edit]:
    """It says what the source means, although the source has changed or has other numbers."""
    requirement, interpreted = dossier.requirement, dossier.interpretation
    if interpreted is None:
        return []
    # What a changed source now lacks or adds is yet to be pointed out.
    note = interpretation.interpreting(
        requirement, interpreted.text, vouched=interpreted.state == "current"
    )
    return _set(review, dossier, replace(requirement.notes, interpretation=note))


def remove_interpretation(review: Review, dossier: Dossier) -> list[Edit]:
    return _set(review, dossier, replace(dossier.requirement.notes, interpretation=None))


def approved_notes(dossier: Dossier, by: str, reason: str = "") -> Notes:
    """With the formula, if that is not stored yet. Raises UnsettledError if there is none."""
    requirement, by, reason = dossier.requirement, " ".join(by.split()), " ".join(reason.split())
    if not by:
        raise UnsettledError("An approval needs the name of who approves.")
    if dossier.formula is None:
        raise UnsettledError(f"{dossier.label} has no formula to approve: {dossier.why_no_formula}")
    notes = requirement.notes
    if formula := notes.formula or formula_to_insert(dossier):
        notes = _with_formula(requirement, formula)
    others = [a for a in notes.approvals if a.by != by and approval.holds(a, requirement, notes)]
    own = approval.signed(requirement, notes, by, date.today().isoformat(), reason)
    return replace(notes, approvals=(*others, own))


def approve(
    review: Review, requirements: Iterable[Dossier], by: str, reason: str = ""
) -> list[Edit]:
    return review.document.set_notes(
        (dossier.requirement, approved_notes(dossier, by, reason)) for dossier in requirements
    )


def remove_approvals(review: Review, dossier: Dossier) -> list[Edit]:
    return _set(review, dossier, replace(dossier.requirement.notes, approvals=()))
