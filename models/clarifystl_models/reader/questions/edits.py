"""Writing edits into a sentence, so that the result is good English."""

from __future__ import annotations

from collections.abc import Sequence

from clarifystl_models.reader.frame import Edit
from clarifystl_models.reader.lexicon import is_in


def apply_edits(text: str, edits: Sequence[Edit]) -> str:
    """Keeps the capital that opens a sentence, and single spaces around what changed."""
    for (start, end), new in sorted(edits, key=lambda edit: edit[0], reverse=True):
        before, old, after = text[:start], text[start:end], text[end:]
        opens = not before.strip() or (before.endswith(" ") and before.rstrip().endswith("."))
        if opens and (old + after)[:1].isupper():
            first = after.split(" ")[0]
            if not new:
                after = _capital(after.lstrip(" ,"))
            elif (
                not old
                and first.istitle()
                and (
                    is_in(first.lower(), "closed")
                    or (
                        first[1:].isalpha()
                        and after.split(" ")[1:2] != []
                        and after.split(" ")[1].islower()
                    )
                )
            ):
                after = after[0].lower() + after[1:]
            new = _capital(new)
        elif not new and (not after or after[0] in " ,.;)"):
            before = before.removesuffix(" ")
            if before.endswith("(") and after.startswith(")"):
                before, after = before[:-1].rstrip(), after[1:]
            if before.endswith(",") and after[:1] in (",", ".", ""):
                before = before[:-1]
        text = before + new + after
    return text


def _capital(text: str) -> str:
    first = text.split(" ")[0].rstrip(",")
    return (
        text[0].upper() + text[1:] if first.isalpha() and first.islower() and text != "x" else text
    )
