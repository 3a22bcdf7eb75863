"""What a person can settle by a pick: a signal's channel, the time column, its unit, a database."""

from __future__ import annotations

from pathlib import Path

from clarifystl.logs import Choice
from clarifystl.logs.headers import key
from clarifystl.loop.definitions import file_for
from clarifystl.loop.review import Review
from clarifystl.loop.variables import variables_of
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
                    variable = variables_of(outcome.dossier, review.glossary).get(name)
                    unbound[name] = (variable.unit if variable else None, {})
                unbound[name][1].update(run.channels)
    for name, (unit, channels) in unbound.items():
        question = f"Which channel is {name}{f' ({unit})' if unit else ''}?"
        found.append(Choice("channel", question, tuple(best_first(name, unit, channels)), name))
    return found


def save_pick(review: Review, folder: Path, setting: str, value: str, signal: str = "") -> Path:
    """In the settings file, which is made in `folder` if the project has none yet."""
    from clarifystl.settings import writing

    file = file_for(review, folder)
    value = writing.relative_to_settings(value, file) if setting == "dbc" else value

    def change(source: str) -> str:
        source = writing.with_log_setting(source, file, setting, value, signal)
        entry = _declaration(review, signal) if setting == "channel" else None
        return writing.with_signals(source, file, [(signal, entry, "")]) if entry else source

    writing.rewrite_settings(file, change)
    return file


def _declaration(review: Review, signal: str) -> dict[str, object] | None:
    """A name that has a channel is no longer an unknown signal. But the first declaration
    would make every other name one."""
    declared = review.glossary.signals
    if not declared or key(signal) in (key(w) for s in declared for w in (s.name, *s.aliases)):
        return None
    uses = [use for r in review.requirements for use in r.analysis.signals if use.name == signal]
    if values := sorted({value for use in uses for value in use.values}):
        return {"values": values}
    return {"type": uses[0].kind} if uses and uses[0].kind in ("boolean", "number") else None
