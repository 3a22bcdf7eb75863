"""The command line: its frame, a module for each command, and the dialogue in a terminal."""

from clarifystl.cli.frame import main

__all__ = ["main"]
