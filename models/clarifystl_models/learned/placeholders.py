"""The form in which the translator sees a sentence and writes a formula.

Numbers and identifiers become `#1`, `#2`, …, so the model never copies digits or converts units:

    If v_bus drops below 9 V, the relay shall open within 250 ms.
    If #1 drops below #2 V, the relay shall open within #3 ms.
    G ( #1 Under #2 So F [ #3] relay open)

Operators become capitalised words (T5 has one token for each of them), and names become plain
words, which can be copied from the sentence.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, takewhile

from stl_grammar.parser import StlSyntaxError, parse
from stl_grammar.printer import number_text, to_text, to_tokens

_WORDS = {
    "->": "So",
    "<->": "Same",
    "&": "And",
    "|": "Or",
    "!": "Not",
    "<": "Under",
    "<=": "Max",
    ">": "Over",
    ">=": "Min",
    "==": "At",
    "!=": "Other",
    "rise": "Up",
    "fall": "Down",
    "abs": "Size",
    "true": "True",
    "false": "False",
    "inf": "End",
}
_SYMBOLS = {word: symbol for symbol, word in _WORDS.items()}
_OPERATORS = frozenset("GFHOUWS")
_SECONDS = {
    "µs|us|microseconds?": Fraction(1, 10**6),
    "ms|msec|milliseconds?": Fraction(1, 1000),
    "min|mins|minutes?": Fraction(60),
    "h|hrs?|hours?": Fraction(3600),
    "days?": Fraction(86400),
}
_SPELT = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SPELT_VALUES = {"zero": 0, "one": 1, **{word: n for n, word in enumerate(_SPELT, 2)}}
_MASKED = re.compile(
    r"(?P<number>(?:(?<![\w)])[-−])?(?<![\w.])\d+(?:,\d{3}(?!\d))*(?:\.\d+)?)"
    rf"|\b(?P<spelt>(?i:{'|'.join(_SPELT_VALUES)}))\b(?!-)"
    r"|(?<![\w/°])(?P<name>(?=\w*(?:_|\d|[a-z]{2}[A-Z]))[A-Za-z_]\w*)",
    re.ASCII,
)
# "Between 1 and 3 min": the first number takes the unit of the second.
_RANGE_REST = r"(?: ?(?:and|to|-|–) ?[\d.]+)?[ -]?"
_TARGET_TOKEN = re.compile(r"#\d+|\d+(?:\.\d+)?(?!\w)|\w+|\S")


@dataclass(frozen=True, slots=True)
class Slot:
    words: str
    value: Fraction | None = None  # None for an identifier
    seconds: Fraction | None = None  # what the value is worth inside a window


@dataclass(frozen=True, slots=True)
class Masked:
    text: str
    slots: dict[str, Slot]


def mask(sentence: str) -> Masked:
    slots: dict[str, Slot] = {}

    def hide(found: re.Match[str]) -> str:
        slot = _slot(found)
        known = (key for key, other in slots.items() if other == slot and slot.value is None)
        key = next(known, f"#{len(slots) + 1}")
        slots[key] = slot
        return f" {key} "

    text = _MASKED.sub(hide, sentence.replace("#", " "))
    for symbol, words in {"≤": "at most", "<=": "at most", "≥": "at least", "<": "below"}.items():
        text = text.replace(symbol, f" {words} ")
    return Masked(re.sub(r" (?=[,.;)])", "", " ".join(text.split())), slots)


def _slot(found: re.Match[str]) -> Slot:
    if found["name"]:
        return Slot(found[0])
    digits = found[0].replace(",", "").replace("−", "-")
    value = Fraction(_SPELT_VALUES[digits.lower()] if found["spelt"] else digits)
    rest = found.string[found.end() :]
    scales = (s for unit, s in _SECONDS.items() if re.match(rf"{_RANGE_REST}(?:{unit})\b", rest))
    return Slot(found[0], value, value * next(scales, 1))


def encode(formula: str, masked: Masked) -> str:
    """The text that the model should write for this formula."""
    tokens = to_tokens(parse(formula))
    sentence_words = re.findall(r"[a-z]+", masked.text.lower())
    written: list[str] = []
    in_window = False
    for token in tokens:
        if token[0].isdigit():
            negative = written[-1:] == ["-"] and _holding(-Fraction(token), masked, in_window)
            if negative:
                written.pop()
            written.append(negative or _number(token, masked, in_window))
        elif token in _WORDS or token in _OPERATORS or not re.match(r"\w", token):
            in_window = token == "[" or (in_window and token not in "])")
            written.append(_WORDS.get(token, token))
        else:
            written.append(_name(token, masked, sentence_words))
    return re.sub(r" (?=[,\])])", "", " ".join(written)).replace("[ 0, ", "[ ")


def _holding(value: Fraction, masked: Masked, in_window: bool) -> str | None:
    slots = masked.slots.items()
    # A time and a threshold may be the same number. The deadline tends to come last.
    found = [key for key, slot in slots if (slot.seconds if in_window else slot.value) == value]
    return found[-1 if in_window else 0] if found else None


def _number(digits: str, masked: Masked, in_window: bool) -> str:
    value = Fraction(digits)
    if value == 0 and in_window:
        return digits
    if key := _holding(value, masked, in_window):
        return key
    times = [(key, slot.seconds) for key, slot in masked.slots.items() if slot.seconds]
    for (first, a), (second, b) in combinations(times if in_window else (), 2):
        if a + b == value:
            return f"{first} + {second}"
    key = None if in_window else _holding(value * 100, masked, in_window)
    return f"{key} Per" if key else digits


def _name(name: str, masked: Masked, sentence_words: list[str]) -> str:
    keys = {slot.words.lower(): key for key, slot in masked.slots.items()}
    if name.lower() in keys:
        return keys[name.lower()]
    parts = filter(None, name.lower().split("_"))
    return " ".join(keys.get(part) or _as_written(part, sentence_words) for part in parts)


def _as_written(word: str, sentence_words: list[str]) -> str:
    """The sentence's own form of the word ("open" for "opened"): copying is easier to learn."""
    if word in sentence_words:
        return word
    for other in sentence_words:
        shared = sum(takewhile(bool, (a == b for a, b in zip(word, other, strict=False))))
        if shared >= max(3, min(len(word), len(other)) - 1, max(len(word), len(other)) - 4):
            return other
    return word


