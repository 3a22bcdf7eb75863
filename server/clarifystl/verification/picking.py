"""What a person can settle by a pick: a signal's channel, the time column, its unit, a database."""

from __future__ import annotations

import os
from pathlib import Path

from clarifystl import quantities
from clarifystl.logs import Choice
from clarifystl.loop.review import Review
from clarifystl.settings import FILE_NAME
from clarifystl.verification.matching import best_first
from clarifystl.verification.outcomes import Report


def open_choices(report: Report, review: Review) -> list[Choice]:
    """How to read the logs comes first, since it can change the rest."""
    outcomes = report.of(review)
    runs = outcomes[0].runs if outcomes else ()
    usual = review.settings.logs
    choices = {run.choice[:2]: run.choice for run in runs if run.choice}
    # A second pick would replace the one that other logs need.
    found = [c for c in choices.values() if c.setting == "dbc" or not getattr(usual, c.setting)]
    unbound: dict[str, tuple[str | None, dict[str, str | None]]] = {}
    for outcome in outcomes:
        for run, judged in zip(outcome.runs, outcome.judged, strict=True):
            for name in judged.unbound:
                if name not in unbound:
                    variable = quantities.variables(outcome.reviewed, review.glossary).get(name)
                    unbound[name] = (variable.unit if variable else None, {})
                unbound[name][1].update(run.channels)
    for name, (unit, channels) in unbound.items():
        question = f"Which channel is {name}{f' ({unit})' if unit else ''}?"
        found.append(Choice("channel", question, tuple(best_first(name, unit, channels)), name))
    return found


def save_pick(review: Review, folder: Path, setting: str, value: str, signal: str = "") -> Path:
    """In the settings file, which is made in `folder` if the project has none yet."""
    from clarifystl.settings.writing import rewrite_settings, with_log_setting

    file = review.settings.path or Path(os.path.abspath(folder), FILE_NAME)
    if setting == "dbc":
        try:
            value = Path(os.path.relpath(value, file.parent)).as_posix()
        except ValueError:  # on another drive
            value = os.path.abspath(value)
    rewrite_settings(file, lambda source: with_log_setting(source, file, setting, value, signal))
    return file
