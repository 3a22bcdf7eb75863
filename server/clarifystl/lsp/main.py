"""Says which function serves which method, and runs the server on stdio."""

from __future__ import annotations

import asyncio
import gc
import logging
import sys
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from clarifystl.common import streams
from clarifystl.common.errors import UserError
from clarifystl.lsp import (
    accepting,
    actions,
    decorations,
    hover,
    importing,
    navigation,
    requests,
    steps,
    tools,
)
from clarifystl.lsp.context import CHANGED, Context, Json, parameter
from clarifystl.lsp.server import Server

T = TypeVar("T")
_Handler = Callable[[Context, Any], object]

_REQUEST_FAILED = types.LSPErrorCodes.RequestFailed.value
_NEEDS_EXTRA = 1  # the client has been told, and offers to install it
_SWITCH_INTERVAL = 0.001  # seconds; a reading thread must not hold up the event loop for long
_ALLOCATIONS_PER_COLLECTION = 20_000

_FEATURES: list[tuple[str, _Handler, object]] = [
    (types.TEXT_DOCUMENT_HOVER, hover.hover, None),
    (
        types.TEXT_DOCUMENT_CODE_ACTION,
        actions.code_actions,
        types.CodeActionOptions(code_action_kinds=actions.KINDS, resolve_provider=True),
    ),
    (types.TEXT_DOCUMENT_COMPLETION, navigation.completions, None),
    (types.TEXT_DOCUMENT_DEFINITION, navigation.definition, None),
    (types.TEXT_DOCUMENT_DOCUMENT_SYMBOL, navigation.symbols, None),
    (types.TEXT_DOCUMENT_CODE_LENS, decorations.code_lenses, None),
    (types.TEXT_DOCUMENT_INLAY_HINT, decorations.inlay_hints, None),
    (types.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, decorations.semantic_tokens, decorations.LEGEND),
]
_REQUESTS: dict[str, _Handler] = {
    "questions": requests.questions,
    "question": requests.question,
    "answer": requests.answer,
    "waive": requests.waive,
    "undefine": requests.undefine,
    "accept": accepting.accept,
    "dismiss": accepting.dismiss,
    "form": accepting.form,
    "approve": accepting.approve,
    "insert": requests.insert,
    "explain": requests.explain,
    "export": tools.export,
    "verify": tools.verify,
    "bind": tools.bind,
    "report": tools.report,
}


async def _named_work(
    server: Server,
    params: object,
    handler: Callable[[Context, Json], T],
    *,
    allow_llm: bool = False,
) -> T:
    """Work on the document that the parameters name. A user's error becomes the response."""
    try:
        given = params if isinstance(params, dict) else {}
        snapshot = server.snapshots.get(parameter(given, "uri", str))
        if snapshot is None:
            raise UserError("This is not an open requirements document.")
        return await server.work(snapshot, lambda c: handler(c, given), allow_llm=allow_llm)
    except UserError as error:
        code = _NEEDS_EXTRA if server.offer_extra(str(error)) else _REQUEST_FAILED
        raise JsonRpcException(str(error), code) from None


def _feature(server: Server, handler: _Handler) -> Callable[[Any], Awaitable[object]]:
    async def serve_feature(params: Any) -> object:
        snapshot = server.snapshots.get(params.text_document.uri)
        try:
            return snapshot and await server.work(snapshot, lambda c: handler(c, params))
        except UserError:
            return None  # the document's diagnostic says why it cannot be read

    return serve_feature


def _request(server: Server, handler: _Handler) -> Callable[[Any], Awaitable[object]]:
    async def serve_request(params: Any) -> object:
        try:
            result = await _named_work(server, params, handler)
        finally:
            if handler is tools.verify and isinstance(params, dict):
                server.check_again(str(params.get("uri")))
        if handler is tools.bind:
            await server.refresh_settings(reread=True)
        elif handler is requests.undefine or (handler is requests.answer and params.get("define")):
            await server.refresh_settings()
        return result

    return serve_request


