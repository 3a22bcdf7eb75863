"""Every step of the dialogue as edits of the document, which is the only state."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from datetime import date

from clarifystl.documents import AnswerLine, Edit, Notes, Requirement, StoredFormula
from clarifystl.loop import approval, interpretation
from clarifystl.loop.proposals import proposing
from clarifystl.loop.review import Review, Reviewed, term_of
from clarifystl.loop.stored import coverage_note, vouched_for, written_by_us
from clarifystl_models.analysis import Finding, UnsettledError, Waiver
from clarifystl_models.engines import Job
from clarifystl_models.engines.suggestions import suggested_text
from stl_grammar.printer import to_text

_MOST_ALIKE = 20  # in one requirement; it bounds a reader whose answer leaves the gap open


def _set(review: Review, reviewed: Reviewed, notes: Notes) -> list[Edit]:
    return review.document.set_notes([(reviewed.requirement, notes)])


def _with_formula(requirement: Requirement, formula: StoredFormula) -> Notes:
    stamped = interpretation.stamped(requirement)
    return replace(requirement.notes, formula=formula, interpretation=stamped)


def _store(review: Review, reviewed: Reviewed, formula: StoredFormula) -> list[Edit]:
    return _set(review, reviewed, _with_formula(reviewed.requirement, formula))


def keeps_source(review: Review, reviewed: Reviewed) -> bool:
    """Whether answers go to the interpretation. A lone sentence has no place for one."""
    notes = reviewed.requirement.notes
    # Someone else's wording never takes the place of the source.
    always = review.settings.keep_source or review.document.format.keeps_source
    wanted = always or any(
        (notes.interpretation, notes.proposal, suggested_text(reviewed.analysis))
    )
    return wanted and review.has_context


def rewrite_all(review: Review, texts: Iterable[tuple[Reviewed, str]]) -> list[Edit]:
    """Give requirements new English. An answer line has then served, and goes."""
    edits: list[Edit] = []
    changed: list[tuple[Requirement, Notes]] = []
    for reviewed, text in texts:
        requirement = reviewed.requirement
        notes = replace(requirement.notes, answer=None, proposal=None)
        if keeps_source(review, reviewed):
            # An answer must not hide a difference that was there before it.
            differed = reviewed.interpretation is not None and bool(reviewed.interpretation.drift)
            note = interpretation.interpreting(requirement, text, vouched=not differed)
            notes = replace(notes, interpretation=note)
        else:
            edits += review.document.rewrite(requirement, text)
        changed.append((requirement, notes))
    return edits + review.document.set_notes(changed)


def rewrite(review: Review, reviewed: Reviewed, text: str) -> list[Edit]:
    return rewrite_all(review, [(reviewed, text)])


def is_alike(finding: Finding, other: Finding) -> bool:
    """Whether one answer can serve both: two missing deadlines, or one vague term used twice."""
    if finding.missing_deadline or other.missing_deadline:
        return finding.missing_deadline and other.missing_deadline
    same_words = term_of(finding).casefold() == term_of(other).casefold()
    return finding.definable and other.definable and finding.code == other.code and same_words


def asking_alike(requirements: Iterable[Reviewed], finding: Finding) -> list[Reviewed]:
    return [r for r in requirements if any(is_alike(finding, other) for other in r.questions)]


def answered_alike(
    review: Review, requirements: Iterable[Reviewed], finding: Finding, typed: str
) -> list[tuple[Reviewed, str]]:
    """The new texts, when one answer is given to every question that is like this one."""
    job = Job(allow_llm=False)
    texts = []
    for reviewed in asking_alike(requirements, finding):
        analysis = reviewed.analysis
        for _ in range(_MOST_ALIKE):
            other = next((f for f in analysis.findings if is_alike(finding, f)), None)
            if other is None:
                break
            try:
                text = review.answer(reviewed, other, typed, text=analysis.text, job=job)
            except UnsettledError:
                break
            analysis = review.reread(reviewed, text)
        if analysis.text != reviewed.text:
            texts.append((reviewed, analysis.text))
    return texts


def asked_on_line(reviewed: Reviewed) -> Finding | None:
    """The question that the requirement's answer line is for, if that is still open."""
    line = reviewed.requirement.notes.answer
    return next((finding for finding in reviewed.questions if is_line_for(line, finding)), None)


def is_line_for(line: AnswerLine | None, finding: Finding) -> bool:
    return line is not None and (line.code, line.phrase) == (finding.code, _phrase(finding))


def _phrase(finding: Finding) -> str:
    return " ".join(finding.phrase.split())


def open_answer_line(review: Review, reviewed: Reviewed, finding: Finding) -> list[Edit]:
    line = AnswerLine(finding.code, _phrase(finding))
    return _set(review, reviewed, replace(reviewed.requirement.notes, answer=line))


def close_answer_line(review: Review, reviewed: Reviewed) -> list[Edit]:
    return _set(review, reviewed, replace(reviewed.requirement.notes, answer=None))


def waive_all(
    review: Review, waived: Iterable[tuple[Reviewed, Finding]], reason: str
) -> list[Edit]:
    wanted: dict[Requirement, Notes] = {}
    for reviewed, finding in waived:
        notes = wanted.get(reviewed.requirement, reviewed.requirement.notes)
        waiver = Waiver(finding.code, _phrase(finding), " ".join(reason.split()))
        others = [w for w in notes.waivers if (w.code, w.phrase) != (waiver.code, waiver.phrase)]
        answer = None if is_line_for(notes.answer, finding) else notes.answer
        wanted[reviewed.requirement] = replace(notes, waivers=(*others, waiver), answer=answer)
    return review.document.set_notes(wanted.items())


