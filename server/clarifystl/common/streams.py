"""Standard input and output, made to behave alike on every system."""

from __future__ import annotations

import errno
import io
import os
import sys
from contextlib import suppress
from functools import cache
from typing import BinaryIO

from clarifystl.common.errors import UserError

_VIRTUAL_TERMINAL_PROCESSING = 0x4  # a flag of SetConsoleMode


def prepare_output() -> None:
    """No `≥` or emoji is fatal, and on Windows a pipe or a file gets UTF-8, not the code page."""
    utf8 = sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if utf8 else None, errors="backslashreplace")


def as_printed(text: str) -> str:
    """With the escapes that stand for what the output's encoding lacks."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def shows_colour() -> bool:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return not plain and sys.stdout.isatty() and _takes_escape_codes()


@cache
def _takes_escape_codes() -> bool:
    """The classic Windows console prints them as text, unless it is asked not to."""
    if sys.platform == "win32":
        import ctypes
        import msvcrt
        from ctypes import wintypes

        kernel, mode = ctypes.windll.kernel32, wintypes.DWORD()
        console = wintypes.HANDLE(msvcrt.get_osfhandle(1))
        return bool(
            kernel.GetConsoleMode(console, ctypes.byref(mode))
            and kernel.SetConsoleMode(console, mode.value | _VIRTUAL_TERMINAL_PROCESSING)
        )
    return True


def read_line() -> str:
    """A line of input, or "" at its end. UTF-8 comes first, and then the system's encoding."""
    stdin = sys.stdin
    if not isinstance(stdin, io.TextIOWrapper) or os.environ.get("PYTHONIOENCODING"):
        return stdin.readline()
    data: bytes = stdin.buffer.readline()
    if b"\0" not in data:  # UTF-16, which a code page would take for other letters
        for encoding in ("utf-8-sig", stdin.encoding):
            with suppress(UnicodeDecodeError):
                return data.decode(encoding)
    raise UserError("an answer on standard input is not UTF-8 text")


def is_broken_pipe(error: OSError) -> bool:
    """Whether the reader of a pipe has left (`| head`). Windows calls that an invalid argument."""
    if sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None:
        try:
            os.write(sys.stdout.fileno(), b"\n")
        except OSError:
            return True
    return isinstance(error, BrokenPipeError)


def discard_output() -> None:
    _point_at_nothing(sys.stdout.fileno(), os.O_WRONLY)


def take_for_protocol() -> tuple[BinaryIO, BinaryIO]:
    """Input and output for a protocol alone: no library and no child process can reach them.

    What a library prints would land between two messages. And on Windows, loading NumPy or starting
    a process touches descriptor 0, and hangs for as long as another thread is reading from it.
    """
    stdin, stdout = sys.stdin.fileno(), sys.stdout.fileno()
    streams = os.fdopen(os.dup(stdin), "rb"), os.fdopen(os.dup(stdout), "wb")
    _point_at_nothing(stdin, os.O_RDONLY)
    os.dup2(sys.stderr.fileno(), stdout)
    return streams


def _point_at_nothing(descriptor: int, flags: int) -> None:
    nothing = os.open(os.devnull, flags)
    os.dup2(nothing, descriptor)
    os.close(nothing)
