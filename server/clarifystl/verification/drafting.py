"""Drafts signals from a database or a log. Each is a channel that exists."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from clarifystl.logs import Column, ColumnError, LogError, Reading, formats, read_log
from clarifystl.logs.headers import Header, is_placeholder, key
from clarifystl.logs.timeline import time_index
from clarifystl.settings import Settings
from clarifystl.verification.matching import Names
from clarifystl.verification.states import means_no_state, truth_of
from stl_grammar.printer import safe_name

DATABASES = (".dbc", ".arxml", ".kcd", ".sym")
_MOST_STATES = 40  # a text with more values is a message, and not an enum


class Drafted(NamedTuple):
    name: str
    entry: dict[str, Any]
    remark: str = ""


def channels_in(path: Path, reading: Reading) -> list[tuple[Header, str]]:
    """Each with its kind, and a remark on what the log holds."""
    if path.suffix.lower() in DATABASES:
        try:
            from clarifystl.logs import dbc
        except ImportError:
            raise LogError(f"{path}: reading a CAN database {formats.NEEDS_EXTRA}") from None
        found = (dbc.header_of([m.name], s) for m in dbc.load_messages(path) for s in m.signals)
        return [(header, "") for header in found]

    def undescribed(headers: Sequence[Header]) -> Collection[int]:
        return [n for n, header in enumerate(headers) if header.kind in (None, "text")]

    log = read_log(path, reading, undescribed)
    time = time_index([column.header for column in log.columns], reading) if log.has_rows else None
    described = (_described(column) for n, column in enumerate(log.columns) if n != time)
    return [channel for channel in described if channel]


def _described(column: Column) -> tuple[Header, str] | None:
    header = column.header
    if header.kind in ("boolean", "number"):
        return header, ""
    try:
        values, labels, unit = column.content[:3]
    except ColumnError:
        return header, "Its values could not be read."
    if labels:
        table = tuple((float(n), label) for n, label in enumerate(labels))
        return (
            (header._replace(kind="text", table=table), "") if len(table) <= _MOST_STATES else None
        )
    values, unit = values[~np.isnan(values)], unit or header.unit
    if not unit and len(values) and np.isin(values, (0, 1)).all():
        return header._replace(kind="boolean"), "It is only 0 or 1 in the log."
    # What one run happened to reach is not the signal's range.
    remark = f"In the log it is from {values.min():g} to {values.max():g}." if len(values) else ""
    return header._replace(kind="number", unit=unit), remark


def _identifier(text: str) -> str:
    return safe_name(re.sub(r"\W+", "_", text).strip("_") or "unnamed")


def _values(header: Header) -> dict[str, int | str]:
    values: dict[str, int | str] = {}
    for code, label in header.table:
        if means_no_state(label):
            continue
        name = _identifier(label.lower())
        while key(name) in map(key, values):  # several codes may be "reserved"
            name = f"{name}_{abs(int(code))}"
        if header.kind != "text":
            values[name] = int(code)
        elif key(label) not in (key(str(other)) for other in values.values()):
            values[name] = label
    return values


def _entry(name: str, header: Header) -> dict[str, Any]:
    truths = [truth_of(label, name) for _, label in header.table]
    if header.kind == "text":
        is_flag = None not in truths
    else:
        is_flag = header.kind == "boolean" and (not truths or any(t is not None for t in truths))
    if is_flag:
        return {"type": "boolean"}
    states = [code for code, label in header.table if not is_placeholder(label)]
    if states and not header.unit and all(code.is_integer() for code, _ in header.table):
        return {"type": "enum", "values": _values(header)}
    entry: dict[str, Any] = {"type": "number"}
    entry |= {"unit": header.unit} if header.unit else {}
    if header.range and np.isfinite(header.range).all() and header.range[0] < header.range[1]:
        entry["range"] = [
            int(end) if abs(end) < 2**53 and end == int(end) else end for end in header.range
        ]
    return entry


def drafted(
    channels: Sequence[tuple[Header, str]], settings: Settings, used: Collection[str]
) -> Iterator[Drafted]:
    """Those that the settings lack. `used` are the documents' names, whose spelling is kept."""
    remarks = {header.text: remark for header, remark in reversed(channels)}
    headers = list({header.text: header for header, _ in channels}.values())
    glossary, picked = settings.glossary, dict(settings.logs.channels)
    spellings = {s.name: (*picked.get(s.name, ()), s.name, *s.aliases) for s in glossary.signals}
    names = Names(headers, spellings)
    bound = {only[0] for only in map(names.candidates, spellings) if len(only) == 1}
    taken = {
        key(w)
        for entry in glossary.signals + glossary.constants
        for w in (entry.name, *entry.aliases)
    }
    spelt = {key(name): name for name in sorted(used)}
    options = [_options(header) for header in headers]
    counts = Counter(short for each in options for short in set(map(key, each)))
    for index, header in enumerate(headers):
        unique = [option for option in options[index] if counts[key(option)] == 1]
        name = next((spelt[key(o)] for o in unique if key(o) in spelt), next(iter(unique), None))
        if index in bound or name is None or key(name) in taken:
            continue
        taken.add(key(name))
        entry = _entry(name, header)
        if names.candidates(name) != [index] and key(header.text) not in taken:
            entry["aliases"] = [header.text]
        yield Drafted(name, entry, remarks[header.text])


def _options(header: Header) -> list[str]:
    """Names for it, the shortest first."""
    return sorted(
        dict.fromkeys(map(_identifier, (*header.short_names, header.stem, header.text))), key=len
    )