def waive(review: Review, reviewed: Reviewed, finding: Finding, reason: str) -> list[Edit]:
    return waive_all(review, [(reviewed, finding)], reason)


def formula_to_insert(reviewed: Reviewed, *, replace_persons: bool = False) -> StoredFormula | None:
    """What inserting would store, or None if there is nothing to do."""
    formula, stored = reviewed.analysis.formula, reviewed.stored
    if formula is None or (stored and stored.by_person and not replace_persons):
        return None
    if reviewed.has_stale_interpretation or reviewed.off:
        return None
    current = stored is not None and stored.state == "current"
    if current and stored and (stored.text == to_text(formula) or not replace_persons):
        return None  # it keeps its signals' names, unless its author asks for today's
    note = written_by_us(
        formula, reviewed.analysis, interpretation.above_wording(reviewed.requirement)
    )
    return None if note == reviewed.requirement.notes.formula else note


def insert(
    review: Review, requirements: Iterable[Reviewed], *, replace_persons: bool = False
) -> list[Edit]:
    """Insert or update formulas. A second time, there are no edits."""
    return review.document.set_notes(
        (reviewed.requirement, _with_formula(reviewed.requirement, note))
        for reviewed in requirements
        if (note := formula_to_insert(reviewed, replace_persons=replace_persons))
    )


def keep(review: Review, reviewed: Reviewed) -> list[Edit]:
    """The stored formula still says what the sentence means."""
    stored, requirement = reviewed.stored, reviewed.requirement
    if stored is None or reviewed.has_stale_interpretation:
        return []
    above = interpretation.above_wording(requirement)
    note = vouched_for(stored.text, stored.remark, reviewed.text, above)
    return _store(review, reviewed, note)


def accept(review: Review, reviewed: Reviewed) -> list[Edit]:
    """Store a proposal as the person's own."""
    analysis = reviewed.analysis
    if reviewed.proposal is None:
        return []
    if wording := suggested_text(analysis):
        return adopt(review, reviewed, wording)
    stl, above = to_text(reviewed.proposal), interpretation.above_wording(reviewed.requirement)
    return _store(review, reviewed, vouched_for(stl, coverage_note(analysis), analysis.text, above))


def adopt(review: Review, reviewed: Reviewed, wording: str) -> list[Edit]:
    """Store a wording that a person has seen, and the formula that it gives if it gives one."""
    if not review.has_context:
        return rewrite(review, reviewed, wording)
    requirement, reading = reviewed.requirement, review.read_plainly(reviewed, wording)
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
    return _set(review, reviewed, replace(notes, interpretation=note, formula=formula))


def open_interpretation(review: Review, reviewed: Reviewed, wording: str) -> list[Edit]:
    """A line for the author to go on with, in an editor that has no form."""
    note = interpretation.interpreting(reviewed.requirement, wording, vouched=False)
    return _set(review, reviewed, replace(reviewed.requirement.notes, interpretation=note))


def propose(review: Review, reviewed: Reviewed, wording: str | None) -> list[Edit]:
    """With None, the proposal is removed."""
    note = None if wording is None else proposing(reviewed.requirement, wording)
    return _set(review, reviewed, replace(reviewed.requirement.notes, proposal=note))


def keep_interpretation(review: Review, reviewed: Reviewed) -> list[Edit]:
    """It says what the source means, although the source has changed or has other numbers."""
    requirement, interpreted = reviewed.requirement, reviewed.interpretation
    if interpreted is None:
        return []
    # What a changed source now lacks or adds is yet to be pointed out.
    note = interpretation.interpreting(
        requirement, interpreted.text, vouched=interpreted.state == "current"
    )
    return _set(review, reviewed, replace(requirement.notes, interpretation=note))


def remove_interpretation(review: Review, reviewed: Reviewed) -> list[Edit]:
    return _set(review, reviewed, replace(reviewed.requirement.notes, interpretation=None))


def approved_notes(reviewed: Reviewed, by: str, reason: str = "") -> Notes:
    """With the formula, if that is not stored yet. Raises UnsettledError if there is none."""
    requirement, by, reason = reviewed.requirement, " ".join(by.split()), " ".join(reason.split())
    if not by:
        raise UnsettledError("An approval needs the name of who approves.")
    if reviewed.formula is None:
        raise UnsettledError(
            f"{reviewed.label} has no formula to approve: {reviewed.why_no_formula}"
        )
    notes = requirement.notes
    if formula := notes.formula or formula_to_insert(reviewed):
        notes = _with_formula(requirement, formula)
    others = [a for a in notes.approvals if a.by != by and approval.holds(a, requirement, notes)]
    own = approval.signed(requirement, notes, by, date.today().isoformat(), reason)
    return replace(notes, approvals=(*others, own))


def approve(
    review: Review, requirements: Iterable[Reviewed], by: str, reason: str = ""
) -> list[Edit]:
    return review.document.set_notes(
        (reviewed.requirement, approved_notes(reviewed, by, reason)) for reviewed in requirements
    )


def remove_approvals(review: Review, reviewed: Reviewed) -> list[Edit]:
    return _set(review, reviewed, replace(reviewed.requirement.notes, approvals=()))
