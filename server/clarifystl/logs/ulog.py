"""PX4's ULog, by pyulog. Times are seconds since the autopilot started."""

from __future__ import annotations

import mmap
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
from pyulog import ULog

from clarifystl.logs import channels
from clarifystl.logs.headers import Header, channel_header
from clarifystl.logs.model import Log, LogError, Pick, Reading

_FILE_HEADER, _MESSAGE_HEADER = 16, 3  # bytes


def read(path: Path, _: Reading, pick: Pick) -> Log:
    with redirect_stdout(sys.stderr):  # it prints its doubts
        log: Any = ULog(str(path))
    # Data that is appended after a crash may start in the middle of a message.
    if not log.has_data_appended:
        _require_whole(path)
    fields = [
        (topic, field)
        for topic in log.data_list
        for field in topic.field_data
        if field.field_name != "timestamp" and "_padding" not in field.field_name
    ]
    headers = [_header(topic, field) for topic, field in fields]
    times = {id(topic): topic.data["timestamp"].astype(np.int64) * 1000 for topic in log.data_list}
    loaded = {
        n: channels.deferred(
            times[id(fields[n][0])], fields[n][0].data[fields[n][1].field_name].copy()
        )
        for n in pick(headers)
    }
    # A topic that is logged once carries the time at which it was stored, on some earlier flight.
    recurring = [ticks for ticks in times.values() if len(ticks) > 1] or list(times.values())
    end = max((int(ticks[-1]) for ticks in recurring), default=0)
    start = min((int(ticks[0]) for ticks in recurring), default=0)
    start = max(start, log.start_timestamp * 1000) if log.start_timestamp * 1000 < end else start
    notes = ["Parts of it are damaged, and were passed over."] if log.file_corruption else []
    if log.dropouts:
        lost = sum(dropout.duration for dropout in log.dropouts)
        notes.append(f"The logger dropped {lost} ms of data.")
    return channels.log_of(path, headers, loaded, (start, end), None, notes)


def _header(topic: Any, field: Any) -> Header:
    name = f"{topic.name}_{topic.multi_id}" if topic.multi_id else topic.name
    header = channel_header((name, field.field_name))
    numbered = f"{topic.name}_{topic.multi_id}.{field.field_name}"
    return header._replace(
        short_names=(*header.short_names, numbered),
        kind="boolean" if field.type_str == "bool" else "number",
    )


def _require_whole(path: Path) -> None:
    """pyulog stops at a cut without a word."""
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        place, size = _FILE_HEADER, len(data)
        while place + _MESSAGE_HEADER <= size:
            place += _MESSAGE_HEADER + data[place] + (data[place + 1] << 8)
    if place != size:
        raise LogError("it is cut short or damaged: its last message is not whole")
