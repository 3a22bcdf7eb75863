"""Formula accuracy, template accuracy, BLEU and semantic robustness."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clarifystl_models.metrics.detection import percent
from clarifystl_models.metrics.names import with_names_of
from clarifystl_models.metrics.semantic import agreement
from stl_grammar.parser import StlSyntaxError, parse
from stl_grammar.printer import to_tokens
from stl_grammar.tree import UNBOUNDED, Compare, Flag, Formula, Name, Node, Window, transform


class _Match(NamedTuple):
    exact: float = 0
    semantic: float = 0
    formula: float = 0
    template: float = 0


def _placeholder(node: Node) -> Node:
    if isinstance(node, Flag | Compare):
        return Flag("p")
    return Window(Name("t"), Name("t")) if isinstance(node, Window) and node != UNBOUNDED else node


def _same_places(found: Formula, reference: Formula) -> float:
    wanted = to_tokens(reference)
    return sum(a == b for a, b in zip(to_tokens(found), wanted, strict=False)) / len(wanted)


def _match(found: Formula, reference: Formula) -> _Match:
    renamed = with_names_of(reference, found)
    return _Match(
        renamed == reference,
        agreement(renamed, reference),
        _same_places(found, reference),
        _same_places(transform(found, _placeholder), transform(reference, _placeholder)),
    )


def _parsed(text: str | None) -> Formula | None:
    try:
        return parse(text) if text else None
    except StlSyntaxError:
        return None


def translation_scores(cases: Sequence[tuple[str | None, Sequence[str]]]) -> dict[str, float]:
    """A case is the output and the accepted formulas, of which the nearest counts.

    No output, or bad syntax, scores 0. BLEU runs from 0 to 1; the rest are per cent.
    """
    from sacrebleu.metrics.bleu import BLEU

    matches, outputs, nearest = [], [], []
    for text, accepted in cases:
        found, references = _parsed(text), [parse(reference) for reference in accepted]
        scored = [(_match(found, r) if found else _Match(), r) for r in references]
        match, reference = max(scored, key=lambda pair: pair[0])
        matches.append(match)
        outputs.append(" ".join(to_tokens(found)) if found else "")
        nearest.append(" ".join(to_tokens(reference)))
    bleu = BLEU(tokenize="none", force=True).corpus_score(outputs, [nearest]).score if cases else 0
    return {
        "cases": len(cases),
        "answered": percent(sum(map(bool, outputs)), len(cases)),
        "formula_accuracy": percent(sum(match.formula for match in matches), len(cases)),
        "template_accuracy": percent(sum(match.template for match in matches), len(cases)),
        "bleu": round(bleu / 100, 4),
        "semantic_robustness": percent(sum(match.semantic for match in matches), len(cases)),
        "exact": percent(sum(match.exact for match in matches), len(cases)),
    }
