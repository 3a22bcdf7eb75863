from itertools import islice
from random import Random

import pytest

from clarifystl_models.analysis import QUESTION_CODES
from clarifystl_models.data import builder
from clarifystl_models.data.examples import DataError, Example, Mark, read_examples, unmark
from clarifystl_models.data.mutations import mutate
from clarifystl_models.data.sources import user_seeds
from clarifystl_models.data.templates import template_examples
from clarifystl_models.data.validity import why_invalid
from stl_grammar.parser import parse

SCALE = 0.03


@pytest.fixture(scope="module")
def dataset():
    return builder.build(scale=SCALE)


def side(dataset, name):
    return [
        example for key, examples in dataset.items() if key.endswith(name) for example in examples
    ]


def mutants(text, code, tries=60):
    made = (mutate(Example(text, "user"), [code], Random(seed)) for seed in range(tries))
    return {m.text: [m.text[mark.start : mark.end] for mark in m.marks] for m in made if m}


def test_every_template_formula_parses():
    for example in islice(template_examples(Random(0)), 600):
        parse(example.stl)
        assert not set("<>{}|") & set(example.text), example.text


def test_a_seed_fixes_the_data(dataset):
    assert builder.build(scale=SCALE) == dataset
    assert builder.build(seed=1, scale=0.005) != builder.build(seed=2, scale=0.005)


def test_sizes_follow_the_published_ones(dataset):
    sizes = {name: sum(bool(e.marks) for e in examples) for name, examples in dataset.items()}
    assert (sizes["vagueness-train"], sizes["vagueness-test"]) == (5400 * SCALE, 600 * SCALE)
    assert (sizes["ambiguity-train"], sizes["ambiguity-test"]) == (2800 * SCALE, 400 * SCALE)


def test_each_defect_comes_with_its_twin_and_a_question(dataset):
    examples = side(dataset, "train")
    clear = {example.text for example in examples if example.expect == "clear"}
    defective = [example for example in examples if example.marks]
    assert {code for e in defective if e.mutation for code in e.codes} == set(QUESTION_CODES)
    assert all(example.twin in clear and "?" in example.question for example in defective)


def test_no_wording_is_on_both_sides(dataset):
    train, test = ({builder.wording(e.text) for e in side(dataset, s)} for s in ("train", "test"))
    assert test and not train & test


def test_other_names_and_numbers_are_the_same_wording():
    first = builder.wording("If the oil pressure exceeds 5 bar, the pump shall stop within 2 s.")
    assert first == builder.wording(
        "If the speed exceeds 9.5 km/h, the door shall lock within 80 ms."
    )
    assert first != builder.wording("The pump shall stop within 2 s if the pressure exceeds 5 bar.")


def test_a_saved_set_loads_as_it_was(dataset, tmp_path):
    builder.save(dataset, tmp_path)
    assert builder.load(tmp_path) == dataset


@pytest.mark.parametrize(
    ("code", "clear", "spoilt", "phrase"),
    [
        ("vague-temporal", "When the lid opens, the fan shall stop within 2 s.", "When the lid opens, the fan shall stop.", "stop"),
        ("vague-numerical", "If the load exceeds 5 kg, the lamp is on.", "If the load is too high, the lamp is on.", "too high"),
        ("vague-conditional", "When the lid opens, the fan shall be off.", "If necessary, the fan shall be off.", "If necessary"),
        ("ambiguous-referential", "If the left load exceeds the right load, the left load shall be 0 kg.", "If the left load exceeds the right load, it shall be 0 kg.", "it"),
        ("ambiguous-semantic", "If A is on and either B is on or C is on, D is on.", "If A is on and B is on or C is on, D is on.", "and B is on or"),
    ],
)  # fmt: skip
def test_the_five_mutations(code, clear, spoilt, phrase):
    assert mutants(clear, code, 600)[spoilt] == [phrase]


def test_a_pronoun_with_one_antecedent_is_never_labelled_ambiguous():
    assert not mutants("If the load exceeds 5 kg, the load shall be 0 kg.", "ambiguous-referential")


def test_a_time_is_never_blurred_as_a_threshold():
    assert not mutants("The delay shall not exceed 120 s.", "vague-numerical")


def test_a_state_keeps_its_window_since_it_is_clear_without_one():
    spoilt = mutants("When the lid opens, the fan shall be off within 2 s.", "vague-temporal")
    assert spoilt and "When the lid opens, the fan shall be off." not in spoilt


@pytest.mark.parametrize(
    ("marked", "reason"),
    [
        ("The fan shall stop ⟦soon⟧.", None),
        ("The fan shall stop soon.", "no words are marked as doubtful"),
        ("The fan shall stop ⟦within 2 s⟧.", "nothing changed"),
        ("The fan shall ⟦stop⟧ within.", "it ends in mid-phrase"),
        ("The fan shall stop stop ⟦soon⟧.", "it repeats a word"),
        ("Sorry, I ⟦cannot⟧ help with that.", "it is no longer the same requirement"),
    ],
)
def test_validity(marked, reason):
    text, marks = unmark(marked, ["vague-temporal"])
    assert (
        why_invalid(Example(text, "user", None, marks, "The fan shall stop within 2 s.")) == reason
    )


def test_a_users_requirements_are_mutated_first(tmp_path):
    path = tmp_path / "own.txt"
    path.write_text(
        "When the kiln is lit, the damper shall open within 3 s.\tG(lit -> F[0,3] open)\r\n",
        "utf-16",
    )
    (own,) = user_seeds(path)
    built = [e for examples in builder.build(own=[own], scale=0.01).values() for e in examples]
    assert own in built
    assert any(example.twin == own.text and example.origin == "user" for example in built)


def test_a_users_bad_formula_names_its_line(tmp_path):
    path = tmp_path / "own.txt"
    path.write_text("The fan is on.\n\nThe lamp is on.\tG(\n")
    with pytest.raises(DataError, match=r"own\.txt:3: what follows the tab is not STL"):
        user_seeds(path)


def test_a_teacher_writes_the_mutations_and_rules_cover_for_its_bad_replies():
    def teacher(prompt):
        if "time window" not in prompt:
            return "I would rather not."
        sentence = prompt.rpartition('string: "')[2].strip().rstrip('."')
        return f"Sentence: {sentence} ⟦at leisure⟧.\nQuestion: How long is that?"

    made = [e for e in builder.build(teacher=teacher, scale=0.004)["vagueness-train"] if e.mutation]
    assert {(e.mutation, e.codes[0]) for e in made if e.mutation == "teacher"} == {
        ("teacher", "vague-temporal")
    }
    assert any(example.mutation == "rule" for example in made)


def test_pronoun_cases_can_be_trained_on(tmp_path):
    path = tmp_path / "cases.jsonl"
    path.write_text('{"text": "Send it.", "pronoun": "it", "start": 5, "ambiguous": true}\n')
    assert read_examples(path)[0].marks == (Mark("ambiguous-referential", 5, 7),)
