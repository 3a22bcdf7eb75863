"""The forms of English verbs."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

Form: TypeAlias = Literal["base", "third", "past", "participle", "gerund"]


class Inflection(NamedTuple):
    lemma: str
    forms: frozenset[Form]
    known: bool = True


_IRREGULAR_TEXT = """
arise arose arisen, bear bore borne, become became become, begin began begun, bend bent bent,
bind bound bound, bleed bled bled, blow blew blown, break broke broken, bring brought brought,
build built built, catch caught caught, choose chose chosen, come came come, creep crept crept,
draw drew drawn, drive drove driven, fall fell fallen, feed fed fed, find found found,
fly flew flown, forbid forbade forbidden, freeze froze frozen, get got got, give gave given,
go went gone, grow grew grown, have had had, hide hid hidden, hold held held,
know knew known, forget forgot forgotten,
withhold withheld withheld, rewrite rewrote rewritten, overtake overtook overtaken,
undergo underwent undergone, keep kept kept,
lead led led, leave left left, lie lay lain, light lit lit, lose lost lost, make made made,
meet met met, override overrode overridden, overrun overran overrun, overshoot overshot overshot,
overwrite overwrote overwritten, prove proved proven, resend resent resent, ride rode ridden,
ring rang rung, rise rose risen, run ran run, see saw seen, seek sought sought, send sent sent,
show showed shown, sink sank sunk, sit sat sat, sleep slept slept, slide slid slid,
spin spun spun, stand stood stood, stick stuck stuck, strike struck struck, sweep swept swept,
swing swung swung, take took taken, tell told told, throw threw thrown,
undershoot undershot undershot, wake woke woken, withdraw withdrew withdrawn,
withstand withstood withstood, write wrote written"""
_UNCHANGING = "broadcast burst cost cut hit let output put quit read reset set shed shut undercut"
_IRREGULAR = {entry.split()[0]: entry.split()[1:] for entry in _IRREGULAR_TEXT.split(",")} | {
    verb: [verb, verb] for verb in _UNCHANGING.split()
}
_DOUBLING = re.compile(
    r"(?:^[^aeiou]*[aeiou][^aeiouwxy]|mit|cur|fer|trol|cel|bel|vel|nal|gin|bid|run|set|put|cut"
    r"|plug|quip|gram|quit)$"
)
_LOST_ITS_E = re.compile(r"(?:[^aeo]at|[iy][sz]|[cvu]|[^aeiou]l|[^aeiou][aiu][dkr]|[^n]g)$")
_CONSONANT_Y = re.compile(r"[^aeiou]y$")


def _stem(lemma: str) -> str:
    doubles = _DOUBLING.search(lemma) and lemma not in ("limit", "differ", "offer", "buffer")
    return lemma + lemma[-1] if doubles else lemma


def third_person(lemma: str) -> str:
    if lemma == "have":
        return "has"
    if _CONSONANT_Y.search(lemma):
        return lemma[:-1] + "ies"
    return lemma + ("es" if lemma.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")


def participle(lemma: str) -> str:
    if lemma in _IRREGULAR:
        return _IRREGULAR[lemma][1]
    if _CONSONANT_Y.search(lemma):
        return lemma[:-1] + "ied"
    return lemma + "d" if lemma.endswith("e") else _stem(lemma) + "ed"


def gerund(lemma: str) -> str:
    if lemma.endswith("ie"):
        return lemma[:-2] + "ying"
    return (lemma[:-1] if re.search(r"[^e]e$", lemma) else _stem(lemma)) + "ing"


@cache
def _known() -> dict[str, Inflection]:
    table: dict[str, Inflection] = {}

    def add(word: str, lemma: str, *forms: Form) -> None:
        earlier = table.get(word)
        if earlier is None or earlier.lemma == lemma:
            table[word] = Inflection(
                lemma, frozenset((*forms, *(earlier.forms if earlier else ())))
            )

    for lemma in (Path(__file__).parents[1] / "lexicon/known_verbs.txt").read_text("utf-8").split():
        add(lemma, lemma, "base")
        add(third_person(lemma), lemma, "third")
        add(gerund(lemma), lemma, "gerund")
        done = participle(lemma)
        add(done, lemma, "participle")
        add(_IRREGULAR[lemma][0] if lemma in _IRREGULAR else done, lemma, "past")
        if lemma.endswith(("el", "al")):  # the American spelling
            add(lemma + "ed", lemma, "past", "participle")
            add(lemma + "ing", lemma, "gerund")
    be: dict[Form, str] = {
        "base": "be are",
        "third": "is",
        "past": "was were",
        "participle": "been",
        "gerund": "being",
    }
    for form, words in be.items():
        for word in words.split():
            add(word, "be", form)
    return table


@lru_cache(maxsize=16384)
def analyse(word: str) -> Inflection:
    """The word as a verb. For a word that is not a known verb, a guess from its ending."""
    if known := _known().get(word):
        return known
    if guess := re.fullmatch(r"(.{3,}?)(ed|ing)", word):
        forms: tuple[Form, ...] = ("gerund",) if guess[2] == "ing" else ("past", "participle")
        return Inflection(_guess_lemma(guess[1]), frozenset(forms), known=False)
    if is_plural(word):
        return Inflection(singular(word), frozenset(("third",)), known=False)
    return Inflection(word, frozenset(("base",)), known=False)


def _guess_lemma(stem: str) -> str:
    """Undo what "-ed" and "-ing" do to the spelling."""
    if re.search(r"([bdgmnpt])\1$", stem):
        return stem[:-1]
    if stem.endswith("i"):
        return stem[:-1] + "y"
    return stem + "e" if _LOST_ITS_E.search(stem) else stem


def is_known_as(word: str, form: Form) -> bool:
    """Whether the word is this form of a known verb."""
    verb = analyse(word)
    return verb.known and form in verb.forms


def is_plural(word: str) -> bool:
    return len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is", "ias"))


def singular(word: str) -> str:
    if not is_plural(word):
        return word
    if word.endswith("ies"):
        return word[:-3] + "y"
    return re.sub(r"(?<=ss|sh|ch|.x)es$|(?<=olus|atus)es$|s$", "", word)
