"""Clear sentences with their formulas, from `wordings.toml` and `vocabulary.toml`."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from clarifystl_models.data.examples import Example

_CHOICE = re.compile(r"<([^<>]*\|[^<>]*)>")
_SLOT = re.compile(r"\{(\w+)\}")
_TIME_UNITS = (
    *[("s", "1"), ("s", "1"), ("seconds", "1"), ("seconds", "1"), ("time units", "1")],
    *[("ms", "0.001"), ("ms", "0.001"), ("milliseconds", "0.001"), ("min", "60")],
    *[("minutes", "60"), ("hours", "3600")],
)
_CONDITIONS = {
    ">": "<exceeds|exceeds|is above|rises above|is greater than|is more than|goes over>",
    "<": "<is below|drops below|falls below|is less than|is under|is lower than>",
    ">=": "<reaches|is at least|is at or above|is greater than or equal to>",
    "<=": "<is at most|is at or below|does not exceed>",
}
_LIMITS = {
    ">": "<be above|stay above|remain above|be greater than>",
    "<": "<be below|stay below|remain under|be less than>",
    ">=": "<be at least|not fall below|not drop below>",
    "<=": "<not exceed|not exceed|be at most|be limited to>",
}


class Filler(NamedTuple):
    words: str
    stl: str


@cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text("utf-8"))


def template_examples(random: Random) -> Iterator[Example]:
    """An endless stream."""
    wordings = _table("wordings")["wordings"]
    weights = [weight for weight, _, _ in wordings]
    while True:
        _, sentence, formula = random.choices(wordings, weights)[0]
        yield _Scene(random).fill(sentence, formula)


def _name(words: str) -> str:
    bare = re.sub(r"^(?:the|an?) ", "", words)
    return bare if "_" in bare else re.sub(r"\W+", "_", bare.lower())


def _named(words: str) -> Filler:
    return Filler(words, _name(words))


def _digits(value: Decimal) -> str:
    return f"{value.normalize():f}"


class _Scene:
    """The things that one sentence speaks of. A slot keeps the filler that it first got."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.words = _table("vocabulary")["words"]
        domain = random.choice(_table("vocabulary")["domains"])
        # Shuffled and popped, so that no sentence names one signal in two slots.
        self.stock = {key: random.sample(items, len(items)) for key, items in domain.items()}
        self.system = "the " + random.choice([*domain["systems"], "system"])
        self.slots = {
            "sys": _named(self.system),
            "M": _named(random.choice(self.words["modes"])),
            "L": _named(random.choice(self.words["limits"])),
            "E": _named(self.stock["events"].pop()),
            **self._quantities(),
            **self._times(),
        }

    def fill(self, sentence: str, formula: str) -> Example:
        text = self._say(sentence)
        if self.random.random() < 0.06:
            text = re.sub(r"\bthe (?!first|last|past|next|same|event|case)", "", text)
        stl = _SLOT.sub(lambda slot: self._slot(slot[1]).stl, formula)
        starts_with_word = text.split()[0].isalpha() and text.split()[0].islower()
        return Example(text[0].upper() + text[1:] if starts_with_word else text, "template", stl)

    def _say(self, pattern: str) -> str:
        chosen = _CHOICE.sub(lambda choice: self.random.choice(choice[1].split("|")), pattern)
        return _SLOT.sub(lambda slot: self._slot(slot[1]).words, chosen)

    def _slot(self, name: str) -> Filler:
        phrases = _table("wordings")["phrases"]
        makers: dict[str, Callable[[], Filler]] = {
            "A": self._condition,
            "B": self._response,
            "S": self._state,
            "do": self._bare_action,
        }
        if name not in self.slots:
            self.slots[name] = (
                Filler(self._say(phrases[name]), "")
                if name in phrases
                else makers[name.rstrip("23")]()
            )
        return self.slots[name]

    def _quantity(self) -> tuple[Filler, str]:
        if self.random.random() < 0.08:
            name = self.random.choice(self.words["identifiers"])
            return Filler(self._say("<|signal |the value of >") + name, name), ""
        name, unit = self.stock["quantities"].pop().split(":")
        return _named(f"the {name}"), unit

    def _values(self, unit: str, count: int) -> list[Filler]:
        step = Decimal(self.random.choice(["0.1", "0.5", "1", "1", "5", "10", "50"]))
        step = min(step, Decimal(5)) if unit == "%" else step
        space = "" if self.random.random() < 0.1 else " "
        numbers = [_digits(n * step) for n in sorted(self.random.sample(range(1, 20), count))]
        return [Filler(f"{number}{space}{unit}".strip(), number) for number in numbers]

    def _quantities(self) -> dict[str, Filler]:
        name, unit = self.stock["quantities"].pop().split(":")
        thing = self.stock["actions"].pop().split(":")[1]
        first, second = self.random.sample(self.random.choice(self.words["twins"]).split("/"), 2)
        low, middle, high = self._values(unit, 3)
        percent = Decimal(self.random.randint(1, 15))
        return {
            "X": _named(f"the {name}"),
            "X1": _named(f"the {first} {name}"),
            "X2": _named(f"the {second} {name}"),
            "T": _named(f"the {thing}"),
            "T1": _named(f"the {first} {thing}"),
            "T2": _named(f"the {second} {thing}"),
            "v1": low,
            "v": middle,
            "v2": high,
            "p": Filler(f"{percent} %", str(percent)),
            "share": Filler("", _digits(percent / 100)),
        }

    def _times(self) -> dict[str, Filler]:
        unit, seconds = self.random.choice(_TIME_UNITS)
        step = Decimal(self.random.choice(["10", "50"] if seconds == "0.001" else ["1", "1", "5"]))
        space = "" if len(unit) < 3 and self.random.random() < 0.12 else " "
        counts = [n * step for n in sorted(self.random.sample(range(2, 16), 3))]
        times = [Filler(f"{n}{space}{unit}", _digits(n * Decimal(seconds))) for n in counts]
        total = Filler("", _digits(Decimal(times[0].stl) + Decimal(times[2].stl)))
        return {"t1": times[0], "t": times[1], "t2": times[2], "sum": total}

    def _comparison(self, verbs: dict[str, str], modal: str = "") -> Filler:
        quantity, unit = self._quantity()
        relation = self.random.choice([">", ">", "<", "<", ">=", "<="])
        (value,) = self._values(unit, 1)
        words = f"{quantity.words} {self._say(modal + verbs[relation])} {value.words}"
        return Filler(words, f"({quantity.stl} {relation} {value.stl})")

    def _flag(self, holds: str, fails: str) -> Filler:
        if self.random.random() < 0.06:
            name = self.random.choice(self.words["flags"])
            return Filler(f"{name} {self._say(holds + ' <true|set|asserted>')}", name)
        thing, state = self.stock["states"].pop().split(":")
        negated = self.random.random() < 0.15
        words = f"the {thing} {self._say(fails if negated else holds)} {state}"
        return Filler(words, "!" * negated + _name(f"{thing} {state}"))

    def _condition(self) -> Filler:
        if self.random.random() < 0.5:
            return self._comparison(_CONDITIONS)
        return self._flag("is", "is not")

    def _state(self) -> Filler:
        if self.random.random() < 0.5:
            return self._comparison(_LIMITS, "{shall} ")
        return self._flag("{shall} <be|remain|stay>", "{shall} not be")

    def _action(self) -> tuple[str, str, str]:
        verb, thing = self.stock["actions"].pop().split(":")
        regular = re.sub(r"(?<![aeiou])y$", "i", verb).removesuffix("e") + "ed"
        return verb, thing, _table("vocabulary")["participles"].get(verb, regular)

    def _bare_action(self) -> Filler:
        verb, thing, done = self._action()
        return Filler(f"{verb} the {thing}", _name(f"{thing} {done}"))

    def _response(self) -> Filler:
        verb, thing, done = self._action()
        voices = [f"{self.system} {{shall}} {verb} the {thing}"] * 2
        voices.append(f"the {thing} {{shall}} be {done}")
        if verb in self.words["intransitive"]:
            voices += [f"the {thing} {{shall}} {verb}"] * 3
        return Filler(self._say(self.random.choice(voices)), _name(f"{thing} {done}"))
