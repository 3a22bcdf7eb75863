"""Where we depart from pygls's own handling of the protocol."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

from lsprotocol import types
from pygls.protocol import JsonRPCRequestMessage, LanguageServerProtocol, lsp_method

from clarifystl.lsp.client import declares

_OUR_METHODS = "clarifystl/"
_ON_REQUEST = {
    "code_lens_provider": "text_document.code_lens",
    "inlay_hint_provider": "text_document.inlay_hint",
    "semantic_tokens_provider": "text_document.semantic_tokens",
    "diagnostic_provider": "text_document.diagnostic",
}


class Protocol(LanguageServerProtocol):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._exited = False
        # We keep the texts ourselves. pygls splits lines at form feeds and U+2028, which editors
        # do not, so its copy of such a document drifts with every edit.
        for method in (
            types.TEXT_DOCUMENT_DID_OPEN,
            types.TEXT_DOCUMENT_DID_CHANGE,
            types.TEXT_DOCUMENT_DID_CLOSE,
        ):
            del self.fm.builtin_features[method]

    @property
    def was_shut_down(self) -> bool:
        return self._shutdown

    def stop_sending(self, _: None = None) -> None:
        self._exited = True

    def _send_data(self, data: Any) -> None:
        # Work that is cancelled at exit still reports its end. pygls would answer the failed
        # write with an error message, and that one's failure with another, a thousand deep.
        if not self._exited:
            super()._send_data(data)

    @lsp_method(types.INITIALIZE)
    def lsp_initialize(
        self, params: types.InitializeParams
    ) -> Generator[Any, Any, types.InitializeResult]:
        result = yield from super().lsp_initialize(params)
        for provider, capability in _ON_REQUEST.items():
            if not declares(params.capabilities, capability):
                setattr(result.capabilities, provider, None)
        return result

    def structure_message(self, data: dict[str, Any]) -> Any:
        """Our own requests keep their parameters as plain JSON."""
        if "jsonrpc" in data and "id" in data and str(data.get("method")).startswith(_OUR_METHODS):
            return JsonRPCRequestMessage(
                data["id"], data["method"], data["jsonrpc"], data.get("params")
            )
        return super().structure_message(data)  # type: ignore[no-untyped-call, unused-ignore]

    def notify_json(self, method: str, params: dict[str, Any]) -> None:
        """Converting a thousand typed diagnostics would take longer than finding them."""
        self._send_data({"jsonrpc": self.VERSION, "method": method, "params": params})
