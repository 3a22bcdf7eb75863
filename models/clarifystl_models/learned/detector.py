"""The Vagueness Detector and the Ambiguity Detector, ready to predict."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

import torch

from clarifystl_models.learned.bases import load_weights
from clarifystl_models.learned.findings import Detection
from clarifystl_models.learned.folder import ModelFolderError, read_manifest
from clarifystl_models.learned.networks import DETECTORS, DetectorNetwork


class Detector:
    def __init__(self, network: DetectorNetwork, threshold: float) -> None:
        self._network = network
        self._threshold = threshold

    @classmethod
    def load(cls, folder: Path, device: str = "cpu", dtype: str = "float32") -> Detector:
        manifest = read_manifest(folder)
        if manifest.recipe not in DETECTORS:
            raise ModelFolderError(f"{folder} holds a {manifest.part}, not a detector")
        network = DETECTORS[manifest.recipe](manifest, dtype)
        load_weights(network, folder)
        return cls(network.to(device), manifest.threshold)

    def predict(self, texts: Sequence[str]) -> list[list[Detection]]:
        """For each sentence, at most one detection of each code, the surest first."""
        if not texts:
            return []
        with torch.inference_mode():
            scores = self._network.score(texts)
        by_code = scores.tokens.transpose(1, 2).tolist()
        rows = zip(texts, scores.sentences.tolist(), by_code, scores.offsets.tolist(), strict=True)
        found = []
        for text, chances, logits, offsets in rows:
            detections = [
                Detection(code, round(chance, 4), *doubtful_words(text, tags, offsets))
                for code, chance, tags in zip(self._network.codes, chances, logits, strict=True)
                if chance >= self._threshold and text.strip()
            ]
            found.append(sorted(detections, key=lambda detection: -detection.score))
        return found


def doubtful_words(
    text: str, logits: Sequence[float], offsets: Sequence[Sequence[int]]
) -> tuple[int, int]:
    """The run of tagged tokens round the most doubtful one, widened to whole words."""
    first = last = max(range(len(logits)), key=logits.__getitem__)
    # Once the sentence is in doubt, a neighbour needs less than even odds to belong to the phrase.
    floor = min(-1.0, logits[first]) if logits[first] > 0.01 else logits[first]
    while first > 0 and logits[first - 1] > floor:
        first -= 1
    while last + 1 < len(logits) and logits[last + 1] > floor:
        last += 1
    start, end = offsets[first][0], offsets[last][1]
    words = [w for w in re.finditer(r"\w+(?:[./-]\w+)*|\S", text) if start < w.end()]
    words = [word for word in words if word.start() < end]
    return (words[0].start(), words[-1].end()) if words else (0, len(text))
