"""Cuts a sentence into statements: runs of clauses that answer the same conditions."""

from __future__ import annotations

from typing import NamedTuple

from clarifystl_models.reader.meaning.clauses import negation_word
from clarifystl_models.reader.meaning.context import Context, NoReadingError
from clarifystl_models.reader.meaning.scope_questions import ask_comma
from clarifystl_models.reader.shapes import guards_in, is_numeric, marks_in, times_in
from clarifystl_models.reader.syntax import Chain, Clause, Link


class Run(NamedTuple):
    clauses: list[Clause]
    links: list[Link]
    otherwise: bool  # it applies when the condition before it does not


def split_statements(context: Context, chain: Chain) -> list[Run]:
    clauses = list(chain.clauses())
    _refuse_splice(context, clauses, chain.links)
    runs = [Run([clauses[0]], [], bool(marks_in(clauses[0].front, "otherwise")))]
    for link, clause in zip(chain.links, clauses[1:], strict=True):
        before = runs[-1].clauses[-1]
        if clause.subject is None:
            clause = clause._replace(subject=before.subject, modal=clause.modal or before.modal)
        if link.op == "and" and marks_in(clause.front + clause.middle, "then"):
            link = link._replace(op="then")
        if starts_statement(clause, link):
            runs.append(Run([clause], [], link.op == "otherwise"))
        else:
            runs[-1].clauses.append(clause)
            runs[-1].links.append(link)
    # In "while M, if A then B, and if C then D", M covers every statement.
    opening = guards_in(clauses[0].front)
    if len(opening) > 1 and opening[0].kind == "while":
        for run in runs[1:]:
            run.clauses[0] = run.clauses[0]._replace(front=(opening[0], *run.clauses[0].front))
    return runs


def starts_statement(clause: Clause, link: Link | None) -> bool:
    if link is None or link.op == "otherwise":
        return True
    guarded = any(guard.kind != "until" for guard in guards_in(clause.front))
    return (guarded and link.op != "or") or (link.op == ";" and not _continues(clause))


def _continues(clause: Clause) -> bool:
    """After a semicolon, a clause with no condition of its own still answers the first one's."""
    guarded = any(guard.kind != "until" for guard in guards_in(clause.modifiers))
    own_time = any(time.anchor or time.kind == "always" for time in times_in(clause.modifiers))
    return not (guarded or own_time or negation_word(clause) == "never")


def _refuse_splice(context: Context, clauses: list[Clause], links: tuple[Link, ...]) -> None:
    """Two clauses need more than a comma between them: "A is so, B does that"."""
    index = next((n for n, link in enumerate(links) if link.op == ","), None)
    if index is None:
        return
    first, second = clauses[0], clauses[index + 1]
    if second.subject is None or guards_in(second.front):
        return
    if all(not c.finite and is_numeric(c.predicate.test) and not c.back for c in clauses):
        return  # a list of limits
    guarded, alike = guards_in(first.front), bool(first.modal) == bool(second.modal)
    listed = alike and any(link.op in ("and", "or") for link in links[index:])
    if (listed and (guarded or first.modal)) or (guarded and first.modal and second.modal):
        return  # a list of demands
    comma = links[index].span
    if guarded:
        raise NoReadingError(comma, "I cannot tell where the condition ends.")
    ask_comma(context, first, comma, second)
    raise NoReadingError(comma, "Only a comma joins these clauses.")
