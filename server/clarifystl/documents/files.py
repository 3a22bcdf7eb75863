"""Reads documents from disk, and writes them back whole or not at all."""

from __future__ import annotations

import io
import os
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from clarifystl.documents.common import limits
from clarifystl.documents.common.encoding import Encoding, decode
from clarifystl.documents.formats import advice_for, format_for, format_named, format_of, parse
from clarifystl.documents.model import (
    Document,
    DocumentError,
    Edit,
    FileError,
    ImportedFormat,
    apply_edits,
)
from clarifystl.documents.temporary import temporary_beside

_PAUSES_FOR_AN_OPEN_FILE = (0, 0.02, 0.1, 0.3, 0.6, 1)  # seconds


@dataclass(frozen=True, slots=True)
class DocumentFile:
    path: Path
    document: Document
    encoding: Encoding
    data: bytes = field(repr=False)

    def save(self, edits: Iterable[Edit]) -> DocumentFile:
        """Write the edited document, unless the file has changed since it was read."""
        source = apply_edits(self.document.source, edits)
        if source == self.document.source:
            return self
        with _naming(self.path, "write"):
            format = self.document.format
            if format.read_only_reason is not None:
                raise DocumentError(format.read_only_reason)
            data = self.encoding.encode(source)
            document = parse(source, format.name, path=self.path)
            _replace(self.path, data, expected=self.data)
        return DocumentFile(self.path, document, self.encoding, data)


def load(path: Path, format: str | None = None, *, alone: bool = False) -> DocumentFile:
    """`alone` leaves the files that this one refers to unread."""
    with _naming(path, "read"):
        data = _read(path)
        if format is None and (advice := advice_for(path)):
            raise DocumentError(f"{path.suffix} files are not read; {advice}")
        format = format or format_for(path) or "text"
        chosen = format_named(format)
        if isinstance(chosen, ImportedFormat):
            return DocumentFile(path, chosen.read(data, path), Encoding("utf-8"), data)
        source, encoding = decode(data)
        document = format_of(source, format, path).parse(source, None if alone else path)
        return DocumentFile(path, document, encoding, data)


def read_bytes(path: Path) -> bytes:
    with _naming(path, "read"):
        return _read(path)


def read_text(path: Path) -> str:
    with _naming(path, "read"):
        return decode(_read(path))[0]


def write_atomically(path: Path, data: bytes) -> None:
    with _naming(path, "write"):
        _replace(path, data)


@contextmanager
def _naming(path: Path, verb: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(verb, path, error.strerror or str(error)) from error
    except DocumentError as error:
        raise FileError(verb, path, str(error)) from error


def _read(path: Path) -> bytes:
    with open(path, "rb") as file:
        limits.check_file_size(os.fstat(file.fileno()).st_size)
        data = file.read(limits.FILE_BYTES + 1)  # a pipe has no size
    limits.check_file_size(len(data))
    return data


def _replace(path: Path, data: bytes, expected: bytes | None = None) -> None:
    target = Path(os.path.realpath(path))  # so that a symbolic link stays one
    before = target.stat() if expected is not None or target.exists() else None
    if before is not None and not stat.S_ISREG(before.st_mode):
        raise DocumentError("it is not a regular file")
    if before is not None and not (before.st_mode & 0o222 and os.access(target, os.W_OK)):
        raise DocumentError("the file is read-only")
    in_place = before is not None and before.st_nlink > 1
    mode = 0o666 if before is None else 0o600
    with temporary_beside(target, mode, precious=in_place) as file:
        temporary = Path(file.name)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
        file.close()
        if before is not None:
            if hasattr(os, "chown"):
                with suppress(PermissionError):
                    os.chown(temporary, before.st_uid, before.st_gid)
            os.chmod(temporary, stat.S_IMODE(before.st_mode))
            _copy_attributes(target, temporary)
        # Checked last, to leave the least time for a change to slip in.
        if expected is not None and _read(target) != expected:
            raise DocumentError("it changed after it was read, so it is left as it is; run again")
        if in_place:
            _overwrite(target, data)
        else:
            _move_over(temporary, target)


def _move_over(temporary: Path, target: Path) -> None:
    """Windows replaces no file that is open, and a virus scanner opens each new one briefly."""
    if sys.platform != "win32":
        return os.replace(temporary, target)
    for pause in _PAUSES_FOR_AN_OPEN_FILE:
        time.sleep(pause)
        with suppress(PermissionError):
            return os.replace(temporary, target)
    raise DocumentError("another program has it open, or you may not replace it")


def _copy_attributes(source: Path, target: Path) -> None:
    """Extended attributes, which on Linux also hold access control lists."""
    if sys.platform == "linux":
        with suppress(OSError):
            for name in os.listxattr(source):
                with suppress(OSError):
                    os.setxattr(target, name, os.getxattr(source, name))


def _overwrite(target: Path, data: bytes) -> None:
    """In place, as a new file would split a hard link. A failed write is taken back."""
    with open(target, "r+b", buffering=0) as file:
        old = file.read()
        try:
            _fill(file, data)
        except BaseException:
            _fill(file, old)
            raise


def _fill(file: io.FileIO, data: bytes) -> None:
    file.seek(0)
    while file.tell() < len(data):
        file.write(data[file.tell() :])
    file.truncate()
    os.fsync(file.fileno())
