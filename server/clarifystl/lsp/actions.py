"""Code actions. One for a single requirement carries its edit; one for many is worked out late."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from getpass import getuser

from lsprotocol import types

from clarifystl.common import codes
from clarifystl.documents import DocumentError, Edit
from clarifystl.loop import edits, form, meaning, offers
from clarifystl.loop.diagnostics import Diagnostic
from clarifystl.loop.review import Dossier, term_of
from clarifystl.lsp import steps
from clarifystl.lsp.client import APPROVE, ASK, SHOW_FORM, WAIVE
from clarifystl.lsp.context import Context, Json
from clarifystl.output.as_text import plural
from clarifystl_models.analysis import QUESTION_CODES, Finding, UnsettledError
from clarifystl_models.engines import Job
from stl_grammar.printer import to_text

FIX_ALL = "source.fixAll.clarifystl"
KINDS = [types.CodeActionKind.QuickFix, FIX_ALL]
_MOST_REQUIREMENTS = 10  # of a selection; a longer menu helps nobody
_LONGEST_TITLE = 120

_Actions = Iterator[types.CodeAction]


def _short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_TITLE else text[: _LONGEST_TITLE - 1] + "…"


def _not(finding: Finding) -> str:
    return "not vague" if finding.code.startswith("vague") else "not ambiguous"


def _login_name() -> str:
    try:
        return getuser()
    except (OSError, KeyError):  # a container's user may have none
        return ""


def _running(title: str, command: str, argument: Json) -> types.CodeAction:
    title = _short(title)
    return types.CodeAction(
        title=title,
        kind=types.CodeActionKind.QuickFix,
        command=types.Command(title=title, command=command, arguments=[argument]),
    )


def _editing(context: Context, title: str, make: Callable[[], list[Edit]]) -> _Actions:
    try:
        changes = make()
    except DocumentError:  # the format has no place for it
        return
    if changes:
        edit = context.workspace_edit(changes)
        yield types.CodeAction(title=_short(title), kind=types.CodeActionKind.QuickFix, edit=edit)


def _deferred(context: Context, title: str, named: Json) -> _Actions:
    if context.client.lists("text_document.code_action.resolve_support.properties", "edit"):
        yield types.CodeAction(title=_short(title), kind=types.CodeActionKind.QuickFix, data=named)
    elif "answer" in named and context.client.can("workspace.apply_edit"):
        # It would read every one of those requirements again, each time the menu is opened.
        yield _running(title, steps.APPLY, named)
    else:
        yield from _editing(context, title, lambda: steps.carry_out(context, named).edits)


class _Menu:
    """The actions of one requirement."""

    def __init__(self, context: Context, dossier: Dossier) -> None:
        self.context = context
        self.review = context.review
        self.dossier = dossier

    def _rewriting(self, title: str, text: str) -> _Actions:
        return _editing(
            self.context, title, partial(edits.rewrite, self.review, self.dossier, text)
        )

    def _step(self, name: str, finding: Finding | None = None, **details: object) -> Json:
        return steps.step(self.context, name, self.dossier, finding, **details)

    def _scopes(self, finding: Finding, *, unseen: bool = False) -> Iterator[tuple[str, str]]:
        """Where one answer would settle more than this question, and how to say so."""
        if not (finding.missing_deadline or finding.definable):
            return
        in_section, in_file = (
            len(
                edits.safe_unseen(scope, self.dossier, finding)
                if unseen
                else edits.asking_alike(scope, finding)
            )
            for scope in (self.review.section_of(self.dossier), self.context.read_all())
        )
        what = "with no deadline" if finding.missing_deadline else f"that say “{term_of(finding)}”"
        if 1 < in_section < in_file:
            yield "section", f"the {in_section} requirements of this section {what}"
        if in_file > 1:
            yield "file", f"the {in_file} requirements of this file {what}"

    def _for_all(self, finding: Finding, answer: str) -> _Actions:
        for scope, whom in self._scopes(finding, unseen=True):
            named = self._step("answerAll", finding, answer=answer, scope=scope)
            yield from _deferred(self.context, f"Answer “{answer}” for {whom}", named)

    def typed_answer(self) -> _Actions:
        line, finding = self.dossier.requirement.notes.answer, edits.asked_on_line(self.dossier)
        if line is None:
            return
        typed = line.text.strip()
        if finding and typed:
            try:
                text = self.review.answer(self.dossier, finding, typed, job=Job(allow_llm=False))
            except UnsettledError:
                if not self.review.engine.instant:
                    named = self._step("answerByModel", finding, answer=typed)
                    yield _running("Let the model word this answer", steps.APPLY, named)
            else:
                for action in self._rewriting(f"Apply the answer: “{text}”", text):
                    action.is_preferred = True
                    yield action
                yield from self._for_all(finding, typed)
                if finding.definable:
                    title = f"Define “{term_of(finding)}” as {typed} in the glossary"
                    yield _running(title, steps.APPLY, self._step("define", finding, answer=typed))
            waive = partial(edits.waive, self.review, self.dossier, finding, typed)
            yield from _editing(self.context, f"This is {_not(finding)}, because: {typed}", waive)
        close = partial(edits.close_answer_line, self.review, self.dossier)
        yield from _editing(self.context, "Remove the answer line", close)

    def question(self, finding: Finding) -> _Actions:
        context = self.context
        ambiguous, is_question = (
            finding.code.startswith("ambiguous"),
            finding.code in QUESTION_CODES,
        )
        has_input_box = ASK in context.client.commands
        reference = context.reference(self.dossier, finding)
        if has_input_box and is_question:
            title = "Pick a reading…" if ambiguous else f"Answer: {finding.question}"
            yield _running(title, ASK, reference)
        held = offers.held_answers(self.review, self.dossier, finding)
        verb = "Read as: " if ambiguous else "Answer: " if is_question else ""
        for option in (*finding.options, *(option for _, option in held)):
            yield from self._rewriting(verb + option.label, option.rewrite)
        if not is_question:
            return
        if has_input_box:
            for scope, whom in self._scopes(finding):
                yield _running(f"Answer for {whom}…", ASK, reference | {"scope": scope})
        else:
            yield from self._by_trace(finding)
            if not edits.is_line_for(self.dossier.requirement.notes.answer, finding):
                opening = partial(edits.open_answer_line, self.review, self.dossier, finding)
                yield from _editing(context, f"Type an answer: {finding.question}", opening)
            if finding.missing_deadline:
                yield from self._for_all(finding, "immediately")
        yield from self._waivers(finding)

    def _by_trace(self, finding: Finding) -> _Actions:
        if not finding.code.startswith("ambiguous"):
            return
        cache = self.context.cache
        trace = self.context.solved(
            partial(meaning.trace_question, self.review, self.dossier, finding, cache)
        )
        if trace is None:
            return
        for verdict, side in (("Acceptable", trace["yes"]), ("Not acceptable", trace["no"])):
            if len(side) == 1:
                title = f"{verdict}: {trace['scenario']['story']}"
                for action in self._rewriting(title, finding.options[side[0]].rewrite):
                    action.title = title  # half a story would be another story
                    yield action

    def _waivers(self, finding: Finding) -> _Actions:
        context = self.context
        title = f"“{finding.phrase}” is {_not(finding)}"
        if WAIVE in context.client.commands:
            yield _running(f"{title}…", WAIVE, context.reference(self.dossier, finding))
        else:
            reason = steps.DEFAULT_REASON
            waive = partial(edits.waive, self.review, self.dossier, finding, reason)
            yield from _editing(context, title, waive)
        if finding.definable and any(scope == "file" for scope, _ in self._scopes(finding)):
            named = self._step("waiveAll", finding)
            yield from _deferred(context, f"{title} anywhere in this file", named)

    def formula(self) -> _Actions:
        context, review, dossier = self.context, self.review, self.dossier
        stored = dossier.stored
        if note := edits.formula_to_insert(dossier, replace_persons=True):
            verb = "Update STL" if stored else "Insert STL"
            if stored and stored.by_person:
                verb = "Replace the edited formula with the sentence's STL"
            insert = partial(edits.insert, review, [dossier], replace_persons=True)
            yield from _editing(context, f"{verb}: {note.stl}", insert)
        if dossier.proposal is not None:
            title = f"Accept the proposed STL: {to_text(dossier.proposal)}"
            yield from _editing(context, title, partial(edits.accept, review, dossier))
            dismiss = partial(edits.dismiss, review, dossier)
            yield from _editing(context, "This is not behaviour", dismiss)
        if stored and stored.state == "stale":
            yield from _editing(context, "Keep this formula", partial(edits.keep, review, dossier))
        elif stored and stored.state == "current" and stored.by_person:
            title = "Keep this formula, and warn when the sentence changes"
            yield from _editing(context, title, partial(edits.keep, review, dossier))

    def unread(self) -> _Actions:
        context, review, dossier = self.context, self.review, self.dossier
        for sentence in dossier.analysis.sentences:
            if sentence.status == "unread" and (option := sentence.rewording):
                yield from self._rewriting(f"Reword as: “{option.rewrite}”", option.rewrite)
        lacks_reading = dossier.needs_wording
        if lacks_reading and SHOW_FORM in context.client.commands:
            yield _running("Say it in parts…", SHOW_FORM, context.place(dossier))
        elif lacks_reading and dossier.interpretation is None:
            wording = form.wording(dossier, form.started(review, dossier))
            opening = partial(edits.open_interpretation, review, dossier, wording)
            yield from _editing(context, "Write an interpretation", opening)
        if dossier.requirement.notes.proposal:
            remove = partial(edits.propose, review, dossier, None)
            yield from _editing(context, "Remove the assistant's proposal", remove)
        if context.snapshot.session.engines.config.uses_llm and (
            lacks_reading or review.engine.name == "llm"
        ):
            title = "Ask the model about this requirement"
            yield _running(title, steps.APPLY, self._step("consult"))

    def interpretation(self) -> _Actions:
        context, interpreted = self.context, self.dossier.interpretation
        if interpreted and (interpreted.state == "stale" or interpreted.drift):
            keep = partial(edits.keep_interpretation, self.review, self.dossier)
            yield from _editing(context, "Keep this interpretation", keep)
            remove = partial(edits.remove_interpretation, self.review, self.dossier)
            yield from _editing(context, "Remove this interpretation", remove)

    def approval(self) -> _Actions:
        context, review, dossier = self.context, self.review, self.dossier
        if dossier.stored and dossier.formula is not None and not dossier.is_approved:
            if APPROVE in context.client.commands:
                yield _running("Approve this formula…", APPROVE, context.reference(dossier))
            elif name := context.options.approver or _login_name():
                approve = partial(edits.approve, review, [dossier], name)
                yield from _editing(context, f"Approve this formula as {name}", approve)
        if dossier.approval and not dossier.is_approved:
            remove = partial(edits.remove_approvals, review, dossier)
            yield from _editing(context, "Remove the lapsed approval", remove)

    def diagnostics_at(self, start: int, end: int) -> list[Diagnostic]:
        """Those under the cursor or, with none there, all of the requirement's."""
        asking = [diagnostic for diagnostic in self.dossier.diagnostics if diagnostic.finding]
        spans = map(self.dossier.source_span, asking)
        touched = [p for p, (a, b) in zip(asking, spans, strict=True) if a <= end and start <= b]
        return touched or asking


