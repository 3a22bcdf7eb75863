"""A Markdown specification of any size, for the benchmarks.

python benchmarks/specification.py 1000 > spec.md

Its sentences are the project's model-written seed sentences, from many domains and in many
wordings, with their numbers drawn afresh. No two requirements are the same.
"""

import random
import re
import sys
from importlib.resources import files

DEFECTIVE_SHARE = 0.3
TWO_SENTENCE_SHARE = 0.15
SECTION_LENGTH = 25
WHOLE_NUMBER = re.compile(r"(?<![\w.,])[1-9]\d*(?![\w.,])")


def seeds(kind, column):
    paths = sorted((files("clarifystl_models.data") / "seeds").iterdir(), key=str)
    texts = (path.read_text("utf-8") for path in paths if path.name.startswith(kind))
    rows = (line.split("\t") for text in texts for line in text.splitlines())
    return [re.sub("[⟦⟧]", "", row[column]) for row in rows if len(row) > 1]


def requirements(count):
    chance = random.Random(1)
    clear, defective = seeds("clear", 0), seeds("defective", 1)

    def sentence():
        text = chance.choice(defective if chance.random() < DEFECTIVE_SHARE else clear)
        # The same step for each number keeps "between 26 and 30" in order.
        step = chance.randrange(50)
        return WHOLE_NUMBER.sub(lambda number: str(int(number[0]) + step), text)

    found = {}
    while len(found) < count:
        length = 2 if chance.random() < TWO_SENTENCE_SHARE else 1
        found[" ".join(sentence() for _ in range(length))] = None
    return list(found)


def specification(count):
    blocks = ["# System requirements"]
    for number, text in enumerate(requirements(count)):
        if not number % SECTION_LENGTH:
            blocks.append(f"## Subsystem {number // SECTION_LENGTH + 1}")
        blocks.append(f"**SYS-{number + 1}**: {text}")
    return "\n\n".join(blocks) + "\n"


if __name__ == "__main__":
    sys.stdout.buffer.write(specification(int(sys.argv[1])).encode())
