"""Words that demand nothing are set aside, and listed: labels, glosses, purposes and examples."""

from __future__ import annotations

import re
import unicodedata
from itertools import pairwise
from typing import NamedTuple

from clarifystl_models.analysis import Span
from clarifystl_models.reader.frame import Doubt
from clarifystl_models.reader.lexicon import find_phrases, is_in, words
from clarifystl_models.reader.outline.brackets import open_brackets, span_of
from clarifystl_models.reader.text.lists import flatten_list
from clarifystl_models.reader.text.morphology import analyse, is_known_as
from clarifystl_models.reader.text.tokens import Token

_BARE_ID = re.compile(r"[A-Z]{2,}[-_][\w.-]*\d")
_ID = re.compile(r"[A-Z][A-Za-z_.-]*[-_.]?\d[\w.-]*|(?i:note|requirement|req)")
_CLAUSE_NUMBER = re.compile(r"[A-Z]{0,3}\.?\d[\d.]*|[A-Z]{1,3}")
_OPENERS = (
    "purpose", "concession", "example", "reference", "granularity", "for_safety", "monitoring",
)  # fmt: skip
_CONDITION_CLASSES = (
    "closed", "graded", "mode_noun", "event_noun", "surroundings", "plain_state", "contrast",
    "qualifier",
)  # fmt: skip


class Cleared(NamedTuple):
    tokens: list[Token]
    asides: list[Span]
    doubts: list[Doubt]


def clear_away(tokens: list[Token]) -> Cleared:
    ornaments = [token.span for token in tokens if _is_ornament(token)]
    tokens = _trimmed([token for token in tokens if not _is_ornament(token)])
    label = _label(tokens)
    tokens = tokens[len(label) :]
    tokens = tokens[:1] + [
        token for pair in pairwise(tokens) if not _is_slip(*pair) for token in pair[1:]
    ]
    tokens, asides, doubts = open_brackets(tokens)
    tokens = [token for token in flatten_list(tokens) if token.kind != "item"]
    found = Cleared(tokens, [*ornaments, *asides, *([span_of(label)] if label else [])], doubts)
    _drop_restated(found)
    _drop_satisfy(found)
    _drop_phrases(found)
    return found


def _is_ornament(token: Token) -> bool:
    if token.kind != "symbol":
        return False
    category = unicodedata.category(token.text[0])
    return (
        category in ("Mn", "Cf", "Sk", "Pi", "Pf")
        or token.key in ('"', "•")
        or (category == "So" and token.key not in "°±")
    )


def _trimmed(tokens: list[Token]) -> list[Token]:
    if len(tokens) > 2 and tokens[0].key == tokens[-1].key == "|":  # a row of a table
        tokens = [t._replace(key=":") if t.key == "|" else t for t in tokens[1:-1]]
        tokens = tokens[2:] if _ID.fullmatch(tokens[0].text) and len(tokens) > 2 else tokens
    while tokens and (
        tokens[-1].key in (".", "!", ";", ",", "\n", ":", "*") or tokens[-1].text == ".."
    ):
        tokens = tokens[:-1]
    while tokens and (tokens[0].kind == "item" or tokens[0].key in ("*", "#", "-", ">")):
        tokens = tokens[1:]
    ticked = re.match(r"\[x?\]", "".join(token.key for token in tokens[:3]))
    return tokens[len(ticked[0]) :] if ticked else tokens


def _is_slip(before: Token, token: Token) -> bool:
    """A doubled word, or the full stop of an abbreviation: "temp. must"."""
    doubled = token.key == before.key and token.key in words("often_doubled")
    return doubled or (token.key == "." and before.span.end == token.span.start)


def _label(tokens: list[Token]) -> list[Token]:
    """An ID or a title in front: "REQ-7: …", "Overheat protection: when …"."""
    opens_second = len(tokens) > 4 and tokens[1].text.istitle() and tokens[1].key in words("closed")
    if opens_second and _BARE_ID.fullmatch(tokens[0].text):
        return tokens[:1]  # "REQ-7 The pump …"
    end = next((n for n, token in enumerate(tokens[:6]) if token.key in (":", "]", ".")), 0)
    name, rest = [t for t in tokens[:end] if t.key != "["], [t.key for t in tokens[end + 1 :]]
    plain = all(
        t.kind in ("word", "number") and not is_in(t.key, "closed") and not t.unit for t in name
    )
    if not name or not plain or len(rest) < 3:
        return []
    if (
        len(name) == 1
        and _ID.fullmatch(name[0].text)
        and ("-" in name[0].text or any(is_in(key, "modal") for key in rest))
    ):
        return tokens[: end + 1]
    # A title is harmless only if it cannot be the condition, and the sentence has its own.
    own = not {"when", "if", "whenever", "upon", "while", "every"}.isdisjoint(rest)
    conditional = any(
        is_in(t.key, *_CONDITION_CLASSES) or t.key.endswith(("ed", "ing")) for t in name
    )
    has_subject = rest[0] not in words("modal") and any(is_in(key, "modal") for key in rest)
    return tokens[: end + 1] if own and has_subject and not conditional else []


