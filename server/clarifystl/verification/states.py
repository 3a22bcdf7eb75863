"""A column as a flag or an enum: what its words and codes stand for."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from clarifystl.logs import Column, ColumnError
from clarifystl.logs.headers import is_placeholder, key
from clarifystl.logs.model import TRUTH_WORDS
from clarifystl_models.glossary import Signal
from stl_grammar.trace import Array

_OPPOSITES = """open/closed opened/closed open/shut pressed/released applied/released set/clear
    set/reset present/absent running/stopped full/empty up/down extended/retracted raised/lowered
    occupied/free occupied/vacant busy/idle fault/ok faulty/ok failed/ok error/ok alarm/ok
    fault/normal alarm/normal low/normal high/normal low/ok high/ok moving/stationary moving/stopped
    online/offline enabled/disabled on/off high/low""".split()  # noqa: SIM905
_NEGATIONS = ("not", "no", "non", "un", "in", "dis", "de")
# These also say of any flag whether it is set: is `heater_off` = on a heater that is on?
_TWO_FACED = {"off": "on", "low": "high"}


def _are_opposites(word: str, other: str) -> bool:
    pairs = ((word, other), (other, word))
    return any(f"{a}/{b}" in _OPPOSITES or a in (n + b for n in _NEGATIONS) for a, b in pairs)


def truth_of(label: str, name: str) -> float | None:
    """For `door_open`, "open" is true and "closed" is false."""
    said = key(label)
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().split()
    if not words or said.isdecimal():
        return TRUTH_WORDS.get(said)
    negated = words[-2:-1] in (["not"], ["no"])
    if said == words[-1] or said == "".join(words[-2:]):
        return float(not negated or said != words[-1])
    if _are_opposites(said, words[-1]):
        return float(negated)
    return TRUTH_WORDS.get(label.casefold())


def means_no_state(label: str) -> bool:
    """Among states, "error" and "invalid" are states like any other."""
    return key(label) in ("sna", "notavailable", "signalnotavailable")


def without_placeholders(column: Column, values: Array) -> Array:
    """A code for "invalid" is no measurement. But of a status, which has no unit, it is a value."""
    header = column.header
    codes = [
        code
        for code, label in header.table
        if (is_placeholder(label) if header.unit else means_no_state(label) and code not in (0, 1))
    ]
    return np.where(np.isin(values, codes), np.nan, values) if codes else values


def flags(name: str, signal: Signal | None, column: Column, notes: list[str]) -> Array:
    title, content = f"“{column.header.text}”", column.content
    if signal and {value for value, _ in signal.codes} == {"true", "false"}:
        codes, states = _spelt(signal, column)
        if others := [state for state in states if state not in ("true", "false")]:
            notes.append(f"{title} is unknown where it is {_listed(others)}")
        table = [{"true": 1, "false": 0}.get(state, np.nan) for state in states]
        return _spread(np.array(table, float), codes)
    labels = content.labels or tuple(label for _, label in column.header.table)
    own = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower().rpartition("_")[2]
    hint = f"; say so in the glossary, with values = {{ true = …, false = … }} for {name}"
    if (
        own in _TWO_FACED
        and set(map(key, labels)) & {own, _TWO_FACED[own]} == set(map(key, labels)) != set()
    ):
        raise ColumnError(f"column {title} is “{labels[0]}”, which could mean true or false{hint}")
    if content.labels is not None:
        return column.translated(lambda label: truth_of(label, name), f"true or false{hint}")
    values = without_placeholders(column, content.values)
    told = {code: truth_of(label, name) for code, label in column.header.table}
    if contrary := [code for code, truth in told.items() if truth not in (None, float(code != 0))]:
        meaning = dict(column.header.table)
        notes.append(
            f"{title} is read by its labels, and {contrary[0]:g} is “{meaning[contrary[0]]}”"
        )
        if len(told) == 2 and None in told.values():
            told = {code: float(code == 0) for code in told}
        known = [(values == code, truth) for code, truth in told.items() if truth is not None]
        return np.select([rows for rows, _ in known], [truth for _, truth in known], np.nan)
    others = (values != 0) & (values != 1) & ~np.isnan(values)
    if void := [c for c, label in column.header.table if c not in (0, 1) and is_placeholder(label)]:
        values = np.where(np.isin(values, void), np.nan, values)
        others &= ~np.isnan(values)
    if others.any() and len(told) > 2:
        raise ColumnError(f"column {title} has more states than two ({_listed(labels)}){hint}")
    if others.any():
        notes.append(f"{title} is not only 0 and 1; all but 0 counts as true")
    return values


def _listed(labels: Sequence[str]) -> str:
    return ", ".join(label[:40] for label in labels[:6]) + ", …" * (len(labels) > 6)


def _spread(table: Array, codes: Array) -> Array:
    return np.append(table, np.nan)[np.nan_to_num(codes, nan=-1).astype(np.intp)]


def _spelt(signal: Signal | None, column: Column) -> tuple[Array, list[str]]:
    """An index for each sample, and the states: by the glossary's names, or else the log's."""
    content = column.content
    declared = (
        {key(str(code)) or str(code): value for value, code in signal.codes} if signal else {}
    )
    if content.labels is not None:
        whole = (re.sub(r"^(-?\d+)[.,]0+$", r"\1", label) for label in content.labels)
        return content.values, [declared.get(key(label) or label, label) for label in whole]
    present = ~np.isnan(content.values)
    changes = np.append(True, content.values[1:] != content.values[:-1])
    distinct = np.unique(content.values[changes & present])
    codes = np.where(present, np.searchsorted(distinct, content.values), np.nan)
    table, states = dict(column.header.table), []
    for code in distinct.tolist():
        label = table.get(code, f"{code:.15g}")
        states.append(declared.get(key(f"{code:.15g}")) or declared.get(key(label), label))
    return codes, states


def takes(value: str, signal: Signal | None, column: Column) -> bool:
    """Whether the column has that state, or a code for it."""
    declared = [name for name, _ in signal.codes] if signal else []
    labels = (*_spelt(signal, column)[1], *(label for _, label in column.header.table))
    return key(value) in map(key, (*declared, *labels))


def enum(
    name: str,
    signal: Signal | None,
    column: Column,
    values: Sequence[str],
    spelling: dict[str, str],
    notes: list[str],
) -> tuple[Array, tuple[str, ...]]:
    """Indices and labels, spelt as the formula, or else an earlier column, spells them."""
    title, labels = f"“{column.header.text}”", column.content.labels
    table = [label for _, label in column.header.table]
    declared = signal.codes if signal else ()
    named = {key(label) for label in (*table, *(labels or ()))}
    named |= {key(v) for v, code in declared if isinstance(code, int) or key(code) in named}
    unnamed = [value for value in values if key(value) not in named]
    switches = {TRUTH_WORDS.get(value.casefold()): value for value in values}
    is_switch = labels is None or all(label.casefold() in TRUTH_WORDS for label in labels)
    if unnamed and None not in switches and is_switch and not table:
        numbers = column.numbers()
        if np.isin(numbers[~np.isnan(numbers)], (0, 1)).all():  # `pump == on`, logged as 1
            return numbers, (switches.get(0.0, "0"), switches.get(1.0, "1"))
    if labels is None and unnamed and not column.is_empty:
        known = f"the codes of {_listed(table)}" if table else "numbers"
        raise ColumnError(
            f"column {title} holds {known}, but {name} is compared with {unnamed[0]}; "
            f"give its code in the glossary, as in values = {{ {unnamed[0]} = 1 }}"
        )
    codes, states = _spelt(signal, column)
    states = [spelling.setdefault(key(state) or state, state) for state in states]
    if unseen := [value for value in dict.fromkeys(values) if value not in states]:
        notes.append(f"{title} is never {' or '.join(unseen)} (it is {_listed(states)})")
    if (
        declared
        and signal
        and (strange := [s for s in states if key(s) not in map(key, signal.values)])
    ):
        notes.append(f"{title} is also {_listed(strange)}, which the glossary does not list")
    # "Not available" is no state, unless the formula or the glossary speaks of it.
    meant = {key(value) for value in (*values, *(signal.values if signal else ()))}
    void = [n for n, s in enumerate(states) if means_no_state(s)]
    if void := [n for n in void if key(states[n]) not in meant]:
        codes = np.where(np.isin(codes, void), np.nan, codes)
    return codes, tuple(states)
