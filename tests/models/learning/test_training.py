"""The loop and the networks, on tiny random bases that can learn four sentences in a second."""

import json

import pytest

from clarifystl_models.data.examples import Example, unmark
from clarifystl_models.learned import folder
from clarifystl_models.learned.findings import to_finding
from clarifystl_models.learned.placeholders import encode, mask
from clarifystl_models.training.plan import TrainingError, make_plan

torch = pytest.importorskip("torch", reason="needs the models extra")

import tokenizers  # noqa: E402
import transformers  # noqa: E402

from clarifystl_models.learned.detector import Detector  # noqa: E402
from clarifystl_models.learned.translator import Translator  # noqa: E402
from clarifystl_models.training.loop import train  # noqa: E402

pytestmark = pytest.mark.slow


def marked(text, code):
    plain, marks = unmark(text, [code])
    return Example(plain, "user", None, marks)


PAIRS = [
    Example("The fan shall stop within 2 s.", "user", "F[0,2] fan_stop"),
    Example("The load shall be below 5 kg.", "user", "G(load < 5)"),
]
VAGUE = [
    marked("The fan shall stop ⟦very soon⟧.", "vague-temporal"),
    marked("The load shall be ⟦low⟧.", "vague-numerical"),
]
AMBIGUOUS = [marked("If fan hits load ⟦it⟧ stops", "ambiguous-referential")]
EXAMPLES = {"vagueness": VAGUE + PAIRS, "ambiguity": AMBIGUOUS + PAIRS, "translator": PAIRS}
SHAPE = {
    "hidden_size": 32,
    "intermediate_size": 64,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}


@pytest.fixture(scope="module")
def bases(tmp_path_factory):
    texts = [example.text for example in PAIRS + VAGUE + AMBIGUOUS] + ["Requirement: STL:"]
    texts += [f"{mask(e.text).text} {encode(e.stl, mask(e.text))}" for e in PAIRS]
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel(unk_token="<unk>"))
    words.pre_tokenizer = tokenizers.pre_tokenizers.Split(
        tokenizers.Regex(r"#?\w+|\S"), "removed", invert=True
    )
    words.train_from_iterator(
        texts,
        tokenizers.trainers.WordLevelTrainer(special_tokens=["<unk>", "</s>"], show_progress=False),
    )
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=words, eos_token="</s>")
    size = len(tokenizer)
    torch.manual_seed(0)
    t5 = transformers.T5Config(
        vocab_size=size,
        d_model=32,
        d_kv=16,
        d_ff=64,
        num_layers=1,
        num_heads=2,
        decoder_start_token_id=0,
    )
    models = {
        "bert": transformers.BertModel(transformers.BertConfig(vocab_size=size, **SHAPE)),
        "llama": transformers.LlamaForCausalLM(
            transformers.LlamaConfig(vocab_size=size, initializer_range=0.2, **SHAPE)
        ),
        "t5": transformers.T5ForConditionalGeneration(t5),
    }
    root = tmp_path_factory.mktemp("bases")
    for name, model in models.items():
        model.save_pretrained(root / name)
        tokenizer.save_pretrained(root / name)
    return root


def run(part, base, out, progress=lambda *_: None, steps=80, **settings):
    plan = make_plan(part, base=str(base), steps=steps, learning_rate=0.01, **settings)
    dataset = {f"{part}-train": EXAMPLES[part], f"{part}-test": EXAMPLES[part]}
    return train(plan, dataset, out, progress, checkpoint_every=2)


@pytest.mark.parametrize(
    ("base", "dtype"), [("bert", "float32"), ("llama", "bfloat16"), ("t5", "float32")]
)
def test_a_tagger_learns_the_code_and_the_words(bases, tmp_path, base, dtype):
    run("vagueness", bases / base, tmp_path, dtype=dtype)
    texts = [example.text for example in VAGUE + PAIRS] + [" "]
    found = Detector.load(tmp_path, dtype=dtype).predict(texts)
    findings = [[to_finding(text, d) for d in row] for text, row in zip(texts, found, strict=True)]
    assert [[(f.code, f.phrase) for f in row] for row in findings] == [
        [("vague-temporal", "very soon")], [("vague-numerical", "low")], [], [], []
    ]  # fmt: skip


