"""What an import did, in words and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path

from clarifystl.documents import Requirement
from clarifystl.exchange.importing import Imported
from clarifystl.output.as_json import Json
from clarifystl.output.as_text import plural


def _label(requirement: Requirement) -> str:
    return requirement.id or requirement.place or requirement.origin


def import_lines(result: Imported) -> Iterator[str]:
    count = plural(len(result.source.requirements), "requirement")
    yield f"{result.companion}: {count}" + (" imported" if result.is_new else "")
    stale = set(result.stale)
    listed = {
        "new": [] if result.is_new else list(map(_label, result.added)),
        "gone": list(map(_label, result.removed)),
        "changed": [_label(r) for r in result.changed if r not in stale],
        "changed, and now stale": list(map(_label, result.stale)),
        "renumbered": [f"{_label(old)} → {_label(new)}" for old, new in result.renumbered],
    }
    yield from (f"  {what}: {'; '.join(labels)}" for what, labels in listed.items() if labels)
    for reply, refusal in result.answers:
        outcome = f"is kept, but not applied. {refusal}" if refusal else "is applied."
        yield f"  {_label(reply.requirement)}: the answer “{reply.text}” {outcome}"
    if skipped := len(result.source.skipped):
        yield f"  not read: {plural(skipped, 'passage')}, listed at the end of the companion"


def import_json(path: Path, result: Imported) -> Json:
    def labels(requirements: Sequence[Requirement]) -> list[str]:
        return list(map(_label, requirements))

    return {
        "path": str(path),
        "companion": str(result.companion),
        "requirements": len(result.source.requirements),
        "added": labels(result.added),
        "removed": labels(result.removed),
        "changed": labels(result.changed),
        "stale": labels(result.stale),
        "renumbered": [{"from": _label(old), "to": _label(new)} for old, new in result.renumbered],
        "answers": [
            {"id": _label(reply.requirement), "answer": reply.text, "refusal": refusal or None}
            for reply, refusal in result.answers
        ],
        "skipped": len(result.source.skipped),
    }
