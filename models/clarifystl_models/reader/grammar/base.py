"""The one grammar that every module of this package adds its rules to."""

from clarifystl_models.reader.chart import Grammar

GRAMMAR = Grammar()
rule = GRAMMAR.rule
choice = GRAMMAR.choice
