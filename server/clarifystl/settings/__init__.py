"""A project's settings and glossary: `clarifystl.toml`, or `[tool.clarifystl]`."""

from clarifystl.settings.files import find_settings, load_settings, settings_file_for
from clarifystl.settings.model import DEFAULTS, FILE_NAME, Settings, SettingsError

__all__ = [
    "DEFAULTS",
    "FILE_NAME",
    "Settings",
    "SettingsError",
    "find_settings",
    "load_settings",
    "settings_file_for",
]
