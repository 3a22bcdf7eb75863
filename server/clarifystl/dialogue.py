"""The dialogue in a terminal. It talks on stderr, and saves after every step."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from string import ascii_lowercase

from clarifystl.documents import Edit
from clarifystl.loop import edits, meaning, offers
from clarifystl.loop.definitions import definition_from, save_definition
from clarifystl.loop.review import Review, Reviewed
from clarifystl.loop.session import Session
from clarifystl.output.as_text import plural, printable, problem_text
from clarifystl_models.analysis import Finding, Option, UnsettledError
from stl_grammar.printer import to_text

_HELP = """\
Type an answer, or an option's letter. Enter skips the question.
  /waive REASON   it is not vague, or not ambiguous
  /define ANSWER  save the answer in the glossary, as the meaning of the term
  /all ANSWER     answer this question wherever the file raises it
  /quit           stop; what was answered is kept"""
_LETTERS = ascii_lowercase[:13]  # stops short of "n" and "y"
_YES_NO = {"y": "yes", "yes": "yes", "n": "no", "no": "no"}


class _QuitError(Exception):
    pass


def _say(text: str = "") -> None:
    print(text, file=sys.stderr)


def _prompt(text: str) -> str:
    print(text, end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline()
    if not sys.stdin.isatty() or not line:
        _say()
    if not line or line.strip() == "/quit":
        raise _QuitError
    return line.strip()


def _confirm(question: str) -> bool:
    while (reply := _YES_NO.get(_prompt(f"{question} [Y/n] ").lower() or "y")) is None:
        _say("Please answer y or n.")
    return reply == "yes"


class Dialogue:
    def __init__(
        self, session: Session, review: Review, commit: Callable[[Review, list[Edit]], Review]
    ) -> None:
        self.session = session
        self.review = review
        self._commit = commit

    def run(self) -> Review:
        if any(reviewed.questions for reviewed in self.review.requirements):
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
        skipped: list[tuple[str, str]] = []
        while index < len(self.review.requirements):
            reviewed = self.review.requirements[index]
            waiting = [f for f in reviewed.questions if (f.code, f.phrase) not in skipped]
            if not waiting:
                self._offer_proposal(reviewed)
                return
            before = self.review
            self._ask(reviewed, waiting[0])
            if self.review is before:
                skipped.append((waiting[0].code, waiting[0].phrase))

    def _ask(self, reviewed: Reviewed, finding: Finding) -> None:
        problem = next(p for p in reviewed.problems if p.finding is finding)
        _say("\n" + problem_text(self.review, reviewed, problem, options=False))
        options = offers.options(self.review, reviewed, finding)[: len(_LETTERS)]
        for letter, option in zip(_LETTERS, options, strict=False):
            _say(f"  {letter}) {printable(option.label)}")
            if option.formula is not None and finding.code.startswith("ambiguous"):
                _say(f"     {to_text(option.formula)}")
        sides = self._show_trace(reviewed, finding, None)
        while typed := _prompt("> "):
            among = sides.get(_YES_NO.get(typed.lower(), ""))
            if among and len(among) > 1:
                _say(f"That leaves {' and '.join(_LETTERS[n] for n in among)}.")
                sides = self._show_trace(reviewed, finding, among)
                continue
            try:
                self._take(reviewed, finding, options, _LETTERS[among[0]] if among else typed)
                return
            except UnsettledError as error:
                _say(printable(str(error)))

    def _show_trace(
        self, reviewed: Reviewed, finding: Finding, among: Sequence[int] | None
    ) -> dict[str, list[int]]:
        cache, job = self.session.engines.cache, self.session.job()
        trace = meaning.trace_question(self.review, reviewed, finding, cache, job, among)
        if trace is None or len(finding.options) > len(_LETTERS):
            return {}
        from clarifystl.insight import draw

        plain = not (sys.stderr.encoding or "").lower().startswith("utf")
        _say(f"\n{draw(trace['scenario']['diagram'], ascii_only=plain)}")
        _say(f"{trace['question']} (yes or no)")
        return {"yes": trace["yes"], "no": trace["no"]}

    def _take(
        self, reviewed: Reviewed, finding: Finding, options: Sequence[Option], typed: str
    ) -> None:
        command, _, rest = typed.partition(" ")
        lettered = dict(zip(_LETTERS, options, strict=False))
        if command == "/waive":
            self._waive(reviewed, finding, rest)
        elif command == "/define":
            self._define(reviewed, finding, rest)
        elif command == "/all":
            self._answer_all(reviewed, finding, rest)
        elif command.startswith("/"):
            raise UnsettledError(_HELP.splitlines()[0] + " Commands: /waive /define /all /quit")
        elif option := lettered.get(typed.lower().removesuffix(")")):
            self._rewrite(reviewed, option.rewrite, confirm=False)
        else:
            text = self.review.answer(reviewed, finding, typed, job=self.session.job())
            # A model may have worded it, so the author sees it first.
            self._rewrite(reviewed, text, confirm=not self.review.engine.instant)

    def _rewrite(self, reviewed: Reviewed, text: str, *, confirm: bool) -> None:
        _say(f"  {printable(text)}")
        analysis = self.review.reread(reviewed, text, self.session.job())
        if analysis.formula is not None:
            _say(f"  {to_text(analysis.formula)}")
            _say(f"  {meaning.in_english(analysis.formula, analysis, self.review.glossary)}")
        if confirm and not _confirm("Use this wording?"):
            raise UnsettledError("Left as it was. Answer again, or press Enter to skip.")
        self._apply(edits.rewrite(self.review, reviewed, text))

    def _waive(self, reviewed: Reviewed, finding: Finding, reason: str) -> None:
        if self.review.file is None:
            raise UnsettledError("A waiver is kept in a document, so it needs a file.")
        if not reason.strip():
            raise UnsettledError("Give the reason too: /waive REASON")
        self._apply(edits.waive(self.review, reviewed, finding, reason))

    def _define(self, reviewed: Reviewed, finding: Finding, typed: str) -> None:
        definition = definition_from(self.review, reviewed, finding, typed)
        file = save_definition(self.review, definition, Path(self.review.path).parent)
        _say(f"  {file}: “{definition.term}” now means {definition.meaning}")
        self.session.forget_settings()
        self._apply([])

    def _answer_all(self, reviewed: Reviewed, finding: Finding, typed: str) -> None:
        self.review.answer(reviewed, finding, typed)  # so that a bad answer gets its reason
        texts = edits.answered_alike(self.review, self.review.requirements, finding, typed)
        if not texts:
            raise UnsettledError("/all is for a missing deadline or a vague term.")
        _say(f"  Answered in {plural(len(texts), 'requirement')}.")
        self._apply(edits.rewrite_all(self.review, texts))

    def _offer_proposal(self, reviewed: Reviewed) -> None:
        analysis = reviewed.analysis
        if analysis.proposal is None or reviewed.stored or self.review.file is None:
            return
        _say(f"\n{printable(reviewed.label)}: {printable(analysis.text)}")
        _say(f"  A model proposes {to_text(analysis.proposal)}")
        _say(f"  {meaning.in_english(analysis.proposal, analysis, self.review.glossary)}")
        if _YES_NO.get(_prompt("Is that what it means? [y/N] ").lower()) == "yes":
            self._apply(edits.accept(self.review, reviewed))

    def _offer_formulas(self) -> None:
        count = sum(edits.formula_to_insert(r) is not None for r in self.review.requirements)
        if count and _confirm(f"\nWrite {plural(count, 'formula')} into {self.review.path}?"):
            self._apply(edits.insert(self.review, self.review.requirements))
