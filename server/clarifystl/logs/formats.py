"""The native formats, each of which is read by its own library, loaded on first use."""

from __future__ import annotations

import importlib
import re
from pathlib import Path
from typing import NamedTuple

from clarifystl.logs.model import Log, LogError, Pick, Reading

HEAD_BYTES = 4096
NEEDS_EXTRA = 'needs the extra `logs`: pip install ".[logs]" in a checkout'


class Format(NamedTuple):
    name: str
    reader: str  # module and function
    signature: bytes  # a pattern for the start of the file
    suffixes: tuple[str, ...] = ()  # that no other kind of file has

    def read(self, path: Path, reading: Reading, pick: Pick) -> Log:
        module, function = self.reader.split(":")
        try:
            read = getattr(importlib.import_module(f"clarifystl.logs.{module}"), function)
            log: Log = read(path, reading, pick)
        except ImportError as error:
            raise LogError(f"reading {self.name} {NEEDS_EXTRA} ({error})") from None
        except (LogError, MemoryError, PermissionError):
            raise
        except Exception as error:  # on a bad file, these libraries raise whatever comes first
            why = " ".join(str(error).split())[:200] or type(error).__name__
            raise LogError(
                f"it is cut short or damaged, and is not valid {self.name} ({why})"
            ) from None
        return log


ROS_BAG = Format("ROS bag", "ros:read_bag", rb"#ROSBAG|SQLite format 3", (".bag", ".db3"))
FORMATS = (
    Format("MDF", "mdf:read", rb"MDF {5}|UnFinMF ", (".mf4", ".mdf")),
    Format("BLF", "can:read_blf", rb"LOGG.\0\0\0", (".blf",)),
    Format("ASC", "can:read_asc", rb"(?:[^\r\n]*(?:\r\n?+|\n)){0,5}?base +(?:hex|dec)\b"),
    Format("candump", "can:read_candump", rb"\s*\(\d+\.\d+\) +\S+ +[0-9A-Fa-f]+#"),
    Format("MAT", "mat:read", rb"MATLAB \d", (".mat",)),
    Format("ULog", "ulog:read", rb"ULog\x01\x12\x35", (".ulg",)),
    Format("MCAP", "ros:read_mcap", rb"\x89MCAP", (".mcap",)),
    ROS_BAG,
)
# In a folder, these are taken for logs. Files with the others are, if they begin like one.
SUFFIXES = (".csv", ".tsv", ".parquet", ".asc", *(s for f in FORMATS for s in f.suffixes))
NO_LOGS = (".dbc", ".html", ".json", ".md", ".pdf", ".png", ".py", ".rst", ".toml", ".xml", ".yaml")
# Logs that cannot be read. A folder's verdict must not pass over them.
_FOREIGN = (".trc", ".tdms", ".h5", ".hdf5", ".feather", ".tlog", ".d7d", ".dxd", ".mfc", ".mfe")
_PACKED = (".gz", ".bz2", ".xz", ".zst", ".zip")
_CANDUMP_FOR_PEOPLE = re.compile(rb"\s*(?:\([^()\n]*\) +)?\w*can\w* +[0-9A-F]+ +\[\d+\] ")
_TABLE_OF_TIMES = re.compile(
    rb"(?im)^[^\n]*\b(?:time|timestamp|zeit|t)\b.*\n(?:.*\n)?(?:\s*\d[^\n]*[,;\t |].*\n){2}"
)


def begins_like_a_log(path: Path, head: bytes) -> bool:
    return bool(format_of(path, head) or why_unreadable(path, head) or _TABLE_OF_TIMES.search(head))


def why_unreadable(path: Path, head: bytes) -> str | None:
    """What to do with a log of a kind that is not read."""
    suffix, inner = path.suffix.lower(), Path(path.stem).suffix.lower()
    if suffix in _PACKED and inner in (*SUFFIXES, *_FOREIGN, ".log"):
        return "it is compressed; unpack it first"
    if suffix in _FOREIGN:
        return f"{suffix} logs are not read; export it as CSV, Parquet, MDF or BLF"
    if _CANDUMP_FOR_PEOPLE.match(head):
        return "it is candump's form for the screen; record with `candump -l` or `candump -L`"
    return None


def format_of(path: Path, head: bytes) -> Format | None:
    signed = (format for format in FORMATS if re.match(format.signature, head, re.DOTALL))
    named = (format for format in FORMATS if path.suffix.lower() in format.suffixes)
    return next(signed, None) or next(named, None)
