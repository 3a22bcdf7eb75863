"""Items: the clauses of an outline, each made whole from its neighbours and given its insets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from clarifystl_models.analysis import Span
from clarifystl_models.reader.frame import Fact
from clarifystl_models.reader.framing.context import Context, NoReadingError
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.measures import MEASURES
from clarifystl_models.reader.grammar.syntax import Bound, Clause, Group, Mode, Noun, State, Time
from clarifystl_models.reader.outline.insets import Inset
from clarifystl_models.reader.outline.joints import Joint
from clarifystl_models.reader.outline.search import Piece
from clarifystl_models.reader.text.tokens import Token
from stl_grammar.tree import Formula

LOST = "This part could not be read. Give it a subject and a verb, or a sentence of its own."


@dataclass(slots=True, eq=False)
class Item:
    demanded: bool
    joint: Joint
    clause: Clause
    shape: str
    end: int
    span: Span  # of its own words, with its insets
    borrowed: str = ""  # the words that it takes from a neighbour
    leans: int = 0  # 1 if it takes that one's subject, 2 if its verb too
    times: list[Time] = field(default_factory=list)
    marks: dict[str, Span] = field(default_factory=dict)
    fact: Fact | None = None
    source: Formula | None = None  # the state that a demanded change starts from
    ending: Block | None = None
    stays: bool = False  # "… and remain so"
    follower: Item | None = None  # one whose deadline counts from this one

    @property
    def has_own_auxiliary(self) -> bool:
        auxiliary = self.clause.auxiliary
        return auxiliary is not None and auxiliary.span.start >= self.span.start

    def before_verb(self, time: Time) -> bool:
        return time.span.start < (self.clause.predicate or self.clause.span).start


@dataclass(slots=True, eq=False)
class Block:
    """The conditions under one guard."""

    kind: str
    items: list[Item]
    only: bool = False

    @property
    def joint(self) -> Joint:
        return self.items[0].joint

    @property
    def span(self) -> Span:
        return Span(
            self.joint.guard.span.start if self.joint.guard else self.items[0].span.start,
            self.items[-1].span.end,
        )


def is_negated(clause: Clause) -> bool:
    """Whether the clause denies its test: by "not", "never", "no X" or a verb such as "prevent"."""
    denials = bool(clause.negation) + clause.denied
    for thing in (clause.subject, clause.object):
        first = thing.items[0] if isinstance(thing, Group) else thing
        denials += isinstance(first, Noun) and first.determiner in (
            "no",
            "none of the",
            "neither of the",
            "neither",
        )
        denials += isinstance(thing, Group) and thing.marker == "neither"
    return denials % 2 == 1


def has_time(item: Item | None, kind: str) -> bool:
    return item is not None and any(time.kind == kind and time.high for time in item.times)


def is_timeless(item: Item) -> bool:
    return not (item.times or item.ending)


def items_of(context: Context, pieces: Sequence[Piece], insets: Sequence[Inset]) -> list[Item]:
    items = []
    for piece in pieces:
        if piece.role == "lost":
            raise NoReadingError(piece.span, LOST)
        if piece.clause is None:
            span = (
                Span(piece.joint.guard.span.start, piece.span.end)
                if piece.joint.guard
                else piece.span
            )
            context.asides.append(span)
            context.doubt("remark", span)
        else:
            items.append(
                Item(
                    piece.role == "demand",
                    piece.joint,
                    piece.clause,
                    piece.shape.partition(":")[0],
                    piece.end,
                    piece.span,
                )
            )
            if piece.open:
                context.doubt("open clause", piece.span)
            if time := piece.clause.time:
                _add_own_time(items[-1], time)
    if not items:
        raise NoReadingError(Span(pieces[0].span.start, pieces[-1].span.end), LOST)
    for inset in insets:
        _place(context, inset, items)
    return _completed(context, items)


def _add_own_time(item: Item, time: Time) -> None:
    """To "not take more than 2 s to stop" is to stop within 2 s."""
    clause = item.clause
    if time.kind == "longer" and clause.auxiliary and clause.negation:
        item.clause = clause._replace(auxiliary=clause.auxiliary._replace(negation=""))
        time = time._replace(kind="within")
    item.times.append(time._replace(kind="not_before") if time.kind == "longer" else time)


def _place(context: Context, inset: Inset, items: list[Item]) -> None:
    if inset.mark in ("filler", "seen") or context.text[: inset.span.end].lower().endswith(
        "unless otherwise"
    ):
        context.asides.append(inset.span)
        return
    at = inset.at - (inset.mark == "etc" and inset.detached)  # it ends the list before its comma
    index = next((n for n, item in enumerate(items) if at <= item.end), len(items) - 1)
    item, joint = items[index], items[index].joint
    before_guard = joint.guard is not None and inset.at <= joint.guard_at
    following = items[index + 1] if index + 1 < len(items) else None
    if inset.time and inset.time.kind in MEASURES:
        # In front of a subject, a measure is of the clause that follows.
        opens = inset.time.kind == "things" and inset.at == item.end
        item = following if following and opens else item
    elif inset.mark == "not":
        item = next((other for other in items if other.demanded), item)
    elif inset.mark == "only" and following and following.joint.guard and inset.at == item.end:
        item = following
    elif inset.time and inset.time.kind == "always" and before_guard and not index:
        context.asides.append(inset.span)  # "globally, if …"
        return
    elif (
        inset.mark.startswith("wrap")
        and following
        and inset.at == item.end
        and context.words(inset.span).lower().startswith(("the ", "all ", "it ", "never", "not"))
    ):
        item = following
    elif inset.mark == "both" or (
        inset.time
        and inset.time.kind in ("for", "for_over")
        and inset.at > item.end - 1
        and not item.demanded
    ):
        item = items[index - 1] if index and inset.at <= joint.end and inset.detached else item
    elif (
        inset.time
        and "both" in items[index - 1].marks
        and index
        and items[index - 1].marks["both"].end + 1 == inset.span.start
    ):
        item = items[index - 1]
    elif inset.time and (
        before_guard
        or (inset.detached and inset.at >= item.end and not item.demanded and not inset.time.moment)
    ):
        earlier = [other for other in items[:index] if other.demanded]
        later = [other for other in items[index:] if other.demanded]
        opens = before_guard and bool(joint.link or joint.punctuation == ";")
        quantified = inset.time.moment and index and not items[index - 1].demanded and not later
        if not quantified:
            item = (
                later[0] if later and (opens or not earlier) else earlier[-1] if earlier else item
            )
    elif (
        inset.time
        and following
        and following.demanded
        and not item.demanded
        and inset.at == item.end
        and following.joint.kind == "none"
    ):
        item = following if inset.time.kind == "now" else item
    if inset.time:
        item.times.append(inset.time)
    else:
        item.marks[inset.mark] = inset.span
    if item.joint.end <= inset.at <= item.end:
        item.span = Span(min(item.span.start, inset.span.start), max(item.span.end, inset.span.end))


def _completed(context: Context, items: list[Item]) -> list[Item]:
    done: list[Item] = []
    for item in items:
        same_role = [other for other in done if other.demanded == item.demanded]
        donor = same_role[-1] if same_role and not item.joint.guard else None
        if (
            item.demanded
            and donor
            and donor.shape == "noun"
            and not donor.leans
            and item.shape == "predicate"
        ):
            inset = done[-1]
            guard = inset.joint.guard
            if (
                guard
                and (guard.value in ("once", "until", "before") or guard.key == "on")
                and not inset.joint.punctuation
                and not (
                    isinstance(inset.clause.subject, Noun) and kinds.is_event(inset.clause.subject)
                )
            ):
                context.doubt("split subject", Span(guard.span.start, inset.span.end))
            done.remove(donor)  # its subject stood before a condition
            item.clause = item.clause._replace(subject=donor.clause.subject)
            item.borrowed, item.joint, item.shape = (
                context.phrase(donor.clause.span),
                donor.joint,
                "statement",
            )
            item.times += donor.times
        elif donor and item.shape in ("predicate", "remainder", "noun"):
            _lean(context, item, donor)
        elif donor and item.shape == "phrase" and (whole := _gap_filled(context, item, donor)):
            item.clause, item.leans = whole, 1
        elif donor and item.shape == "phrase" and (auxiliary := donor.clause.auxiliary):
            # "A shall be rejected and B generated"
            verb = item.clause.verb or (donor.clause.verb if donor.clause.object is None else None)
            item.clause = item.clause._replace(auxiliary=auxiliary._replace(negation=""), verb=verb)
        done.append(item)
    for item in done:
        if (
            not item.demanded
            and item.clause.topic is None
            and item.shape in ("predicate", "remainder")
        ):
            _supply_subject(context, item, done)
    return done


def _gap_filled(context: Context, item: Item, donor: Item) -> Clause | None:
    """In "x shall not exceed 5 V and y 2 A", y shall not exceed 2 A."""
    clause, given = item.clause, donor.clause
    own, test = clause.test, given.test
    if not (isinstance(own, Bound) and own.op == "to" and isinstance(test, Bound) and given.verb):
        return None
    if test.op == "to" or given.object or not clause.subject or not kinds.amounts_in(own):
        return None
    if context.text[clause.subject.span.end : own.value.span.start].strip():
        return None
    test = own._replace(op=test.op)
    return given._replace(subject=clause.subject, test=test, span=clause.span, predicate=own.span)


def _lean(context: Context, item: Item, donor: Item) -> None:
    """In "shall open A and close B", the second verb has the subject and modal of the first."""
    clause, given = item.clause, donor.clause
    if given.test is None or (
        donor.shape == "phrase"
        and "=" in context.words(given.span)
        and not kinds.is_numeric(clause.test)
        and item.joint.op != "or"
    ):
        return  # in "phase = fill & primed", each stands alone
    subject = context.phrase(given.subject.span) if given.subject else ""
    if item.shape == "predicate" or (item.shape == "remainder" and clause.verb):
        auxiliary = clause.auxiliary
        if given.auxiliary and not (auxiliary and auxiliary.modal):
            inherits = item.joint.op == "or" and item.joint.link is not None and auxiliary is None
            negation = auxiliary.negation if auxiliary else given.negation * inherits
            auxiliary = given.auxiliary._replace(negation=negation)
            if given.negation and not inherits and clause.auxiliary is None:
                context.doubt("shared negation", item.span)
        if (
            clause.verb
            and clause.verb.token.key.endswith("ing")
            and given.verb
            and given.verb.token.key.endswith("ing")
        ):
            clause = clause._replace(denied=given.denied, aspect=given.aspect)
        own_modal = clause.auxiliary is not None and bool(clause.auxiliary.modal)
        # In "keep x from falling below 1 or rising above 2", it is x that rises.
        kept = clause.denied and clause.object is None and given.denied and given.object
        item.clause = clause._replace(subject=kept or given.subject, auxiliary=auxiliary)
        item.borrowed = f"{subject} {'shall' * (bool(given.modal) and not own_modal)}".strip()
        item.leans = 1
        return
    if item.shape == "noun":
        bare = isinstance(clause.subject, Noun) and not clause.subject.determiner
        if bare and given.negation and given.object is None and not kinds.is_numeric(given.test):
            context.doubt("shared negation", item.span)  # "is not armed and airborne"
        if given.object is None or (
            not item.demanded and not kinds.is_numeric(given.test) and item.joint.punctuation
        ):
            return
        item.clause = given._replace(object=clause.subject, span=clause.span, predicate=clause.span)
        if given.denied and getattr(clause.subject, "determiner", "") == "no":
            item.clause = item.clause._replace(denied=False)  # "there is no A and no B"
        lead = Span(given.span.start, given.object.span.start)
    else:
        test = clause.test
        if isinstance(test, Bound) and test.op == "to" and isinstance(given.test, Bound):
            test = test._replace(op=given.test.op)  # "limited to 5 A … and to 2 A …"
        keeps_verb = kinds.is_numeric(test) == kinds.is_numeric(given.test) and not (
            isinstance(test, State) and test.verbal and given.object
        )
        aspect = given.aspect if keeps_verb or given.aspect == "hold" else "state"
        only_value = isinstance(clause.test, Bound) and clause.test.op == "to"
        denied = given.negation and item.joint.op != "or" and not only_value
        auxiliary = (
            given.auxiliary._replace(negation="") if given.auxiliary and denied else given.auxiliary
        )
        item.clause = given._replace(
            test=test,
            span=clause.span,
            predicate=clause.span,
            aspect=aspect,
            auxiliary=auxiliary,
            denied=given.denied != clause.denied,
            place=(),
        )
        lead = Span(given.span.start, max(given.span.start, given.test.span.start))
    item.borrowed, item.leans = f"{donor.borrowed} {context.phrase(lead)}".strip(), 2


def _supply_subject(context: Context, item: Item, items: list[Item]) -> None:
    """In "while moving, the robot shall …", it is the robot that moves."""
    clause = item.clause
    if clause.verb is None and (isinstance(clause.test, Mode) or kinds.amounts_in(clause.test)):
        return
    if (
        clause.verb is None
        and isinstance(clause.test, State)
        and clause.test.written
        and ("=" in context.text or "_" in clause.test.written)
    ):
        word = Token("word", clause.test.written, clause.test.written.lower(), clause.span)
        item.clause = Clause(
            clause.span, Noun((word,), clause.span), denied=clause.denied
        )  # "if armed and x = 1"
        return
    main = next((other.clause.subject for other in items if other.demanded), None)
    verb = clause.verb.token.key if clause.verb else ""
    if isinstance(main, Noun | Group) and not (
        verb.endswith("ing") and item.joint.strength != "guard"
    ):
        item.clause = clause._replace(
            subject=main._replace(limit=None) if isinstance(main, Noun) else main
        )
        item.borrowed = f"{context.phrase(main.span)} is"
        context.doubt("borrowed subject", item.span)
