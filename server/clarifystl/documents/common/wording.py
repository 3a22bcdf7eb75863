"""What tells a requirement from other prose: an ID, a modal, and the kind of document."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

# How firmly a passage requires something. A bound or a trigger adds one.
NOTHING, SHOULD, MUST, SHALL = 0, 1, 2, 4
IDENTIFIED = 6

MODAL = re.compile(
    r"\b(?:shall|must|should|will|won['’]t|(?:sha|must|should)n['’]t|may (?:not|only|never)"
    r"|(?:is|are) (?:required|not allowed|not permitted) to|(?:has|have|needs?) to)\b",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z\"“(])|\n")
_TIME = r"\d\s?(?:[mµμun]?s|(?:milli|micro)?sec(?:ond)?s?|min(?:ute)?s?|h|hours?)\b"
_DEADLINE = re.compile(rf"\bwithin [\d.,]{{0,12}}{_TIME}")
_MEASURE = re.compile(rf"{_TIME}|\d\s?(?:%|°|(?:[mk]?(?:v|a|w|hz|m|pa|g|l|n)|bar|rpm|psi)\b)")
_TRIGGER = re.compile(r"(?:when(?:ever)?|while|if|once|upon|after|during|as long as)\b")
_TIMING = re.compile(
    r"\b(?:when(?:ever)?|while|if|within|until|never|always|at all times|immediately|promptly"
    r"|quickly|soon|eventually|exceeds?|above|below)\b"
)
_EXCEPTION = re.compile(r"(?:[Uu]nless|[Ee]xcept|[Pp]rovided that) ")
_CONJUNCTION = re.compile(r"(?:and|or|but) ")
# Advice to people, and talk about the document itself.
_ABOUT_PEOPLE = re.compile(
    r"\b(?:you|your|we|please|let's|maybe|perhaps|probably|hopefully|contributors?|readers?"
    r"|developers?|maintainers?|reviewers?|authors?|pull requests?|todo)\b|^i\b"
)
_ABOUT_THE_TEXT = re.compile(
    r"^(?:this|the present) (?:document|section|chapter|page|guide|specification|readme|test)\b"
    r"|^the (?:key ?)?(?:words?|terms?|verbs?) $|[\"“'‘]$|\b(?:you|we) $"
    r"|\b(?:licens(?:or|ee)|this licen[cs]e|copyright (?:notice|holder|owner))"
    r"|^(?:(?:each|all|every|these|the following|any) (?:\w+ )?)?requirements?\b"
    r"|\brequirements? that\b"
)
_CONDITION = re.compile(
    r"\b(?:when(?:ever)?|while|whilst|if|unless|once|upon|after|before|until|during|following an?"
    r"|as (?:long|soon) as|in (?:the )?(?:case|event)|provided|except|mode|state|phase|within"
    r"|conditions?|start-?up|shut-?down|power-(?:up|on))\b"
    r"|^(?:in|on|at|with|without|under|where|above|below|for)\b"
    r"(?! (?:this (?:document|section)|addition|particular|summary|general|example|is|are)\b)",
    re.IGNORECASE,
)

_ID = r"[A-Z][A-Z0-9]{0,15}(?:[-_.][A-Za-z0-9]{1,30}){0,8}|[Rr]eq(?:uirement)?[-_ .]?\d[\d.]{0,12}"
_LABEL = re.compile(
    r"(?:(?:ID|Requirement|REQ):? |\d{1,3}(?:\.\d{1,3}){1,6}\.? )?"
    rf"(?P<open>[\[(])?(?P<id>{_ID})(?(open)[\])])"
    r"(?: \((?P<title>[^()]{1,80})\)(?=:| [A-Z]))?(?P<gap> ?:\s?|\.?$|\.\s| [-–—]\s|\s)"
)
_OPENS_A_SENTENCE = re.compile(r"(?:<\w+> )?(?:The|When|If|While|Upon|After) ")
_CLAUSE_NUMBER = re.compile(
    # Before an abbreviation it takes two dots: "3.3 VDC" is a quantity.
    r"(\d{1,3}(?:\.\d{1,3}){1,6})[.:)]?\s(?=[A-Z][a-z]|A )"
    r"|(\d{1,3}(?:\.\d{1,3}){2,6})\.?\s(?=[A-Z])"
)
_NAMES_A_REQUIREMENT = re.compile(r"req|^(?:srs|sys|swr|syrs|spec|n?fr|fsr|tsr|hlr|llr)[-_]", re.I)
_NOT_AN_ID = re.compile(
    r"(?:ISO|IEC|IEEE|RFC|EN|DIN|MIL|DO|ARINC|UTF|SHA|AES|CRC|USB|CVE|PEP|ADR|COVID|IP|IPV"
    r"|FIG|TC|TEST|STEP|GPIO|UART|SPI|ADC|STM|ESP|SIL|ASIL)[-_.]?\d|RS-?(?:232|422|423|485)"
    r"|(?:[HOQVXYI]|MD|CO|SO|NO|PM)\.?\d"  # H2O, Q3, MD5; with a hyphen, as in X-1, they are IDs
)
_FIELD = re.compile(
    r"[*_]{0,2}(?:(?P<statement>(?:requirement )?(?:description|statement|text)|requirement)"
    r"|rationale|justification|reason|notes?|comments?|examples?|priority|status|source|owner"
    r"|type|category|version|tags?|risk|parents?|title|author|asil|sil|criticality|references?"
    r"|verifi(?:cation(?: method)?|ed by)|trace(?:s|s to|ability)?|derived from|satisfies"
    r"|acceptance(?: criteria)?|tests?(?: cases?)?|see also|todo|open questions?|dependencies)"
    r"[*_]{0,2} ?:[*_]{0,2}\s*|\[!(?:note|tip)\]",
    re.IGNORECASE,
)

_REQUIREMENT_TYPE = re.compile(r"req(?:uirement)?s?$|^req|^spec$|^need$|^item$")
# With an ID, any other directive is a requirement, except these.
_OTHER_NEED = re.compile(
    r"test|^tc|impl|person|team|release|hazard|^haz|story|^need.|arch|comp|interface|decision"
)

_NOT_PROSE = re.compile(
    r"code|literal|math|raw|uml|mermaid|graph|diag|plot|toctree|image|include|doctest|^test|todo"
    r"|comment|meta|index|highlight|jinja|^auto|^need|^item-|-table$|^eval|console|prompt|output"
    r"|bibliography|^impl|^story|ipython|jupyter|json|yaml|tikz|wavedrom|drawio|kroki"
)

# Not "licence-plate-reader.md" or "notice board.docx".
_LEGAL_FILE = re.compile(
    r"(?:licen[cs]es?|copying|notices?|code.of.conduct|patents)(?:[-_. ]+(?:v?[\d.]+|apache\d?|mit"
    r"|bsd\d?|[al]?gpl(?:v?\d)?|[em]pl|cc|by|lesser|lib|third|3rd|party|thirdparty))*(?:\.\w+)?",
    re.IGNORECASE,
)
_CASUAL_FILE = re.compile(
    r"readme|contributing|change(?:log|s)|history|news|todo|install|faq|(?:.*[-_ ])?notes\b"
    r"|meeting|minutes|tutorial|roadmap|hacking|security\b|developers|agents",
    re.IGNORECASE,
)
_CASUAL_HEADING = re.compile(
    r"(?:install(?:ation|ing)?|usage|getting started|quick ?start|contributing|licen[cs]e|building"
    r"|changelog|faq|troubleshooting|agenda|action items|attendees|to ?do|how to .*|readme"
    r"|.*\b(?:meeting|release) (?:notes|minutes)\b.*)$",
    re.IGNORECASE,
)
_SPECIFICATION = re.compile(r"requirements|specification|\bsrs\b|\bspec\b", re.IGNORECASE)


class Label(NamedTuple):
    id: str
    title: str
    end: int
    certain: bool  # a clause number makes no requirement by itself


def force(text: str) -> int:
    """How firmly the firmest sentence requires something of a system."""
    return max(map(_sentence_force, sentences(text)))


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def _sentence_force(sentence: str) -> int:
    sentence = sentence.lower()
    if sentence.endswith("?"):
        return NOTHING
    modal = MODAL.search(sentence)
    if modal is None:
        timed = "within" in sentence and _DEADLINE.search(sentence)
        return SHOULD if timed and not _ABOUT_PEOPLE.search(sentence) else NOTHING
    if _ABOUT_THE_TEXT.search(sentence[: modal.start()]):
        return NOTHING
    if "shall" in sentence and re.search(r"\bshall\b", sentence):
        return SHALL
    if _ABOUT_PEOPLE.search(sentence):
        return NOTHING
    measured = bool(_MEASURE.search(sentence) or _TRIGGER.match(sentence))
    if "must" in sentence or "should" in sentence:
        return (MUST if "must" in sentence else SHOULD) + (
            measured or bool(_TIMING.search(sentence))
        )
    return SHOULD if measured else NOTHING


def goes_on(above: str, below: str) -> bool:
    """Whether a paragraph or a row is the rest of the sentence above, or an exception to it."""
    if not above or not (below[:1].islower() or _EXCEPTION.match(below)):
        return False
    begun, ended = (MODAL.search(words) is not None for words in (above, below))
    if _EXCEPTION.match(below) and not ended:
        return begun
    if above[-1] in ".!?" or not below[0].islower():
        return False
    if begun:
        return bool(_CONJUNCTION.match(below) or (not ended and below.endswith(".")))
    return ended and above[-1] != ":" and bool(above[-1] == "," or _TRIGGER.match(above.lower()))


def is_legal(file_name: str) -> bool:
    return _LEGAL_FILE.fullmatch(file_name) is not None


def least_force(file_name: str, *, casual: bool, has_ids: bool) -> int:
    """The force that prose needs, in this document, to count as a requirement."""
    if is_legal(file_name):
        return IDENTIFIED
    if casual:
        return SHALL
    return MUST + 1 if has_ids else SHOULD


def is_measured_in_specification(force: int, section: str) -> bool:
    """Even in a README, a measured "must" under "Requirements" is one."""
    return force > MUST and _SPECIFICATION.search(section) is not None


def is_casual(file_name: str, headings: Iterable[str]) -> bool:
    """A README or a page of notes, as opposed to a specification."""
    titles = list(headings)
    if titles and _SPECIFICATION.search(titles[0]):
        return False
    if _CASUAL_FILE.match(file_name):
        return True
    return not _SPECIFICATION.search(file_name) and any(map(_CASUAL_HEADING.match, titles))


@lru_cache(maxsize=256)
def is_requirement_directive(kind: str, *, has_id: bool) -> bool:
    """Projects name their own types of need, such as `sysreq`."""
    return bool((has_id and not _OTHER_NEED.search(kind)) or _REQUIREMENT_TYPE.search(kind))


def is_container_directive(kind: str, *, has_id: bool) -> bool:
    """Whether its content is prose of the document. Extensions add new kinds all the time."""
    return not has_id and _NOT_PROSE.search(kind) is None


def is_condition(lead_in: str) -> bool:
    return _CONDITION.search(lead_in) is not None


def is_child(identifier: str | None, parent: str | None) -> bool:
    """R-1.2 and R-1a are under R-1, and R-12 is not."""
    return re.match(rf"{re.escape(parent or '')}\D", identifier or "") is not None


def is_id(text: str) -> bool:
    if not re.fullmatch(_ID, text) or _NOT_AN_ID.match(text):
        return False
    if _NAMES_A_REQUIREMENT.search(text) and re.search(r"[-_\d]", text):
        return not re.search(r"freq|req$|request", text, re.IGNORECASE)
    return re.search(r"\d[a-z]?$", text) is not None


def label(text: str, *, set_off: int = -1) -> Label | None:
    """The ID that opens `text`. `set_off` is where opening bold or code ends, if any."""
    match = _LABEL.match(text)
    if match and is_id(match["id"]):
        rest = text[match.end() :]
        is_subject = match["gap"] == " " and not match["open"]
        # In "K1 shall open" and "K1 SHALL open" the name is the subject.
        if is_subject and not MODAL.match(rest):
            numbered = re.search(r"[-_]|\d\d", match["id"]) is not None
            opens = (numbered and rest[:1].isupper()) or _OPENS_A_SENTENCE.match(rest)
            is_subject = not opens and not (
                match.end("id") <= set_off and (numbered or rest[:1].isupper())
            )
        if not is_subject:
            return Label(match["id"].rstrip("."), match["title"] or "", match.end(), True)
    if match := _CLAUSE_NUMBER.match(text):
        return Label(match[1] or match[2], "", match.end(), False)
    return None


def field(text: str) -> tuple[bool, int] | None:
    """For "Rationale: …" and the like: whether it holds the statement, and where its label ends."""
    match = _FIELD.match(text)
    return None if match is None else (match["statement"] is not None, match.end())
