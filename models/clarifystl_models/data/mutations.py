"""The five mutations, by rule: each spoils a clear sentence in one way.

The rules work on text alone, so that they apply to a user's requirements as to our own.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from clarifystl_models import analysis as codes
from clarifystl_models.data.examples import CLOSE, OPEN, Example, unmark

_NUMBER = r"(?<![\w.])-?\d+(?:[.,]\d+)?"
_TIME_UNIT = (
    r"(?:ms|µs|s|secs?|(?:milli)?seconds?|min|minutes?|h|hours?|time units|cycles)(?![\w/])"
)
_TIME = rf"{_NUMBER} ?{_TIME_UNIT}"
_NO_UNIT = (
    "and|or|for|within|in|at|of|to|when|whenever|while|if|until|unless|the|then|during|after|"
    "before|as|on|by|from|once|no|throughout|continuously|immediately|shall|must|is|with|counted"
)
_UNIT = rf"(?: ?(?!(?:{_NO_UNIT})\b)[A-Za-z%°µΩ][\w/²³%°Ω]*)?"
# Atomic, so that "120 s" cannot pass as the value "12" before a "0 s".
_VALUE = rf"(?!{_TIME})(?>{_NUMBER}{_UNIT})"
_MODAL = r"(?:shall|must|should|will)"
_TRIGGER = r"(?:When|If|Whenever|As soon as|Once|Each time)"
_WITHIN = r"(?:within(?: a maximum of| the next| at most)?|in (?:at most|no more than|less than))"
_UNANCHORED = r"(?! (?:of|after|from|following|before|later)\b)"
_ABOVE = r"(?:above|over|(?:greater|more|higher) than|at least)"
_BELOW = r"(?:below|under|(?:less|lower) than|at most)"
_CHANGE = r"(?:reduced?|increased?|decreased?|lower(?:ed)?|raised?|drop|fall|rise)"
_STATE = r"(?:not|never|be|remain|stay|keep|hold|maintain|limit|have|eventually|immediately|both)\b"
_CLAUSE = r"[^,;()]+"


class Rule(NamedTuple):
    code: str
    pattern: str
    replacements: str  # choices between bars; ⟦ ⟧ go round the whole of one that has none
    question: str  # {} stands for the doubtful words
    weight: int = 1
    needs: str = ""  # what the sentence as a whole must match


class Edit(NamedTuple):
    code: str
    start: int
    end: int
    marked: str
    question: str


_T, _N, _C = codes.VAGUE_TEMPORAL, codes.VAGUE_NUMERICAL, codes.VAGUE_CONDITIONAL
_S = codes.AMBIGUOUS_SEMANTIC
_HOW_LONG = 'How long is "{}", as a number and a unit?'
_WHICH_VALUE = 'Which value does "{}" stand for?'
_WHEN = 'Under exactly which condition does "{}" apply?'
_GROUPING = 'How are the conditions round "{}" grouped?'
_COVERS = 'Does "{}" apply to both parts, or only to the last?'
_OPEN_CONDITIONS = (
    "if necessary|if needed|when appropriate|where applicable|if required|in some cases|"
    "under certain conditions|when possible|as needed|in abnormal situations|as appropriate|"
    "depending on the situation|if conditions allow|in an unusual case|normally|where practical|"
    "under adverse conditions|if something goes wrong|when circumstances require|usually"
)

RULES = (
    Rule(
        _T,
        rf"\b{_WITHIN} {_TIME}{_UNANCHORED}",
        "soon|promptly|quickly|shortly|rapidly|in a timely manner|as soon as possible|swiftly|"
        "without undue delay|in good time|within a short time|within a reasonable time|in time|"
        "after a short delay|within a few seconds|fast enough|shortly afterwards|in due course|"
        "with minimal delay|as quickly as possible|in real time|after a while|a little later|"
        "almost immediately|within moments|with low latency|after some time|before long|ASAP",
        _HOW_LONG,
        5,
    ),
    Rule(
        _T,
        rf"\b({_MODAL}) (?!{_STATE})([^,;]+?) {_WITHIN} {_TIME}(?=\.?$)",
        r"\1 ⟦promptly⟧ \2|\1 ⟦quickly⟧ \2|\1 ⟦rapidly⟧ \2|\1 ⟦swiftly⟧ \2|\1 ⟦soon⟧ \2",
        _HOW_LONG,
    ),
    Rule(
        _T,
        rf"\b({_MODAL}) (?!{_STATE})((?:(?! and | {_MODAL} )[^,;])+?) {_WITHIN} {_TIME}(?=\.?$)",
        r"\1 ⟦\2⟧",
        'Within what time must "{}" happen?',
        6,
        rf"^(?:{_TRIGGER}|Upon|On|After)\b(?!.*\b(?:until|while)\b)",
    ),
    Rule(
        _T,
        rf"\b({_MODAL}) (be (?!limited|disabled)\w+ed) {_WITHIN} {_TIME}(?=\.?$)",
        r"\1 ⟦\2⟧",
        'Within what time must "{}" happen?',
        2,
        rf"^(?:{_TRIGGER}|Upon|On|After)\b(?!.*\b(?:until|while)\b)",
    ),
    Rule(
        _T,
        rf"\bwithin {_TIME} (?:of|after)\b",
        "⟦soon⟧ after|⟦shortly⟧ after|⟦promptly⟧ after|⟦not long⟧ after|⟦quickly⟧ after",
        _HOW_LONG,
        5,
    ),
    Rule(
        _T,
        rf"\bfor (?:at least |more than |longer than |the next |a minimum of )?{_TIME}(?! count)",
        "for a while|for some time|for a short period|for a long time|for a few seconds|"
        "for an extended period|for a sufficient time|for a moment|for several minutes|"
        "for too long|for a prolonged period|for a certain time|briefly|long enough|temporarily",
        _HOW_LONG,
        6,
    ),
    Rule(
        _T,
        rf"\b(?:at least )?(?:once )?every {_TIME}",
        "periodically|regularly|frequently|at regular intervals|from time to time|often enough|"
        "every few seconds|occasionally|at a suitable rate|every so often|routinely",
        'How often is "{}"?',
        8,
    ),
    Rule(
        _T,
        rf"\bthe first {_TIME}",
        "the ⟦first moments⟧|the ⟦first few seconds⟧|a ⟦short initial period⟧",
        _HOW_LONG,
        5,
    ),
    Rule(
        _T,
        rf"\bin the (?:last|past|previous) {_TIME}",
        "recently|not long ago|in the recent past|shortly before",
        _HOW_LONG,
        5,
    ),
    Rule(_T, rf"{_NUMBER} ?({_TIME_UNIT})", r"TBD \1|X \1|N \1|a few \1|several \1", _HOW_LONG, 2),
    Rule(_T, rf"\b(within|for|every) ({_NUMBER}) ?{_TIME_UNIT}", r"\1 ⟦\2⟧", _HOW_LONG),
    Rule(
        _N,
        rf"\b(?:exceeds|reaches|(?:is|rises|goes) {_ABOVE}) {_VALUE}",
        "is ⟦high⟧|is ⟦too high⟧|is ⟦excessive⟧|gets ⟦very large⟧|⟦rises significantly⟧|"
        "is ⟦elevated⟧|becomes ⟦critical⟧|is ⟦abnormally high⟧|⟦increases sharply⟧|"
        "is ⟦near its limit⟧|is ⟦unacceptable⟧|is ⟦high enough⟧|is ⟦too great⟧|⟦climbs too far⟧",
        _WHICH_VALUE,
        5,
    ),
    Rule(
        _N,
        rf"\b(?:is|drops|falls|goes) {_BELOW} {_VALUE}",
        "is ⟦low⟧|is ⟦too low⟧|is ⟦insufficient⟧|gets ⟦very small⟧|⟦drops noticeably⟧|is ⟦poor⟧|"
        "is ⟦critically low⟧|is ⟦weak⟧|is ⟦nearly zero⟧|⟦falls considerably⟧|is ⟦inadequate⟧",
        _WHICH_VALUE,
        5,
    ),
    Rule(
        _N,
        rf"(?<!not )(?<!never )\b(be|stay|remain) (?:{_BELOW}|{_ABOVE}) {_VALUE}",
        r"\1 ⟦low⟧|\1 ⟦small⟧|\1 ⟦adequate⟧|\1 ⟦sufficient⟧|\1 ⟦acceptable⟧|\1 ⟦moderate⟧|"
        r"\1 ⟦negligible⟧|\1 ⟦reasonably high⟧|\1 ⟦as low as possible⟧|\1 ⟦minimal⟧|\1 ⟦stable⟧",
        _WHICH_VALUE,
        4,
    ),
    Rule(
        _N,
        rf"\b(not|never) exceed {_VALUE}",
        r"\1 be ⟦too high⟧|\1 become ⟦excessive⟧|\1 ⟦rise too much⟧|\1 get ⟦too large⟧",
        _WHICH_VALUE,
        4,
    ),
    Rule(
        _N,
        rf"\b(exceeds?|above|below|under|reach|reaches|to) {_VALUE}(?! (?:and|to|of) )",
        r"\1 ⟦the threshold⟧|\1 ⟦a safe level⟧|\1 ⟦a certain value⟧|\1 ⟦an acceptable level⟧|"
        r"\1 ⟦the limit⟧|\1 ⟦a suitable value⟧|\1 ⟦TBD⟧|\1 ⟦a reasonable amount⟧",
        _WHICH_VALUE,
        3,
    ),
    Rule(
        _N,
        rf"\b(exceeds?|above|below|reach|reaches|to|at|be|is) ({_VALUE})(?! ?(?:±|\+/-))",
        r"\1 ⟦about \2⟧|\1 ⟦approximately \2⟧|\1 ⟦roughly \2⟧|\1 ⟦around \2⟧",
        'What tolerance does "{}" allow?',
        2,
    ),
    Rule(
        _N,
        rf"\bwithin {_VALUE} of\b",
        "close to|near|very close to|roughly at|approximately equal to",
        'What tolerance does "{}" allow?',
        8,
    ),
    Rule(
        _N,
        rf"\bbetween {_VALUE} and {_VALUE}(?! later)",
        "within ⟦an acceptable range⟧|within ⟦normal limits⟧|in ⟦a safe range⟧|at ⟦a proper level⟧",
        'Which range does "{}" stand for?',
        8,
        rf"^(?!.*\band {_TIME})",
    ),
    Rule(
        _N,
        rf"\bby more than {_VALUE}",
        "significantly|too much|noticeably|by a large amount|substantially",
        _WHICH_VALUE,
        6,
    ),
    Rule(
        _N,
        rf"\b({_CHANGE})((?: [a-z]+){{0,3}}?) (?:to|by|below|above) {_VALUE}",
        r"⟦\1⟧\2|⟦\1⟧\2|\1\2 ⟦slightly⟧|\1\2 ⟦considerably⟧|\1\2 ⟦somewhat⟧",
        'To which value must it "{}"?',
        5,
        rf"{_MODAL} (?:be )?{_CHANGE}",
    ),
    Rule(
        _C,
        rf"^(?:{_TRIGGER}|While) {_CLAUSE}(?=, (?!both|or |and |if |when )[^,]*\b{_MODAL}\b)",
        "|".join(words.capitalize() for words in _OPEN_CONDITIONS.split("|")),
        _WHEN,
        4,
        r"^(?!.*\b(?:it|value)\b)",  # the condition may hold the pronoun's antecedent
    ),
    Rule(
        _C,
        rf"(?<= )(?<!only )(?:if|when|while|whenever) {_CLAUSE}?(?=\.$)",
        _OPEN_CONDITIONS,
        _WHEN,
        5,
    ),
    Rule(_C, r"(?<=\w)(?=\.$)", "|".join(f" ⟦{c}⟧" for c in _OPEN_CONDITIONS.split("|")), _WHEN),
    Rule(
        _C,
        rf"\bunless {_CLAUSE}?(?=\.$)",
        "unless inappropriate|except in special cases|unless otherwise needed|with some exceptions",
        _WHEN,
        5,
    ),
    Rule(
        _C,
        rf"^{_TRIGGER} ({_CLAUSE}), (?:then )?(?=the [^,]*\b{_MODAL}\b)",
        r"⟦\1,⟧ ",
        'Is "{}" the condition for the rest, or a statement of its own?',
        2,
    ),
    Rule(
        _C,
        r"(?<!\d) (?:and|or) (?=the )",
        " ⟦and/or⟧ ",
        'Does "{}" mean both, or either?',
        3,
        rf"^{_TRIGGER}(?!.*\b(?:both|either|between)\b)",
    ),
    Rule(
        _C,
        rf"^({_TRIGGER} {_CLAUSE}), (?=the [^,]*\b{_MODAL}\b)",
        r"\1, ⟦etc.⟧, |\1 ⟦or similar⟧, |\1 ⟦and so on⟧, |\1 ⟦or in other such cases⟧, |"
        r"\1 ⟦and other conditions are met⟧, ",
        'Which other conditions does "{}" include?',
        2,
    ),
    Rule(
        _S,
        rf"\b{_WITHIN} ({_TIME}){_UNANCHORED}",
        r"after \1",
        'Does "{}" mean at that time, by that time, or not before it?',
    ),
    Rule(_S, r"\band either ([^,;]+?) or\b", r"⟦and \1 or⟧", _GROUPING, 12),
    Rule(_S, r"\bor both ([^,;]+?) and\b", r"⟦or \1 and⟧", _GROUPING, 12),
    Rule(_S, r"\(([^,;()]+?) or ([^,;()]+)\) and\b", r"\1 ⟦or \2 and⟧", _GROUPING, 12),
    Rule(_S, r"\band ([^,;]+), or (?:if|when)\b", r"⟦and \1 or⟧", _GROUPING, 12),
    Rule(
        _S,
        rf"\b({_MODAL}) both ([^,;]+ and [^,;]+?) ({_WITHIN} {_TIME})",
        r"\1 \2 ⟦\3⟧",
        _COVERS,
        12,
    ),
    Rule(_S, rf", (within {_TIME}), ([^,;]+ and [^,;]+?)(?=\.$)", r" \2 ⟦\1⟧", _COVERS, 12),
    Rule(_S, rf", both ((?:within|for) {_TIME})", r" ⟦\1⟧", _COVERS, 12),
    Rule(
        _S,
        rf"\b({_MODAL}) neither ([^,;]+?) nor\b",
        r"\1 ⟦not \2 and⟧",
        'Does "{}" forbid each of them, or only both together?',
        12,
    ),
    Rule(
        _S,
        rf"\b({_MODAL} (?:be )?{_CHANGE}(?: [a-z]+){{0,3}}?) (?:to|by) ({_VALUE})",
        r"\1 ⟦\2⟧",
        'Is "{}" the size of the change, or the value to reach?',
        8,
    ),
    Rule(
        _S,
        rf"\bfor ({_TIME}) counted from that moment",
        r"for the next \1|for the following \1",
        'When does "{}" start?',
        12,
    ),
)

_PHRASE_WORD = (
    rf"(?!(?:{_NO_UNIT}|are|has|should|will|does|exceeds|drops|falls|rises|reaches|goes|differs|"
    r"deviates|overrides|stays|remains|below|above)\b)[A-Za-z][\w-]*"
)
_NOUN_PHRASE = re.compile(rf"\b[Tt]he ((?:{_PHRASE_WORD} ){{0,3}}{_PHRASE_WORD})")


def _by_rule(rule: Rule, text: str, random: Random) -> Iterator[Edit]:
    if not re.search(rule.needs, text):
        return
    for found in re.finditer(rule.pattern, text):
        marked = found.expand(random.choice(rule.replacements.split("|")))
        marked = marked if OPEN in marked else OPEN + marked + CLOSE
        if found.start() == 0:
            marked = re.sub(r"\w", lambda letter: letter[0].upper(), marked, count=1)
        phrase = marked[marked.index(OPEN) + 1 : marked.index(CLOSE)]
        yield Edit(rule.code, *found.span(), marked, rule.question.format(phrase))


def _pronouns(text: str, random: Random) -> Iterator[Edit]:
    """Where one of two like things is named again, put a word that fits both."""
    phrases = list(_NOUN_PHRASE.finditer(text))
    for index, again in enumerate(phrases):
        name, head = again[1], again[1].split()[-1]
        earlier = [phrase[1] for phrase in phrases[:index]]
        rivals = [other for other in earlier if other != name and other.split()[-1] == head]
        if name in earlier and rivals:
            vaguer = ["it"] * 5 + [f"this {head}", f"that {head}", f"the {head}", "this signal"]
            if re.search(rf"{re.escape(name)} [^,]*\b(?:{_ABOVE}|{_BELOW}|exceed)", text):
                vaguer += ["the value", "this value"]
            word = random.choice([word for word in vaguer if word != f"the {name}"])
            word = word.capitalize() if again[0][0] == "T" else word
            question = f'Does "{word}" mean the {name} or the {rivals[0]}?'
            yield Edit(codes.AMBIGUOUS_REFERENTIAL, *again.span(), OPEN + word + CLOSE, question)


def _choose(code: str, text: str, random: Random) -> tuple[Edit, int] | None:
    if code == codes.AMBIGUOUS_REFERENTIAL:
        options = [(edit, 1) for edit in _pronouns(text, random)]
    else:
        rules = [rule for rule in RULES if rule.code == code]
        options = [(edit, rule.weight) for rule in rules for edit in _by_rule(rule, text, random)]
    return random.choices(options, [weight for _, weight in options])[0] if options else None


def mutate(clear: Example, wanted: Sequence[str], random: Random) -> Example | None:
    """Give the sentence the first wanted defect, and as many of the others as fit beside it."""
    edits: list[Edit] = []
    for code in wanted:
        edit, weight = _choose(code, clear.text, random) or (None, 0)
        # "After 5 s" fits nearly every sentence, and would crowd out the other ambiguities.
        if code == codes.AMBIGUOUS_SEMANTIC and weight == 1 and random.random() < 0.88:
            edit = None
        if edit and all(edit.end < other.start or other.end < edit.start for other in edits):
            edits.append(edit)
        if not edits:
            return None
    question = " ".join(edit.question for edit in edits)
    edits.sort(key=lambda edit: edit.start)
    marked = clear.text
    for edit in reversed(edits):
        marked = marked[: edit.start] + edit.marked + marked[edit.end :]
    text, marks = unmark(marked, [edit.code for edit in edits])
    return Example(text, clear.origin, clear.stl, marks, clear.text, question, "rule")
