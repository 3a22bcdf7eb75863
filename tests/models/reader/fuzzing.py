"""What must hold of the reader and of the formula parser on any text at all.

For a long, coverage-guided run (`pip install atheris`; options are libFuzzer's):

    python -m tests.models.reader.fuzzing -max_total_time=600
"""

import logging
import random
import sys
from fractions import Fraction
from functools import cache
from importlib import import_module
from importlib.resources import files

DEBRIS = [
    *"()[]{}\"'“”,;:.!?-–−+*/=<>≤≥±%°^_&|#~\n\t\0\u00a0\u0301\u200b²½٣µİß🙂",
    *("0", "-0", "1/0", "0.0", "1e999", "1e-999", "10^999", "9" * 400, "1,500", "1.2.3", "0x1F", "5-3"),
    *("0 ms", "-5 s", "0 Hz", "200 ms", "3 cycles", "5 kg", "80 °C", "0 %", "T_max", "V_max", "twice", "half"),
    *("not", "no", "and", "or", "either", "neither", "if", "then", "else", "unless", "until", "while", "once"),
    *("it", "its", "this", "they", "shall", "within", "for", "every", "after", "before", "between", "of", "by"),
    *("at least", "more than", "per", "only", "soon", "too high", "otherwise", "\n- ", ":\n1. ", "e.g.", "etc."),
]  # fmt: skip
ANSWERS = ["200 ms", "5", "above 8 bar", "between 1 and 2 V", "the door is open", "T_max", "the pump", "always"]  # fmt: skip
LEAD_INS = ["", "", "", "While in flight:", "When it is too hot:", "The pump shall:"]
FORMULA_PIECES = [*"GFUHOS()[],!&|<>=+-*/.\"\\ \0٣", "->", "<->", "abs(", "rise(", "inf", "1e999", "1/0", "0.5", "x", "true", "[0,5]", "[5,0]", " ms"]  # fmt: skip


@cache
def sentences():
    found = []
    for path in sorted((files("clarifystl_models.data") / "seeds").iterdir(), key=str):
        rows = (line.split("\t") for line in path.read_text("utf-8").splitlines())
        column = 1 if path.name.startswith("defective") else 0
        found += [row[column].replace("⟦", "").replace("⟧", "") for row in rows if len(row) > 1]
    return found


@cache
def readers():
    from clarifystl_models.glossary import Definition, Glossary, NamedValue, Signal
    from clarifystl_models.reader import Reader

    glossary = Glossary(
        (Signal("speed", ("rotor speed",), unit="km/h"), Signal("door_open", type="boolean"), Signal("mode", type="enum", values=("standby", "manual"))),
        (NamedValue("T_max", Fraction(200), "ms"), NamedValue("V_max", Fraction(42, 10), "V")),
        (Definition("promptly", "200 ms"), Definition("too high", "above 5 bar")),
        default_deadline=Fraction(1),
    )  # fmt: skip
    return Reader(), Reader(glossary)


def damaged(text, chance):
    words = text.split(" ")
    for _ in range(chance.randint(0, 4)):
        at = chance.randint(0, len(words))
        other = chance.choice(sentences()).split(" ")
        start = chance.randrange(len(other))
        debris = chance.choice(DEBRIS)
        glued = "".join(words[at : at + 1]) + debris
        new = chance.choice([[], [debris], [glued], other[start : start + chance.randint(1, 8)]])
        words[at : at + chance.choice([0, 1, 1, 3])] = new
    return " ".join(words)


class _Raise(logging.Handler):
    """The reader logs a fault of its own and carries on. Here it must not get away with that."""

    def emit(self, record):
        raise AssertionError(record.getMessage()) from record.exc_info[1]


def _check_analysis(analysis, text):
    from stl_grammar.parser import parse
    from stl_grammar.printer import to_text
    from stl_grammar.readback import read_back

    assert analysis.text == text
    for sentence in analysis.sentences:
        owners = (*sentence.findings, *sentence.parts)
        spans = [sentence.span, *sentence.set_aside, *(owner.span for owner in owners)]
        for start, end in [*spans, *filter(None, [sentence.stopped_at])]:
            assert 0 <= start <= end <= len(text), "a span lies outside the text"
        assert (sentence.formula is not None) == (sentence.status == "clear"), "status"
    if analysis.formula is not None:
        stl = to_text(analysis.formula)
        assert to_text(parse(stl)) == stl, "the formula does not survive being stored"
        assert read_back(analysis.formula)


def check_reader(chance):
    """Reads one damaged requirement and answers its questions. Returns its status."""
    from clarifystl_models.analysis import UnsettledError

    text = damaged(" ".join(chance.choice(sentences()) for _ in range(chance.choice([1, 1, 2]))), chance)  # fmt: skip
    reader, lead_in, answer = chance.choice(readers()), chance.choice(LEAD_INS), None
    logger, handler = logging.getLogger("clarifystl_models.reader.judging"), _Raise(logging.ERROR)
    logger.addHandler(handler)
    try:
        analysis = reader.read(text, lead_in=lead_in)
        _check_analysis(analysis, text)
        for finding in analysis.findings[:2]:
            answer = chance.choice(ANSWERS)
            answer = chance.choice([answer, answer, damaged(answer, chance)])
            try:
                rewrite = reader.answer(text, finding, answer, lead_in=lead_in)
            except UnsettledError as error:
                assert str(error), "a refusal has no reason"
            else:
                _check_analysis(reader.read(rewrite, lead_in=lead_in), rewrite)
    except Exception as error:
        error.add_note(f"{text=} {lead_in=} {answer=} glossary={reader is readers()[1]}")
        raise
    finally:
        logger.removeHandler(handler)
    return analysis.status


def check_parser(chance):
    """Parses one damaged formula. Returns whether it was accepted."""
    from stl_grammar.parser import StlSyntaxError, parse
    from stl_grammar.printer import to_text
    from stl_grammar.readback import read_back
    from tests.stl import random_trees

    text = to_text(random_trees.formula(random.Random(chance.randrange(2**16)), 3))
    for _ in range(chance.randint(1, 3)):
        at = chance.randint(0, len(text))
        piece = chance.choice(FORMULA_PIECES) * chance.choice([0, 1, 1, 1, 2, 500])
        text = text[:at] + piece + text[at + chance.choice([0, 1, 4]) :]
    try:
        try:
            formula = parse(text)
        except StlSyntaxError as error:
            assert 1 <= error.column <= len(text) + 1
            return False
        assert parse(to_text(formula)) == formula
        assert read_back(formula)
    except Exception as error:
        error.add_note(f"{text=}")
        raise
    return True


class _Guided:
    """Stands in for `random.Random`, with the fuzzer's bytes making the choices."""

    def __init__(self, provider):
        self.randint = provider.ConsumeIntInRange

    def choice(self, items):
        return items[self.randrange(len(items))]

    def randrange(self, stop):
        return self.randint(0, stop - 1)


def main():
    import atheris

    with atheris.instrument_imports(include=["clarifystl_models", "stl_grammar"]):
        import_module("clarifystl_models.reader.requirement")
        import_module("stl_grammar.parser")

    def one(data):
        chance = _Guided(atheris.FuzzedDataProvider(data))
        chance.choice([check_reader, check_reader, check_parser])(chance)

    atheris.Setup([sys.argv[0], "-len_control=0", "-max_len=64", *sys.argv[1:]], one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
