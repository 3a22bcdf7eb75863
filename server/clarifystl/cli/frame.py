"""The frame of the command line: finds the command, runs it, and turns errors into exit codes."""

from __future__ import annotations

import argparse
import glob
import importlib
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from clarifystl.cli import commands
from clarifystl.common import streams
from clarifystl.common.errors import UserError

_DESCRIPTION = "Turns English requirements into Signal Temporal Logic, and asks where it cannot."
_EPILOG = "Exit status: 0 nothing to report, 1 findings or a failed requirement, 2 an error."
_ERROR, _INTERRUPTED = 2, 130


def _command_names() -> list[str]:
    files = (name for folder in commands.__path__ for name in os.listdir(folder))
    return sorted(name[:-3] for name in files if name.endswith(".py") and name[0].isalpha())


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="clarifystl", description=_DESCRIPTION, epilog=_EPILOG)
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND")
    names = _command_names()
    # Start-up time matters, so the other commands are imported only to list them.
    if argv and argv[0] in names:
        names = [argv[0]]
    elif list(argv) == ["--version"]:
        names = []
    for name in names:
        module = importlib.import_module(f"{commands.__name__}.{name}")
        command = subparsers.add_parser(name, help=module.HELP, description=module.HELP)
        formats = getattr(module, "FORMATS", ("text", "json"))
        module.add_arguments(command)
        command.add_argument(
            "--format", choices=formats, default=formats[0], help="default: %(default)s"
        )
        command.set_defaults(run=module.run)
    return parser


def _expanded(paths: Sequence[Path]) -> Iterator[Path]:
    """The shells of Windows hand `*.md` over as it is."""
    for path in paths:
        if os.path.lexists(path) or not any(mark in str(path) for mark in "*?"):
            yield path
        elif matches := sorted(glob.glob(str(path).replace("[", "[[]"), recursive=True)):
            yield from map(Path, matches)
        else:
            raise UserError(f"{path}: no file matches this pattern")


def _run(argv: Sequence[str]) -> int:
    parser = _parser(argv)
    arguments = parser.parse_args(argv)
    if arguments.version:
        from importlib.metadata import version

        print("clarifystl", version("clarifystl"))
        return 0
    if arguments.command is None:
        parser.print_help(sys.stderr)
        return _ERROR
    if getattr(arguments, "paths", None):
        arguments.paths = list(_expanded(arguments.paths))
    status: int = arguments.run(arguments)
    sys.stdout.flush()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    streams.prepare_output()
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except UserError as error:
        print(f"clarifystl: {error}", file=sys.stderr)
    except OSError as error:
        if streams.is_broken_pipe(error):
            streams.discard_output()  # or Python's own flush would fail again
        else:
            place = f"{error.filename}: " if error.filename else ""
            print(f"clarifystl: {place}{error.strerror or error}", file=sys.stderr)
    except ImportError as error:
        print(f"clarifystl: the installation is broken: {error}", file=sys.stderr)
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception:
        # Python's own exit status would be 1, which a CI job would take for findings.
        import traceback

        traceback.print_exc()
        print("clarifystl: internal error; the lines above say where", file=sys.stderr)
    return _ERROR
