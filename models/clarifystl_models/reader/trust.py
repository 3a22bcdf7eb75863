"""How far a reading can be trusted: two small linear models, fitted on labelled sentences.

One says whether a sentence is about behaviour at all. The other says how likely a formula is to be
right, from its doubts, the rules that it took and the lead over its rival.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import exp

from clarifystl_models.reader import fitted
from clarifystl_models.reader.framing.items import Item, is_negated
from clarifystl_models.reader.grammar import kinds
from clarifystl_models.reader.grammar.syntax import Noun, State
from clarifystl_models.reader.lexicon import find_phrases, is_in
from clarifystl_models.reader.reading import Reading
from clarifystl_models.reader.text.morphology import analyse
from clarifystl_models.reader.text.tokens import Token

_STEPS = {
    "lead": (0.3, 0.7, 1.2, 1.8, 2.5),
    "cost": (-4, -2.5, -1, 0, 1, 2, 3.5, 5, 7),
    "behaviour": (0.5, 0.65, 0.8, 0.9, 0.95, 0.98),
    "words": (10, 15, 20, 25, 32, 40),
    "longest name": (3, 4, 5, 6, 8, 11),
    "signals": (2, 3, 4, 5),
    "doubts": (1, 2, 3, 5),
    "asides": (1, 2),
}
_CUES = (
    "party",
    "person",
    "fixed_property",
    "design_verb",
    "design_quality",
    "measure",
    "indicator",
    "state",
    "event_noun",
    "mode_noun",
    "send_verb",
)


def steps(name: str, size: float) -> set[str]:
    """A size as features: one for each step that it reaches."""
    return {f"{name}>={step}" for step in _STEPS[name][: bisect(_STEPS[name], size)]}


def probability(features: Iterable[str], weights: Mapping[str, float]) -> float:
    score = sum([weights.get(feature, 0.0) for feature in features])
    return 1 / (1 + exp(-max(-30.0, min(30.0, score))))


def behavioural(tokens: Sequence[Token], reading: Reading) -> float:
    weights = fitted.weights("behaviour")
    return probability(behaviour_features(tokens, reading), weights) if weights else 1.0


def sureness(tokens: Sequence[Token], reading: Reading, lead: float, behaviour: float) -> float:
    weights = fitted.weights("trust")
    features = trust_features(tokens, reading, lead) | steps("behaviour", behaviour)
    return probability(features, weights) if weights else 1.0


def behaviour_features(tokens: Sequence[Token], reading: Reading) -> set[str]:
    keys = [token.key for token in tokens]
    lemmas = [
        analyse(t.key).lemma if t.kind == "word" else t.key if t.kind == "symbol" else t.kind
        for t in tokens
    ]
    found = {"bias", f"first:{lemmas[0]}", *(f"word:{lemma}" for lemma in lemmas)}
    found.update(f"topic:{topic}" for _, _, topic in find_phrases(keys, "never_temporal"))
    for at, key in enumerate(keys):
        if is_in(key, "modal"):
            found.update(f"modal:{' '.join(lemmas[at + 1 : at + n])}" for n in (2, 3))
    found.update(_shapes(reading))
    for item in reading.items:
        side, topic = "demand" if item.demanded else "condition", item.clause.topic
        said = {
            "verb": _verb(item),
            "subject": getattr(item.clause.subject, "head", ""),
            "topic": getattr(topic, "head", ""),
        }
        for part, word in said.items():
            found.add(f"{side} {part}:{word}")
            found.update(f"{side} {part} is {cue}" for cue in _CUES if is_in(word, cue))
        found.update(
            f"{side} unit:{kinds.unit_kind(item.clause.test)}"
            for _ in kinds.amounts_in(item.clause.test)
        )
    return found


def trust_features(tokens: Sequence[Token], reading: Reading, lead: float) -> set[str]:
    outline, frame = reading.outline, reading.frame
    assert frame is not None
    longest = max((use.name.count("_") + 1 for use in reading.context.signals), default=0)
    found = {"bias", *_shapes(reading)}
    found.update(
        feature
        for feature in outline.features
        if not feature.startswith("guard:") or feature.count(":") == 2
    )
    sizes = {
        "lead": lead,
        "cost": outline.cost,
        "words": len(tokens),
        "longest name": longest,
        "signals": len({use.name for use in reading.context.signals}),
        "doubts": len(frame.doubts),
        "asides": len(reading.context.asides),
    }
    found.update(*(steps(name, size) for name, size in sizes.items()))
    found.update(f"demand verb:{_verb(item)}" for item in reading.items if item.demanded)
    return found


def _verb(item: Item) -> str:
    test, verb = item.clause.test, item.clause.verb
    return test.word if isinstance(test, State) else verb.key if verb else ""


def _shapes(reading: Reading) -> Iterator[str]:
    """What the frame is like, whatever its words."""
    if reading.frame is None:
        yield "no frame"
        return
    yield from (f"doubt:{doubt.kind}" for doubt in reading.frame.doubts)
    yield from (
        f"hole:{hole.code}:{hole.missing_deadline or hole.unprompted}"
        for hole in reading.frame.holes
    )
    guards = {item.joint.guard.value for item in reading.items if item.joint.guard}
    guarded = "guarded" if guards - {""} else "set" if guards else "free"
    yield from (
        guarded,
        f"rules:{min(len(reading.frame.rules), 2)}",
        *(f"link:{rule.link}" for rule in reading.frame.rules),
    )
    for item in reading.items:
        clause, side = item.clause, "demand" if item.demanded else "condition"
        what = f"{type(clause.test).__name__}:{bool(kinds.amounts_in(clause.test))}"
        yield f"{side}:{what}:{guarded}"
        yield from (f"{side} time:{time.kind}" for time in item.times)
        yield from (f"{side} mark:{mark}" for mark in item.marks)
        if item.joint.guard:
            yield f"guard:{item.joint.guard.key}:{item.joint.strength}"
        if isinstance(clause.subject, Noun):
            yield f"{side} determiner:{clause.subject.determiner}"
        if item.demanded:
            timed = bool(item.times or item.ending)
            passive = (
                isinstance(clause.test, State) and clause.test.verbal and clause.aspect == "state"
            )
            yield f"modal:{clause.modal}:{guarded}"
            voice = "passive" if passive else clause.aspect
            yield f"demand:{voice}:{guarded}:{timed}:{is_negated(clause)}"
