"""The two kinds of detector. Each scores a sentence for each code, and each token likewise."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from clarifystl_models.data.examples import Example, Mark
from clarifystl_models.data.labelled import Labelled
from clarifystl_models.learned.bases import load_base
from clarifystl_models.learned.folder import Manifest

MAX_TOKENS = 256


class Tokens(NamedTuple):
    ids: Tensor  # sentence × token
    mask: Tensor  # the same; false on padding
    offsets: Tensor  # sentence × token × (start, end); empty on special tokens

    @property
    def is_word(self) -> Tensor:
        return self.offsets[..., 1] > self.offsets[..., 0]


class Scores(NamedTuple):
    sentences: Tensor  # sentence × code: probabilities
    tokens: Tensor  # sentence × token × code: logits, over 0 on the doubtful words
    offsets: Tensor


class DetectorNetwork(nn.Module):
    """Calling it on examples gives the training loss."""

    def __init__(self, manifest: Manifest, dtype: str) -> None:
        super().__init__()
        self.codes = manifest.codes
        self.tokenizer, self.encoder = load_base(manifest, dtype)
        self.width: int = self.encoder.config.hidden_size

    def score(self, texts: Sequence[str]) -> Scores:
        raise NotImplementedError

    def _tokenize(self, texts: Sequence[str]) -> Tokens:
        batch: Any = self.tokenizer(
            list(texts),
            padding=True,
            truncation=True,
            max_length=MAX_TOKENS,
            return_offsets_mapping=True,
            return_tensors="pt",
        ).to(self.encoder.device)
        return Tokens(batch["input_ids"], batch["attention_mask"].bool(), batch["offset_mapping"])

    def _encode(self, tokens: Tokens) -> tuple[Tensor, Tensor]:
        """Each token's state in the last layer, and their mean."""
        output = self.encoder(input_ids=tokens.ids, attention_mask=tokens.mask.long())
        states = output.last_hidden_state.float()
        mask = tokens.mask[..., None]
        return states, (states * mask).sum(1) / mask.sum(1).clamp(min=1)


class Tagger(DetectorNetwork):
    """Tags each token with each code. A sentence is as doubtful as its most doubtful token.

    So a finding always points at the words that caused it, and the marked words teach far more
    than one label for the sentence would.
    """

    def __init__(self, manifest: Manifest, dtype: str) -> None:
        super().__init__(manifest, dtype)
        self.head = nn.Sequential(
            nn.LayerNorm(2 * self.width),
            nn.Linear(2 * self.width, 128),
            nn.GELU(),
            nn.Linear(128, len(self.codes)),
        )

    def _tag(self, tokens: Tokens) -> Tensor:
        states, mean = self._encode(tokens)
        # The mean lets a token of a left-to-right model know that no deadline follows it.
        logits: Tensor = self.head(torch.cat([states, mean[:, None].expand_as(states)], -1))
        # Most tokens are not doubtful: start from there.
        return (logits.float() - 3).masked_fill(~tokens.is_word[..., None], -30)

    def score(self, texts: Sequence[str]) -> Scores:
        tokens = self._tokenize(texts)
        logits = self._tag(tokens)
        return Scores(logits.amax(1).sigmoid(), logits, tokens.offsets)

    def forward(self, examples: Sequence[Example]) -> Tensor:
        tokens = self._tokenize([example.text for example in examples])
        logits = self._tag(tokens)
        marked = self._cover(tokens, [example.marks for example in examples])
        regions = self._cover(
            tokens, [e.regions if isinstance(e, Labelled) else () for e in examples]
        )
        judged = torch.tensor([self._judged(example) for example in examples]).to(marked.device)
        loss = partial(functional.binary_cross_entropy_with_logits, reduction="none")
        # Of a region we know only that some token is doubtful, which the sentence's loss teaches.
        known = judged[:, None] & (marked | ~regions)
        by_token = (loss(logits, marked.float()) * known)[tokens.is_word].mean()
        by_sentence = loss(logits.amax(1), (marked | regions).any(1).float()) * judged
        return by_sentence.mean() + 5 * by_token

    def _cover(self, tokens: Tokens, marks: Sequence[Sequence[Mark]]) -> Tensor:
        """Sentence × token × code: whether a mark lies on it."""
        covered = tokens.mask.new_zeros(*tokens.mask.shape, len(self.codes))
        for row, own in enumerate(marks):
            starts, ends = tokens.offsets[row].unbind(-1)
            for code, start, end in own:
                if code in self.codes:
                    covered[row, (starts < end) & (ends > start), self.codes.index(code)] = True
        return covered

    def _judged(self, example: Example) -> list[bool]:
        left_open = example.open_codes if isinstance(example, Labelled) else ()
        return [code not in left_open for code in self.codes]


class Triplet(DetectorNetwork):
    """The published recipe: a frozen encoder, a projector with a triplet loss, a softmax head.

    It has one class for ambiguity, so the words decide the code: a pronoun makes it referential.
    """

    _REFERRING = frozenset({"it", "its", "they", "them", "their", "this", "that", "these", "value"})

    def __init__(self, manifest: Manifest, dtype: str) -> None:
        super().__init__(manifest, dtype)
        self.projector = nn.Sequential(nn.Linear(self.width, 1024), nn.ReLU(), nn.Linear(1024, 256))
        self.head = nn.Linear(256, 2)

    def _project(self, vectors: Tensor) -> Tensor:
        return functional.normalize(self.projector(vectors), dim=-1)

    def _lean(self, vectors: Tensor) -> Tensor:
        """The log-odds of "ambiguous"."""
        logits: Tensor = self.head(self._project(vectors))
        return logits[..., 1] - logits[..., 0]

    def score(self, texts: Sequence[str]) -> Scores:
        tokens = self._tokenize(texts)
        states, mean = self._encode(tokens)
        # Point at the token without which the sentence would seem least ambiguous.
        count = tokens.mask.sum(1)[:, None, None]
        without = (mean[:, None] * count - states) / (count - 1).clamp(min=1)
        blame = (-self._lean(without)).masked_fill(~tokens.is_word, -1e4)
        logits = blame - blame.amax(1, keepdim=True) + 1e-3
        sentences = torch.zeros(len(texts), len(self.codes), device=mean.device)
        for row, chance in enumerate(self._lean(mean).sigmoid()):
            start, end = tokens.offsets[row, logits[row].argmax()].tolist()
            refers = texts[row][start:end].strip().lower() in self._REFERRING
            code = "ambiguous-referential" if refers else "ambiguous-semantic"
            sentences[row, self.codes.index(code)] = chance
        return Scores(sentences, logits[..., None].expand(-1, -1, len(self.codes)), tokens.offsets)

    def forward(self, examples: Sequence[Example]) -> Tensor:
        self.encoder.eval()
        with torch.no_grad():
            _, mean = self._encode(self._tokenize([example.text for example in examples]))
        # Dropout on the pooled vector gives the two views, also for bases that have none inside.
        anchor, positive = (self._project(functional.dropout(mean, 0.1)) for _ in range(2))
        found = [any(code in self.codes for code in example.codes) for example in examples]
        labels = torch.tensor(found, device=mean.device).long()
        loss = functional.cross_entropy(self.head(anchor), labels)
        other_class = (labels[:, None] != labels[None]).float()
        if other_class.any():
            negative = anchor[torch.multinomial(other_class, 1)[:, 0]]
            loss = loss + functional.triplet_margin_loss(anchor, positive, negative, margin=1)
        return loss


DETECTORS: dict[str, type[DetectorNetwork]] = {"tagger": Tagger, "triplet": Triplet}
