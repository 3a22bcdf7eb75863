"""A report as one page that needs no script, no font and no network."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from clarifystl.loop.meaning import in_english
from clarifystl.output.as_text import printable
from clarifystl.verification.as_text import about_log, headline, remarks, summary
from clarifystl.verification.outcomes import Outcome, Report
from clarifystl.verification.plot import svg

_STYLE = """
.stl-report { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; background: #fff;
  max-width: 920px; margin: 0 auto; padding: 8px 20px 32px; overflow-wrap: anywhere }
.stl-report h1 { font-size: 24px; margin: 20px 0 4px }
.stl-report h2 { font-size: 18px; margin: 32px 0 8px }
.stl-report h3 { font-size: 16px; margin: 0 }
.stl-report p { margin: 6px 0 }
.stl-report a { color: #0b62c4 }
.stl-report code { font: 13px ui-monospace, Menlo, Consolas, monospace }
.stl-report svg { max-width: 100%; height: auto; margin-top: 8px }
.stl-report section { border: 1px solid #d1d9e0; border-radius: 8px; padding: 14px 18px;
  margin: 14px 0; break-inside: avoid }
.stl-report table { border-collapse: collapse; width: 100% }
.stl-report th, .stl-report td { text-align: left; vertical-align: top; padding: 8px 12px 8px 0;
  border-top: 1px solid #d1d9e0 }
.stl-report td:nth-child(2) { min-width: 7em }
.stl-report .quiet { color: #59636e; font-size: 13.5px }
.stl-report .verdict { border-radius: 10px; padding: 2px 9px; font-size: 13px; font-weight: 600;
  white-space: nowrap; background: #eceff2; color: #424a53 }
.stl-report .pass { background: #dcf5e3; color: #116329 }
.stl-report .fail { background: #ffe3e1; color: #a40e26 }
.stl-report .inconclusive { background: #fff1c2; color: #6c4400 }
"""


def _safe(text: str) -> str:
    return escape(printable(text))


def _badge(outcome: Outcome) -> str:
    return f'<span class="verdict {outcome.verdict}">{outcome.verdict}</span>'


def plot(outcome: Outcome) -> str | None:
    title = f"{outcome.reviewed.label}: {outcome.reason}"
    return svg(outcome.excerpt, title) if outcome.excerpt else None


def page(report: Report) -> str:
    return (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" '
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        f"<title>{_ascii(_safe(_title(report)))}</title>\n</head>\n"
        f"<body>\n{fragment(report)}\n</body>\n</html>\n"
    )


def fragment(report: Report) -> str:
    """What a notebook shows."""
    return _ascii("\n".join(_body(report)))


def _ascii(markup: str) -> str:
    """So that no console's code page can spoil it."""
    return markup.encode("ascii", "xmlcharrefreplace").decode()


def _title(report: Report) -> str:
    return f"{report.review.path or 'Requirements'} against {report.log.source}"


def _body(report: Report) -> Iterator[str]:
    yield f'<div class="stl-report"><style>{_STYLE}</style>'
    yield f"<h1>{_safe(_title(report))}</h1>"
    yield f"<p><strong>{_safe(summary(report))}</strong></p>"
    yield f'<p class="quiet">{_safe(about_log(report))}</p>'
    if report.counts()["fail"]:
        yield "<h2>Failures</h2>"
    for index, outcome in enumerate(report.outcomes):
        if outcome.verdict == "fail":
            yield from _failure(report, outcome, index)
    yield "<h2>All requirements</h2>"
    yield "<table><tr><th>Verdict</th><th>ID</th><th>Requirement</th></tr>"
    for index, outcome in enumerate(report.outcomes):
        label = _safe(outcome.reviewed.label)
        link = f'<a href="#failure-{index}">{label}</a>' if outcome.verdict == "fail" else label
        yield f"<tr><td>{_badge(outcome)}</td><td>{link}</td><td>"
        yield _safe(outcome.reviewed.requirement.text)
        if outcome.stl:
            yield f"<br><code>{_safe(outcome.stl)}</code>"
        for line in filter(None, (headline(outcome), *remarks(outcome))):
            yield f'<br><span class="quiet">{_safe(line)}</span>'
        yield "</td></tr>"
    yield "</table></div>"


def _failure(report: Report, outcome: Outcome, index: int) -> Iterator[str]:
    reviewed = outcome.reviewed
    yield f'<section id="failure-{index}">'
    yield f"<h3>{_badge(outcome)} {_safe(reviewed.label)}: {_safe(headline(outcome))}</h3>"
    yield f"<p>{_safe(reviewed.requirement.text)}</p>"
    yield f"<p><code>{_safe(outcome.stl or '')}</code></p>"
    if reviewed.formula is not None:
        meaning = in_english(reviewed.formula, reviewed.analysis, report.review.glossary)
        yield f'<p class="quiet">{_safe(meaning)}</p>'
    yield from (f'<p class="quiet">Note: {_safe(note)}</p>' for note in remarks(outcome))
    yield plot(outcome) or ""
    yield "</section>"
