"""The settings, once they are read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from clarifystl.common.codes import CODES, Severity
from clarifystl.common.errors import UserError
from clarifystl_models.glossary import Glossary

FILE_NAME = "clarifystl.toml"
PYPROJECT = "pyproject.toml"


def table_prefix(path: Path) -> tuple[str, ...]:
    """The table of the file that holds our settings."""
    return ("tool", "clarifystl") if path.name == PYPROJECT else ()


class SettingsError(UserError):
    """A bad settings file. `line` counts from 1, and `reason` names the key."""

    def __init__(self, path: Path, line: int, reason: str) -> None:
        super().__init__(f"{path}:{line}: {reason}")
        self.path = path
        self.line = line
        self.reason = reason


@dataclass(frozen=True, slots=True)
class LogSettings:
    """How the project's logs are read. It declares no signal, so it changes no formula."""

    time: str | None = None
    time_unit: str | None = None
    dbc: tuple[Path, ...] = ()
    channels: tuple[tuple[str, tuple[str, ...]], ...] = ()  # for a signal, in order of preference
    units: tuple[tuple[str, str], ...] = ()  # of a signal's channel, where the log gives none

    @property
    def bound(self) -> set[str]:
        return {name for name, _ in self.channels}


@dataclass(frozen=True, slots=True)
class Settings:
    path: Path | None = None
    glossary: Glossary = field(default_factory=Glossary)
    severities: Mapping[str, Severity | None] = field(default_factory=dict)  # None turns it off
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    keep_source: bool = False  # answers go to an interpretation
    logs: LogSettings = field(default_factory=LogSettings)

    def severity_of(self, code: str) -> Severity | None:
        return self.severities.get(code, CODES[code].severity if code in CODES else "warning")


DEFAULTS = Settings()
