"""A report for programs: JSON, and JUnit XML."""

from __future__ import annotations

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from clarifystl.output.as_json import Json, requirement_json
from clarifystl.verification.as_text import about_log, headline, remarks
from clarifystl.verification.outcomes import Outcome, Report

_NOT_XML = re.compile("[^\t\n\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


def _requirement(report: Report, outcome: Outcome) -> Json:
    found = outcome.judgement
    return requirement_json(report.review, outcome.reviewed) | {
        "verdict": outcome.verdict,
        "reason": outcome.reason or None,
        "robustness": outcome.robustness,
        "first_violation": outcome.first_violation,
        "verified_stl": outcome.stl if found else None,
        "obligations": found
        and {"decided": found.decided, "violated": found.violated, "left_out": found.left_out},
        "notes": list(outcome.notes),
    }


def json(report: Report) -> Json:
    log = report.log
    requirements = [_requirement(report, outcome) for outcome in report.outcomes]
    return {
        "files": [{"path": report.review.path, "requirements": requirements}],
        "trace": {
            "path": log.source,
            "rows": len(log.ticks),
            "start": float(log.start),
            "end": float(log.end),
            "notes": list(log.notes),
        },
    }


def junit(report: Report) -> str:
    """Only a pass is a pass: what was not decided is skipped, and an unusable formula an error."""
    name = report.review.path or "requirements"
    suite = Element("testsuite", name=name)
    for outcome in report.outcomes:
        reviewed = outcome.reviewed
        case = SubElement(suite, "testcase", classname=name, name=reviewed.label, file=name)
        case.set("line", str(reviewed.requirement.line))
        told = "\n".join(filter(None, (reviewed.requirement.text, outcome.stl, *remarks(outcome))))
        if outcome.verdict == "fail":
            SubElement(case, "failure", message=headline(outcome)).text = told
        elif outcome.verdict == "skipped" and _is_broken(outcome):
            SubElement(case, "error", message=outcome.reason).text = told
        elif outcome.verdict != "pass":
            SubElement(case, "skipped", message=f"{outcome.verdict}: {outcome.reason}")
        SubElement(case, "system-out").text = told
    SubElement(suite, "system-out").text = about_log(report)
    tags = {"tests": ".", "failures": "failure", "errors": "error", "skipped": "skipped"}
    totals = {key: str(len(suite.findall(f"testcase/{tag}"))) for key, tag in tags.items()}
    suite.attrib |= totals
    root = Element("testsuites", totals, name="clarifystl verify")
    root.append(suite)
    indent(root)
    # ASCII with character references is the same XML in whatever code page the console has.
    body = _NOT_XML.sub(" ", tostring(root, "unicode")).encode("ascii", "xmlcharrefreplace")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body.decode()}'


def _is_broken(outcome: Outcome) -> bool:
    stored = outcome.reviewed.stored
    mismatch = any(problem.code == "unit-mismatch" for problem in outcome.reviewed.problems)
    return mismatch or (stored is not None and stored.state != "current")
