"""`clarifystl check`: the findings of files and folders."""

from __future__ import annotations

import argparse
from importlib import import_module
from pathlib import Path

from clarifystl.batch.baseline import Baseline
from clarifystl.batch.session import BatchSession, add_batch_arguments
from clarifystl.common.codes import FORMULA_DIFFERS, MISSING_APPROVAL, MISSING_FORMULA, SEVERITIES
from clarifystl.common.errors import UserError
from clarifystl.loop.required import with_required
from clarifystl.output.as_text import plural
from clarifystl.output.findings import Totals, Writer, findings_of

HELP = "Find the vague, ambiguous and conflicting requirements in files and folders"

_WRITERS = {
    "text": ("for_terminal", "TextWriter"),
    "json": ("as_json", "JsonWriter"),
    "sarif": ("as_sarif", "SarifWriter"),
    "github": ("as_github", "GithubWriter"),
    "csv": ("as_table", "CsvWriter"),
}
FORMATS = tuple(_WRITERS)
_SOLVER_CODES = ("conflict", "redundant", "vacuous", "unsatisfiable", FORMULA_DIFFERS)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
    parser.add_argument(
        "--lines", action="store_true", help="take each line as one requirement, read on its own"
    )
    parser.add_argument(
        "--no-solver", action="store_true", help="do not look for conflicts and redundancies"
    )
    parser.add_argument(
        "--fail-on",
        choices=(*SEVERITIES, "never"),
        default=SEVERITIES[-1],
        help="the least severity that makes the exit status 1 (default: any finding)",
    )
    parser.add_argument(
        "--require",
        action="append",
        default=[],
        choices=("formula", "approval"),
        help="fail while a behavioural requirement lacks one",
    )
    parser.add_argument(
        "--baseline", type=Path, metavar="FILE", help="leave out the findings that it lists"
    )
    parser.add_argument(
        "--update-baseline", action="store_true", help="write today's findings to that file"
    )
    add_batch_arguments(parser)


def _writer(format: str) -> Writer:
    module, name = _WRITERS[format]
    writer: Writer = getattr(import_module(f"clarifystl.output.{module}"), name)()
    return writer


def _baseline(arguments: argparse.Namespace) -> Baseline | None:
    if arguments.baseline is None:
        if arguments.update_baseline:
            raise UserError("--update-baseline needs --baseline FILE")
        return None
    unchecked: tuple[str, ...] = _SOLVER_CODES if arguments.no_solver else ()
    unchecked += () if arguments.require else (MISSING_FORMULA,)
    unchecked += () if "approval" in arguments.require else (MISSING_APPROVAL,)
    return Baseline(arguments.baseline, create=arguments.update_baseline, unchecked=unchecked)


def _fails(totals: Totals, least: str) -> bool:
    failing = () if least == "never" else SEVERITIES[: SEVERITIES.index(least) + 1]
    return any(totals.severities[severity] for severity in failing)


def run(arguments: argparse.Namespace) -> int:
    baseline, writer = _baseline(arguments), _writer(arguments.format)
    files = 0
    with BatchSession(arguments) as session:
        session.shows_skipped = True
        totals = Totals(errors=session.errors)
        format = "lines" if arguments.lines else None
        for review in session.reviews(format, solver=not arguments.no_solver):
            if arguments.require:
                review = with_required(review, approval="approval" in arguments.require)
            if baseline and arguments.update_baseline:
                baseline.record(review)
            findings = baseline.new_in(review) if baseline else findings_of(review)
            files += 1
            totals.statuses.update(review.counts())
            totals.standings.update(review.standings())
            totals.severities.update(diagnostic.severity for _, diagnostic in findings)
            totals.in_baseline += review.count_findings() - len(findings)
            writer.add(review, findings)
        if session.errors and not files and arguments.format in ("text", "json"):
            return 2  # a summary of nothing would read as a clean result
        writer.finish(totals)
        if baseline and arguments.update_baseline and not session.failed:
            baseline.save()
        elif baseline and baseline.gone:
            fixed = plural(baseline.gone, "finding")
            session.say(f"{baseline.path}: {fixed} fixed; --update-baseline records that")
    if session.errors or session.failed:
        return 2
    return 1 if _fails(totals, arguments.fail_on) else 0
