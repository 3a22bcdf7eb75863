"""The decimal that a 32-bit float stood for: 0.1, and not 0.10000000149."""

from __future__ import annotations

from decimal import Decimal

import numpy as np

from stl_grammar.trace import Array

_GLANCE = 200  # values that are tried before all are
_PIECE = 2**15  # values at a time, which stay in the processor's cache
_POWERS = 10.0 ** np.arange(23)  # all that are exact


def restored(values: Array) -> Array:
    """As 64-bit floats. Values that have passed through 32 bits get their short form back."""
    if values.dtype.kind != "f":
        return values.astype(np.float64)
    with np.errstate(all="ignore"):
        if values.dtype.itemsize >= 8:
            if not (_were_narrow(values[:: len(values) // _GLANCE + 1]) and _were_narrow(values)):
                return values.astype(np.float64, copy=False)
            values = values.astype(np.float32)
        result = np.empty(len(values))
        for row in range(0, len(values), _PIECE):
            result[row : row + _PIECE] = _shortest(values[row : row + _PIECE])
    return result


def _were_narrow(values: Array) -> bool:
    """Whether all are 32-bit floats, written in full or to nine digits, and rounding shows."""
    values = values[np.isfinite(values)]
    narrow = values.astype(np.float32)
    wide = narrow.astype(np.float64)
    if not (wide == values).all():
        return bool((_rounded(wide, _digits_after_point(wide, 9)) == values).all())
    # A fraction that was exact, such as 1/128, leaves the last bits unused.
    return bool(((narrow.view(np.uint32) & 0xF != 0) & (values != np.rint(values))).any())


def _digits_after_point(values: Array, significant: int) -> Array:
    size = np.floor(np.log10(np.abs(values)))
    return np.asarray(np.fmax(np.fmin(significant - 1 - size, 19), -3).astype(np.intp))


def _rounded(values: Array, digits: Array) -> Array:
    scale = _POWERS[np.maximum(digits, 0)]
    return np.asarray(np.rint(values * scale) / scale)


def _shortest(narrow: Array) -> Array:
    """A decimal of up to seven digits that gives the same float. Without one, the float itself."""
    wide = narrow.astype(np.float64)
    digits = _digits_after_point(wide, 6)
    for more in (1, 0):
        short = _rounded(narrow, digits + more)
        np.copyto(wide, short, where=short.astype(narrow.dtype) == narrow)
    return wide


def linear(raw: Array, factor: float, offset: float) -> Array:
    """Scaled so that 42 steps of 0.1 V are 4.2 V, and not a hair more."""
    values = raw.astype(np.float64) * factor + offset
    places = max(-int(Decimal(repr(float(n))).as_tuple().exponent) for n in (factor, offset))
    whole = raw.dtype.kind != "f" or (np.isnan(raw) | (raw == np.rint(raw))).all()
    return np.round(values, places) if whole and 0 < places <= 12 else values