def decode(written: str, masked: Masked) -> str | None:
    """The formula, or None where what the model wrote fails the syntax check."""
    tokens = _TARGET_TOKEN.findall(re.sub(r"\[([^,\[\])]*[\])])", r"[0,\1", written))
    if any(token[0] == "#" and token not in masked.slots for token in tokens):
        return None
    pieces: list[str | Fraction] = []
    in_window = in_name = False
    for token in tokens:
        slot = masked.slots.get(token)
        last = pieces[-1] if pieces else ""
        is_number = token[0].isdigit() or (slot is not None and slot.value is not None)
        is_word = token[0].islower() or (slot is not None and slot.value is None)
        if in_name and (is_word or is_number):
            pieces[-1] = f"{last}_{slot.words if slot else token}"
            continue
        in_name = is_word
        in_window = token == "[" or (in_window and token not in "])")
        if slot is not None:
            value = slot.seconds if in_window else slot.value
            pieces.append(slot.words if value is None else value)
            match pieces[-3:]:
                case [Fraction() as first, "+", Fraction() as second] if in_window:
                    pieces[-3:] = [first + second]
        elif token == "Per" and isinstance(last, Fraction):
            pieces[-1] = last / 100
        else:
            pieces.append(_SYMBOLS.get(token, token))
    text = " ".join(number_text(p) if isinstance(p, Fraction) else p for p in pieces)
    try:
        return to_text(parse(text.replace(" [", "[")))
    except StlSyntaxError:
        return None
