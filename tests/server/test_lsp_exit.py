"""The last moments of the language server."""

import io

from pygls.io_ import StdoutWriter

from clarifystl.lsp.main import create_server


def test_nothing_is_written_after_exit(caplog):
    protocol, stream = create_server({}).protocol, io.BytesIO()
    protocol.set_writer(StdoutWriter(stream))
    protocol.notify("clarifystl/status", {})
    assert b"clarifystl/status" in stream.getvalue()

    protocol.fm.features["exit"](None)
    stream.close()
    protocol.notify("clarifystl/status", {})
    assert not caplog.records