async def _confirmed(server: Server, question: str) -> bool:
    yes = types.MessageActionItem(title="Rewrite")
    reply = await server.window_show_message_request_async(
        types.ShowMessageRequestParams(
            type=types.MessageType.Info, message=question.replace("](", "] ("), actions=[yes]
        )
    )
    return reply == yes


def _register_steps(server: Server) -> None:
    @server.feature(types.CODE_ACTION_RESOLVE)
    async def resolve(action: types.CodeAction) -> types.CodeAction:
        if action.data is None:
            return action
        return await _named_work(server, action.data, lambda c, _: actions.resolve(c, action))

    def carry_out(context: Context, named: Json) -> tuple[steps.Outcome, types.WorkspaceEdit]:
        outcome = steps.carry_out(context, named)
        return outcome, context.workspace_edit(outcome.edits)

    @server.command(steps.APPLY)
    async def apply(*arguments: Any) -> None:
        named: Any = arguments[0] if arguments else None
        outcome, edit = await _named_work(server, named, carry_out, allow_llm=True)
        if outcome.confirm and not await _confirmed(server, outcome.message):
            return
        if outcome.message and not outcome.confirm:
            server.tell(outcome.message, types.MessageType.Info)
        if outcome.recheck:
            await server.refresh_settings()
            server.check_again(named["uri"])
        if outcome.edits and server.client.can("workspace.apply_edit"):
            # Not every client checks an edit's version, and a model may have taken a while.
            current = server.snapshots.get(named["uri"])
            if current is None or current.version != named["version"]:
                raise JsonRpcException(CHANGED, _REQUEST_FAILED)
            await server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit=edit))


def _register_import(server: Server) -> None:
    @server.feature("clarifystl/import")
    async def import_source(params: Any) -> Json:
        given = params if isinstance(params, dict) else {}
        try:
            return await asyncio.to_thread(importing.import_source, server.session, given)
        except UserError as error:
            raise JsonRpcException(str(error), _REQUEST_FAILED) from None


def create_server(engine_flags: Mapping[str, object]) -> Server:
    server = Server(engine_flags)
    lifecycle: dict[str, Callable[..., object]] = {
        types.INITIALIZE: server.initialize,
        types.SHUTDOWN: server.stop_work,
        types.EXIT: server.protocol.stop_sending,
        types.WORKSPACE_DID_CHANGE_CONFIGURATION: server.change_configuration,
        types.WORKSPACE_DID_CHANGE_WATCHED_FILES: server.files_changed,
        types.TEXT_DOCUMENT_DID_OPEN: server.did_open,
        types.TEXT_DOCUMENT_DID_CHANGE: server.did_change,
        types.TEXT_DOCUMENT_DID_SAVE: server.did_save,
        types.TEXT_DOCUMENT_DID_CLOSE: server.did_close,
        types.TEXT_DOCUMENT_DIAGNOSTIC: server.checker.pull,
    }
    for method, function in lifecycle.items():
        # pygls sets attributes on a handler, which a bound method does not allow.
        server.feature(method)(partial(function))
    for method, handler, options in _FEATURES:
        server.feature(method, options)(_feature(server, handler))
    for name, handler in _REQUESTS.items():
        server.feature(f"clarifystl/{name}")(_request(server, handler))
    _register_steps(server)
    _register_import(server)
    return server


def serve(engine_flags: Mapping[str, object]) -> int:
    logging.basicConfig(stream=sys.stderr, format="%(levelname)s %(name)s: %(message)s")
    # Each error of a user's would be logged with a traceback, as if it were a crash.
    logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_worth_logging)
    sys.setswitchinterval(_SWITCH_INTERVAL)
    stdin, stdout = streams.take_for_protocol()
    server = create_server(engine_flags)
    # Each keystroke makes thousands of objects, and a full collection would double its time.
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    gc.enable()
    try:
        server.start_io(stdin, stdout)
    finally:
        server.close()
    return 0 if server.protocol.was_shut_down else 1


def _is_worth_logging(record: logging.LogRecord) -> bool:
    error = record.exc_info[1] if record.exc_info else None
    expected = isinstance(error, JsonRpcException) and error.code in (_REQUEST_FAILED, _NEEDS_EXTRA)
    return not expected and not str(record.msg).startswith("Cancel notification for unknown")