def _linked(
    actions: _Actions,
    wanted: tuple[str, ...],
    span: types.Range | None,
    shown: types.CodeActionContext,
) -> _Actions:
    """Ties actions to the diagnostics that they settle, for a "quick fix" beside the message."""
    settled = [d for d in shown.diagnostics if d.code in wanted and span in (None, d.range)]
    for action in actions:
        action.diagnostics = settled or None
        yield action


def _whole_file(context: Context, *, at_least: int) -> _Actions:
    count = sum(edits.formula_to_insert(dossier) is not None for dossier in context.read_all())
    if count >= at_least:
        title = f"Insert or update the STL of {plural(count, 'requirement')} in this file"
        yield from _deferred(context, title, steps.step(context, "insertAll"))


def _quick_fixes(context: Context, params: types.CodeActionParams) -> _Actions:
    start, end = context.positions.span(params.range)
    selected = [r for r in context.on_lines(start, end) if not r.off][:_MOST_REQUIREMENTS]
    formula_codes = (codes.STALE_FORMULA, codes.INVALID_FORMULA, codes.FORMULA_DIFFERS)
    automatic = params.context.trigger_kind == types.CodeActionTriggerKind.Automatic
    interpretation_codes = (codes.STALE_INTERPRETATION, codes.INTERPRETATION_DIFFERS)
    approval_codes = (codes.STALE_APPROVAL, codes.FORMULA_DIFFERS)
    for dossier in selected:
        menu = _Menu(context, dossier)
        yield from _linked(menu.typed_answer(), ("answer",), None, params.context)
        for diagnostic in menu.diagnostics_at(start, end):
            if diagnostic.finding:
                span = context.positions.range(dossier.source_span(diagnostic))
                actions = menu.question(diagnostic.finding)
                yield from _linked(actions, (diagnostic.code,), span, params.context)
        yield from _linked(menu.formula(), (*formula_codes, codes.PROPOSED), None, params.context)
        yield from _linked(menu.unread(), (codes.UNREAD, codes.PROPOSED), None, params.context)
        yield from _linked(menu.interpretation(), interpretation_codes, None, params.context)
        # Unasked, it would put a light bulb on every finished requirement.
        if dossier.diagnostics or not automatic:
            yield from _linked(menu.approval(), approval_codes, None, params.context)
    if any(map(edits.formula_to_insert, selected)):
        yield from _whole_file(context, at_least=2)
    elif not selected and not automatic:
        yield from _whole_file(context, at_least=1)


def code_actions(context: Context, params: types.CodeActionParams) -> list[types.CodeAction]:
    only = [getattr(kind, "value", kind) for kind in params.context.only or ()]
    actions = list(_quick_fixes(context, params)) if not only or "quickfix" in only else []
    if any(f"{FIX_ALL}.".startswith(f"{kind}.") for kind in only):
        for action in _whole_file(context, at_least=1):
            action.kind = FIX_ALL
            actions.append(action)
    return actions


def resolve(context: Context, action: types.CodeAction) -> types.CodeAction:
    if isinstance(action.data, dict) and action.edit is None:
        action.edit = context.workspace_edit(steps.carry_out(context, action.data).edits)
    return action
