"""One module for each command, with `HELP`, `add_arguments(parser)` and `run(arguments) -> int`.

A module may set `FORMATS`, the values of its `--format` (the first is the default).
"""
