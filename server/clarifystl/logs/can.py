"""CAN logs in BLF, ASC and candump's form, by python-can."""

from __future__ import annotations

import io
import re
from array import array
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

import can
import numpy as np

from clarifystl.logs import channels
from clarifystl.logs.dbc import Database, Frames, Signals, Stream
from clarifystl.logs.model import NO_DATE, Log, LogError, Pick, Reading
from clarifystl.logs.timeline import EPOCH

_DISORDER = 1.0  # seconds by which frames of several buses may be out of order
_TAIL = 4096  # bytes
_ASC_TIME = re.compile(r"^\s*(\d+\.\d+)(?=\s)", re.MULTILINE)
_ASC_CLOCK = re.compile(r"(?i)^date .*?(\d+):(\d\d):(\d\d(?:\.\d+)?) ?([ap]m)?")


def read_blf(path: Path, reading: Reading, pick: Pick) -> Log:
    with open(path, "rb") as file, can.BLFReader(file) as reader:
        if (size := path.stat().st_size) < reader.file_size:
            raise LogError(f"it is cut short: it has {size} of its {reader.file_size} bytes")
        zero = reader.start_timestamp
        origin = EPOCH + timedelta(seconds=zero) if zero else None
        return _log(path, reader, reading, pick, zero, origin and origin.replace(tzinfo=None))


def read_asc(path: Path, reading: Reading, pick: Pick) -> Log:
    with open(path, encoding="latin-1") as file:
        head = file.read(_TAIL)
        if re.search("(?i)Begin +Triggerblock", head) and b"end triggerblock" not in _tail(path):
            raise LogError("it is cut short: it lacks the closing “End TriggerBlock”")
        file.seek(0)
        # python-can ignores "timestamps relative", and loses the line after a shorter header.
        usual = "internal events logged" in head and "timestamps relative" not in head
        reader = can.ASCReader(file if usual else io.StringIO(_as_usual(file.read())))
        return _log(path, _whole(reader, path), reading, pick, 0, _asc_origin(head))


def read_candump(path: Path, reading: Reading, pick: Pick) -> Log:
    with open(path, encoding="latin-1") as file:
        return _log(path, _whole(can.CanutilsLogReader(file), path), reading, pick, None, None)


def _tail(path: Path) -> bytes:
    with open(path, "rb") as file:
        file.seek(max(path.stat().st_size - _TAIL, 0))
        return file.read().lower()


def _as_usual(text: str) -> str:
    now = Decimal(0)

    def absolute(match: re.Match[str]) -> str:
        nonlocal now
        now += Decimal(match[1])
        return f"{now:f}"

    if "timestamps relative" in text[:_TAIL]:
        text = _ASC_TIME.sub(absolute, text)
    return re.sub(r"(?m)^(base .*)$", r"\1\nno internal events logged", text, count=1)


def _asc_origin(head: str) -> datetime | None:
    if (match := _ASC_CLOCK.match(head)) is None:
        return None
    hour = int(match[1])
    hour = hour % 12 + 12 * (match[4].lower() == "pm") if match[4] else hour
    try:
        written = head.partition("\n")[0].split(None, 2)[2].strip()
        day = datetime.fromtimestamp(can.ASCReader._datetime_to_timestamp(written))
    except (ValueError, OSError):  # Windows has no local time for 1 January 1970
        day = NO_DATE
    since_midnight = timedelta(hours=hour, minutes=int(match[2]), seconds=float(match[3]))
    return datetime.combine(day, datetime.min.time()) + since_midnight


def _whole(frames: Iterable[can.Message], path: Path) -> Iterator[can.Message]:
    """Both text formats end each line, so half a line is the mark of a cut."""
    last, lengths = None, {}
    for frame in frames:
        if last:
            lengths[last.arbitration_id] = len(last.data)
        yield (last := frame)
    line = _tail(path).rpartition(b"\n")[2].strip()
    if last and line and not line.startswith(b"end"):
        is_frame = re.fullmatch(rb"\(.*#(?:#\w)?(?:\w\w)+(?: [rt])?|\d.* \w\w+", line)
        if not is_frame or len(last.data) < lengths.get(last.arbitration_id, last.dlc):
            raise LogError("it is cut short in its last line")


def _log(
    path: Path,
    frames: Iterable[can.Message],
    reading: Reading,
    pick: Pick,
    zero: float | None,
    origin: datetime | None,
) -> Log:
    database = Database(reading.dbc)
    streams: dict[tuple[object, int, bool], tuple[array[float], list[bytes]] | None] = {}
    first, last = None, 0.0
    for frame in frames:
        time = frame.timestamp
        if first is None:
            first = last = time
        elif time < last - _DISORDER:
            raise LogError(f"time runs backwards, by {last - time:g} s at {last - first:g} s")
        first, last = min(first, time), max(last, time)
        if frame.is_error_frame or frame.is_remote_frame:
            continue
        key = (frame.channel, frame.arbitration_id, frame.is_extended_id)
        if key not in streams:
            streams[key] = (array("d"), []) if database.messages_of(_stream(*key)) else None
        if kept := streams[key]:
            kept[0].append(time)
            kept[1].append(bytes(frame.data))
    if first is None:
        raise LogError("it has no CAN frames")
    start, end = map(int, channels.nanoseconds(np.array([first, last])))
    if zero is None:
        offset, origin = channels.zero_of(start)
    else:
        offset = int(channels.nanoseconds(np.array([zero]))[0])
    found = {_stream(*key): kept for key, kept in streams.items()}

    def frames_of(stream: Stream) -> Frames:
        times, payloads = found[stream] or ((), ())
        return Frames(channels.nanoseconds(np.asarray(times)) - offset, payloads)

    signals = Signals(database, list(found))
    if not signals.headers:
        raise LogError(f"the database names none of its {len(found)} CAN IDs")
    loaded = signals.load(list(pick(signals.headers)), frames_of)
    span = (start - offset, end - offset)
    return channels.log_of(path, signals.headers, loaded, span, origin, signals.notes)


def _stream(channel: object, frame_id: int, extended: bool) -> Stream:
    # python-can counts from 0 what the files count from 1.
    bus = f"CAN{channel + 1}" if isinstance(channel, int) else str(channel)
    return Stream(bus, frame_id, extended)
