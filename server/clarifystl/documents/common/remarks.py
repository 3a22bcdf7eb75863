"""What goes back into a copy of a source, and the wording by which its answers are found again."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from string import ascii_lowercase
from typing import NamedTuple

from clarifystl.documents.common.columns import EXPORTED_PREFIX
from clarifystl.documents.model import Reply, Requirement
from clarifystl_models.analysis import Span

QUESTIONS, ANSWERS = f"{EXPORTED_PREFIX}questions", f"{EXPORTED_PREFIX}answers"
FIELDS = (
    *(EXPORTED_PREFIX + name for name in ("status", "interpretation", "formula")),
    QUESTIONS,
    ANSWERS,
)
TOPIC = re.compile(r"“(?P<phrase>.*?)”(?: \((?P<occurrence>\d{1,3})\))?: ")

_NUMBERED_QUESTION = re.compile(rf"(?:^|\s)(?P<number>\d{{1,3}})\. {TOPIC.pattern}")
_NUMBERED_ANSWER = re.compile(r"(?:^|[\n;])\s*(\d{1,3})(?:[.:]\s|\)\s*)")
_NOT_XML = re.compile("[^\t\n\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_LONGEST_FIELD = 32_000  # a cell of Excel holds 32,767 characters


class Question(NamedTuple):
    phrase: str
    occurrence: int  # among the questions on this phrase, from 1
    words: str
    options: tuple[str, ...]
    span: Span  # in the requirement's own text

    @property
    def lines(self) -> list[str]:
        which = f" ({self.occurrence})" if self.occurrence > 1 else ""
        choices = [
            f"({letter}) {label}"
            for letter, label in zip(ascii_lowercase, self.options, strict=False)
        ]
        return [f"“{self.phrase}”{which}: {self.words}", *choices]


class Remark(NamedTuple):
    """All that is said of one requirement."""

    status: str
    interpretation: str = ""
    formula: str = ""
    meaning: str = ""  # of the formula, in English
    notes: tuple[str, ...] = ()  # other findings, waivers and the approval
    questions: tuple[Question, ...] = ()

    @property
    def fields(self) -> dict[str, str]:
        """As columns or attributes."""
        asked = (f"{n}. " + "\n".join(q.lines) for n, q in enumerate(self.questions, 1))
        status = "\n".join([self.status, *self.notes])
        values = (status, self.interpretation, self.formula, "\n".join(asked), "")
        return {
            name: for_xml(value)[:_LONGEST_FIELD]
            for name, value in zip(FIELDS, values, strict=True)
        }


def for_xml(words: str) -> str:
    return _NOT_XML.sub(" ", words)


def replies_in(requirement: Requirement, fields: Mapping[str, str]) -> Iterator[Reply]:
    """Several answers are numbered like their questions, or stand on a line each."""
    typed = fields.get(ANSWERS, "").strip()
    asked = {int(q["number"]): q for q in _NUMBERED_QUESTION.finditer(fields.get(QUESTIONS, ""))}
    before, *numbered = _NUMBERED_ANSWER.split(typed)
    lines = [line for line in typed.splitlines() if line.strip()]
    answers = [(1 if len(asked) == 1 else 0, typed)]
    if numbered and not before:
        answers = list(zip(map(int, numbered[::2]), numbered[1::2], strict=True))
    elif len(lines) == len(asked):
        answers = list(enumerate(lines, 1))
    for number, words in answers:
        if words.strip():
            yield reply_to(requirement, asked.get(number), words)


def reply_to(
    requirement: Requirement, topic: re.Match[str] | None, words: str, author: str = ""
) -> Reply:
    phrase, occurrence = (topic["phrase"], int(topic["occurrence"] or 1)) if topic else (None, 1)
    return Reply(requirement, phrase, occurrence, " ".join(words.split()), author)
