"""An analysis as plain JSON values and back. Only the classes listed here can come out."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

from clarifystl_models import analysis
from stl_grammar import tree


def _field_names(kind: type) -> tuple[str, ...]:
    if is_dataclass(kind):
        return tuple(field.name for field in fields(kind) if field.init)
    return getattr(kind, "_fields", ())


_FIELDS = {
    kind: _field_names(kind)
    for module in (analysis, tree)
    for kind in vars(module).values()
    if isinstance(kind, type) and (is_dataclass(kind) or issubclass(kind, tuple))
}
_BUILDERS: dict[str, Callable[..., object]] = {
    **{kind.__name__: kind for kind in _FIELDS},
    "": lambda *items: items,
    "/": lambda above, below: Fraction(int(above, 16), int(below, 16)),
}


def encode(value: Any) -> Any:
    """Anything but a scalar becomes a list that starts with the name of its kind."""
    kind = type(value)
    if kind in _FIELDS:
        return [kind.__name__, *[encode(getattr(value, name)) for name in _FIELDS[kind]]]
    if kind is tuple:
        return ["", *map(encode, value)]
    if kind is Fraction:
        # Python refuses to print a very long integer in decimal.
        return ["/", f"{value.numerator:x}", f"{value.denominator:x}"]
    if value is None or kind in (str, int, bool, float):
        return value
    raise TypeError(f"a {kind.__name__} cannot be stored")


def _decode(value: list[Any]) -> object:
    return _BUILDERS[value[0]](*[_decode(x) if type(x) is list else x for x in value[1:]])


def decode(value: object) -> analysis.Analysis | None:
    """None for whatever is not an encoded analysis."""
    try:
        decoded = _decode(value) if isinstance(value, list) else None
    except (LookupError, TypeError, ValueError, ArithmeticError, RecursionError):
        return None
    return decoded if isinstance(decoded, analysis.Analysis) else None
