"""What the client can do, and what its user has chosen."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lsprotocol import types

ASK, WAIVE, SHOW_PANEL = "clarifystl.ask", "clarifystl.waive", "clarifystl.showPanel"
INSTALL_EXTRA = "clarifystl.installExtra"
APPROVE, SHOW_FORM = "clarifystl.approve", "clarifystl.showForm"
_LONGEST_DEBOUNCE_MS = 10_000


def _capability(capabilities: types.ClientCapabilities, path: str) -> Any:
    value: Any = capabilities
    for name in path.split("."):
        value = getattr(value, name, None)
    return value


def declares(capabilities: types.ClientCapabilities, path: str) -> bool:
    return _capability(capabilities, path) not in (None, False)


@dataclass(frozen=True)
class Client:
    capabilities: types.ClientCapabilities = field(default_factory=types.ClientCapabilities)
    encoding: str = "utf-16"
    commands: frozenset[str] = frozenset()  # that the client itself carries out

    def can(self, path: str) -> bool:
        return declares(self.capabilities, path)

    def lists(self, path: str, item: object) -> bool:
        return item in (_capability(self.capabilities, path) or ())


@dataclass(frozen=True)
class Options:
    engine: Mapping[str, object] = field(default_factory=dict)
    solver: bool = True
    code_lens: bool = True
    inlay_hints: bool = True
    editor_model: str = ""  # that the client calls for us
    setting_names: Mapping[str, str] = field(
        default_factory=dict
    )  # of engine settings, for messages
    approver: str = ""  # the name that an approval gets, where the client cannot ask for one
    debounce: float = 0.15  # seconds


def read_options(given: object) -> tuple[Options, list[str]]:
    """The options, with the default in place of each bad one, and what was wrong."""
    if not given:  # Lua sends an empty table as []
        return Options(), []
    if not isinstance(given, dict):
        return Options(), ["the settings must be an object"]
    values: dict[str, Any] = {}
    faults = []
    switches = {"solver": "solver", "codeLens": "code_lens", "inlayHints": "inlay_hints"}
    names = {"approver": "approver", "editorModel": "editor_model"}
    for key, value in given.items():
        if value is None or value == [] or key == "clientCommands":
            continue
        if key in switches and isinstance(value, bool):
            values[switches[key]] = value
        elif key in switches:
            faults.append(f"{key} must be true or false")
        elif key == "engine" and isinstance(value, dict | str):
            values["engine"] = value if isinstance(value, dict) else {"engine": value}
        elif key == "engine":
            faults.append("engine must be a name, or an object of engine settings")
        elif key in names and isinstance(value, str):
            values[names[key]] = value.strip()
        elif key in names:
            faults.append(f"{key} must be a name")
        elif key == "settingNames" and isinstance(value, dict):
            values["setting_names"] = {name: str(label) for name, label in value.items()}
        elif key != "debounceMs":
            faults.append(f"{key} is not a setting")
        elif type(value) in (int, float) and 0 <= value <= _LONGEST_DEBOUNCE_MS:
            values["debounce"] = value / 1000
        else:
            faults.append(f"debounceMs must be a number from 0 to {_LONGEST_DEBOUNCE_MS}")
    return Options(**values), faults


def client_commands(given: object) -> frozenset[str]:
    commands = given.get("clientCommands") if isinstance(given, dict) else None
    return frozenset(map(str, commands)) if isinstance(commands, list) else frozenset()
