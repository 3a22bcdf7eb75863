"""A report as one page that needs no script, no font and no network, and that prints well."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from html import escape
from pathlib import Path

from clarifystl.loop import meaning
from clarifystl.loop.diagnostics import asked
from clarifystl.output.as_text import plural, printable
from clarifystl.verification import as_text
from clarifystl.verification.checks import formula_to_judge
from clarifystl.verification.evidence_pack import Drawn, Example, Pack
from clarifystl.verification.outcomes import Outcome, Report

_MARKS = {"pass": "✓", "fail": "✗", "inconclusive": "?", "not-triggered": "○", "skipped": "–"}
_RUNS_ACROSS = 50  # as many as fit on a sheet of paper
_DOCUMENTS_NAMED = 3

_Numbered = tuple[int, Outcome]


def page(report: Report, pack: Pack) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"<title>{_ascii(_safe(_title(report)))}</title>\n</head>\n"
        f"<body>\n{fragment(report, pack)}\n</body>\n</html>\n"
    )


def fragment(report: Report, pack: Pack) -> str:
    """What a notebook shows."""
    return _ascii("\n".join(_body(report, pack)))


def _safe(text: str) -> str:
    return escape("\n".join(map(printable, text.split("\n"))))


def _ascii(markup: str) -> str:
    """So that no console's code page can spoil it."""
    return markup.encode("ascii", "xmlcharrefreplace").decode()


def _title(report: Report) -> str:
    names = [review.path or "Requirements" for review in report.reviews if review.requirements]
    documents = (
        ", ".join(names) if 0 < len(names) <= _DOCUMENTS_NAMED else plural(len(names), "document")
    )
    if not report.runs:
        return documents
    runs = report.runs[0].trace if len(report.runs) == 1 else plural(len(report.runs), "run")
    return f"{documents} against {runs}"


def _badge(outcome: Outcome) -> str:
    kind = "proposed" if outcome.is_proposal and outcome.verdict == "pass" else outcome.verdict
    return f'<span class="verdict {kind}">{as_text.verdict_of(outcome)}</span>'


def _link(index: int, outcome: Outcome) -> str:
    return f'<a href="#r{index}">{_safe(outcome.dossier.label)}</a>'


def _body(report: Report, pack: Pack) -> Iterator[str]:
    style = Path(__file__).with_name("report.css").read_text("utf-8")
    numbered = list(enumerate(report.outcomes))
    unchecked = [(n, o) for n, o in numbered if o.is_unchecked and report.runs]
    untriggered = _listed((n, o) for n, o in unchecked if o.is_untriggered)
    parts = {
        "Failures": _listed((n, o) for n, o in numbered if o.verdict == "fail"),
        "Triggered by no run": untriggered or ["<p>None.</p>"] * bool(report.runs),
        "Not decided for another reason": _listed(
            (n, o) for n, o in unchecked if not o.is_untriggered
        ),
        "Requirements by runs": list(_matrix(report, numbered)),
        "Runs": list(_runs(report)),
        "Requirements": [line for each in numbered for line in _card(report, pack, *each)],
        "Inputs": list(_inputs(pack)),
    }
    shown = [(title, lines) for title, lines in parts.items() if lines]
    yield f'<div class="stl-report"><style>\n{style}</style>'
    yield f"<h1>{_safe(_title(report))}</h1>"
    yield f'<p class="quiet">ClarifySTL {pack.version}, {pack.date}</p>'
    if report.runs:
        yield f"<p><strong>{_safe(as_text.summary(report))}</strong></p>"
    yield f"<p>{_standing(report)}</p>"
    yield from (f'<p class="warning">{_safe(error)}</p>' for error in report.errors)
    links = (f'<a href="#part{n}">{title}</a>' for n, (title, _) in enumerate(shown))
    yield f"<nav>{''.join(links)}</nav>"
    for n, (title, lines) in enumerate(shown):
        yield f'<h2 id="part{n}">{title}</h2>'
        yield from lines
    yield "</div>"


def _standing(report: Report) -> str:
    asked_of = [outcome.dossier for outcome in report.outcomes if outcome.dossier.is_behavioural]
    counts = {
        "With a formula": sum(dossier.formula is not None for dossier in asked_of),
        "only a proposal": sum(outcome.is_proposal for outcome in report.outcomes),
        "an open question": sum(bool(dossier.questions) for dossier in asked_of),
        "an approval": sum(dossier.is_approved for dossier in asked_of),
    }
    told = "; ".join(f"{what}: {count}" for what, count in counts.items())
    logs = "" if report.runs else " No log was given, so nothing was checked."
    return f"{plural(len(asked_of), 'requirement')} on behaviour. {told}.{logs}"


def _listed(outcomes: Iterable[_Numbered]) -> list[str]:
    def row(index: int, outcome: Outcome) -> str:
        why = "" if outcome.verdict == "not-triggered" else as_text.headline(outcome)
        told = (
            f'<br>{_badge(outcome)} <span class="quiet">{_safe(why)}</span>'
            if why or outcome.is_proposal
            else ""
        )
        return f"<tr><td>{_link(index, outcome)}<td>{_safe(outcome.dossier.requirement.text)}{told}"

    rows = [row(*each) for each in outcomes]
    return ["<table>", *rows, "</table>"] if rows else []


