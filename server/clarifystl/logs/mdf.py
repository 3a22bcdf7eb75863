"""ASAM MDF, by asammdf: measured channels, and raw CAN frames with a database."""

from __future__ import annotations

import logging
import os
import struct
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np
from asammdf import MDF

from clarifystl.logs import channels
from clarifystl.logs.floats import linear, restored
from clarifystl.logs.headers import Header, channel_header, is_placeholder
from clarifystl.logs.model import Content, Log, LogError, Pick, Reading
from stl_grammar.trace import Array

# It prints a traceback beside each error that it raises.
logging.getLogger("asammdf").setLevel(logging.CRITICAL)

_FRAME = "CAN_DataFrame"
_BUS_RECORDS = ("CAN_", "LIN_", "FLX_", "ETH_")
_LINEAR = 1  # a kind of conversion, in version 4
_LIMITS_ARE_VALID = 1 << 4
_SYNC_BY_TIME = (0, 1)
_TEXT_TYPES = range(6, 10)


class _Place(NamedTuple):
    group: int
    channel: int


def read(path: Path, reading: Reading, pick: Pick) -> Log:
    _require_whole(path)
    with cast(Any, MDF)(path, process_bus_logging=False) as mdf:
        groups = [n for n, group in enumerate(mdf.groups) if _is_timed(mdf, n, group)]
        raw = [n for n in groups if any(c.name == _FRAME for c in mdf.groups[n].channels)]
        places = [_Place(n, i) for n in groups for i in _measured(mdf, n)]
        headers = _headers(mdf, places)
        notes: list[str] = []
        if raw and (reading.dbc or not places):
            from clarifystl.logs.dbc import Database, Signals

            frames = _frames(mdf, raw)
            signals = Signals(Database(reading.dbc), list(frames))
            wanted = sorted(pick(headers + signals.headers))
            later = [n - len(places) for n in wanted if n >= len(places)]
            decoded = signals.load(later, frames.__getitem__)
            loaded = {n + len(places): load for n, load in decoded.items()}
            headers, notes = headers + signals.headers, signals.notes
        else:
            wanted, loaded = sorted(pick(headers)), {}
            notes += ["Its raw CAN frames are not decoded without --dbc."] if raw else []
        measured = [n for n in wanted if n < len(places)]
        loaded |= dict(zip(measured, _load(mdf, [places[n] for n in measured]), strict=True))
        origin = mdf.header.start_time
        span = _span(mdf, groups) if groups else (0, 0)
    return channels.log_of(
        path, headers, loaded, span, origin if origin.year > 1970 else None, notes
    )


def _require_whole(path: Path) -> None:
    """asammdf takes a link past the end of the file for the end of a list, and reads on."""
    with open(path, "rb") as file:
        head, size = file.read(64), os.fstat(file.fileno()).st_size
        if not head.startswith(b"MDF     4"):
            return
        pending, seen = [64], {0}
        while pending:
            file.seek(address := pending.pop())
            block = file.read(24)
            kind, length, count = struct.unpack("<4s4xQQ", block.ljust(24, b"\0"))
            if len(block) < 24 or address + length > size:
                raise LogError("it is cut short: it refers to blocks past its end")
            # From the header through groups and lists to the data. A channel's links are many.
            if (
                kind in (b"##HD", b"##DG", b"##CG", b"##DL", b"##HL", b"##LD")
                and 8 * count < length
            ):
                links = set(struct.unpack(f"<{count}Q", file.read(8 * count))) - seen
                pending += links
                seen |= links


def _is_timed(mdf: Any, index: int, group: Any) -> bool:
    if not group.channel_group.cycles_nr or not group.channels:
        return False
    master = mdf.masters_db.get(index)
    if master is None:
        return getattr(group.channel_group, "cg_master_index", None) is not None
    return getattr(group.channels[master], "sync_type", 1) in _SYNC_BY_TIME


def _measured(mdf: Any, group: int) -> list[int]:
    found = mdf.groups[group].channels
    if any(channel.name.startswith(_BUS_RECORDS) and "Frame." in channel.name for channel in found):
        return []
    return [n for n in range(len(found)) if n != mdf.masters_db.get(group)]


def _channel(mdf: Any, place: _Place) -> Any:
    return mdf.groups[place.group].channels[place.channel]


