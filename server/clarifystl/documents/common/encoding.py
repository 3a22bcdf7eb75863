"""Decodes a file as its editor saved it, so that it can be written back byte for byte."""

from __future__ import annotations

import codecs
import re
from typing import NamedTuple

from clarifystl.documents.model import DocumentError

# UTF-32 comes first, because its little-endian mark begins with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_UTF8_SEQUENCE = re.compile(rb"[\xc2\xc3\xce][\x80-\xbf]|\xe2[\x80-\xbf]{2}")
_SAMPLE_BYTES = 4096


class NotTextError(DocumentError):
    """The file holds a NUL."""


class Encoding(NamedTuple):
    name: str
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        try:
            return self.mark + text.encode(self.name)
        except UnicodeEncodeError as error:
            raise DocumentError(
                f"its encoding, {self.name}, cannot hold {text[error.start]!r}; "
                "save it as UTF-8 and try again"
            ) from None


def decode(data: bytes) -> tuple[str, Encoding]:
    encoding = _declared(data)
    body = data[len(encoding.mark) :]
    try:
        text = body.decode(encoding.name)
    except UnicodeDecodeError as error:
        line = body.count(b"\n", 0, error.start) + 1
        # Taking damaged UTF-8 for Windows-1252 would turn every "°C" into "Â°C".
        if encoding != Encoding("utf-8") or _UTF8_SEQUENCE.search(body):
            _refuse_binary(b"\0" in body and encoding.name == "utf-8")
            raise DocumentError(
                f"line {line} is not valid {encoding.name}; save the file again as UTF-8"
            ) from None
        _refuse_binary(b"\0" in body)
        encoding = Encoding("windows-1252")
        try:
            text = body.decode(encoding.name)
        except UnicodeDecodeError:
            raise DocumentError(
                "its encoding is none of UTF-8, UTF-16 and Windows-1252; save it as UTF-8"
            ) from None
    _refuse_binary("\0" in text)
    return text, encoding


def _declared(data: bytes) -> Encoding:
    for mark, name in _MARKS:
        if data.startswith(mark):
            return Encoding(name, mark)
    sample = data[:_SAMPLE_BYTES]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 4 > 4 * min(even, odd):
        return Encoding("utf-16-le" if odd > even else "utf-16-be")
    return Encoding("utf-8")


def _refuse_binary(is_binary: bool) -> None:
    if is_binary:
        raise NotTextError("not a text file; export it as .docx, .xlsx, PDF or ReqIF")
