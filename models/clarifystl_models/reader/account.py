"""The account of a sentence's words: each is used, or listed as set aside.

A name is one unbroken stretch with no word of logic, quantity or vague word in it. Where a
reading falls short of that, it gets a doubt. Some doubts bar the status `clear`; `trust` weighs
the others.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.frame import Doubt
from clarifystl_models.reader.framing.context import Context
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.stretches import held
from clarifystl_models.reader.grammar.syntax import (
    Bound,
    Calculation,
    Comparison,
    Near,
    Noun,
    State,
    Value,
)
from clarifystl_models.reader.lexicon import find_phrases, is_in
from clarifystl_models.reader.text.morphology import analyse
from clarifystl_models.reader.text.tokens import Token

# For each doubt that bars `clear`, what the user is told about the words in question.
BARRING = {
    "name holds logic": "“{}” went into a signal's name, but may be a word of logic",
    "name holds clause": "“{}” went into a signal's name, but may start a condition",
    "hidden condition": "“{}” is taken as one name, although it may hold a condition",
    "name holds quantity": "“{}” went into a signal's name, and is not checked as a number",
    "name holds vague word": "“{}” went into a signal's name, but may be vague",
    "unused quantity": "“{}” is in no part of the formula",
    "unused word": "“{}” is in no part of the formula",
    "remark": "“{}” is set aside as a remark",
    "limiting bracket": "“{}” is set aside, although it may limit the requirement",
    "quantity aside": "“{}” is set aside, although it holds a number",
    "shared negation": "it is not sure how far the “not” before “{}” reaches",
    "unnamed quantity": "it is not said which signal “{}” is about",
    "split subject": "“{}” is taken as a condition, although it may be part of a name",
    "contradiction": "“{}” can never hold as it is read",
    "since": "“{}” is taken as a time, although it may give a reason",
    "unlinked": "no “and” or “or” joins “{}”, so all are taken to be needed",
    "mixed links": "“and” and “or” may group in another way in “{}”",
    "compared flag": "each part of “{}” is compared, although one may be a Boolean signal",
    "described object": "“{}” is taken to hold a condition, although it may only describe",
    "open clause": "“{}” could not be taken apart, and is one signal",
    "loaded name": "“{}” went into one name, which may hide a time, a limit or a condition",
    "unknown verb": "“{}” is not a known verb, and may stand for a comparison",
    "design": "“{}” may be about how a thing is built, and not about a signal",
    "direction": "it is not said whether “{}” is more or less",
    "unpaired": "“{}” is not in the formula",
    "circular": "“{}” is both the condition and what is demanded",
    "place or time": "“{}” is taken as a time, although it may be a place",
    "pointer": "it is not said what “{}” refers to",
    "no verb": "“{}” is taken as one name, since no verb was found in it",
    "only": "“{}” is not in the formula",
    "order": "the order that “{}” gives is not in the formula",
    "two times": "the times in “{}” may combine in another way",
    "time in a condition": "“{}” is taken to look ahead from the condition",
    "permission": "“{}” is a permission, and is taken as a demand",
    "wrong unit": "the unit of “{}” does not suit what is compared",
    "measure": "“{}” may be counted or measured in another way",
    "settling": "“{}” is taken to be met once the value gets there, whether or not it stays",
    "percentage": "“{}” is taken as percentage points, and not as a share of the value",
    # Two of these repeat a message above. They are kept apart since those kinds have fitted costs.
    "odd bounds": "the limits in “{}” may be for different cases, and not hold together",
    "odd number": "the number in “{}” may be meant in another way",
    "odd scope": "it is not sure to which part of the sentence “{}” applies",
    "odd times": "the times in “{}” may combine in another way",
    "odd subject": "it is not said which signal “{}” is about",
    "odd start": "it is not said from when “{}” counts",
    "not caused": "“{}” is taken to forbid a state, although it may only forbid causing it",
    "not prevented": "“{}” is taken as a demand, although it may only allow something",
    "not started": "“{}” is taken to be about the state, and not only about the change",
    "failed": "“{}” is taken as a state, although it may mean a failure to follow a demand",
    "how long": "it is not said whether “{}” is for one instant, or for all the time",
    "limit or condition": "“{}” is taken as a condition, although it may be a limit",
    "falling": "“{}” is taken to be reached from above",
    "other side": "the sentence names only one side of the comparison for “{}”",
}
_LOGIC = ("link", "negation", "relation", "guard", "auxiliary", "closed", "comma", "sign")
_MOST_WORDS = 9
_CLAUSE = ("relative", "verb")


def check_name(context: Context, noun: Noun) -> None:
    context.used += (token.span for token in (*noun.words, *noun.tail))
    if not context.vocabulary.signal(" ".join(token.text for token in (*noun.words, *noun.tail))):
        _check(context, (*noun.words, *noun.tail), lead=noun.determiner)


def check_agent(context: Context, agent: Noun) -> None:
    """Who acts is in no signal's name, so it must not hide a condition."""
    check_name(context, agent)
    described = any(token.key.endswith(("ing", "ed")) for token in agent.words[1:]) or (
        agent.determiner in ("a", "an", "any")
        and len(agent.words) > 1
        and agent.words[0].key.endswith(("ing", "ed"))
    )
    if described or (agent.tail and agent.tail[0].key != "of"):
        context.doubt(
            "described subject" if agent.determiner == "the" else "hidden condition", agent.span
        )


