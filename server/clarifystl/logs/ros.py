"""Messages on topics: MCAP by its own library, and ROS bags and messages by rosbags."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np

from clarifystl.logs import channels
from clarifystl.logs.headers import Header, channel_header
from clarifystl.logs.model import Log, LogError, Pick, Reading

_FIRST_MESSAGES = 50  # of each topic, which show its fields
_LONGEST_ARRAY = 64  # a longer one is an image or a scan, and not a list of signals
_TOPICS_NAMED = 8
_ENCODINGS = ("json", "ros1", "cdr")
_MCAP_END = b"\x89MCAP0\r\n"

_Path: TypeAlias = tuple[str | int, ...]
_Messages: TypeAlias = Callable[[Sequence[str]], Iterable[tuple[str, int, Any]]]


class _Field(NamedTuple):
    topic: str
    path: _Path


def read_mcap(path: Path, _: Reading, pick: Pick) -> Log:
    files = sorted(path.glob("*.mcap")) if path.is_dir() else [path]
    with ExitStack() as stack:
        parts = [_Mcap(stack.enter_context(open(file, "rb"))) for file in files]

        def messages(topics: Sequence[str]) -> Iterator[tuple[str, int, Any]]:
            return (message for part in parts for message in part.messages(topics))

        spans = [part.span for part in parts if part.span] or [(0, 0)]
        span = min(start for start, _ in spans), max(end for _, end in spans)
        fields = _fields(dict.fromkeys(t for part in parts for t in part.topics), messages)
        unread = {topic: why for part in parts for topic, why in part.unread.items()}
        return _log(path, fields, messages, span, pick, _not_read(unread))


def _not_read(topics: Mapping[str, str]) -> list[str]:
    listed = ", ".join(f"{topic} ({topics[topic]})" for topic in sorted(topics)[:_TOPICS_NAMED])
    more = f" and {len(topics) - _TOPICS_NAMED} more" if len(topics) > _TOPICS_NAMED else ""
    remedy = "Only ROS 1, ROS 2 and JSON messages are read; record or convert them as those, or CSV"
    return [f"Topics that are not read: {listed}{more}. {remedy}."] if topics else []


class _Mcap:
    def __init__(self, file: IO[bytes]) -> None:
        from mcap.reader import make_reader

        file.seek(max(file.seek(0, 2) - len(_MCAP_END), 0))
        if file.read() != _MCAP_END:
            raise LogError("it is cut short: it has no closing mark (`mcap recover` can mend it)")
        file.seek(0)
        self._reader = make_reader(file, validate_crcs=True)
        self._decoders: dict[int, Callable[[bytes], Any] | None] = {}
        summary = self._reader.get_summary()
        if summary and summary.statistics and summary.channels:
            found, counts = list(summary.channels.values()), summary.statistics
            times = [counts.message_start_time, counts.message_end_time][: 2 * counts.message_count]
        else:
            seen = [(c, message.log_time) for _, c, message in self._reader.iter_messages()]
            found, times = list({c.id: c for c, _ in seen}.values()), [time for _, time in seen]
        self.span = (min(times), max(times)) if times else None
        self.topics = [c.topic for c in found if c.message_encoding in _ENCODINGS]
        self.unread = {
            c.topic: c.message_encoding for c in found if c.message_encoding not in _ENCODINGS
        }

    def messages(self, topics: Sequence[str]) -> Iterator[tuple[str, int, Any]]:
        for schema, channel, message in self._reader.iter_messages(topics):
            if channel.id not in self._decoders:
                self._decoders[channel.id] = _decoder(schema, channel.message_encoding)
            if decode := self._decoders[channel.id]:
                yield channel.topic, message.log_time, decode(message.data)
            else:
                self.unread.setdefault(channel.topic, "its type is not defined")


def _decoder(schema: Any, encoding: str) -> Callable[[bytes], Any] | None:
    if encoding == "json":
        return json.loads
    if schema is None or encoding not in _ENCODINGS:
        return None
    from rosbags.typesys import Stores, get_types_from_idl, get_types_from_msg, get_typestore

    name = schema.name if "/msg/" in schema.name else "/msg/".join(schema.name.rsplit("/", 1))
    text = schema.data.decode()
    store = get_typestore(Stores.EMPTY if text.strip() else Stores.LATEST)
    if schema.encoding == "ros2idl":
        parts = (part.partition("\n")[2] for part in text.split("=" * 80 + "\nIDL: ")[1:])
        for part in list(parts) or [text]:
            store.register(get_types_from_idl(part))
    elif text.strip():
        store.register(get_types_from_msg(text, name))
    decode = store.deserialize_ros1 if encoding == "ros1" else store.deserialize_cdr
    return (lambda data: decode(data, name)) if name in store.fielddefs else None


def read_bag(path: Path, reading: Reading, pick: Pick) -> Log:
    # rosbags passes over the messages of a topic whose entry in metadata.yaml differs at all.
    if path.is_dir() and any(path.glob("*.mcap")):
        return read_mcap(path, reading, pick)
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore

    with AnyReader([path], default_typestore=get_typestore(Stores.LATEST)) as bag:
        known = [c for c in bag.connections if c.msgtype in bag.typestore.fielddefs]

        def messages(topics: Sequence[str]) -> Iterator[tuple[str, int, Any]]:
            for connection, time, data in bag.messages([c for c in known if c.topic in topics]):
                yield connection.topic, time, bag.deserialize(data, connection.msgtype)

        unread = sorted({c.topic for c in bag.connections} - {c.topic for c in known})
        notes = [f"Topics whose type it does not define: {', '.join(unread)}."] if unread else []
        fields = _fields(dict.fromkeys(c.topic for c in known), messages)
        # rosbags gives the nanosecond after the last message.
        return _log(path, fields, messages, (bag.start_time, bag.end_time - 1), pick, notes)


def _leaves(value: Any, path: _Path = ()) -> Iterator[tuple[_Path, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, (*path, name))
    elif dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            # ROS spells its constants in capitals.
            is_constant = field.name.isupper() and field.default is not dataclasses.MISSING
            if not field.name.startswith("__") and not is_constant:
                yield from _leaves(getattr(value, field.name), (*path, field.name))
    elif isinstance(value, list | np.ndarray):
        for index, inner in enumerate(value if len(value) <= _LONGEST_ARRAY else ()):
            yield from _leaves(inner, (*path, index))
    else:
        yield path, value


def _fields(topics: Iterable[str], messages: _Messages) -> dict[_Field, Header]:
    fields: dict[_Field, Header] = {}
    for topic in topics:
        examples: dict[_Path, Any] = {}
        for _, _, message in islice(messages([topic]), _FIRST_MESSAGES):
            examples |= {p: v for p, v in _leaves(message) if examples.get(p) is None}
        for path, example in examples.items():
            name = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in path).lstrip(".")
            header = channel_header((topic, name) if name else (topic,))
            if len(examples) == 1 and name in ("data", "value"):  # the topic is the signal
                own = channel_header((topic.strip("/").replace("/", "."),)).short_names
                header = header._replace(short_names=header.short_names + own)
            if isinstance(example, str):
                header = header._replace(kind="text")
            else:
                header = header._replace(kind="boolean" if isinstance(example, bool) else "number")
            fields[_Field(topic, path)] = header
    return fields


def _value(message: Any, path: _Path) -> Any:
    try:
        for part in path:
            indexed = isinstance(message, dict) or isinstance(part, int)
            message = message[part] if indexed else getattr(message, str(part))
    except (LookupError, TypeError, AttributeError):
        return np.nan
    return np.nan if message is None or isinstance(message, dict | list) else message


def _log(
    path: Path,
    fields: dict[_Field, Header],
    messages: _Messages,
    span: tuple[int, int],
    pick: Pick,
    notes: list[str],
) -> Log:
    listed, headers = list(fields), list(fields.values())
    wanted: dict[str, dict[int, list[Any]]] = {}
    for index in pick(headers):
        wanted.setdefault(listed[index].topic, {})[index] = []
    times: dict[str, list[int]] = {topic: [] for topic in wanted}
    for topic, time, message in messages(list(wanted)) if wanted else ():
        times[topic].append(time)
        for index, values in wanted[topic].items():
            values.append(_value(message, listed[index].path))
    zero, origin = channels.zero_of(span[0])
    loaded = {}
    for topic, columns in wanted.items():
        order = np.argsort(times[topic], kind="stable")
        ticks = np.array(times[topic], np.int64)[order] - zero
        for index, values in columns.items():
            is_text = any(isinstance(value, str) for value in values)
            loaded[index] = channels.deferred(
                ticks, np.array(values, object if is_text else None)[order]
            )
    return channels.log_of(path, headers, loaded, (span[0] - zero, span[1] - zero), origin, notes)
