"""The dialogue in a terminal. It talks on stderr, and saves after every step."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from string import ascii_lowercase

from clarifystl.common import streams
from clarifystl.documents import Edit
from clarifystl.loop import edits, form, meaning, offers
from clarifystl.loop.definitions import definition_from, save_definition
from clarifystl.loop.review import Dossier, Review
from clarifystl.loop.session import Session
from clarifystl.output.as_text import diagnostic_text, plural, printable, proposal_notes
from clarifystl_models.analysis import Analysis, Finding, Form, Option, UnsettledError
from clarifystl_models.engines import suggestions
from clarifystl_models.engines.suggestions import suggested_text
from stl_grammar.printer import to_text

_HELP = """\
Type an answer, or an option's letter. Enter skips the question.
  /waive REASON   it is not vague, or not ambiguous
  /define ANSWER  save the answer in the glossary, as the meaning of the term
  /all ANSWER     answer this question wherever the file raises it
  /parts          the question misses the point: say the sentence in parts
  /quit           stop; what was answered is kept"""
_LETTERS = ascii_lowercase[:13]  # stops short of "n" and "y"
_MOST_NAMES = 30
_YES_NO = {"y": "yes", "yes": "yes", "n": "no", "no": "no"}


class _QuitError(Exception):
    pass


def _say(text: str = "") -> None:
    print(text, file=sys.stderr)


def _prompt(text: str) -> str:
    print(text, end="", file=sys.stderr, flush=True)
    line = streams.read_line()
    if not sys.stdin.isatty() or not line:
        _say()
    if not line or line.strip() == "/quit":
        raise _QuitError
    return line.strip()


def _confirm(question: str) -> bool:
    while (reply := _YES_NO.get(_prompt(f"{question} [Y/n] ").lower() or "y")) is None:
        _say("Please answer y or n.")
    return reply == "yes"


def _choose(question: str, *, other: str | None = None) -> str | None:
    """Gives "yes", "no", the `other` letter, or None for Enter alone."""
    replies = _YES_NO | ({other: other} if other else {})
    while (typed := _prompt(f"{question} ").lower()) and typed not in replies:
        _say(f"Please answer y, n or {other}." if other else "Please answer y or n.")
    return replies.get(typed)


class Dialogue:
    def __init__(
        self, session: Session, review: Review, commit: Callable[[Review, list[Edit]], Review]
    ) -> None:
        self.session = session
        self.review = review
        self._commit = commit

    def run(self) -> Review:
        if any(dossier.questions for dossier in self.review.requirements):
            _say(_HELP)
        try:
            index = 0
            while index < len(self.review.requirements):
                self._clarify(index)
                index += 1
            if self.review.file:
                self._offer_formulas()
        except _QuitError:
            pass
        return self.review

    def _apply(self, changes: list[Edit]) -> None:
        self.review = self._commit(self.review, changes)

    def _clarify(self, index: int) -> None:
        first = self.review.requirements[index]
        if first.has_stale_interpretation and not first.off:
            self._offer_interpretation(first)
            if self.review.requirements[index].has_stale_interpretation:
                return  # an answer would replace it
        skipped: list[tuple[str, str]] = []
        while index < len(self.review.requirements):
            dossier = self.review.requirements[index]
            waiting = [f for f in dossier.questions if (f.code, f.phrase) not in skipped]
            if not waiting:
                if not self._offer_reading(dossier):
                    return
                continue
            before = self.review
            self._ask(dossier, waiting[0])
            if self.review is before:
                skipped.append((waiting[0].code, waiting[0].phrase))

    def _offer_reading(self, dossier: Dossier) -> bool:
        """Tells whether there is more to ask about this requirement."""
        if dossier.off or dossier.formula is not None:
            return False
        if dossier.proposal is not None:
            return self._offer_proposal(dossier) and self.review.file is not None
        return dossier.status == "unread" and self._offer_form(dossier)

    def _ask(self, dossier: Dossier, finding: Finding) -> None:
        diagnostic = next(d for d in dossier.diagnostics if d.finding is finding)
        _say("\n" + diagnostic_text(self.review, dossier, diagnostic, options=False))
        options = offers.options(self.review, dossier, finding)[: len(_LETTERS)]
        for letter, option in zip(_LETTERS, options, strict=False):
            _say(f"  {letter}) {printable(option.label)}")
            if option.formula is not None and finding.code.startswith("ambiguous"):
                _say(f"     {to_text(option.formula)}")
        sides = self._show_trace(dossier, finding, None)
        while typed := _prompt("> "):
            among = sides.get(_YES_NO.get(typed.lower(), ""))
            if among and len(among) > 1:
                _say(f"That leaves {' and '.join(_LETTERS[n] for n in among)}.")
                sides = self._show_trace(dossier, finding, among)
                continue
            try:
                self._take(dossier, finding, options, _LETTERS[among[0]] if among else typed)
                return
            except UnsettledError as error:
                _say(printable(str(error)))

    def _show_trace(
        self, dossier: Dossier, finding: Finding, among: Sequence[int] | None
    ) -> dict[str, list[int]]:
        cache, job = self.session.engines.cache, self.session.job()
        trace = meaning.trace_question(self.review, dossier, finding, cache, job, among)
        if trace is None or len(finding.options) > len(_LETTERS):
            return {}
        from clarifystl.insight import draw

        plain = not (sys.stderr.encoding or "").lower().startswith("utf")
        _say(f"\n{draw(trace['scenario']['diagram'], ascii_only=plain)}")
        _say(f"{trace['question']} (yes or no)")
        return {"yes": trace["yes"], "no": trace["no"]}

    def _take(
        self, dossier: Dossier, finding: Finding, options: Sequence[Option], typed: str
    ) -> None:
        command, _, rest = typed.partition(" ")
        lettered = dict(zip(_LETTERS, options, strict=False))
        if command == "/waive":
            self._waive(dossier, finding, rest)
        elif command == "/define":
            self._define(dossier, finding, rest)
        elif command == "/all":
            self._answer_all(dossier, finding, rest)
        elif command == "/parts":
            if not self._fill_in(dossier):
                raise UnsettledError("Left as it was. Answer, or press Enter to skip.")
        elif command.startswith("/"):
            raise UnsettledError(
                _HELP.splitlines()[0] + " Commands: /waive /define /all /parts /quit"
            )
        elif option := lettered.get(typed.lower().removesuffix(")")):
            self._rewrite(dossier, option.rewrite, confirm=finding.engine == suggestions.ENGINE)
        else:
            text = self.review.answer(dossier, finding, typed, job=self.session.job())
            # A model may have worded it, so the author sees it first.
            self._rewrite(
                dossier,
                text,
                confirm=finding.engine == suggestions.ENGINE or not self.review.engine.instant,
            )

    def _rewrite(self, dossier: Dossier, text: str, *, confirm: bool) -> None:
        _say(f"  {printable(text)}")
        analysis = self.review.reread(dossier, text, self.session.job())
        if analysis.formula is not None:  # a proposal is shown next, to be accepted
            self._show(analysis)
        elif analysis.proposal is not None:
            _say("  Its formula is only a proposal.")
        if confirm and not _confirm("Use this wording?"):
            raise UnsettledError("Left as it was. Answer again, or press Enter to skip.")
        self._apply(edits.rewrite(self.review, dossier, text))

    def _waive(self, dossier: Dossier, finding: Finding, reason: str) -> None:
        if self.review.file is None:
            raise UnsettledError("A waiver is kept in a document, so it needs a file.")
        if not reason.strip():
            raise UnsettledError("Give the reason too: /waive REASON")
        self._apply(edits.waive(self.review, dossier, finding, reason))

    def _define(self, dossier: Dossier, finding: Finding, typed: str) -> None:
        definition = definition_from(self.review, dossier, finding, typed)
        file = save_definition(self.review, definition, Path(self.review.path).parent).file
        _say(f"  {file}: “{definition.term}” now means {definition.meaning}")
        self.session.forget_settings()
        self._apply([])

    def _answer_all(self, dossier: Dossier, finding: Finding, typed: str) -> None:
        self.review.answer(dossier, finding, typed)  # so that a bad answer gets its reason
        safe = edits.safe_unseen(self.review.requirements, dossier, finding)
        texts = edits.answered_alike(self.review, safe, finding, typed)
        if not texts:
            raise UnsettledError("/all is for a missing deadline or a vague term.")
        for other, text in texts:
            _say(printable(f"  {other.label}: {text}"))
        _say(f"  Answered in {plural(len(texts), 'requirement')}.")
        if left := len(edits.asking_alike(self.review.requirements, finding)) - len(texts):
            _say(f"  It may not fit {left} more, so the question stays there.")
        self._apply(edits.rewrite_all(self.review, texts))

    def _introduce(self, dossier: Dossier) -> None:
        _say(f"\n{printable(dossier.label)}: {printable(dossier.requirement.text)}")
        if dossier.interpretation:
            _say(f"  interpreted as: {printable(dossier.interpretation.text)}")

    def _show(self, analysis: Analysis) -> None:
        if formula := analysis.formula or analysis.proposal:
            _say(f"  {to_text(formula)}")
            _say(f"  {meaning.in_english(formula, analysis, self.review.glossary)}")

    def _offer_interpretation(self, dossier: Dossier) -> None:
        self._introduce(dossier)
        _say("  The requirement has changed since this interpretation was written.")
        reply = _choose("Does it still hold? y keeps it, n removes it, Enter skips:")
        if reply == "yes":
            self._apply(edits.keep_interpretation(self.review, dossier))
        elif reply == "no":
            self._apply(edits.remove_interpretation(self.review, dossier))

    def _offer_proposal(self, dossier: Dossier) -> bool:
        """Tells whether the requirement was reworded, and may have new questions."""
        self._introduce(dossier)
        self._show(dossier.analysis)
        for note in proposal_notes(dossier.analysis):
            _say(f"  {printable(note)}")
        other = "x" if self.review.file and self.review.has_context else None
        third = "x if it is not behaviour, " if other else ""
        question = f"Is that what it means? y accepts, n corrects it, {third}Enter skips:"
        reply = _choose(question, other=other)
        if reply == "x":
            self._apply(edits.dismiss(self.review, dossier))
        # A lone sentence has no place for a formula, but it can take a model's wording.
        if reply == "yes" and (self.review.file or suggested_text(dossier.analysis)):
            self._apply(edits.accept(self.review, dossier))
        return reply == "no" and self._fill_in(dossier)

    def _offer_form(self, dossier: Dossier) -> bool:
        self._introduce(dossier)
        _say(f"  {printable(suggestions.complaint(dossier.analysis) or '')}")
        return _choose("Say it in parts? y starts, Enter skips:") == "yes" and self._fill_in(
            dossier
        )

    def _fill_in(self, dossier: Dossier) -> bool:
        _say("Enter keeps what is in brackets, and - empties it.")
        if names := form.signal_names(self.review)[:_MOST_NAMES]:
            _say(printable(f"Signals: {', '.join(names)}"))
        values = asdict(form.started(self.review, dossier))
        while True:
            for name, opening, example in form.FIELDS:
                shown = f"[{values[name]}]" if values[name] else f"(such as “{example}”)"
                title = f"{name}: {opening.lower()} …" if opening else name
                typed = _prompt(printable(f"  {title} {shown} > "))
                values[name] = "" if typed == "-" else typed or values[name]
            try:
                if self._take_form(dossier, form.filled_in(values)):
                    return True
            except UnsettledError as error:
                _say(f"  {printable(str(error))}")
            if _choose("Change it? y starts again, Enter skips:") != "yes":
                return False

    def _take_form(self, dossier: Dossier, filled: Form) -> bool:
        tried = form.tried(self.review, dossier, filled)
        _say(f"  {printable(tried.wording)}")
        if tried.complaint:
            raise UnsettledError(tried.complaint)
        self._show(tried.reading)
        if tried.difference:
            _say(f"  Against the source, it {printable(tried.difference)}.")
        if accepted := _confirm("Use this wording?"):
            self._apply(edits.adopt(self.review, dossier, tried.wording))
        return accepted

    def _offer_formulas(self) -> None:
        count = sum(edits.formula_to_insert(r) is not None for r in self.review.requirements)
        if count and _confirm(f"\nWrite {plural(count, 'formula')} into {self.review.path}?"):
            self._apply(edits.insert(self.review, self.review.requirements))