def _drop_restated(found: Cleared) -> None:
    """In "promptly, i.e. within 15 s", the number takes the place of the vague words."""
    tokens = found.tokens
    for n in range(len(tokens) - 2):
        if [token.key for token in tokens[n : n + 3]] == ["that", "is", ","]:
            tokens[n : n + 2] = [Token("word", "that is", "ie", span_of(tokens[n : n + 2]))]
            break
    at = next((n for n, token in enumerate(tokens) if token.key == "ie"), None)
    if at is None:
        return
    end = at - (tokens[at - 1].key == ",")
    keys = [token.key for token in tokens[:end]]
    vague = [
        start
        for name in ("vague_time", "graded", "vague_length")
        for start, stop, _ in find_phrases(keys, name)
        if stop == end
    ]
    if not vague or not any(token.kind == "number" for token in tokens[at : at + 8]):
        return
    start = min(vague)
    while start and is_in(keys[start - 1], "degree"):
        start -= 1
    found.asides.append(span_of(tokens[start : at + 1]))
    del tokens[start : at + 1 + (tokens[at + 1].key == ",")]


def _drop_phrases(found: Cleared) -> None:
    tokens, at = found.tokens, 0
    keys = [token.key for token in tokens]
    openers = {
        start: (end, name) for name in _OPENERS for start, end, _ in find_phrases(keys, name)
    }
    for start, _, _ in find_phrases(keys, "vague_condition"):
        if keys[start] == "in":
            openers.pop(start, None)  # "in particular cases"
    for n in range(1, len(keys) - 3):  # ", as voted by the sensors,"
        told = keys[n - 1 : n + 1] == [",", "as"] and is_known_as(keys[n + 1], "participle")
        if told and keys[n + 2] in ("by", "from", "at", "in", "on") and "," in keys[n:]:
            openers.setdefault(n, (n + 3, "reference"))
        if keys[n : n + 2] == ["such", "that"] and tokens[n - 1].text[0].isupper():
            openers[n] = (n + 2, "purpose")  # "set it to ACTIVE such that …"
        means = keys[n] == "," and keys[n + 1] in ("through", "via", "using", "by")
        if means and is_in(keys[n - 1], "modal") and "," in keys[n + 1 :]:
            openers.setdefault(n + 1, (n + 2, "reference"))  # "shall, by a valve, prevent"
    kept: list[Token] = []
    while at < len(tokens):
        end = _citation_end(tokens, at) or _aside_end(tokens, keys, at, openers.get(at))
        if end == at:
            kept.append(tokens[at])
            at += 1
            continue
        span = span_of(tokens[at:end])
        found.asides.append(span)
        if (keys[at] in ("if", "whether") and at not in openers) or keys[at : at + 2] == [
            "such",
            "that",
        ]:
            found.doubts.append(Doubt("remark", span))
        elif keys[at] == "such" and is_in(keys[at - 1], "occasions", "mode_noun"):
            found.doubts.append(Doubt("limiting bracket", span))  # "in modes such as NIGHT"
        elif (
            any(token.unit for token in tokens[at:end])
            and openers.get(at, (0, ""))[1] != "concession"
        ):
            found.doubts.append(Doubt("quantity aside", span))
        comma_after = end < len(keys) and keys[end] == ","
        if kept and kept[-1].key == "," and (comma_after or end == len(keys)):
            inset = len(kept) > 1 and (
                is_in(kept[-2].key, "modal") or _is_finite((keys[end + 1 :] or [""])[0])
            )
            kept.pop()
            end += inset and comma_after
        at = end + (not kept and comma_after)
    tokens[:] = kept


def _is_finite(key: str) -> bool:
    return is_in(key, "modal", "be", "auxiliary", "link_verb", "compare_verb") or (
        is_known_as(key, "third") and not is_in(analyse(key).lemma, "verb_or_thing")
    )


def _citation_end(tokens: list[Token], at: int) -> int:
    """Where "required by 5.2.1" or "listed in Annex C" ends; 0 if neither starts here."""
    keys = [token.key for token in tokens[at : at + 4]]
    if len(keys) < 3 or not is_in(keys[0], "citing") or keys[1] not in ("in", "by", "under"):
        return 0
    if not at or is_in(tokens[at - 1].key, "closed"):
        return 0
    named = len(keys) > 3 and is_in(keys[2], "document_part")
    number = tokens[at + 2 + named]
    cited = _CLAUSE_NUMBER.fullmatch(number.text) and not number.unit
    if not cited or not (named or "." in number.text):
        return 0
    end = at + 3 + named
    rest = [token.key for token in tokens[end : end + 3]]
    return end + 3 * (rest[:2] == ["of", "this"] and is_in(rest[-1], "document_part"))


