"""Writes a companion from a revision of its source, round what people wrote in the last one."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import quote

from clarifystl.documents.common import notes
from clarifystl.documents.common.blocks import MARKER
from clarifystl.documents.common.markup import MARKDOWN
from clarifystl.documents.formats import COMPANION_MARK
from clarifystl.documents.formats.companion.format import STALE, Contents, Entry, Origin, stamp_of
from clarifystl.documents.model import Document, Requirement

_INTRODUCTION = (
    "The quotations are from [{name}]({link}). Change them there, and run `clarifystl import`\n"
    "again. Whatever is written between them is kept."
)


def write_companion(
    document: Document,
    origin: Origin,
    old: Contents | None,
    kept: Mapping[Requirement, Entry],
    added: Mapping[Requirement, Sequence[str]],
) -> str:
    """`kept` gives the old entry of each requirement, and `added` has new lines to go below it."""
    blocks = [_preamble(origin, old)]
    section = ""
    for requirement in document.requirements:
        if requirement.section != section:
            section = requirement.section
            blocks.append(f"## {escaped(section)} <!-- imported -->")
        entry = kept.get(requirement)
        own = notes.render_all(requirement.notes, MARKDOWN) if entry is None else []
        blocks += [entry.before if entry else "", *_source_text(requirement, requirement.place)]
        blocks.append(entry.changes.join(STALE) if entry and entry.changes else "")
        blocks += [*(_by_people(entry) if entry else own), *added.get(requirement, ())]
    blocks += _listed("Definitions", list(_definitions(document)))
    blocks += _listed("Not read", list(_not_read(document)))
    blocks.append(old.tail if old else "")
    matched = {entry.requirement for entry in kept.values()}
    unmatched = (e for e in (old.entries if old else ()) if e.requirement not in matched)
    gone = list(filter(holds_work, unmatched))
    blocks.append("## Gone from the source <!-- imported -->" if gone else "")
    for entry in gone:
        blocks += [
            entry.before,
            *_source_text(entry.requirement, entry.requirement.origin, gone=True),
        ]
        blocks.append(entry.after)
    return "\n\n".join(filter(None, blocks)) + "\n"


def holds_work(entry: Entry) -> bool:
    return bool(entry.before or entry.after or _is_edited(entry))


def escaped(words: str) -> str:
    return re.sub(r"^[#>]|\{(?=#)", r"\\\g<0>", MARKDOWN.escape(" ".join(words.split())))


def _is_edited(entry: Entry) -> bool:
    return stamp_of(entry.requirement.lead_in, entry.requirement.text) != entry.stamp


def _by_people(entry: Entry) -> list[str]:
    if not _is_edited(entry):
        return [entry.after]
    edited = escaped(f"{entry.requirement.lead_in} {entry.requirement.text}")
    return [entry.after, f"Edited here before the import: {edited}"]


def _comment_safe(value: Mapping[str, object]) -> str:
    return json.dumps(value, ensure_ascii=False).replace("--", "-\\u002d").replace("<", "\\u003c")


def _preamble(origin: Origin, old: Contents | None) -> str:
    stated = {key: value for key, value in origin._asdict().items() if value}
    mark = f"{COMPANION_MARK}{_comment_safe(stated)} -->"

    def introduction(source: str) -> str:
        return _INTRODUCTION.format(name=escaped(source), link=quote(source, errors="replace"))

    if old is None:
        title = escaped(origin.source.rpartition("/")[2])
        return f"{mark}\n\n# {title}\n\n{introduction(origin.source)}"
    preamble = old.preamble[: old.mark[0]] + mark + old.preamble[old.mark[1] :]
    preamble = preamble.replace("\r\n", "\n").rstrip()
    return preamble.replace(introduction(old.origin.source), introduction(origin.source))


def _source_text(requirement: Requirement, place: str, *, gone: bool = False) -> list[str]:
    name = MARKDOWN.code(" ".join(requirement.id.split())) if requirement.id else ""
    place = re.sub(r"[()]", r"\\\g<0>", escaped(place))
    title = re.sub(r"^Gone:", r"Gone\\:", escaped(requirement.title[:300]))
    heading = " ".join(filter(None, ["###", "Gone:" * gone, name, title, f"({place})"]))
    stamp = f"{'gone' if gone else 'imported'} {stamp_of(requirement.lead_in, requirement.text)}"
    quoted: list[str] = []
    for line in filter(str.strip, requirement.text.split("\n")):
        quoted += [">"] if quoted and not MARKER.match(line) else []
        quoted.append(f"> {escaped(line)}")
    condition = requirement.lead_in and f"Condition: {escaped(requirement.lead_in)}"
    return [f"{heading} <!-- {stamp} -->", condition, "\n".join(quoted) or ">"]


def _listed(heading: str, items: Sequence[tuple[str, Mapping[str, object]]]) -> list[str]:
    lines = [f"- {escaped(words)} <!-- imported {_comment_safe(data)} -->" for words, data in items]
    return [f"## {heading} <!-- imported -->", "\n".join(lines)] if lines else []


def _definitions(document: Document) -> Iterator[tuple[str, Mapping[str, object]]]:
    for c in document.constants:
        data = {"constant": c.name, "value": c.value.as_integer_ratio(), "unit": c.unit}
        yield f"{c.name} = {float(c.value):.15g} {c.unit or ''}", data | {"aliases": c.aliases}
    for term in document.terms:
        yield f"{term.term}: {term.meaning}", {"term": term.term, "means": term.meaning}


def _not_read(document: Document) -> Iterator[tuple[str, Mapping[str, object]]]:
    for each in document.skipped:
        words = f"{each.passage.place}: {each.passage.text or each.message}"
        yield words, {"skipped": each.message}
