"""The Python API. Users import its names from `clarifystl`."""

from clarifystl.api.functions import check, examples, export, translate, verify
from clarifystl.api.results import Example, Examples, Finding, Requirement, Result, Verification
from clarifystl.common.errors import UserError

__all__ = [
    "Example",
    "Examples",
    "Finding",
    "Requirement",
    "Result",
    "UserError",
    "Verification",
    "check",
    "examples",
    "export",
    "translate",
    "verify",
]
