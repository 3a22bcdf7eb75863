"""CAN frames as channels, by a DBC file or another database that cantools reads."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cantools
import numpy as np

from clarifystl.logs import channels
from clarifystl.logs.floats import linear, restored
from clarifystl.logs.headers import Header, channel_header
from clarifystl.logs.model import Choice, Content, LogError
from stl_grammar.trace import Array

# It warns of each message name that recurs, which is no matter here.
logging.getLogger("cantools").setLevel(logging.ERROR)


class Stream(NamedTuple):
    """One sender's frames. The same ID on another bus is another stream."""

    bus: str
    id: int
    extended: bool


class Frames(NamedTuple):
    ticks: Array
    payloads: Sequence[bytes]


def load_messages(path: Path) -> list[Any]:
    try:
        kind = None if path.suffix.lower() in (".arxml", ".kcd", ".sym") else "dbc"
        head = path.read_bytes()
        is_utf8 = head.decode(errors="ignore").encode() == head
        text = head.decode("utf-8-sig" if is_utf8 else "cp1252", errors="replace")
        database: Any = cantools.database.load_string(
            text.replace("\r\n", "\n"), kind, strict=False
        )
    except OSError as error:
        raise LogError(f"cannot read {path}: {error.strerror}") from None
    except Exception as error:  # its parsers raise many unrelated types
        raise LogError(f"{path} is not a valid CAN database: {str(error)[:200]}") from None
    return list(database.messages)


def header_of(prefix: Sequence[str], signal: Any) -> Header:
    header = channel_header((*prefix, signal.name), signal.unit or "")
    table = tuple(
        (float(_scaled(np.array([code], float), signal)[0]), str(label))
        for code, label in sorted((signal.choices or {}).items())
    )
    low, high = signal.minimum, signal.maximum
    limits = (low, high) if low is not None and high is not None and low < high else None
    is_flag = signal.length == 1 and (signal.scale, signal.offset) == (1, 0) and not header.unit
    return header._replace(kind="boolean" if is_flag else "number", table=table, range=limits)


def _scaled(raw: Array, signal: Any) -> Array:
    if signal.is_float and signal.length == 32:
        raw = restored(raw.astype(np.float32))
    return linear(raw, signal.scale, signal.offset)


def _group_number(frame_id: int) -> int:
    """J1939's parameter group: the ID without priority, sender and receiver."""
    number = frame_id >> 8 & 0x3FFFF
    return number if number >> 8 & 0xFF >= 240 else number & ~0xFF


class Database:
    def __init__(self, paths: Sequence[Path]) -> None:
        if not paths:
            raise LogError(
                "it holds raw CAN frames; name their database with --dbc FILE",
                Choice("dbc", "Which DBC file describes its frames?", ()),
            )
        self._by_id: dict[tuple[int, bool], list[Any]] = {}
        self._by_group: dict[int, list[Any]] = {}
        for message in (m for path in paths for m in load_messages(path)):
            self._by_id.setdefault((message.frame_id, message.is_extended_frame), []).append(
                message
            )
            if message.protocol == "j1939" and message.is_extended_frame:
                self._by_group.setdefault(_group_number(message.frame_id), []).append(message)

    def messages_of(self, stream: Stream) -> list[Any]:
        exact = self._by_id.get((stream.id, stream.extended))
        return exact or (
            self._by_group.get(_group_number(stream.id), []) if stream.extended else []
        )


class Signals:
    """The signals of the streams that a log has. Only the frames of those asked for are decoded."""

    def __init__(self, database: Database, streams: Sequence[Stream]) -> None:
        known = [(s, message) for s in sorted(streams) for message in database.messages_of(s)]
        named = Counter(message.name for _, message in known)
        on_one_bus = Counter((stream.bus, message.name) for stream, message in known)
        self.headers: list[Header] = []
        self._sources: list[tuple[Stream, Any, Any]] = []
        for stream, message in known:
            prefix = [message.name]
            if on_one_bus[stream.bus, message.name] > 1:
                prefix.insert(0, f"0x{stream.id:X}")
            if named[message.name] > on_one_bus[stream.bus, message.name]:
                prefix.insert(0, stream.bus)
            for signal in message.signals:
                self.headers.append(header_of(prefix, signal))
                self._sources.append((stream, message, signal))
        strangers = len(streams) - len({stream for stream, _ in known})
        self.notes = [f"CAN IDs that no database names: {strangers}."] if strangers else []

    def load(
        self, wanted: Sequence[int], frames_of: Callable[[Stream], Frames]
    ) -> dict[int, Callable[[], Content]]:
        loaded: dict[int, Callable[[], Content]] = {}
        by_message: dict[tuple[Stream, int], list[int]] = {}
        for index in wanted:
            stream, message, _ = self._sources[index]
            by_message.setdefault((stream, id(message)), []).append(index)
        for (stream, _), indices in by_message.items():
            signals = [self._sources[index][2] for index in indices]
            decoded = _decode(self._sources[indices[0]][1], signals, frames_of(stream))
            loaded |= dict(zip(indices, decoded, strict=True))
        return loaded


def _decode(message: Any, signals: Sequence[Any], frames: Frames) -> list[Callable[[], Content]]:
    distinct = {payload: n for n, payload in enumerate(dict.fromkeys(frames.payloads))}
    raw = np.full((len(signals), len(distinct)), np.nan)
    for payload, n in distinct.items():
        try:
            values = message.decode(payload, False, scaling=False, allow_truncated=True)
        except cantools.database.DecodeError:
            continue  # a multiplexer value that the database does not list
        raw[:, n] = [values.get(signal.name, np.nan) for signal in signals]
    order = np.argsort(frames.ticks, kind="stable")
    ticks = frames.ticks[order]
    rows = np.fromiter(map(distinct.__getitem__, frames.payloads), np.intp, len(ticks))[order]
    loaded = []
    for signal, table in zip(signals, raw, strict=True):
        numbers = _scaled(table, signal)[rows]
        # In a frame for another multiplexer value, the signal is absent and not missing.
        sent = ~np.isnan(numbers) if signal.multiplexer_ids else slice(None)
        loaded.append(channels.deferred(ticks[sent], numbers[sent]))
    return loaded
