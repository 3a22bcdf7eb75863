"""Drafts a settings file from the signals and terms that documents use."""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from clarifystl.settings.spellings import two_spellings
from clarifystl_models.analysis import Analysis, SignalUse

_HEADER = """\
# Settings and glossary of ClarifySTL, as a draft. Check each entry.

# The deadline of an action that states none. Without it, each one is asked about.
# default_deadline = "100 ms"

# Whether the end of an "until" must come ("strong"), need not ("weak"), or is "inclusive".
# until = "strong"
"""


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _string(name)


class Draft:
    def __init__(self, analyses: Iterable[Analysis]) -> None:
        self.signals: dict[str, list[SignalUse]] = defaultdict(list)
        self.durations: set[str] = set()
        self.terms: Counter[str] = Counter()
        for analysis in analyses:
            for use in analysis.signals:
                if use.kind == "duration":
                    self.durations.add(use.name)
                else:
                    self.signals[use.name].append(use)
            definable = (finding for finding in analysis.findings if finding.definable)
            self.terms.update(" ".join(finding.phrase.lower().split()) for finding in definable)
        self.spellings = two_spellings(self.signals)

    def toml(self, *, signals: bool = True) -> str:
        lines = [_HEADER, "[terms]", "# Give a term its meaning, and it is no longer asked about."]
        lines += [f'# {_key(term)} = ""' for term, _ in self.terms.most_common()]
        lines += ["", "[constants]", '# Named values and durations, such as V_max = "4.2 V".']
        lines += [f'# {_key(name)} = ""' for name in sorted(self.durations)]
        declared = set()
        for name in sorted(
            self.signals if signals else (), key=lambda name: (name.casefold(), name)
        ):
            # The glossary takes names that differ only in case as one.
            if (folded := name.casefold().strip("_")) not in declared:
                declared.add(folded)
                lines += ["", *self._signal(name)]
        return "\n".join(lines) + "\n"

    def _signal(self, name: str) -> Iterator[str]:
        for pair in self.spellings:
            if name in pair:
                other = pair[pair[0] == name]
                yield f"# The same signal as {other}? Keep one, and add the other to its aliases."
        kinds = Counter(use.kind for use in self.signals[name])
        [(kind, _)] = kinds.most_common(1)
        if len(kinds) > 1:
            yield f"# The documents use it as {' and as '.join(sorted(kinds))}."
        uses = [use for use in self.signals[name] if use.kind == kind]
        values = sorted({value for use in uses for value in use.values})
        units = [unit for unit, _ in Counter(use.unit for use in uses).most_common() if unit]
        yield f"[signals.{_key(name)}]"
        if kind == "enum" and values:
            yield 'type = "enum"'
            yield f"values = [{', '.join(map(_string, values))}]"
        elif kind != "enum":
            yield f"type = {_string(kind)}"
        if kind == "number" and units:
            also = f"  # also given in {', '.join(units[1:])}" if units[1:] else ""
            yield f"unit = {_string(units[0])}{also}"