def check_quantity(context: Context, noun: Noun) -> None:
    """A limit on "the speed in reverse mode" or "a cart carrying a load" may be conditional."""
    check_name(context, noun)
    keys = [token.key for token in (*noun.words[1:], *noun.tail)]
    in_mode = "under" in keys or ("in" in keys and is_in(keys[-1], "mode_noun"))
    described = noun.determiner in ("a", "an", "any") and any(
        key.endswith(("ing", "ed")) for key in keys
    )
    if (
        in_mode
        or described
        or (is_in(noun.head, "difference") and keys[-len(noun.tail) :][:1] == ["between"])
    ):
        context.doubt("hidden condition", noun.span)


def check_state(context: Context, topic: Noun | None, state: State) -> None:
    context.used += (state.span, *(token.span for token in (*state.manner, *state.tail)))
    _check(context, state.tail)
    if any(not is_in(token.key, "manner") for token in state.manner):
        context.doubt("name holds vague word", state.manner[0].span)
    known = state.verbal or is_in(
        state.word, "plain_state", "on_off", "signal_state", "state", "logic_level"
    )
    if state.word and not known and state.written.islower():
        by_degrees = state.written.endswith(("y", "ish", "ous", "ful"))
        context.doubt("name holds vague word" if by_degrees else "unknown state", state.span)
    elif state.verbal and not analyse(state.word.split(" ")[0]).known:
        compares = topic is not None and kinds.is_measure(topic)
        context.doubt("unknown verb" if compares else "rare verb", state.span)


def check_values(context: Context, test: Comparison, place: Sequence[Token]) -> None:
    context.used += (token.span for token in place)
    _check(context, place)
    values = (
        (test.value,)
        if isinstance(test, Bound)
        else (test.amount, test.centre)
        if isinstance(test, Near)
        else (test.low, test.high)
    )
    for value in values:
        check_value(context, value)


def check_value(context: Context, value: Value | None) -> None:
    if isinstance(value, Noun):
        check_name(context, value)
    elif isinstance(value, Calculation):
        height = any(units.kind_of(getattr(o, "unit", None)) == "length" for o in value.operands)
        if height and not all(map(kinds.is_quantity, value.operands)):
            context.doubt("unnamed quantity", value.span)  # "3 m above the crop"
        for operand in value.operands:
            check_value(context, operand)


def _check(context: Context, tokens: Sequence[Token], lead: str = "") -> None:
    if lead and tokens:
        tokens = (Token("word", lead, lead.split()[-1], tokens[0].span), *tokens)
    for at, token in list(enumerate(tokens))[bool(lead) :]:
        kind = held(tokens, at)
        if kind in ("quantity", "counted"):
            context.doubt("name holds quantity", token.span)
        elif kind in _CLAUSE or (kind == "determiner" and _starts_another(tokens, at)):
            context.doubt("name holds clause", token.span)
        elif (kind in _LOGIC and token.key not in ("/", "#", "[", "]", "(", ")", ".")) or (
            token.key in ("one", "ones") and at == len(tokens) - 1
        ):
            context.doubt("name holds logic", token.span)
        elif token.key in ("it", "they", "those", "these", "manner"):
            context.doubt("pointer", token.span)
        elif is_in(token.key, "never_in_name") and token.kind == "word":
            context.doubt("name holds vague word", token.span)
        elif kind:
            context.doubt(f"name holds {kind}", token.span)


def _starts_another(tokens: Sequence[Token], at: int) -> bool:
    """An article straight after a noun: "the wheel the cluster"."""
    before = [token.key for token in tokens[:at]][-2:] or [""]
    governed = before[0] == "to" or before[-1].endswith(("ing", "ed"))
    return tokens[at].text.islower() and not governed and not is_in(before[-1], "preposition")


def unaccounted(context: Context, tokens: Sequence[Token], closed: Collection[int]) -> list[Doubt]:
    """Each number and each open word that the framing passed over.

    `closed` has the start of each token that the lexicon knows where it stands.
    """
    taken = [
        *context.used,
        *context.asides,
        *(hole.span for hole in (*context.holes, *context.waived)),
    ]
    return [
        Doubt("unused quantity" if token.kind in ("number", "blank") else "unused word", token.span)
        for token in tokens
        if token.kind != "symbol"
        and token.span.start not in closed
        and not _within(token.span, taken)
    ]


def loaded_names(context: Context) -> list[Doubt]:
    """A name of our own making that is long, or relates things, has swallowed some meaning."""
    found = []
    for use in context.signals:
        parts = use.name.lower().split("_")
        declared = context.vocabulary.signal(use.name)
        if not declared and (is_in(use.name, "no_name") or parts[-1] == "of"):
            found.append(Doubt("pointer", use.span))
        if declared or use.name in context.text:
            continue
        measures = [part for part in parts if is_in(part, "measure")]
        changes = use.kind == "boolean" and is_in(parts[-1], "change_noun") and measures
        shifted = "with" in parts and is_in(parts[-1], "allowance")
        if changes or shifted or len(parts) > _MOST_WORDS or any(find_phrases(parts, "relating")):
            found.append(Doubt("loaded name", use.span))
        links = (part for part in parts if is_in(part, "linking"))
        found += (Doubt(f"{use.kind} name with {link}", use.span) for link in links)
    return found


def _within(span: Span, others: Sequence[Span]) -> bool:
    return any(other.start < span.end and span.start < other.end for other in others)
