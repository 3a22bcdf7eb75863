"""A bounded disk cache of JSON values, shared between processes.

A cache may only ever save time. So no fault of the disk reaches the caller: a corrupt cache is
rebuilt, and one that cannot be opened behaves as if it were empty. Each entry is sealed with a
checksum of its key and value, so one that is not as it was stored, whatever its shape, is a miss.
"""

from __future__ import annotations

import hashlib
import json
import os
import threading
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

T = TypeVar("T")

SIZE_LIMIT = 256 * 2**20
# A folder of our own inside the chosen one: rebuilding must not touch a user's files.
_STORE = "store-1"
_LOCK_WAIT_SECONDS = 5


def make_key(*parts: object) -> str:
    """A key for everything that a result depends on. What JSON cannot hold goes in by `repr`."""
    text = json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()


def _seal(key: str, text: str) -> int:
    return zlib.crc32(f"{key}\n{text}".encode("utf-8", "replace"))


def default_folder() -> Path:
    if chosen := os.environ.get("CLARIFYSTL_CACHE_DIR"):
        return Path(chosen).expanduser()
    import platformdirs

    return platformdirs.user_cache_path("clarifystl", appauthor=False)


@dataclass(frozen=True, slots=True)
class CacheStats:
    entries: int
    size: int  # bytes


class Cache:
    """Nothing is opened or imported until the first look-up. `None` means "not there"."""

    def __init__(self, folder: Path | None = None, *, size_limit: int = SIZE_LIMIT) -> None:
        self.size_limit = size_limit
        self.enabled = True
        self.problem: str | None = None  # why the cache could not be used, for `doctor`
        self._folder = folder
        self._store: Any = None
        self._lock = threading.RLock()

    @classmethod
    def disabled(cls) -> Cache:
        cache = cls()
        cache.enabled = False
        return cache

    @property
    def folder(self) -> Path:
        return self._folder or default_folder()

    def get(self, key: str, *, unsealed: Callable[[Any], bool] | None = None) -> Any:
        return self.get_many([key], unsealed=unsealed)[0]

    def get_many(
        self, keys: Sequence[str], *, unsealed: Callable[[Any], bool] | None = None
    ) -> list[Any]:
        """Release 0.1.0 sealed nothing. Its entries count if `unsealed` accepts their shape."""

        def read(store: Any, key: str) -> Any:
            text, seal = store.get(key, tag=True)
            if not isinstance(text, str):
                return None
            if seal == _seal(key, text):
                return json.loads(text)
            if seal is None and unsealed:
                with suppress(ValueError, RecursionError):
                    return value if unsealed(value := json.loads(text)) else None
            return None

        missing = [None] * len(keys)
        return self._use(lambda store: [read(store, key) for key in keys], missing) if keys else []

    def set(self, key: str, value: object) -> None:
        self.set_many({key: value})

    def set_many(self, values: Mapping[str, object]) -> None:
        # Encoded out here, so that a caller's bad value is not taken for a corrupt cache.
        encoded = {key: json.dumps(value) for key, value in values.items() if value is not None}

        def write(store: Any) -> None:
            with store.transact():
                for key, text in encoded.items():
                    store.set(key, text, tag=_seal(key, text))

        if encoded:
            self._use(write, None)

    def remember(self, key: str, compute: Callable[[], T]) -> T:
        """The stored value, or else the computed one. A failure is not stored."""
        stored = self.get(key)
        if stored is not None:
            return cast(T, stored)
        value = compute()
        self.set(key, value)
        return value

    def stats(self) -> CacheStats:
        return self._use(lambda store: CacheStats(len(store), store.volume()), CacheStats(0, 0))

    def clear(self) -> None:
        self._use(lambda store: store.clear(), None)

    def close(self) -> None:
        with self._lock:
            if self._store is not None:
                self._store.close()
                self._store = None

    def _use(self, action: Callable[[Any], T], fallback: T) -> T:
        if not self.enabled or self.problem:
            return fallback
        import sqlite3

        import diskcache

        with self._lock:
            for rebuilt in (False, True):
                try:
                    if self._store is None:
                        self._store = _open(self.folder / _STORE, self.size_limit)
                    return action(self._store)
                except diskcache.Timeout:
                    break
                except OSError as error:
                    self.problem = str(error)
                    break
                except (sqlite3.Error, ValueError, TypeError, KeyError) as error:
                    if getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY"):
                        break
                    if rebuilt:
                        self.problem = str(error)
                    else:
                        self._discard()
        return fallback

    def _discard(self) -> None:
        self.close()
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                (self.folder / _STORE / f"cache.db{suffix}").unlink()


def _open(folder: Path, size_limit: int) -> Any:
    import diskcache

    class JsonDisk(diskcache.Disk):  # type: ignore[misc]
        """JSON text inside the database.

        The library's own JSONDisk still unpickles a row that is marked as a pickle, and reads or
        deletes whatever file a row names. This one does neither.
        """

        def store(self, value: str, read: bool, key: object = None) -> tuple[int, int, None, str]:
            return 0, diskcache.core.MODE_RAW, None, value

        def fetch(self, mode: int, filename: object, value: str, read: bool) -> Any:
            if mode != diskcache.core.MODE_RAW:
                raise ValueError("an entry is not JSON")
            return value

        def get(self, key: object, raw: bool) -> object:
            return key

        def remove(self, file_path: str) -> None:
            """Values are never kept in files."""

    # Entries quote requirements, which are confidential.
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return diskcache.Cache(
        str(folder), timeout=_LOCK_WAIT_SECONDS, disk=JsonDisk, size_limit=size_limit
    )
