"""Train DeBERTa-v3 to tell whether a rule conflicts with a statement.

The version in `transformers` projects all 512 relative positions in every layer of every step and
carries every token through the last layer. A CPU has no time for either.
"""

import math
import random
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, gelu

from bot.judge.deberta import EMBEDDINGS, SPAN, position_buckets
from bot.judge.models import SCORER
from training.adapted import AFTER_ATTENTION, Adapted
from training.descent import descend
from training.examples import Example

LAYERS = range(10, 24)
PARTS = ("attention.self.query_proj", "attention.self.value_proj", *AFTER_ATTENTION)
BATCH = 16
# The labels are a model's and some are wrong, so certainty is not rewarded.
SMOOTHING = 0.005


class Scorer(Adapted):
    def __init__(self) -> None:
        matrices = (f"deberta.encoder.layer.{n}.{part}" for n in LAYERS for part in PARTS)
        super().__init__(SCORER, matrices, rank=8)

    def fit(
        self, examples: Sequence[Example], *, rate: float, chance: random.Random
    ) -> dict[Example, float]:
        """One pass. Returns each example's loss from just before it was learned."""
        losses: dict[Example, float] = {}

        def loss_of(batch: Sequence[Example]) -> Tensor:
            labels = torch.tensor([1 - SMOOTHING if e.conflicts else SMOOTHING for e in batch])
            log_odds = self.log_odds([(example.rule, example.policy) for example in batch])
            each = binary_cross_entropy_with_logits(log_odds, labels, reduction="none")
            losses.update(zip(batch, each.tolist(), strict=True))
            return each.sum() / BATCH

        # Pairs of like length go together, so that little time is spent on padding.
        ordered = sorted(chance.sample(examples, len(examples)), key=self._length)
        batches = [ordered[first : first + BATCH] for first in range(0, len(ordered), BATCH)]
        descend(self, chance.sample(batches, len(batches)), loss_of, rate=rate)
        return losses

    def log_odds(self, pairs: Sequence[tuple[str, str]]) -> Tensor:
        ids, present = self._batch(pairs)
        buckets = torch.from_numpy(position_buckets(ids.shape[1]))
        reach = int(buckets.max())
        table = self.weights["deberta.encoder.rel_embeddings.weight"]
        positions = self._norm(table[SPAN - reach : SPAN + reach + 1], "deberta.encoder.LayerNorm")
        x = self._norm(self.weights[EMBEDDINGS][ids], "deberta.embeddings.LayerNorm")
        for number in range(LAYERS.stop):
            layer = f"deberta.encoder.layer.{number}"
            scores = self._scores(x, f"{layer}.attention.self", positions, buckets + reach)
            value = self._by_head(x, f"{layer}.attention.self.value_proj")
            attended = self._attend(scores, value, present)
            if number == LAYERS[-1]:
                x, attended = x[:, :1], attended[:, :1]
            x = self._feed_forward(x, attended, layer)
        logits = self._linear(gelu(self._linear(x[:, 0], "pooler.dense")), "classifier")
        return logits[:, 2] - logits[:, :2].logsumexp(1)

    def _scores(self, x: Tensor, attention: str, positions: Tensor, buckets: Tensor) -> Tensor:
        names = (f"{attention}.query_proj", f"{attention}.key_proj")
        query, key = (self._by_head(x, name) for name in names)
        position_query, position_key = (self._by_head(positions, name) for name in names)
        index = buckets.expand(*query.shape[:2], -1, -1)
        scores = query @ key.mT + (query @ position_key.mT).gather(-1, index)
        scores = scores + (key @ position_query.mT).gather(-1, index.mT).mT
        return scores / math.sqrt(3 * query.shape[-1])

    def _length(self, example: Example) -> int:
        return len(self.tokenizer.encode((example.rule, example.policy)).ids)