def _headers(mdf: Any, places: Sequence[_Place]) -> list[Header]:
    def source(place: _Place) -> str:
        return getattr(mdf.groups[place.group].channel_group, "acq_name", "") or ""

    names = Counter(_channel(mdf, place).name for place in places)
    sourced = Counter((source(place), _channel(mdf, place).name) for place in places)
    headers = []
    for place in places:
        channel = _channel(mdf, place)
        path = [channel.name]
        if names[channel.name] > 1:
            unique = source(place) and sourced[source(place), channel.name] == 1
            path.insert(0, source(place) if unique else f"group{place.group}")
        unit = getattr(channel, "unit", "") or getattr(channel.conversion, "unit", "")
        limited = mdf.version >= "4" and channel.flags & _LIMITS_ARE_VALID
        is_text = channel.data_type in _TEXT_TYPES and mdf.version >= "4"
        headers.append(
            channel_header(path, unit or "")._replace(
                kind="text" if is_text else "boolean" if channel.bit_count == 1 else "number",
                table=_table(channel.conversion),
                range=(channel.lower_limit, channel.upper_limit) if limited else None,
            )
        )
    return headers


def _table(conversion: Any) -> tuple[tuple[float, str], ...]:
    """Codes and their texts, unless other values are scaled, so that codes are not values."""
    blocks = getattr(conversion, "referenced_blocks", None) or {}
    if not blocks or not all(isinstance(block, bytes | None) for block in blocks.values()):
        return ()
    table = []
    for n in range(len(blocks)):
        if text := blocks.get(f"text_{n}"):
            code = getattr(conversion, f"val_{n}", getattr(conversion, f"param_val_{n}", None))
            low, high = (getattr(conversion, f"{end}_{n}", code) for end in ("lower", "upper"))
            if low is None or low != high:
                return ()
            table.append((float(low), text.decode(errors="replace").strip("\0 ")))
    return tuple(table)


def _load(mdf: Any, places: Sequence[_Place]) -> list[Callable[[], Content]]:
    wanted = [(None, *place) for place in places]
    ticks: dict[int, Array] = {}
    loaded = []
    signals = mdf.select(wanted, raw=True, copy_master=False) if places else []
    for place, signal in zip(places, signals, strict=True):
        if len(signal) < mdf.groups[place.group].channel_group.cycles_nr:
            raise LogError(f"it is cut short: “{signal.name}” lacks samples")
        if place.group not in ticks:
            ticks[place.group] = channels.nanoseconds(signal.timestamps)
        invalid = None if signal.invalidation_bits is None else np.asarray(signal.invalidation_bits)
        values = _physical(signal, mdf.version)
        loaded.append(channels.deferred(ticks[place.group], values, invalid))
    return loaded


def _physical(signal: Any, version: str) -> Array:
    raw, conversion = np.asarray(signal.samples), signal.conversion
    if conversion is None or _table(conversion) or raw.dtype.kind not in "biuf":
        return raw
    if version >= "4" and conversion.conversion_type == _LINEAR:
        return linear(restored(raw) if raw.dtype.kind == "f" else raw, conversion.a, conversion.b)
    values = np.asarray(conversion.convert(raw, as_object=True))
    if values.dtype.kind in "OS" and signal.unit:  # scaled, but for a few codes with a text
        texts = {text for text in values.tolist() if isinstance(text, bytes)}
        if all(is_placeholder(text.decode(errors="replace")) for text in texts):
            return np.array([np.nan if v in texts else v for v in values.tolist()], float)
    return values


def _span(mdf: Any, groups: Sequence[int]) -> tuple[int, int]:
    ends = [
        mdf.get_master(group, record_offset=record, record_count=1)[:1]
        for group in groups
        for record in (0, mdf.groups[group].channel_group.cycles_nr - 1)
    ]
    ticks = np.concatenate([channels.nanoseconds(end) for end in ends])
    return int(ticks.min()), int(ticks.max())


def _frames(mdf: Any, groups: Sequence[int]) -> dict[Any, Any]:
    from clarifystl.logs.dbc import Frames, Stream

    found: dict[Stream, Frames] = {}
    for group in groups:
        names = {channel.name for channel in mdf.groups[group].channels}
        fields = {
            field: np.asarray(mdf.get(f"{_FRAME}.{field}", group).samples)
            for field in ("BusChannel", "ID", "IDE", "DataLength", "DataBytes")
            if f"{_FRAME}.{field}" in names
        }
        ticks = channels.nanoseconds(mdf.get_master(group))
        ids = fields["ID"].astype(np.int64)
        extended = (ids >> 31 | fields.get("IDE", ids & 0).astype(np.int64)) & 1
        keys = fields.get("BusChannel", ids & 0).astype(np.int64) << 30 | extended << 29
        keys |= ids & 0x1FFFFFFF
        for key in map(int, np.unique(keys)):
            rows = np.flatnonzero(keys == key)
            pairs = zip(fields["DataBytes"][rows], fields["DataLength"][rows], strict=True)
            payloads = [data.tobytes()[: int(length)] for data, length in pairs]
            stream = Stream(f"CAN{key >> 30}", key & 0x1FFFFFFF, bool(key >> 29 & 1))
            times, earlier = found.get(stream, (ticks[:0], []))
            found[stream] = Frames(np.append(times, ticks[rows]), [*earlier, *payloads])
    return found
