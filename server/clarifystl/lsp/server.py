"""The server's state: the open documents, the settings in force, and the engines."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from clarifystl.common.errors import UserError
from clarifystl.documents import EDITOR_FORMATS, format_for
from clarifystl.loop.session import Session
from clarifystl.lsp import diagnostics
from clarifystl.lsp.checker import Checker
from clarifystl.lsp.client import Client, client_commands, read_options
from clarifystl.lsp.connection import Connection
from clarifystl.lsp.positions import Positions
from clarifystl.lsp.projects import Projects
from clarifystl.lsp.snapshot import OpenDocument, Snapshot
from clarifystl_models.engines import ConfigError, EngineConfig, load_config
from clarifystl_models.glossary import Glossary

# Editors differ in whether they watch files, and none watches above its workspace. So we look.
_SETTINGS_POLL = 1.0  # seconds


def _path_of(uri: str | None) -> Path | None:
    path = to_fs_path(uri) if uri and uri.startswith("file:") else None
    return Path(path) if path else None


class Server(Connection):
    def __init__(self, engine_flags: Mapping[str, object]) -> None:
        super().__init__()
        self.checker = Checker(self, self.report_settings_errors)
        self.session = Session(EngineConfig(engine="builtin"))
        self._engine_flags = engine_flags
        self._engine_settings: tuple[Mapping[str, object], str] | None = None
        self._projects = Projects()
        self._settings_errors: dict[Path, str] = {}
        self._root: Path | None = None

    def initialize(self, params: types.InitializeParams) -> None:
        encoding = self.workspace.position_encoding or "utf-16"
        commands = client_commands(params.initialization_options)
        self.client = Client(params.capabilities, getattr(encoding, "value", encoding), commands)
        self._root = _path_of(self.workspace.root_uri)
        self._configure(params.initialization_options)
        self.in_background(self._watch_settings())

    def change_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        given = params.settings.get("clarifystl") if isinstance(params.settings, dict) else None
        if isinstance(given, dict):
            had_solver = self.options.solver
            self._configure(given)
            if had_solver and not self.options.solver:
                for snapshot in self.snapshots.values():
                    snapshot.document.last_review = None  # or its conflicts would be carried over
            self._check_all_again()

    def close(self) -> None:
        self.session.engines.close()

    def stop_work(self, _: None = None) -> None:
        self.checker.stop()
        for task in list(self._background):
            task.cancel()

    def _configure(self, given: object) -> None:
        self.options, faults = read_options(given)
        if faults:
            self.tell(f"{'; '.join(faults)}. The default is used.")
        chosen = {
            key: value for key, value in self.options.engine.items() if value not in ("", None)
        }
        wanted = {**chosen, **self._engine_flags}
        if (wanted, self.options.editor_model) != self._engine_settings:
            self._engine_settings = wanted, self.options.editor_model
            old, self.session = self.session, self._open_session(wanted)
            self.in_background(asyncio.to_thread(old.engines.close))

    def _open_session(self, settings: Mapping[str, object]) -> Session:
        loop = asyncio.get_running_loop()

        def notify(message: str) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(self.tell, message)

        config = EngineConfig()
        try:
            config = load_config(settings, names=self.options.setting_names)
            if model := self.options.editor_model:
                from clarifystl.lsp.editor_model import EditorChat

                config = replace(config, chat=EditorChat(self.protocol, model, config.llm_timeout))
            session = Session(config, notify=notify)
            session.engine(Glossary())
        except (ConfigError, UserError) as error:
            self.tell(f"{str(error).rstrip('.')}. The built-in reader is used.")
            return Session(replace(config, engine="builtin"), notify=notify)
        return session

    def _set_text(self, document: OpenDocument, version: int, text: str) -> Snapshot:
        snapshot = Snapshot(
            document, version, text, self.client.encoding, self.session, self._projects.settings_for
        )
        self.snapshots[document.uri] = snapshot
        return snapshot

    def _root_of(self, folder: Path | None) -> Path | None:
        roots = [self._root, *(_path_of(each.uri) for each in self.workspace.folders.values())]
        holding = [root for root in roots if root and folder and folder.is_relative_to(root)]
        return max(holding, key=lambda root: len(root.parts), default=None)

    def did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        path = _path_of(item.uri)
        language = getattr(item.language_id, "value", item.language_id)
        format = format_for(path or item.uri, language)
        if format is not None and format in EDITOR_FORMATS and not item.uri.endswith(".toml"):
            folder = path.parent if path else self._root
            document = OpenDocument(item.uri, format, path, folder, self._root_of(folder))
            self.checker.check(self._set_text(document, item.version, item.text))

    def did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        old = self.snapshots.get(params.text_document.uri)
        if old is None:
            return
        text = old.text
        for change in params.content_changes:
            positions = old.positions if text is old.text else Positions(text, self.client.encoding)
            text = positions.changed(change)
        snapshot = self._set_text(old.document, params.text_document.version, text)
        self.checker.check(snapshot, typing=True)

    async def did_save(self, params: types.DidSaveTextDocumentParams) -> None:
        if snapshot := self.snapshots.get(params.text_document.uri):
            if self.session.engines.config.has_llm:
                self.checker.check(snapshot, saved=True)
        else:
            await self.refresh_settings(reread=True)

    def did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        if self.snapshots.pop(params.text_document.uri, None):
            self.checker.forget(params.text_document.uri)

    async def files_changed(self, _: types.DidChangeWatchedFilesParams) -> None:
        await self.refresh_settings(reread=True)

    def check_again(self, uri: str) -> None:
        if old := self.snapshots.get(uri):
            self.checker.check(self._set_text(old.document, old.version, old.text), again=True)

    def _check_all_again(self) -> None:
        for uri in list(self.snapshots):
            self.check_again(uri)

    async def refresh_settings(self, *, reread: bool = False) -> None:
        folders = {s.document.folder for s in self.snapshots.values() if s.document.folder}
        if await asyncio.to_thread(self._projects.refresh, folders, reread=reread):
            self._check_all_again()
        self.report_settings_errors()

    async def _watch_settings(self) -> None:
        while True:
            await asyncio.sleep(_SETTINGS_POLL)
            await self.refresh_settings()

    def report_settings_errors(self) -> None:
        errors, told = self._projects.errors, self._settings_errors
        self._settings_errors = {file: str(error) for file, error in errors.items()}
        for file in told.keys() - errors.keys():
            self.checker.push(file.as_uri(), [])
        for file, error in errors.items():
            if told.get(file) != str(error):
                self.checker.push(file.as_uri(), [diagnostics.of_settings(error)])
                self.tell(f"{error} (the last good settings stay in use)", types.MessageType.Error)
