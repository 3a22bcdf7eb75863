"""The settings of the open documents, kept fresh. A bad file leaves the last good one in use."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from clarifystl.settings import DEFAULTS, Settings, SettingsError, load_settings, settings_file_for


class _Loaded(NamedTuple):
    stamp: object
    settings: Settings
    error: SettingsError | None


def _stamp(file: Path) -> object:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


class Projects:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._file_of: dict[Path, Path | None] = {}
        self._loaded: dict[Path, _Loaded] = {}

    @property
    def errors(self) -> dict[Path, SettingsError]:
        return {file: loaded.error for file, loaded in self._loaded.copy().items() if loaded.error}

    def settings_for(self, folder: Path | None) -> Settings:
        if folder is None:
            return DEFAULTS
        with self._lock:
            if folder not in self._file_of:
                self._file_of[folder] = settings_file_for(folder)
            file = self._file_of[folder]
            if file and file not in self._loaded:
                self._load(file)
            return self._loaded[file].settings if file else DEFAULTS

    def refresh(self, folders: Iterable[Path], *, reread: bool = False) -> bool:
        """Looks at the disk again. Tells whether any of these folders' settings changed."""
        with self._lock:
            before = self._in_force()
            self._file_of = {f: settings_file_for(f) for f in folders if f in self._file_of}
            files = set(filter(None, self._file_of.values()))
            self._loaded = {file: self._loaded[file] for file in files if file in self._loaded}
            for file in files:
                if reread or file not in self._loaded or self._loaded[file].stamp != _stamp(file):
                    self._load(file)
            return any(before[folder] != now for folder, now in self._in_force().items())

    def _in_force(self) -> dict[Path, Settings]:
        return {
            folder: self._loaded[file].settings if file else DEFAULTS
            for folder, file in self._file_of.items()
        }

    def _load(self, file: Path) -> None:
        stamp = _stamp(file)
        try:
            self._loaded[file] = _Loaded(stamp, load_settings(file), None)
        except SettingsError as error:
            last_good = self._loaded[file].settings if file in self._loaded else Settings(file)
            self._loaded[file] = _Loaded(stamp, last_good, error)