def _aside_end(
    tokens: list[Token], keys: list[str], at: int, opener: tuple[int, str] | None
) -> int:
    """Where an aside that starts here ends; `at` if none does."""
    end, name = opener or (at + 2, "purpose" if _opens_purpose(keys, at) else "")
    before = keys[at - 1] if at else ","
    asks = (
        keys[at] in ("if", "whether")
        and is_in(analyse(before).lemma, "asking_verb")
        and is_in((keys[at - 2 : at - 1] or [""])[0], "before_verb")
    )
    if asks or (keys[at] == "whether" and not name):  # "shall determine if …" is one action
        return next(
            (
                n
                for n in range(at + 1, len(keys))
                if keys[n] in (",", ";") or is_in(keys[n], "hard_guard")
            ),
            len(keys),
        )
    if not name or (name in ("example", "reference") and not _may_refer(tokens, at, before)):
        return at
    if keys[at] == "so" and is_in(f"be {before} so", "ensure_verb"):
        return at  # what follows "be designed so that" is the demand
    if name == "for_safety":
        return end
    if name == "monitoring":
        stop = next(
            (
                n
                for n in range(end + 1, len(keys))
                if is_in(keys[n], "link", "ends_aside", "never_set_aside")
            ),
            0,
        )
        verb = (
            keys[stop + 1 + (keys[stop + 1 : stop + 2] == ["shall"])]
            if 0 < stop < len(keys) - 2
            else ""
        )
        acts = keys[stop] == "and" and is_known_as(verb, "base") and is_in(before, "modal")
        return stop + 1 if acts and not is_in(verb, "measure") else at
    if end < len(keys) and keys[end] == ",":
        if not at or keys[at] != "eg":
            return end
        end += 1
    depth = 0
    while end < len(keys):
        key = keys[end]
        depth += (key == "(") - (key == ")")
        resumes = key in ("and", "or") and is_in((keys[end + 1 :] or [""])[0], "modal")
        clause = key == "or" and keys[end + 1 : end + 2] == ["the"] and keys[at] == "to"
        resumes |= clause and any(is_in(later, "be") for later in keys[end : end + 7])
        ends = is_in(key, "ends_aside") and not (
            name == "purpose" and at and is_in(key, "modal") and keys[at] != "to"
        )
        place = key == "within" and is_in((keys[end + 1 :] or [""])[0], "limit_noun")
        matters = is_in(key, "never_set_aside") and not place
        if depth <= 0 and key != ")" and (ends or resumes or matters):
            break
        end += 1
    return end


def _may_refer(tokens: list[Token], at: int, before: str) -> bool:
    """Some of these words are also verbs and nouns, and "per" also makes a rate."""
    key = tokens[at].key
    if key in ("see", "note", "ref", "ask", "refer"):
        return at > 0 and before in (",", ";", "-")
    if key == "per":
        return before != "a" and any(
            t.text[:1].isupper() or is_in(t.key, "document_part") for t in tokens[at + 1 : at + 3]
        )
    return before not in ("be", "is", "are")


def _opens_purpose(keys: list[str], at: int) -> bool:
    if keys[at] != "to" or at + 2 >= len(keys):
        return False
    verb = keys[at + 1]
    if not at:
        return "," in keys and (
            verb == "be"
            or is_known_as(verb, "base")
            or is_in(verb, "purpose_word")
            or verb.endswith("ly")
        )
    if not is_in(verb, "purpose_word") or is_in(keys[at - 1], "takes_infinitive"):
        return False
    if keys[at - 1] == ",":
        return True
    recent = keys[max(0, at - 6) : at]
    governed = any(is_in(key, "governs_infinitive") for key in recent)
    return (
        not governed
        and not is_in(keys[at + 2], "ends_aside", "never_set_aside")
        and (is_in(verb, "sure_purpose") or is_in(keys[at + 2], "determiner"))
    )


def _drop_satisfy(found: Cleared) -> None:
    """In "the controller shall for 3 s satisfy a & b", the formula is what is demanded."""
    tokens = found.tokens
    keys = [token.key for token in tokens]
    modal = next((n for n, key in enumerate(keys) if is_in(key, "modal")), len(keys))
    verb = keys.index("satisfy") if "satisfy" in keys[modal:-1] else 0
    formula = tokens[verb + 1 :]
    if not verb or not (
        len(formula) == 1
        or any((t.kind == "symbol" and t.key != ",") or "_" in t.text for t in formula)
    ):
        return
    start = max((n + 1 for n in range(modal) if keys[n] == ","), default=0)
    if is_in(keys[start], "guard", "noun_guard", "setting"):
        start = modal - 1 - (keys[modal - 2] == "the")
    timing = tokens[modal + 1 : verb]
    if timing[:1] and timing[0].key in ("never", "not"):
        timing[:1] = [
            timing[0]._replace(text=word, key=word) for word in ("it", "is", "not", "true", "that")
        ]
    if (
        not start and len(timing) > 1 and timing[0].key in ("for", "within")
    ):  # it counts from the start
        timing[1:1] = [timing[0]._replace(text=word, key=word) for word in ("the", "first")]
    elif timing and "->" in keys[verb:] and timing[0].key != "always":
        found.doubts.append(Doubt("two times", span_of(timing)))
    found.asides.extend((span_of(tokens[start : modal + 1]), tokens[verb].span))
    comma = [tokens[verb]._replace(kind="symbol", text=",", key=",")] * (
        start > 0 and keys[start - 1] != ","
    )
    tokens[start : verb + 1] = [*comma, *timing]
