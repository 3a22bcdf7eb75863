"""Which examples a part learns from, and in what order."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random

from clarifystl_models.data.builder import CODES, Dataset
from clarifystl_models.data.examples import Example
from clarifystl_models.data.labelled import Labelled
from clarifystl_models.training.plan import Plan, TrainingError

_POOL = 40  # batches that are sorted by length together
_MOST_REPEATS = 3


def training_examples(part: str, dataset: Dataset) -> list[Example]:
    """The part's own training side. Written sentences are repeated, being the scarce kind."""
    own = dataset.get(f"{part}-train", [])
    if part == "translator":
        own = [example for example in own if example.stl and example.expect == "clear"]
    if not own:
        raise TrainingError(f"the data set has no examples in {part}-train.jsonl")
    written = [e for e in own if e.origin != "template" and e.mutation != "rule"]
    if part == "translator":
        return [*own, *written]
    # A detector must also keep quiet on the other's defects, and on sentences that no rule mutates.
    known = {example.text for example in own}
    rest = {
        example.text: example
        for name, examples in dataset.items()
        if name.endswith("-train")
        for example in examples
        if example.text not in known
    }
    others = [
        example
        for index, example in enumerate(rest.values())
        if (example.origin != "template" and example.mutation != "rule") or index % 10 == 0
    ]
    # The seeds that were written with their defect are the fewest, and teach the most.
    return [*own, *others, *(example for example in written if example.twin for _ in range(2))]


def with_cases(plan: Plan, examples: list[Example], cases: Sequence[Labelled]) -> list[Example]:
    """The examples of the data set, and labelled cases that say something of this detector."""
    codes = set(CODES[plan.part])
    cases = [case for case in cases if not codes <= set(case.open_codes)]
    if not cases:
        raise TrainingError(f"none of the --cases is labelled for {plan.part}")
    defective = [case for case in cases if codes & set(case.codes)]
    # A rare defect is repeated, up to a third of the cases, or silence would be the best answer.
    repeats = min(_MOST_REPEATS, (len(cases) - len(defective)) // max(1, 2 * len(defective)))
    if plan.start:
        # The start knows the data set, so a sample is enough to keep it from forgetting.
        examples = Random(plan.seed).sample(examples, min(len(examples), len(cases) // 3))
    return [*examples, *cases, *defective * (repeats - 1)]


def batches(examples: Sequence[Example], plan: Plan) -> Iterator[list[Example]]:
    """Epoch after epoch. A batch holds sentences of like length, which halves the padding."""
    size = plan.batch_size

    def length(example: Example) -> int:
        written = re.findall(r"[^\W_]+|\S", example.stl or "") if plan.part == "translator" else ()
        return len(example.text) + 6 * len(written)

    for epoch in count():
        random = Random(f"{plan.seed}/{epoch}")
        order = random.sample(examples, len(examples))
        made = []
        for at in range(0, len(order), size * _POOL):
            pool = sorted(order[at : at + size * _POOL], key=length)
            made += [pool[start : start + size] for start in range(0, len(pool), size)]
        yield from random.sample(made, len(made))
