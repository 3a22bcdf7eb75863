"""Words, identifiers, quantities and symbols, each with its span."""

from __future__ import annotations

import re
import unicodedata
from fractions import Fraction
from typing import Literal, NamedTuple

from clarifystl_models import units
from clarifystl_models.analysis import Span
from clarifystl_models.reader.lexicon import is_in, words
from clarifystl_models.reader.text.number_words import NUMBER_WORDS
from clarifystl_models.reader.text.spelling import corrected


class Token(NamedTuple):
    kind: Literal["word", "number", "symbol", "quoted", "blank", "item", "term"]
    text: str
    key: str  # lower case, with one spelling for each symbol
    span: Span
    value: Fraction = Fraction(0)
    unit: str | None = None


# One character for one, so that spans hold.
_PLAIN = str.maketrans(
    "\u00a0\u202f\u2009\u2007\t\r−‑‐‘’“”„º˚μ＜＞⩽⩾\u200b\ufeff",
    '      ---\'\'"""°°µ<>≤≥  ',
)
_TOKEN = re.compile(
    r"""
    (?P<item>\n[ ]*(?:(?:\(?(?:[a-zA-Z]|[ivx]{2,4}|\d{1,2})[.)]|[-*+•])(?=\s))?
        | (?<=[:;,]\ )\(?[a-h]\)(?=\ ) | (?<=\ )\([a-h]\)(?=\ ))
  | (?P<quoted>"[^"\n]{1,160}" | ``[^`\n]{1,80}`` | `[^`\n]{1,80}` | (?<!\w)'[^'\n]{1,60}'(?!\w))
  | (?P<short>(?i:e\.\ ?g\.?|i\.\ ?e\.?|etc\.?|and\ ?/\ ?or|approx\.|ca\.|[ad]\.c\b\.?
        |max\.|min\.|incl\.|cf\.|w/o|w/(?=\ )|no\.(?=\ ?\d))(?!\w))
  | (?P<blank>(?:<[A-Za-z_?][\w ?]{0,20}>|\[(?:TB[DCR]|[A-Z?]{1,8}|[a-z]|value|time|number)\]
        |\?{2,}|_{3,}|(?i:tb[dcrsa])\b))
  | (?P<fraction>(?:\d{1,9}\ ?)?[¼-¾⅐-⅞])
  | (?P<code>0[xX][0-9a-fA-F]{1,16}\b)
  | (?P<number>(?:\d{1,3}(?:[,\ ]\d{3})+(?![\d,])(?:\.\d+)?|\d+(?:\.\d+|,\d+(?!,\d))?
        |(?<![\w.])\.\d+)(?:[eE][-+]?\d{1,2}(?!\d))?)
  | (?P<word>[A-Z]{1,3}(?:\.\d+){2,}|[^\W\d][\w\u0300-\u036f]*
        (?:(?:-|::|/(?=[^\W\d])|\.(?=[a-z_]\w)|(?<=\d)\.(?=\d)|')\w+)*)
  | (?P<symbol>\+\ ?/\ ?-|\+-|<=|>=|=<|=>|==|!=|<>|->|&&|\|\||\.\.\.?|\S)
    """,
    re.VERBOSE,
)
_SYMBOLS = {
    "≤": "<=", "=<": "<=", "≥": ">=", "≠": "!=", "<>": "!=", "==": "=", "+-": "±", "+/-": "±",
    "&&": "and", "&": "and", "||": "or", "–": "-", "—": "-", "×": "*", "→": "->", "=>": "->",
    "⇒": "->",
    "≈": "~", "…": "...", "..": "...", "ca": "circa", "@": "at", "w/o": "without", "w/": "with",
}  # fmt: skip
_UNIT_WORD = r"(?:[^\W\d]|[°%℃℉·])(?:[\w°%·]|\^-?\d)*"
_UNIT = re.compile(
    rf"""[ -]?(?P<unit>
      (?i:(?:°|deg(?:rees?)?\.?)\ ?(?:celsius|fahrenheit|centigrade|c|f)\b|time[ -](?:unit|step)s?
        |per\ cent|percentage\ points?|parts\ per\ million|p\.u\b\.?|in\.?\ ?w\.?[cg]\b\.?
        |p\.s\.i\b\.?|min(?:-1|⁻¹)(?!\w)
        |[cm]m\ (?:H2[O0]|Hg)|nautical\ miles?|newton[ -]met(?:re|er)s?|dB\ ?\([AC]\)|N\ m\b
        |(?:consecutive|continuous|successive)\ (?:second|minute|hour|millisecond)s
        |(?:consecutive\ |successive\ )?(?:(?:control|clock|scan|execution|processing|plc)\ )?
            (?:cycle|step|tick|frame|sample|scan)s?\b)
      |{_UNIT_WORD})
    (?P<rest>(?:(?:/|\ per\ ){_UNIT_WORD}){{0,3}})(?P<squared>\ squared)?""",
    re.VERBOSE,
)
_UNIT_NAMES = (
    (r"time[ -](unit|step)s?", "time unit"),
    (r"per cent|percentage points?", "%"),
    (r"parts per million", "ppm"),
    (r"p\.u\.?", "pu"),
    (r"in\.? ?w\.?[cg]\.?", "inH2O"),
    (r"p\.s\.i\.?", "psi"),
    (r"min(-1|⁻¹)", "rpm"),
    (r"([cm]m) (H2[O0]|Hg)", r"\1\2"),
    (r"nautical miles?", "nmi"),
    (r"newton[ -]met\w+|N m", "Nm"),
    (r"dB ?\(A\)", "dBA"),
    (r"dB ?\(C\)", "dB"),
    (r"(?:\w+ )+(cycle|step|tick|frame|sample|scan)s?", r"\1s"),
    (r"\w+ (\w*seconds|minutes|hours)", r"\1"),
    (r"(deg(?:rees?)?)\.", r"\1"),
)
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6}
_PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "tenth": 10, "hundredth": 100}
_DIGIT_WORD = "|".join(NUMBER_WORDS)
_SPELT = re.compile(
    rf"""(?:(?P<top>an?|{_DIGIT_WORD})[ -])?(?P<part>{"|".join(_PARTS)})s?(?:\ of)?(?:[ -]an?)?\b
      | (?P<whole>(?:an?(?=\ (?:hundred|thousand|million))|{_DIGIT_WORD})\b
          (?:[ -](?:(?:hundred|thousand)\ and(?=\ (?!a\ ))|{_DIGIT_WORD}|{"|".join(_SCALES)})\b)*)
          (?P<half>\ and\ (?:a|one)[ -]half)?
      | (?P<article>an?(?:\ single|\ full)?)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_SPELT_START = {*NUMBER_WORDS, *_PARTS, "a", "an"}
_CONTRACTIONS = {"won't": "will", "shan't": "shall", "can't": "can", "cannot": "can"}
_BARE_CONTRACTION = re.compile(r"(?:is|are|was|were|has|have|do|does|did|should|must|wo|ca|sha)nt")
_COMPARATIVE = re.compile(r"\b(?:more|less|fewer|greater|higher|lower|longer|shorter|faster) $")
_GLUED_COMPARISON = re.compile(r"(at)-?(least|most)|(less|greater|more|equal)-(than|to)")
_COMPARES = re.compile(r"\w ?(?:[=!<>]?=| [<>] ) ?\w")
_POLE = re.compile(r"[+-](?=[ ,.;)](?!\s*\d)|$)")
_PLACEHOLDER = re.compile(r"[XNYZxnyz]|X{2,3}|x{2,3}|NN")
_LONGEST_NUMBER = 40
_STANDARD_NUMBER = re.compile(r" \d{3,}(?:[-:.]\d+)+")
_REPEATED_IN_DIGITS = re.compile(r" ?\((\d{1,9})\)")
_NEXT_WORD = re.compile(r" (\w+)")
_NO_AMOUNT = re.compile(r"(?:-\d+){2,}\b(?!\.\d)|(?:\.\d+)+|:\d\d\b")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:[, ]\d{3})+(?:\.\d+)?")
_DENOMINATOR = re.compile(r"/([1-9]\d{0,2})(?![\d.])")
_RAISED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-", "^")
_POWER = re.compile(r"(?P<scaled> ?[x×*·] ?10)?(?P<exponent>\^-?\d{1,2}\b|⁻?[⁰¹²³⁴-⁹]{1,2})")
_THOUSANDS = re.compile(r"k\b")
_GLUED_WORD = re.compile(r"-?[^\W\d]\w*")


def tokenize(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    plain = text.translate(_PLAIN)[:end]
    tokens: list[Token] = []
    position = start
    while match := _TOKEN.search(plain, position):
        found = _read(plain, match, tokens)
        tokens.extend(found)
        position = found[-1].span.end
    return tokens


def _read(text: str, match: re.Match[str], before: list[Token]) -> list[Token]:
    raw, span = match[0], Span(*match.span())
    match match.lastgroup:
        case "item":
            return [Token("item", raw, "\n", span)]
        case "quoted" if raw[0] == "`" and _COMPARES.search(raw):
            inner = tokenize(text.replace("`", " "), *span)
            return [*inner[:-1], inner[-1]._replace(span=Span(inner[-1].span.start, span.end))]
        case "quoted":
            return [_quoted(raw[1:-1].strip("`"), span)]
        case "fraction":
            part = Fraction(unicodedata.numeric(raw[-1])).limit_denominator(10)
            return [_with_unit(text, Token("number", raw, raw, span, int(raw[:-1] or 0) + part))]
        case "short":
            key = raw.lower().replace(" ", "").replace(".", "")
            return [Token("word", raw, _SYMBOLS.get(key, "number" if key == "no" else key), span)]
        case "blank":
            return [_with_unit(text, Token("blank", raw, "?", span))]
        case "code":
            return [Token("number", raw, raw, span, Fraction(int(raw, 16)))]
        case "number":
            return [_number(text, raw, span, before)]
        case "word":
            return _word(text, raw, span)
    raw = raw.replace(" ", "")
    return [Token("symbol", raw, _SYMBOLS.get(raw, raw), span)]


def _quoted(said: str, span: Span) -> Token:
    """Quotes make a name, but not of a number or a truth value."""
    if re.fullmatch(r"-?\d{1,12}(?:\.\d{1,12})?|0x[0-9a-fA-F]{1,16}", said):
        return Token("number", said, said, span, Fraction(int(said, 16) if "x" in said else said))
    if said.lower() in ("true", "false"):
        return Token("word", said, said.lower(), span)
    return Token("quoted", said, f'"{said.lower()}"', span)


def _word(text: str, raw: str, span: Span) -> list[Token]:
    key = unicodedata.normalize("NFC", raw.lower())
    if _BARE_CONTRACTION.fullmatch(key):
        key = f"{key[:-1]}'t"
    key = corrected(key)
    if (
        raw.isupper()
        and is_in(key, "graded", "value_in_capitals")
        and key not in ("high", "low", "ok")
        and not text.isupper()
    ):
        return [Token("quoted", raw, f'"{key}"', span)]
    if raw in ("Will", "May") and text[: span.start].rstrip()[-1:].isalpha() and not text.istitle():
        return [Token("quoted", raw, f'"{key}"', span)]  # part of a name: "the Will Message"
    if glued := _GLUED_COMPARISON.fullmatch(key):
        parts = (Span(span.start + a, span.start + b) for a, b in glued.regs[1:] if a >= 0)
        return [token for part in parts for token in _word(text, text[slice(*part)], part)]
    if key == "then" and _COMPARATIVE.search(text, max(0, span.start - 12), span.start):
        key = "than" if re.match(r" -?\d", text[span.end : span.end + 3]) else key
    if key in _CONTRACTIONS or key.endswith("n't"):
        verb, cut = _CONTRACTIONS.get(key, key[:-3]), span.end - 2 - (raw[-2:].lower() != "nt")
        return [
            Token("word", verb, verb, Span(span.start, cut)),
            Token("word", "not", "not", Span(cut, span.end)),
        ]
    if key.partition("-")[0] in _SPELT_START and (spelt := _spelt(text, span.start)):
        return [spelt] if spelt.span.end >= span.end else [Token("word", raw, key, span)]
    minus = "-" in raw and re.search(r"-\d+$", raw)
    if minus and _with_unit(text, Token("word", raw, key, span)).unit:
        raw = raw[: minus.start()]  # "PEEP-1 cmH2O" is a subtraction
        return [Token("word", raw, raw.lower(), Span(span.start, span.start + len(raw)))]
    cited = re.fullmatch(r"[A-Z]{2,4}", raw) and _STANDARD_NUMBER.match(text, span.end)
    if cited and not _with_unit(text, Token("word", raw, key, Span(*cited.span()))).unit:
        # "IEC 60601-1"
        return [Token("word", raw + cited[0], key + cited[0], Span(span.start, cited.end()))]
    if _PLACEHOLDER.fullmatch(raw):
        blank = _with_unit(text, Token("blank", raw, "?", span))
        if blank.unit:
            return [blank]
    if raw.isupper() and len(raw) > 1 and _POLE.match(text, span.end):  # "AIR+"
        return [
            Token(
                "word", raw + text[span.end], key + text[span.end], Span(span.start, span.end + 1)
            )
        ]
    if text[span.end : span.end + 1] == "'" and key.endswith("s"):
        span = Span(span.start, span.end + 1)
    if key.endswith("'s"):
        raw, key = raw[:-2], key[:-2]
    return [Token("word", raw, key, span)]


def _spelt(text: str, start: int) -> Token | None:
    """A number in words. "A second" and "a quarter" are numbers only before a unit of time."""
    match = _SPELT.match(text, start)
    value = _spelt_value(match) if match else None
    if match is None or value is None:
        return None
    token = Token("number", match[0], match[0].lower(), Span(*match.span()), value)
    repeated = _REPEATED_IN_DIGITS.match(text, token.span.end)
    if repeated and int(repeated[1]) == value:  # "two (2)"
        token = token._replace(span=Span(start, repeated.end()))
    token = _with_unit(text, token)
    if match["whole"]:
        return token
    if match["article"]:
        following = _NEXT_WORD.match(text, token.span.end)
        ordinal = following and following[1] not in words("after_length")  # "a second fault"
        spelt_out = len(token.unit or "") > 3
        return token if spelt_out and units.kind_of(token.unit) == "time" and not ordinal else None
    return (
        token if token.unit or match["part"].lower() == "half" or match[0].endswith(" of") else None
    )


def _spelt_value(match: re.Match[str]) -> Fraction | None:
    if match["part"]:
        top = NUMBER_WORDS.get((match["top"] or "").lower(), 1)
        return Fraction(top, _PARTS[match["part"].lower()])
    if not match["whole"]:
        return Fraction(1)
    done = group = 0
    for word in re.split("[ -]", match["whole"].lower()):
        if word == "hundred":
            group = max(group, 1) * 100
        elif word in _SCALES:
            done, group = done + max(group, 1) * _SCALES[word], 0
        elif group % 10 and word in NUMBER_WORDS:
            return None  # "two three" is no number
        else:
            group += NUMBER_WORDS.get(word, 0)
    return done + group + (Fraction(1, 2) if match["half"] else Fraction(0))


def _number(text: str, raw: str, span: Span, before: list[Token]) -> Token:
    """A minus sign that belongs to the number is taken off the end of `before`."""
    previous = before[-1] if before else None
    if "," in raw and previous and previous.key in "[(" and text[span.end : span.end + 1] in "])":
        raw = raw.partition(",")[0]  # the interval [2,9]
    elif " " in raw and previous and previous.key in words("numbered_thing"):
        raw = raw.partition(" ")[0]  # "pump 2 100 ms later"
    span = Span(span.start, span.start + len(raw))
    joined = _NO_AMOUNT.match(text, span.end)
    if len(raw) > _LONGEST_NUMBER or joined:  # a clause of a standard, a date, a time of day
        span = Span(span.start, joined.end() if joined else span.end)
        return Token("symbol", text[span.start : span.end], "#", span)
    digits = raw.replace(",", "" if _GROUPED.fullmatch(raw) else ".").replace(" ", "")
    value, end = _scaled(Fraction(digits), text, span.end)
    token = _with_unit(text, Token("number", raw, raw, Span(span.start, end), value))
    if token.unit is None and (glued := _GLUED_WORD.match(text, end)):
        raw = text[span.start : glued.end()]  # 3D, 2oo3, 4-way
        if re.fullmatch(r"[\d.]+[eE]\d+", raw):  # an exponent past our limit is no name
            return Token("symbol", raw, "#", Span(span.start, glued.end()))
        return Token("word", raw, raw.lower(), Span(span.start, glued.end()))
    if _ends_in_sign(before, span.start):
        return token._replace(value=-value, span=Span(before.pop().span.start, token.span.end))
    return token


def _scaled(value: Fraction, text: str, end: int) -> tuple[Fraction, int]:
    """The value with what is written onto it, and where that ends: 1/4, 2^8, 5×10^3, 10k."""
    if over := _DENOMINATOR.match(text, end):
        if value < int(over[1]) <= 10:
            return value / int(over[1]), over.end()
    elif power := _POWER.match(text, end):
        exponent = int(power["exponent"].translate(_RAISED))
        if power["scaled"]:
            return value * Fraction(10) ** exponent, power.end()
        return value**exponent if value else value, power.end()
    elif _THOUSANDS.match(text, end):
        return value * 1000, end + 1
    return value, end


def _ends_in_sign(before: list[Token], start: int) -> bool:
    """Whether a "-" touches the number at `start`, and is no dash of a range or a subtraction."""
    if not before or before[-1].key != "-" or before[-1].span.end != start:
        return False
    if len(before) == 1:
        return True
    prior, sign = before[-2:]
    apart = prior.kind != "number" and prior.span.end < sign.span.start
    return apart or (prior.kind == "symbol" and prior.key != ")")


def _with_unit(text: str, token: Token) -> Token:
    match = _UNIT.match(text, token.span.end)
    if match is None:
        return token
    head = match["unit"]
    head = corrected(head) if head.islower() else head
    head = "%" if head.lower() in ("percent", "pct") else head
    if not head.isalpha():
        for pattern, name in _UNIT_NAMES:
            if renamed := re.fullmatch(pattern, head, re.IGNORECASE):
                head = renamed.expand(name)
                break
    whole = head + match["rest"] + ("²" if match["squared"] else "")
    # What is counted may be anything, as long as it is counted per a known unit: breaths/min.
    rate = match["rest"] and units.is_unit(re.split("/| per ", match["rest"])[-1])
    for unit, end in ((whole, match.end()), (head, match.end("unit"))):
        if units.is_unit(unit) or (rate and unit is whole):
            if text[end : end + 1] == "-" and text[end + 1 : end + 2].isalpha():
                return token
            span = Span(token.span.start, end)
            return token._replace(text=text[span.start : end], span=span, unit=unit)
    return token
