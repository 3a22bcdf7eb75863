"""Turns the text of a settings file into `Settings`, or into an error that names line and key."""

from __future__ import annotations

import math
import re
import tomllib
from collections.abc import Collection, Iterable
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar, cast

from clarifystl.common.codes import CODES, MISSING_DEADLINE, SEVERITIES, Severity
from clarifystl.settings.formulas import derivation, needed_by
from clarifystl.settings.model import LogSettings, Settings, SettingsError, table_prefix
from clarifystl.settings.places import Key, key_on_line, line_of
from clarifystl_models.glossary import Definition, Glossary, NamedValue, Signal
from clarifystl_models.units import kind_of, parse_quantity, seconds_per
from stl_grammar.printer import safe_name

T = TypeVar("T", bound=str)

_TABLES = ("signals", "constants", "terms", "severity", "logs")
_KEYS = (*_TABLES, "default_deadline", "cycle", "until", "include", "exclude", "keep_source")
_SIGNAL_KEYS = ("aliases", "type", "unit", "range", "values", "define", "max_gap", "difference")
_ENGINE_KEYS = ("engine", "llm_url", "llm_model", "llm_key", "python", "device", "learned")
_LARGEST_EXPONENT = 300  # 1e999999999 as an exact fraction would fill the memory


class _BadValueError(Exception):
    def __init__(self, key: Key, reason: str) -> None:
        self.key = key
        self.reason = reason


def _nearest(word: str, known: Collection[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), known, 1)
    return f"did you mean {close[0]}?" if close else f"it must be one of {', '.join(known)}"


