"""Offers the picks in a terminal."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from clarifystl.common import streams
from clarifystl.logs import Choice
from clarifystl.output.as_text import printable
from clarifystl.verification.outcomes import Report
from clarifystl.verification.picking import open_choices, save_pick

_SHOWN = 9


def _say(text: str, end: str = "\n") -> None:
    print(printable(text), end=end, file=sys.stderr, flush=True)


def ask(choice: Choice) -> str | None:
    """Enter alone picks nothing, so that no channel is bound by a habit of pressing it."""
    options = choice.options
    _say(choice.question)
    while True:
        for n, option in enumerate(options[:_SHOWN], 1):
            _say(f"  {n}  {option}")
        how = "A number, part of a name to search for" if options else "Its path"
        more = f"({len(options) - _SHOWN} more) " if options[_SHOWN:] else ""
        _say(f"{more}{how}, or Enter to leave it: ", end="")
        if not (typed := streams.read_line().strip()):
            return None
        if choice.setting == "dbc" and os.path.isfile(path := os.path.expanduser(typed)):
            return path
        if typed.isdecimal() and 0 < int(typed) <= min(len(options), _SHOWN):
            return options[int(typed) - 1]
        if typed in choice.options:
            return typed
        found = tuple(option for option in choice.options if typed.casefold() in option.casefold())
        if not found:
            _say(f"There is no “{typed}”.")
        options = found or options


def offer_picks(report: Report, asked: set[object]) -> bool:
    """Tells whether one was saved. Each question is asked once, and added to `asked`."""
    for review in report.reviews:
        saved = False
        for choice in open_choices(report, review):
            if (question := (review.settings.path, choice.question)) in asked:
                continue
            asked.add(question)
            if value := ask(choice):
                folder = Path(review.path).parent
                file = save_pick(review, folder, choice.setting, value, choice.signal)
                _say(f"Saved in {file}.")
                saved = True
        if saved:
            return True
    return False