def _matrix(report: Report, numbered: Sequence[_Numbered]) -> Iterator[str]:
    if not report.runs or not numbered:
        return
    legend = "".join(f'<span class="{v[0]}">{mark}</span> {v} ' for v, mark in _MARKS.items())
    yield f'<p class="quiet legend">Each column is a numbered run. {legend}</p>'
    for first in range(0, len(report.runs), _RUNS_ACROSS):
        runs = report.runs[first : first + _RUNS_ACROSS]
        heads = (
            f'<th title="{_safe(run.trace)}"><a href="#run{n}">{n}</a>'
            for n, run in enumerate(runs, first + 1)
        )
        yield f'<table class="matrix"><thead><tr><th>ID<th>Verdict{"".join(heads)}<tbody>'
        for index, outcome in numbered:
            verdicts = (one.verdict for one in outcome.judged[first : first + _RUNS_ACROSS])
            # A proposal that passes is not green.
            cells = (
                f"<td class={'i' if v == 'pass' and outcome.is_proposal else v[0]}>{_MARKS[v]}"
                for v in verdicts
            )
            yield f"<tr><td>{_link(index, outcome)}<td>{as_text.verdict_of(outcome)}"
            yield "".join(cells)
        yield "</table>"


def _runs(report: Report) -> Iterator[str]:
    if report.runs:
        yield "<table>"
        for n, run in enumerate(report.runs, 1):
            kind = ' class="warning"' if run.error else ""
            yield f'<tr id="run{n}"><td>Run {n}<td{kind}>{_safe(as_text.about_run(run))}'
        yield "</table>"


def _inputs(pack: Pack) -> Iterator[str]:
    if pack.inputs:
        yield "<table><thead><tr><th>SHA-256<th>File<tbody>"
        for name, digest in pack.inputs:
            yield f"<tr><td><code>{digest or 'not known'}</code><td>{_safe(name)}"
        yield "</table>"


def _facts(outcome: Outcome) -> dict[str, Iterable[str]]:
    """As text, under their headings."""
    dossier, formula = outcome.dossier, formula_to_judge(outcome.dossier)
    requirement, analysis, wording = (
        dossier.requirement,
        dossier.analysis,
        dossier.interpretation,
    )
    is_read = formula is not None and formula == (analysis.formula or analysis.proposal)
    approval = dossier.approval
    others = (d for d in dossier.diagnostics if d.is_finding and d.finding not in dossier.questions)
    on_runs = bool(outcome.runs) and formula is not None
    return {
        "Source": [" ".join(filter(None, (requirement.lead_in, requirement.text)))],
        "Interpretation": [wording.text + " (stale)" * (wording.state == "stale")]
        if wording
        else [],
        "Proposed formula" if outcome.is_proposal else "Formula": [outcome.stl or ""],
        "No formula": [] if formula else [dossier.why_no_formula],
        "Reads as": [meaning.in_english(formula, analysis, outcome.review.glossary)]
        if formula
        else [],
        "Assumed": meaning.assumptions(analysis) if is_read else [],
        "Set aside": [f"“{words}”" for words in meaning.set_aside(analysis)] if is_read else [],
        "Questions": map(asked, dossier.questions),
        "Findings": (f"{diagnostic.code}: {diagnostic.message}" for diagnostic in others),
        "Waivers": (f"“{w.phrase}” ({w.code}): {w.reason}" for w in requirement.notes.waivers),
        "Approval": [": ".join(filter(None, (approval.summary, approval.reason)))]
        if approval
        else ["none"]
        if formula
        else [],
        "Result": [
            as_text.headline(outcome),
            as_text.tally(outcome),
            *as_text.other_failures(outcome),
        ]
        if on_runs
        else [],
        "Notes": outcome.notes,
    }


def _card(report: Report, pack: Pack, index: int, outcome: Outcome) -> Iterator[str]:
    dossier = outcome.dossier
    place = dossier.requirement.place or f"line {dossier.requirement.line}"
    where = _safe(", ".join(filter(None, (outcome.review.path, place, dossier.status))))
    badge = _badge(outcome) if report.runs else ""
    yield f'<section id="r{index}">'
    yield f'<h3>{_safe(dossier.label)} {badge} <span class="quiet">{where}</span></h3><dl>'
    for heading, texts in _facts(outcome).items():
        if lines := [_safe(text) for text in texts if text]:
            is_code = heading in ("Formula", "Proposed formula")
            cells = (f"<dd><code>{line}</code>" if is_code else f"<dd>{line}" for line in lines)
            yield f"<dt>{heading}</dt>{'</dd>'.join(cells)}</dd>"
    yield "</dl>" + outcome.worst.plot
    examples, undecided = pack.examples.get(dossier, Drawn())
    if examples:
        yield f'<div class="examples">{"".join(map(_figure, examples))}</div>'
    yield from (f'<p class="quiet">{_safe(reason)}</p>' for reason in undecided)
    yield "</section>"


def _figure(example: Example) -> str:
    title = "An example that meets it" if example.passes else "An example that breaks it"
    caption = f'<figcaption class="quiet"><b>{title}.</b> {_safe(example.story)}</figcaption>'
    return f"<figure>{example.svg}{caption}</figure>"
