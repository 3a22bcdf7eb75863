"""How near the questions asked come to the reference questions: F1, from 0 to 1."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean


def rouge_scores(pairs: Sequence[tuple[str, str]]) -> dict[str, float]:
    """A pair is the question asked and the reference. Raises ImportError without rouge-score."""
    from rouge_score.rouge_scorer import RougeScorer

    kinds = {"rouge1": "rouge_1", "rouge2": "rouge_2", "rougeL": "rouge_l"}
    scorer = RougeScorer(list(kinds), use_stemmer=True)
    scores = [scorer.score(reference, asked) for asked, reference in pairs]
    return {key: round(fmean(s[kind].fmeasure for s in scores), 4) for kind, key in kinds.items()}


def bert_score(pairs: Sequence[tuple[str, str]], model: str) -> float:
    """At the layer that bert-score recommends for the model, or else at its last."""
    from bert_score import score
    from bert_score.utils import model2layers
    from transformers import AutoConfig

    layer = model2layers.get(model) or model2layers.get(model.rpartition("/")[2])
    layer = layer or AutoConfig.from_pretrained(model, trust_remote_code=False).num_hidden_layers
    asked, references = map(list, zip(*pairs, strict=True))
    _, _, f1 = score(asked, references, model_type=model, num_layers=layer)
    return round(float(f1.mean()), 4)
