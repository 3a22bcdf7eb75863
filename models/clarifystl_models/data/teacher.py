"""The five mutations, by a teacher LLM."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from pathlib import Path
from string import Template
from typing import TypeAlias

from clarifystl_models import analysis as codes
from clarifystl_models.data.examples import Example, unmark

Teacher: TypeAlias = Callable[[str], str]

_DEFECTS = {
    codes.VAGUE_TEMPORAL: "A time window is deleted, or blurred so that it has no number.",
    codes.VAGUE_NUMERICAL: "A threshold or amount is deleted, or blurred so that it has no number.",
    codes.VAGUE_CONDITIONAL: "A condition, or the link between two clauses, is deleted or open.",
    codes.AMBIGUOUS_REFERENTIAL: "A pronoun or generic noun fits two signals named before it.",
    codes.AMBIGUOUS_SEMANTIC: "The same signals allow two readings with different formulas.",
}
_REPLY = re.compile(r"Sentence:\s*(.+?)\s*\n\s*Question:\s*(.+\?)")


def mutate_by_teacher(clear: Example, code: str, teacher: Teacher) -> Example | None:
    """None where the reply does not have the form that was asked for."""
    prompt = Template(Path(__file__).with_name("teacher.md").read_text("utf-8"))
    requirement = json.dumps(clear.text, ensure_ascii=False)
    reply = _REPLY.search(
        teacher(prompt.substitute(defect=_DEFECTS[code], requirement=requirement))
    )
    if reply is None:
        return None
    text, marks = unmark(reply[1].strip('"'), [code])
    return Example(text, clear.origin, clear.stl, marks, clear.text, reply[2], "teacher")
