"""The grammar's own examples, and the walls between the reader's stages."""

import ast
from pathlib import Path

import pytest

from clarifystl_models import reader
from clarifystl_models.reader import fitted
from clarifystl_models.reader.grammar import chart_of
from clarifystl_models.reader.grammar.chart import RULES
from clarifystl_models.reader.lexicon import classes
from clarifystl_models.reader.text.tokens import tokenize

FOLDER = Path(reader.__file__).parent


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_reads_its_example(rule):
    tokens = tokenize(rule.example)
    # Made cheap, so that the example is read by this rule if it can be at all.
    chart = chart_of(tokens, fitted.priors() | {rule.name: -20})
    parse = chart.parse(rule.symbol, 0, len(tokens))
    assert parse is not None
    assert rule.name in parse.features


def test_no_two_rules_share_a_feature():
    assert len({rule.name for rule in RULES}) == len(RULES)


def test_each_class_of_the_lexicon_is_used():
    source = "".join(path.read_text("utf-8") for path in FOLDER.rglob("*.py"))
    assert [n for n in classes() if f'"{n}"' not in source and n.upper() not in source] == []


def test_lowering_sees_no_text_and_no_lexicon():
    tree = ast.parse((FOLDER / "lower.py").read_text("utf-8"))
    modules = {node.module for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    assert {name for name in modules if name.startswith("clarifystl")} == {
        "clarifystl_models.reader.frame"
    }
    attributes = {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
    assert attributes.isdisjoint(("words", "span"))
