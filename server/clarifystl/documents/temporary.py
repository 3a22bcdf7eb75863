"""The temporary file of an atomic write, and the clearing of those that a killed write left."""

from __future__ import annotations

import os
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_NAME = re.compile(r"\.clarifystl-[0-9a-f]{12}\.tmp")
_GRACE_SECONDS = 60  # for a file that its writer may not have locked yet, or cannot lock


@contextmanager
def temporary_beside(target: Path, mode: int, *, precious: bool = False) -> Iterator[BinaryIO]:
    """A new empty file, which is gone afterwards.

    What a killed write leaves of a `precious` one stays, as it may be the only whole copy.
    """
    _clear_leftovers(target.parent)
    path = target.with_name(f".clarifystl-{os.urandom(6).hex()}.{'copy' if precious else 'tmp'}")
    lock = None
    file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode))  # noqa: SIM115
    try:
        with file:
            # The copy holds the lock after the file is closed, until it is renamed.
            lock = os.dup(file.fileno()) if _lock(file.fileno()) else None
            yield file
    finally:
        with suppress(OSError):
            path.unlink()
        if lock is not None:
            os.close(lock)


def _lock(descriptor: int) -> bool:
    """The system lets go of the lock when its process dies, however it dies."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
    return False


def _clear_leftovers(folder: Path) -> None:
    with suppress(OSError):
        for name in filter(_NAME.fullmatch, os.listdir(folder)):
            with suppress(OSError):
                if _is_abandoned(folder / name):
                    os.unlink(folder / name)


def _is_abandoned(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    status = path.stat()
    if time.time() - status.st_mtime > _GRACE_SECONDS:
        return True
    with open(path, "rb") as file:
        return status.st_size > 0 and _lock(file.fileno())
