"""What a formula means, shown by example, and how the requirements of a document fit together."""

from clarifystl.insight.claims import Claim
from clarifystl.insight.crosscheck import check_document
from clarifystl.insight.diagram import draw
from clarifystl.insight.explain import differs, distinguish, examples
from stl_grammar.solver import CancelledError

__all__ = [
    "CancelledError",
    "Claim",
    "check_document",
    "differs",
    "distinguish",
    "draw",
    "examples",
]
