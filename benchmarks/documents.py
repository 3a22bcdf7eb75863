"""How long a document takes to parse: at first, and again after one keystroke.

python benchmarks/documents.py
"""

import time
from collections.abc import Callable

from clarifystl.documents import Notes, StoredFormula, apply_edits, parse

LAYOUTS = {
    "Markdown": ("markdown", "", "**REQ-{n}**: {text}\n\n"),
    "Markdown table": ("markdown", "| ID | Text |\n|---|---|\n", "| REQ-{n} | {text} |\n"),
    "reStructuredText": ("rst", "", ".. req:: Valve\n   :id: REQ_{n}\n\n   {text}\n\n"),
    "Plain text": ("text", "", "REQ-{n}: {text}\n"),
    "CSV": ("csv", "ID,Text\n", 'REQ-{n},"{text}"\n'),
    "StrictDoc": ("strictdoc", "", "[REQUIREMENT]\nUID: REQ-{n}\nSTATEMENT: {text}\n\n"),
}
SENTENCE = "When sensor {n} of {rig} exceeds 80 °C, the controller shall open the valve within 2 s."
KEYSTROKES = 21


def milliseconds(work: Callable[[str, str], object], source: str, format: str) -> float:
    start = time.process_time()
    work(source, format)
    return (time.process_time() - start) * 1000


def after_a_keystroke(source: str, format: str) -> float:
    parse(source, format)
    edited = (source.replace("valve", f"valve {key}", 1) for key in range(KEYSTROKES))
    return sorted(milliseconds(parse, text, format) for text in edited)[KEYSTROKES // 2]


def main() -> None:
    print("| Format | Requirements | First parse | After a keystroke | The same, with formulas |")
    print("|---|--:|--:|--:|--:|")
    for name, (format, header, layout) in LAYOUTS.items():
        parse(header, format)  # imports the format
        for count in (1_000, 10_000):
            rig = f"{name} {count}"  # so that no block is remembered from another run
            texts = (SENTENCE.format(n=n, rig=rig) for n in range(count))
            source = header + "".join(layout.format(n=n, text=text) for n, text in enumerate(texts))
            first = milliseconds(parse, source, format)
            document = parse(source, format)
            assert len(document.requirements) == count
            edits = document.set_notes(
                (each, Notes(StoredFormula(f"G(t{each.line} > 80 -> F[0,2] open)", ("3fa2c1",))))
                for each in document.requirements
            )
            again = after_a_keystroke(source, format)
            stored = after_a_keystroke(apply_edits(source, edits), format)
            print(f"| {name} | {count:,} | {first:.0f} ms | {again:.0f} ms | {stored:.0f} ms |")


if __name__ == "__main__":
    main()
