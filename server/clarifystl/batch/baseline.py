"""The findings that a project has decided to live with, so that only new ones fail."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from clarifystl.common.errors import UserError
from clarifystl.documents import read_text, write_atomically
from clarifystl.loop.review import Review
from clarifystl.output.findings import ReportItem, findings_of

VERSION = 1


class Entry(NamedTuple):
    id: str | None
    code: str
    phrase: str
    fingerprint: str


def _entry(found: ReportItem) -> Entry:
    return Entry(
        found.dossier.requirement.id, found.diagnostic.code, found.phrase, found.fingerprint
    )


def _parse(text: str, path: Path) -> dict[str, list[Entry]]:
    try:
        stored = json.loads(text)
        version = stored["version"]
        if version != VERSION:
            raise UserError(f"{path}: a baseline of version {version!r} needs a newer clarifystl")
        files = {
            name: [Entry(*(entry[key] for key in Entry._fields)) for entry in entries]
            for name, entries in stored["files"].items()
        }
        for entries in files.values():
            if not all(isinstance(v, str) for e in entries for v in (e.id or "", *e[1:])):
                raise TypeError
    except json.JSONDecodeError as error:
        raise UserError(f"{path}:{error.lineno}: not a baseline: {error.msg}") from error
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise UserError(f"{path}: not a baseline; delete it, or name another file") from error
    return files


class Baseline:
    def __init__(self, path: Path, *, create: bool = False, unchecked: Collection[str] = ()):
        """`unchecked` are the codes that this run does not look for. Their entries stay."""
        self.path = path
        self.gone = 0  # entries whose finding no longer occurs
        self._unchecked = unchecked
        if path.exists():
            self._files = _parse(read_text(path), path)
        elif create:
            self._files = {}
        else:
            raise UserError(f"{path}: no such baseline; --update-baseline writes it")

    def new_in(self, review: Review) -> list[ReportItem]:
        """Each entry excuses one finding: of the same words, or failing that of the same ID."""
        entries = self._files.get(self._name(review), [])
        left = [entry for entry in entries if entry.code not in self._unchecked]
        findings = findings_of(review)
        # The same ID and words first, so that a copy of a requirement is the one that is new.
        for fields in (("id", "fingerprint"), ("fingerprint",), ("id", "code", "phrase")):
            findings, left = _unmatched(findings, left, fields)
        findings = [found for found in findings if not _takes_labelled(found, left)]
        self.gone += len(left)
        return findings

    def record(self, review: Review) -> None:
        name = self._name(review)
        kept = [entry for entry in self._files.get(name, []) if entry.code in self._unchecked]
        entries = [*map(_entry, findings_of(review)), *kept]
        # Not in the document's order: moving a requirement must not change this file.
        self._files[name] = sorted(entries, key=lambda entry: (entry.id or "", *entry[1:]))

    def save(self) -> None:
        write_atomically(self.path, "".join(self._lines()).encode("utf-8", "backslashreplace"))

    def _lines(self) -> Iterator[str]:
        """One finding a line, for reviews and merges. Deleted documents drop out."""
        folder = self.path.resolve().parent
        names = sorted(n for n, found in self._files.items() if found and (folder / n).exists())
        yield f'{{\n  "version": {VERSION},\n  "files": {{'
        for name in names:
            rows = (json.dumps(entry._asdict(), ensure_ascii=False) for entry in self._files[name])
            yield f"\n    {json.dumps(name, ensure_ascii=False)}: [\n      "
            yield ",\n      ".join(rows)
            yield "\n    ]" if name == names[-1] else "\n    ],"
        yield "\n  }\n}\n"

    def _name(self, review: Review) -> str:
        document = Path(review.path).resolve()
        try:
            return Path(os.path.relpath(document, self.path.resolve().parent)).as_posix()
        except ValueError:  # on another drive
            return document.as_posix()


def _takes_labelled(found: ReportItem, entries: list[Entry]) -> bool:
    """Removes the entry that was stored for it before its ID was known to be one."""
    unnamed = {e.fingerprint: e for e in entries if not e.id and e.code == found.diagnostic.code}
    for fingerprint in found.labelled_fingerprints() if unnamed else ():
        if fingerprint in unnamed:
            entries.remove(unnamed[fingerprint])
            return True
    return False


def _unmatched(
    findings: list[ReportItem], entries: list[Entry], fields: tuple[str, ...]
) -> tuple[list[ReportItem], list[Entry]]:
    def key(entry: Entry) -> tuple[object, ...]:
        return tuple(getattr(entry, field) for field in fields)

    spare = Counter(map(key, entries))
    new = []
    for found in findings:
        entry = _entry(found)
        # Only the fingerprint tells which other requirement a conflict is with.
        telling = "fingerprint" in fields or (entry.id and not found.diagnostic.related)
        if telling and spare[key(entry)]:
            spare[key(entry)] -= 1
        else:
            new.append(found)
    left = []
    for entry in entries:
        if spare[key(entry)]:
            spare[key(entry)] -= 1
            left.append(entry)
    return new, left
