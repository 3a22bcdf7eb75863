"""What the native formats share: channels that each have their own time base, in nanoseconds."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial

import numpy as np

from clarifystl.logs.arrays import content_of
from clarifystl.logs.floats import restored
from clarifystl.logs.headers import Header
from clarifystl.logs.model import NOT_LOADED, Choice, Column, ColumnError, Content, Log, LogError
from clarifystl.logs.timeline import EPOCH, EPOCH_SECONDS, NANOSECOND
from stl_grammar.trace import Array

SECOND = 10**9


def nanoseconds(seconds: Array) -> Array:
    if not np.isfinite(seconds).all():
        raise LogError("a sample has no time")
    seconds = restored(seconds)
    if len(seconds) and abs(seconds[-1]) > 10**6:  # where a float cannot hold nanoseconds
        return np.asarray(np.rint(seconds * 10**6).astype(np.int64) * 1000)
    scaled = seconds * SECOND
    return np.asarray(np.rint(scaled, out=scaled).astype(np.int64))


def zero_of(first: int) -> tuple[int, datetime | None]:
    """Time since 1970 is counted from the log's start, which a clock then names."""
    if first // SECOND not in EPOCH_SECONDS:
        return 0, None
    return first, EPOCH + timedelta(microseconds=first // 1000)


def samples(ticks: Array, values: Array, invalid: Array | None = None) -> Content:
    """A channel's content. Raises ColumnError."""
    if values.ndim != 1 or values.dtype.kind not in "biufSUO":
        raise ColumnError("holds arrays or records, and not single values")
    notes: tuple[str, ...] = ()
    if not (ticks[1:] > ticks[:-1]).all():
        if (backwards := np.flatnonzero(ticks[1:] < ticks[:-1])).size:
            raise ColumnError(f"has a time that runs backwards, in sample {backwards[0] + 2}")
        repeats = int((ticks[1:] == ticks[:-1]).sum())
        notes = (f"has {repeats} samples at the time of the one before; only the last counts",)
    content = content_of(values) if len(values) else Content(np.empty(0))
    numbers = content.values
    if invalid is not None and invalid.any():
        numbers = np.where(invalid, np.nan, numbers)
    missing = int(np.isnan(numbers).sum())
    return content._replace(values=numbers, marked_missing=missing, ticks=ticks, notes=notes)


def _not_loaded() -> Content:
    raise ColumnError(NOT_LOADED)


def deferred(ticks: Array, values: Array, invalid: Array | None = None) -> Callable[[], Content]:
    return partial(samples, ticks, values, invalid)


def refusal(why: str, notes: Sequence[str], choice: Choice | None = None) -> LogError:
    """The notes tell what was not read, which is the likely cause."""
    return LogError(" ".join((f"{why}.", *notes)).rstrip(".") if notes else why, choice)


def log_of(
    source: object,
    headers: Sequence[Header],
    loaded: Mapping[int, Callable[[], Content]],
    span: tuple[int, int],
    origin: datetime | None = None,
    notes: Sequence[str] = (),
) -> Log:
    """`span` is of the whole recording, so that a channel which stops early is seen to."""
    if not headers:
        raise refusal("it has no channel with a value", notes)
    columns = tuple(Column(h, loaded.get(n, _not_loaded)) for n, h in enumerate(headers))
    ticks, start = np.array(span, np.int64), span[0] * NANOSECOND
    return Log(
        str(source), ticks, NANOSECOND, start, columns, "seconds", tuple(notes), origin, False
    )
