"""`clarifystl mcp`: tools for a user's own assistant, over stdio."""

from __future__ import annotations

import argparse
from dataclasses import replace
from importlib.util import find_spec

from clarifystl.common.errors import UserError
from clarifystl_models.engines import ConfigError, load_config

HELP = "Serve an assistant over the Model Context Protocol, inside the current folder"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--installed", action="store_true", help="only test that it can run, and exit"
    )


def run(arguments: argparse.Namespace) -> int:
    if find_spec("mcp") is None:
        raise UserError('this needs the mcp extra: pip install ".[mcp]" in a checkout')
    if not arguments.installed:
        from clarifystl.assistant.server import serve

        try:
            serve(replace(load_config(), engine="builtin"))
        except ConfigError as error:
            raise UserError(str(error)) from error
    return 0
