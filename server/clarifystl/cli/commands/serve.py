"""`clarifystl serve`: the language server, over stdio."""

from __future__ import annotations

import argparse
import gc

from clarifystl_models.engines import add_engine_arguments
from clarifystl_models.engines.config import ENGINE_FLAGS

HELP = "Run the language server on stdin and stdout"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Many clients add these two without being asked.
    parser.add_argument("--stdio", action="store_true", help="the default, and only, transport")
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)
    add_engine_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    gc.disable()  # until the server runs: loading it makes many objects, and no garbage
    from clarifystl.lsp.main import serve

    flags = {key: getattr(arguments, key) for key in ENGINE_FLAGS}
    flags["cache"] = False if arguments.no_cache else None
    return serve({key: value for key, value in flags.items() if value is not None})
