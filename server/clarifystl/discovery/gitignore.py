"""What Git ignores, for a walk that never enters an ignored folder."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from clarifystl.documents import DocumentError, read_text


class IgnoreLine(NamedTuple):
    prefix: str  # the folder that it counts from, with a closing slash
    regex: re.Pattern[str]
    ignores: bool  # False for a `!` rule
    folders_only: bool


def rules_in(folder: Path, name: str = ".gitignore") -> list[IgnoreLine]:
    """As in Git, a file that cannot be read and a line that is no pattern are passed over."""
    if not os.path.isfile(folder / name):
        return []
    from pathspec import GitIgnoreSpec

    rules, prefix = [], folder.as_posix().rstrip("/") + "/"
    with suppress(DocumentError):
        for line in read_text(folder / name).splitlines():
            folders_only = line.rstrip().endswith("/")
            with suppress(ValueError, re.error):
                spec = GitIgnoreSpec.from_lines([line.rstrip()[:-1] if folders_only else line])
                for pattern in spec.patterns:
                    if regex := getattr(pattern, "regex", None):
                        rules.append(IgnoreLine(prefix, regex, bool(pattern.include), folders_only))
    return rules


def rules_above(folder: Path) -> list[IgnoreLine]:
    """From the top of its repository down to its parent."""
    folders = [folder, *folder.parents]
    top = next((n for n, each in enumerate(folders) if os.path.exists(each / ".git")), 0)
    above = (rule for each in folders[top:0:-1] for rule in rules_in(each))
    return [*rules_in(folders[top], ".git/info/exclude"), *above]


def is_ignored(path: Path, rules: Sequence[IgnoreLine], *, is_folder: bool) -> bool:
    whole = path.as_posix()
    for rule in reversed(rules):
        if is_folder or not rule.folders_only:
            match = rule.regex.search(whole.removeprefix(rule.prefix))
            # pathspec also matches all that lies under a match, and marks that with a group.
            # Git does not: `!*/` takes back the folders, and not the files in them.
            if match and match.lastgroup is None:
                return rule.ignores
    return False
