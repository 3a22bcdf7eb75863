import json

import pytest

from clarifystl.cli import main
from clarifystl_models.learned.folder import read_manifest, shipped


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    assert main(["train", "data", "--out", str(folder), "--scale", "0.005"]) == 0
    return folder


@pytest.mark.parametrize(
    ("part", "recipe"),
    [
        ("vagueness", "tagger"),
        ("ambiguity", "tagger"),
        ("ambiguity", "triplet"),
        ("translator", "placeholders"),
    ],
)
@pytest.mark.slow
def test_each_part_trains_on_its_real_base(data, tmp_path, capsys, part, recipe):
    pytest.importorskip("torch", reason="needs the models extra")
    flags = ["--recipe", recipe, "--steps", "3", "--batch-size", "4", "--format", "json"]
    assert main(["train", part, "--data", str(data), "--out", str(tmp_path), *flags]) == 0
    printed = capsys.readouterr()
    assert "step 3/3, loss" in printed.err
    assert json.loads(printed.out)["test"]["all"]["cases"] > 0
    assert read_manifest(tmp_path / part).recipe == recipe


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["vagueness", "--recipe", "triplet"], "vagueness has no recipe triplet; take tagger"),
        (["data", "--data", "nowhere"], "nowhere: holds no data set"),
        (["data", "--requirements", "none.txt"], "none.txt: cannot be read"),
        (["data", "--data", "x", "--scale", "2"], "so drop --data"),
        (["data", "--cases", "x"], "not for `train data`"),
        (["translator", "--cases", "x"], "--cases trains the detectors"),
        (["vagueness", "--start", "nowhere"], "nowhere holds no model"),
        (["vagueness", "--start", str(shipped("ambiguity"))], "ambiguity, not vagueness"),
        (["ambiguity", "--start", str(shipped("ambiguity")), "--rank", "2"], "has --rank 16"),
    ],
)
def test_a_mistake_is_named(tmp_path, capsys, arguments, message):
    assert main(["train", *arguments, "--out", str(tmp_path)]) == 2
    assert message in capsys.readouterr().err
