"""What the checks across a document are told of a requirement."""

from __future__ import annotations

from dataclasses import dataclass

from clarifystl_models.analysis import SignalUse
from stl_grammar.tree import Formula


@dataclass(frozen=True, slots=True)
class Claim:
    """A requirement that has a formula."""

    label: str
    formula: Formula
    signals: tuple[SignalUse, ...] = ()
    complete: bool = True  # a formula that leaves sentences out cannot show it to be redundant