def _table(key: Key, value: object, known: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _BadValueError(key, "must be a table")
    for name in value:
        if known is not None and name not in known:
            raise _BadValueError((*key, name), f"unknown key; {_nearest(name, known)}")
    return value


def _text(key: Key, value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise _BadValueError(key, "must be some text in quotes")
    return " ".join(value.split())


def _texts(key: Key, value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(v, str) and v.strip() for v in value):
        raise _BadValueError(key, 'must be a list of texts, such as ["a", "b"]')
    return tuple(text.strip() for text in value)


def _choice(key: Key, value: object, choices: tuple[T, ...]) -> T:
    word = _text(key, value)
    if word.lower() not in choices:
        raise _BadValueError(key, f"cannot be {word!r}; {_nearest(word, choices)}")
    return cast(T, word.lower())


def _number(key: Key, value: object) -> Fraction:
    if isinstance(value, int) and not isinstance(value, bool):
        return Fraction(value)
    if isinstance(value, Decimal) and value.is_finite():
        if abs(value.adjusted()) > _LARGEST_EXPONENT:
            raise _BadValueError(key, "is too large or too small")
        return Fraction(value)
    raise _BadValueError(key, "must be a finite number")


def _quantity(key: Key, value: object) -> tuple[Fraction, str | None]:
    if not isinstance(value, str):
        return _number(key, value), None
    quantity = parse_quantity(value)
    if quantity is None:
        raise _BadValueError(key, f'must be a number and its unit, such as "4.2 V", not {value!r}')
    return quantity


def _duration(key: Key, value: object) -> Fraction:
    quantity = parse_quantity(value) if isinstance(value, str) else None
    seconds = seconds_per(quantity[1]) if quantity and quantity[1] else None
    if quantity is None or seconds is None or quantity[0] < 0:
        raise _BadValueError(key, 'must be a time with its unit, such as "200 ms"')
    return quantity[0] * seconds


def _cycle(value: object) -> Fraction:
    if not (length := _duration(("cycle",), value)):
        raise _BadValueError(("cycle",), 'must be longer than 0, such as "10 ms"')
    return length


def _name(key: Key) -> str:
    name = key[-1]
    if safe_name(name) != name:
        raise _BadValueError(
            key, f"cannot stand in a formula; name it {safe_name(name)}, and give this as an alias"
        )
    return name


def _range(key: Key, value: object) -> tuple[Fraction, Fraction]:
    if not isinstance(value, list) or len(value) != 2:
        raise _BadValueError(key, "must be two numbers, such as [0, 100]")
    low, high = (_number(key, end) for end in value)
    if low > high:
        raise _BadValueError(key, "must give the lower end first")
    return low, high


def _codes(key: Key, value: object) -> tuple[tuple[str, int | str], ...]:
    taken: dict[object, str] = {}
    for name, code in _table(key, value).items():
        if isinstance(code, bool) or not isinstance(code, int | str) or not str(code).strip():
            raise _BadValueError((*key, name), "must be a whole number, or a label in quotes")
        if (other := taken.setdefault(str(code).strip().casefold(), name)) != name:
            raise _BadValueError((*key, name), f"{code!r} already stands for {other}")
    return tuple(_table(key, value).items())


def _max_gap(key: Key, value: object) -> Fraction | float:
    if value in ("inf", Decimal("inf")):
        return math.inf
    is_number = isinstance(value, int | Decimal) and not isinstance(value, bool)
    if not (seconds := _duration(key, f"{value} s" if is_number else value)):
        raise _BadValueError(key, "must be longer than 0")
    return seconds


def _usual_type(key: Key, table: dict[str, Any]) -> str:
    if "define" not in table:
        return "enum" if "values" in table else "number"
    try:
        derived = derivation(key[-1], _text((*key, "define"), table["define"]))
    except ValueError as error:
        raise _BadValueError((*key, "define"), str(error)) from None
    kind = "number" if derived.condition is None else "boolean"
    # A lone name could be of either type.
    if table.get("type", kind) != kind and not table["define"].strip().isidentifier():
        raise _BadValueError((*key, "type"), f'must be "{kind}", as its definition is')
    return kind


def _signal(key: Key, value: object) -> Signal:
    table = _table(key, value, _SIGNAL_KEYS)
    kind = _choice(
        (*key, "type"), table.get("type", _usual_type(key, table)), ("boolean", "number", "enum")
    )
    listed = table.get("values", [])
    codes = _codes((*key, "values"), listed) if isinstance(listed, dict) else ()
    spelt_flag = kind == "boolean" and {name for name, _ in codes} == {"true", "false"}
    owners = {"unit": "number", "range": "number", "difference": "number", "values": "enum"}
    for name, owner in owners.items():
        if name in table and kind != owner and not (name == "values" and spelt_flag):
            raise _BadValueError((*key, name), f'is only for a signal of type "{owner}"')
    values = _texts((*key, "values"), list(listed) if isinstance(listed, dict) else listed)
    if kind == "enum" and not values:
        raise _BadValueError((*key, "values"), "must list the values of the enum")
    if not isinstance(table.get("difference", False), bool):
        raise _BadValueError((*key, "difference"), "must be true or false")
    if "define" in table and (extra := {"values", "max_gap"} & set(table)):
        raise _BadValueError((*key, min(extra)), "is not for a signal that has a definition")
    return Signal(
        _name(key),
        _texts((*key, "aliases"), table.get("aliases", [])),
        kind,  # type: ignore[arg-type]
        _text((*key, "unit"), table["unit"]) if "unit" in table else None,
        _range((*key, "range"), table["range"]) if "range" in table else None,
        () if spelt_flag else values,
        codes,
        _max_gap((*key, "max_gap"), table["max_gap"]) if "max_gap" in table else None,
        table.get("difference"),
        _text((*key, "define"), table["define"]) if "define" in table else None,
    )


def _require_no_circle(signals: dict[Key, Signal]) -> None:
    definitions = {signal.name: signal.define for signal in signals.values() if signal.define}
    for key, signal in signals.items():
        if signal.define and signal.name in needed_by(signal.name, definitions):
            raise _BadValueError((*key, "define"), f"{signal.name} is defined by itself")


def _one_or_more(key: Key, value: object) -> tuple[str, ...]:
    return _texts(key, [value] if isinstance(value, str) else value)


def _logs(value: object, folder: Path) -> LogSettings:
    table = _table(("logs",), value, ("time", "time_unit", "dbc", "channels", "units"))
    time, unit = (
        _text(("logs", n), table[n]) if n in table else None for n in ("time", "time_unit")
    )
    if unit and kind_of(unit) not in ("time", "steps"):
        raise _BadValueError(("logs", "time_unit"), 'must be a unit of time, such as "ms"')
    channels = _table(("logs", "channels"), table.get("channels", {}))
    units = _table(("logs", "units"), table.get("units", {}))
    return LogSettings(
        time,
        unit,
        tuple(folder / name for name in _one_or_more(("logs", "dbc"), table.get("dbc", []))),
        tuple((n, _one_or_more(("logs", "channels", n), v)) for n, v in channels.items()),
        tuple((n, _text(("logs", "units", n), unit)) for n, unit in units.items()),
    )


def _constant(key: Key, value: object) -> NamedValue:
    if not isinstance(value, dict):
        return NamedValue(_name(key), *_quantity(key, value))
    table = _table(key, value, ("value", "aliases"))
    if "value" not in table:
        raise _BadValueError(key, 'needs a value, such as value = "4.2 V"')
    aliases = _texts((*key, "aliases"), table.get("aliases", []))
    return NamedValue(_name(key), *_quantity((*key, "value"), table["value"]), aliases)


def _term(key: Key, value: object) -> Definition:
    return Definition(_text(key, key[-1]), _text(key, value))


def _require_one_owner(owners: Iterable[tuple[Key, Signal | NamedValue]]) -> None:
    """A word that could mean either of two things would be resolved silently, by luck."""
    taken: dict[str, Key] = {}
    for key, entry in owners:
        for word in (entry.name, *entry.aliases):
            other = taken.setdefault(" ".join(word.replace("_", " ").casefold().split()), key)
            if other != key:
                place = key if word == entry.name else (*key, "aliases")
                raise _BadValueError(place, f"{word!r} already stands for {'.'.join(other)}")


def _severities(value: object) -> dict[str, Severity | None]:
    severities: dict[str, Severity | None] = {}
    for code, given in _table(("severity",), value, CODES).items():
        word = _choice(("severity", code), given, (*SEVERITIES, "off"))
        severities[code] = None if word == "off" else cast(Severity, word)
    if severities.get("vague-temporal", "warning") in (None, "hint"):
        severities.setdefault(MISSING_DEADLINE, severities["vague-temporal"])
    return severities


def _settings(table: dict[str, Any], path: Path) -> Settings:
    for name in _ENGINE_KEYS:
        if name in table:
            raise _BadValueError(
                (name,), "a project cannot choose engines; use a flag, or your user settings"
            )
    _table((), table, _KEYS)

    def entries(name: str) -> list[tuple[Key, object]]:
        return [((name, key), value) for key, value in _table((name,), table.get(name, {})).items()]

    signals = {key: _signal(key, value) for key, value in entries("signals")}
    constants = {key: _constant(key, value) for key, value in entries("constants")}
    _require_one_owner([*signals.items(), *constants.items()])
    _require_no_circle(signals)
    deadline = table.get("default_deadline")
    until = _choice(("until",), table.get("until", "strong"), ("strong", "weak", "inclusive"))
    glossary = Glossary(
        tuple(signals.values()),
        tuple(constants.values()),
        tuple(_term(key, value) for key, value in entries("terms")),
        None if deadline is None else _duration(("default_deadline",), deadline),
        until,  # type: ignore[arg-type]
        _cycle(table["cycle"]) if "cycle" in table else None,
    )
    include, exclude = (_texts((name,), table.get(name, [])) for name in ("include", "exclude"))
    keep_source = table.get("keep_source", False)
    if not isinstance(keep_source, bool):
        raise _BadValueError(("keep_source",), "must be true or false")
    severities = _severities(table.get("severity", {}))
    logs = _logs(table.get("logs", {}), path.parent)
    return Settings(path, glossary, severities, include, exclude, keep_source, logs)


def _syntax_error(source: str, path: Path, error: Exception) -> SettingsError:
    # Before Python 3.14, the place is only in the message.
    place = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)$", str(error))
    line = int(place[1]) if place and place[1] else source.rstrip().count("\n") + 1
    reason = f"not valid TOML: {str(error)[: place.start()] if place else error}"
    key = key_on_line(source, line)
    return SettingsError(path, line, f"{'.'.join(key)}: {reason}" if key else reason)


def parse_settings(source: str, path: Path) -> Settings:
    try:
        table = tomllib.loads(source, parse_float=Decimal)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise _syntax_error(source, path, error) from error
    # A table copied from a pyproject.toml works in a clarifystl.toml too.
    prefix = ("tool", "clarifystl") if set(table) == {"tool"} else table_prefix(path)
    try:
        for part in prefix:
            table = _table((), table.get(part, {}))
        return _settings(table, path)
    except _BadValueError as error:
        key = prefix + error.key
        reason = f"{'.'.join(key)}: {error.reason}"
        raise SettingsError(path, line_of(source, key), reason) from None
