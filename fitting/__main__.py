"""Fits the reader, scores it, or pins its readings of our batches."""

from __future__ import annotations

import argparse

from clarifystl_models.reader import Reader
from fitting.anchors import anchors
from fitting.cases import BENCH, everything, named
from fitting.pins import write_pins
from fitting.scoring import figures, score


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m fitting", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    fitting = commands.add_parser("fit", help="write the weights in reader/fitted")
    fitting.add_argument(
        "--without", nargs="*", default=[], metavar="SET", help="keep these sets out"
    )
    scoring = commands.add_parser("score", help="print the figures of these sets, taken together")
    scoring.add_argument("sets", nargs="+", metavar="SET", help="such as round-4 or 'traps-*'")
    commands.add_parser("pin", help="write tests/batches/pinned")
    judging = commands.add_parser("verdicts", help="verify sentences against their two logs")
    judging.add_argument("batch", help="such as measures-04 or 'measures-*'")
    judging.add_argument("--faults", action="store_true", help="list what is not clear and right")
    arguments = parser.parse_args()

    if arguments.command == "pin":
        write_pins()
    elif arguments.command == "score":
        reader, cases = Reader(), named(*arguments.sets)
        if not cases:
            parser.exit(2, f"No set has that name, here or in {BENCH}.\n")
        print(figures([score(reader, case) for case in cases]))
    elif arguments.command == "verdicts":
        from fitting import verdicts

        scores = [verdicts.score(case) for case in verdicts.cases(arguments.batch)]
        if not scores:
            parser.exit(2, f"No batch has that name in {verdicts.CASES}.\n")
        print(*[verdicts.faults(scores)] * arguments.faults, verdicts.figures(scores), sep="\n")
    elif not BENCH.exists():
        parser.exit(2, f"The fit needs the benchmark's sentences, in {BENCH}.\n")
    else:
        from fitting.fit import fit

        left_out = {case["id"] for case in named(*arguments.without)}
        kept = [case for case in everything() if case["id"] not in left_out]
        fit([*kept, *anchors()])


if __name__ == "__main__":
    main()
