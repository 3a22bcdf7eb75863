"""What kind of thing a clause says: a denial, an action, or something over in an instant."""

from __future__ import annotations

from clarifystl_models.reader.lexicon import words
from clarifystl_models.reader.shapes import determiner_of, head_of, marks_in, word_of
from clarifystl_models.reader.syntax import Clause, Defined, State, Test, Tests


def is_negated(clause: Clause) -> bool:
    """Whether the clause denies its test: by "not", "never", "no X" or a verb such as "prevent"."""
    predicate = clause.predicate
    denials = bool(clause.negation) + predicate.negated
    denials += (determiner_of(clause.subject) == "no") + (determiner_of(predicate.target) == "no")
    if clause.front:
        denials += len(marks_in(clause.front, "not"))
    return denials % 2 == 1


def negation_word(clause: Clause) -> str:
    return clause.negation.key if clause.negation else ""


def is_action(clause: Clause, *, after_event: bool = False) -> bool:
    """An action takes time to happen; a state holds at once."""
    predicate, word = clause.predicate, word_of(clause.predicate.test)
    if predicate.aspect == "hold" or predicate.verb is None or is_negated(clause):
        return False
    if predicate.aspect == "state":
        return (after_event and word in words("state_or_act")) or _is_passive_action(predicate.test)
    if word == "have" and head_of(predicate.target) in words("indicator"):
        return True
    return word not in words("lasting_act") and not isinstance(predicate.test, Defined)


def is_momentary(clause: Clause) -> bool:
    """Sending or counting is over in an instant, so two such acts need not coincide."""
    return word_of(clause.predicate.test) in words("momentary_act")


def _is_passive_action(test: Test) -> bool:
    if isinstance(test, Tests):
        return any(map(_is_passive_action, test.items))
    if not isinstance(test, State) or not test.verbal or test.written.lower().endswith("ing"):
        return False
    return test.word not in words("stative") and test.word not in words("lasting_act")
