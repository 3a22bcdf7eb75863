"""Comments that turn checking off: for a requirement, a block, or a file."""

from __future__ import annotations

import re
from bisect import bisect_right

from clarifystl.documents import Document, Requirement

_SWITCH = re.compile(
    r"(?P<opening><!--|^[ \t]*(?:\.\.|#|%|//)|^COMMENT:|[,;\t]\"?)[ \t]*"
    r"clarifystl:[ \t]*(?P<word>off|on|skip-file|skip)\b(?!-)",
    re.MULTILINE,
)
_CODE = re.compile(r"^[ \t]*(```+|~~~+).*?^[ \t]*\1|`[^`\n]+`", re.MULTILINE | re.DOTALL)


def switched_off(document: Document) -> set[Requirement]:
    """Of its requirements, and of the passages that it skips."""
    source, requirements = document.source, document.requirements
    if "clarifystl:" not in source:
        return set()
    if document.format.name == "markdown":  # an example of a comment is none
        source = _CODE.sub(lambda code: re.sub(r"[^\n]", " ", code[0]), source)
    if passages := [each.passage for each in document.skipped]:
        requirements = sorted([*requirements, *passages], key=lambda each: each.extent.start)
    starts = [requirement.extent.start for requirement in requirements]
    off: set[Requirement] = set()
    since: int | None = None
    for switch in _SWITCH.finditer(source):
        word, following = switch["word"], bisect_right(starts, switch.start())
        if switch["opening"][0] in ",;" and document.format.name not in ("csv", "tsv"):
            continue
        if word == "skip-file":
            return set(requirements)
        if word == "skip":
            index = following - (following > 0 and _belongs_to(requirements[following - 1], switch))
            off.update(requirements[index : index + 1])
        elif word == "off" and since is None:
            since = following
        elif word == "on" and since is not None:
            off.update(requirements[since:following])
            since = None
    return off if since is None else off.union(requirements[since:])


def _belongs_to(above: Requirement, switch: re.Match[str]) -> bool:
    """A comment on a requirement's own line, or in its own field, is about that one."""
    between = switch.string[above.extent.end : switch.start()]
    return switch["opening"] == "COMMENT:" or not re.search(r"[\r\n]", between)
