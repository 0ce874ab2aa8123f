"""Train the multilingual embedder to put a rule beside the statement that it bears on."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

from bot.judge.bert import EMBEDDINGS
from bot.judge.models import MULTILINGUAL_EMBEDDER
from training.adapted import AFTER_ATTENTION, Adapted
from training.descent import descend
from training.examples import Example

LAYERS = range(12)
PARTS = ("attention.self.query", "attention.self.value", *AFTER_ATTENTION)
TEMPERATURE = 0.07
BATCH = 40
CHUNK = 16


@dataclass(frozen=True)
class Lesson:
    """Each rule is to be nearer to its own policy than to any other here."""

    examples: Sequence[Example]
    distractors: Sequence[str] = ()


class Embedder(Adapted):
    def __init__(self) -> None:
        matrices = (f"encoder.layer.{number}.{part}" for number in LAYERS for part in PARTS)
        super().__init__(MULTILINGUAL_EMBEDDER, matrices, rank=8)

    def fit(self, lessons: Sequence[Lesson], *, epochs: int, chance: random.Random) -> None:
        batches = []
        for _ in range(epochs):
            epoch = [batch for lesson in lessons for batch in _batches(lesson, chance)]
            batches += chance.sample(epoch, len(epoch))
        descend(self, batches, self._loss, rate=1e-3)

    def _loss(self, batch: Lesson) -> Tensor:
        policies = list(dict.fromkeys([*(e.policy for e in batch.examples), *batch.distractors]))
        cosines = self._embed([e.rule for e in batch.examples]) @ self._embed(policies).T
        right = torch.tensor([policies.index(example.policy) for example in batch.examples])
        return cross_entropy(cosines / TEMPERATURE, right)

    def _embed(self, texts: Sequence[str]) -> Tensor:
        order = torch.tensor([len(self.tokenizer.encode(text).ids) for text in texts]).argsort()
        chunks = [self._encode([texts[index] for index in chunk]) for chunk in order.split(CHUNK)]
        return torch.cat(chunks)[order.argsort()]

    def _encode(self, texts: Sequence[str]) -> Tensor:
        ids, present = self._batch(texts)
        positions = self.weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
        segment = self.weights["embeddings.token_type_embeddings.weight"][0]
        x = self._norm(self.weights[EMBEDDINGS][ids] + positions + segment, "embeddings.LayerNorm")
        for number in LAYERS:
            layer = f"encoder.layer.{number}"
            query, key, value = (
                self._by_head(x, f"{layer}.attention.self.{part}")
                for part in ("query", "key", "value")
            )
            scores = query @ key.mT / math.sqrt(query.shape[-1])
            x = self._feed_forward(x, self._attend(scores, value, present), layer)
        return normalize((x * present[..., None]).sum(1))


def _batches(lesson: Lesson, chance: random.Random) -> list[Lesson]:
    examples = chance.sample(lesson.examples, len(lesson.examples))
    count = math.ceil(len(examples) / BATCH)
    return [Lesson(examples[first::count], lesson.distractors) for first in range(count)]
