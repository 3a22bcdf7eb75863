"""The built-in reader: a small compiler from English to STL.

text → `outline` (with `grammar` for each piece) → `framing` → `frame` → `lower` → formula

`account` and `trust` decide whether it is clear, and `questions` asks about the holes.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from clarifystl_models.analysis import Analysis, Finding, Form, Waiver
from clarifystl_models.glossary import Glossary

if TYPE_CHECKING:
    from clarifystl_models.reader.requirement import Compiler


class Reader:
    def __init__(self, glossary: Glossary | None = None) -> None:
        self.glossary = glossary or Glossary()

    @cached_property
    def _compiler(self) -> Compiler:
        # A run that finds everything in the cache never builds the grammar.
        from clarifystl_models.reader.requirement import Compiler

        return Compiler(self.glossary)

    def read(self, text: str, *, lead_in: str = "", waivers: Sequence[Waiver] = ()) -> Analysis:
        """Analyse one requirement. `lead_in` is the text that opens the list it is an item of."""
        return self._compiler.analyse(text, lead_in, waivers)

    def answer(self, text: str, finding: Finding, answer: str, *, lead_in: str = "") -> str:
        """The requirement rewritten with the answer. Raises UnsettledError with the reason."""
        return self._compiler.answer(text, finding, answer, lead_in)

    def form(self, sentence: str) -> Form | None:
        """Its parts, whatever its status. None unless it is one sentence."""
        return self._compiler.form(sentence)
