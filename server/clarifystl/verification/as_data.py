"""A report for programs: JSON, and JUnit XML."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from clarifystl.output.as_json import Json, requirement_json
from clarifystl.verification.as_text import about_run, headline, remarks, tally
from clarifystl.verification.outcomes import PROPOSAL_NOTE, Outcome, Report
from clarifystl.verification.runs import Judged, Run

_NOT_XML = re.compile("[^\t\n\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def _judged(judged: Judged) -> Json:
    counts = judged.obligations
    return {
        "verdict": judged.verdict,
        "reason": judged.reason or None,
        "robustness": judged.robustness,
        "first_violation": judged.first_violation,
        "violations": [violation._asdict() for violation in judged.violations],
        "closest_call": judged.closest_call or None,
        "obligations": counts
        and dict(zip(("decided", "violated", "left_out"), counts, strict=True)),
        "notes": list(judged.notes),
    }


def _requirement(outcome: Outcome) -> Json:
    verified = any(one.obligations for one in outcome.judged)
    pairs = zip(outcome.runs, outcome.judged, strict=True)
    return {
        **requirement_json(outcome.review, outcome.dossier),
        **_judged(outcome.worst),
        "robustness": outcome.robustness,
        "notes": outcome.notes,
        "trace": outcome.trace,
        "verified_stl": outcome.stl if verified else None,
        "proposed": outcome.is_proposal,
        "runs": [{"trace": run.trace, **_judged(one)} for run, one in pairs],
    }


def _trace(run: Run) -> Json:
    facts = {"rows": run.rows, "start": run.start, "end": run.end, "notes": list(run.notes)}
    return {"path": run.trace, **facts, "error": run.error or None}


def json(report: Report) -> Json:
    files = [
        {"path": review.path, "requirements": list(map(_requirement, report.of(review)))}
        for review in report.reviews
    ]
    traces = list(map(_trace, report.runs))
    return {"files": files, "trace": traces[0] if traces else None, "traces": traces}


def _case(suite: Element, name: str, outcome: Outcome) -> None:
    dossier, reason = outcome.dossier, outcome.worst.reason
    case = SubElement(suite, "testcase", classname=name, name=dossier.label, file=name)
    case.set("line", str(dossier.requirement.line))
    lines = (dossier.requirement.text, outcome.stl, tally(outcome), *remarks(outcome))
    told = "\n".join(filter(None, lines))
    if outcome.verdict == "fail":
        SubElement(case, "failure", message=headline(outcome)).text = told
    elif _is_broken(outcome):
        SubElement(case, "error", message=reason or headline(outcome)).text = told
    elif outcome.verdict != "pass" or outcome.is_proposal:
        SubElement(case, "skipped", message=f"{outcome.verdict}: {reason or PROPOSAL_NOTE}")
    SubElement(case, "system-out").text = told


def junit(report: Report) -> str:
    """Only a pass is a pass: what was not decided is skipped, and an unusable input an error."""
    root = Element("testsuites", name="clarifystl verify")
    for review in report.reviews:
        name = review.path or "requirements"
        suite = SubElement(root, "testsuite", name=name)
        for outcome in report.of(review):
            _case(suite, name, outcome)
        SubElement(suite, "system-out").text = "\n".join(map(about_run, report.runs))
    if report.errors:
        suite = SubElement(root, "testsuite", name="logs")
        for run in (run for run in report.runs if run.error):
            case = SubElement(suite, "testcase", classname="logs", name=run.trace)
            SubElement(case, "error", message=run.error)
    tags = {"tests": ".", "failures": "failure", "errors": "error", "skipped": "skipped"}
    for element in (root, *root):
        for key, tag in tags.items():
            element.set(key, str(len(element.findall(f".//testcase/{tag}"))))
    indent(root)
    # ASCII with character references is the same XML in whatever code page the console has.
    body = _NOT_XML.sub(" ", tostring(root, "unicode")).encode("ascii", "xmlcharrefreplace")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body.decode()}'


def _is_broken(outcome: Outcome) -> bool:
    stored = outcome.dossier.stored
    mismatch = any(diagnostic.code == "unit-mismatch" for diagnostic in outcome.dossier.diagnostics)
    return mismatch or (stored is not None and stored.state != "current")