def test_the_published_triplet_recipe_learns_and_points_at_one_word(bases, tmp_path):
    record = run("ambiguity", bases / "bert", tmp_path, recipe="triplet")
    assert record["test"]["all"]["f1"] == 100
    text = AMBIGUOUS[0].text
    [[detection]] = Detector.load(tmp_path).predict([text])
    assert to_finding(text, detection).phrase in text.split()


@pytest.mark.parametrize("base", ["t5", "llama"])
def test_a_translator_carries_over_to_other_numbers(bases, tmp_path, base):
    run("translator", bases / base, tmp_path, steps=120)
    found = Translator.load(tmp_path).translate(
        ["The fan shall stop within 7.5 s.", "The load shall be below 80 kg.", "fan " * 400]
    )
    assert found == ["F[0,7.5] fan_stop", "G(load < 80)", None]


def test_a_resumed_run_ends_as_an_unbroken_one(bases, tmp_path):
    def interrupt(step, *_):
        if step == 5:
            raise KeyboardInterrupt

    whole, broken, steps = tmp_path / "whole", tmp_path / "broken", []
    run("vagueness", bases / "bert", whole, steps=8, batch_size=3)
    with pytest.raises(KeyboardInterrupt):
        run("vagueness", bases / "bert", broken, interrupt, steps=8, batch_size=3)
    with pytest.raises(TrainingError, match="other settings or data"):
        run("vagueness", bases / "bert", broken, steps=8, batch_size=3, seed=1)
    run(
        "vagueness",
        bases / "bert",
        broken,
        lambda step, *_: steps.append(step),
        steps=8,
        batch_size=3,
    )
    assert steps == [5, 6, 7, 8]
    assert folder.identity(broken) == folder.identity(whole)
    assert sorted(path.name for path in broken.iterdir()) == [
        "README.md",
        folder.MANIFEST,
        folder.WEIGHTS,
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "has format 2; upgrade"),
        ({"rank": 4}, "does not fit the base model"),
        ({"base": "/no/such/folder"}, "base model /no/such/folder cannot be loaded"),
        ({"codes": None}, '"codes" is missing or of the wrong type'),
        ({"codes": ["a", "b", "c"]}, "unknown code"),
        ({"recipe": "magic"}, "no recipe 'magic'"),
    ],
)
def test_a_bad_folder_names_its_fault(bases, tmp_path, change, message):
    run("vagueness", bases / "bert", tmp_path, steps=1)
    path = tmp_path / folder.MANIFEST
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(folder.ModelFolderError, match=message):
        Detector.load(tmp_path)


def cases_file(path, *rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return (path,)


def found_codes(model, text):
    return {detection.code for detection in Detector.load(model).predict([text])[0]}


def test_cases_teach_a_trained_detector_more_and_it_keeps_what_it_knew(bases, tmp_path):
    first, second, new = tmp_path / "first", tmp_path / "second", "If load hits fan it stops"
    run("vagueness", bases / "bert", first, rank=4)
    assert "vague-conditional" not in found_codes(first, new)
    rows = [{"text": new, "expect": "vague", "codes": ["vague-conditional"]}] * 12
    cases = cases_file(tmp_path / "cases.jsonl", *rows)
    record = run("vagueness", bases / "bert", second, start=first, cases=cases)
    assert found_codes(second, new) == {"vague-conditional"}
    assert record["test"]["all"]["f1"] == 100
    assert record["sentences"]["labelled"] == 1
    assert folder.read_manifest(second).rank == 4
    card = (second / "README.md").read_text("utf-8")
    assert f"--start {first} --cases {cases[0]}" in card
    assert folder.read_manifest(first).training["command"] in card


def test_a_run_begins_with_the_weights_of_its_start(bases, tmp_path):
    run("vagueness", bases / "bert", tmp_path / "first")
    record = run("vagueness", bases / "bert", tmp_path / "next", steps=1, start=tmp_path / "first")
    assert record["test"]["all"]["f1"] == 100


def test_a_defensible_question_is_not_trained_away(bases, tmp_path):
    text = VAGUE[1].text
    rows = [{"text": text, "expect": "clear", "may_ask": ["vague-numerical"]}] * 8
    run("vagueness", bases / "bert", tmp_path, cases=cases_file(tmp_path / "cases.jsonl", *rows))
    assert found_codes(tmp_path, text) == {"vague-numerical"}
