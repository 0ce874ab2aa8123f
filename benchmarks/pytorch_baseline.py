"""Time `transformers` on the pairs given on standard input, and print seconds per pair.

It runs in an environment of its own, because `transformers` needs an older `tokenizers`.
"""

import json
import sys
import time

import torch
from transformers import AutoModelForSequenceClassification, PreTrainedTokenizerFast

BATCH = 8


@torch.inference_mode()
def main(folder: str) -> None:
    pairs = sorted(json.load(sys.stdin), key=lambda pair: len("".join(pair)))
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=f"{folder}/tokenizer.json", pad_token="[PAD]"
    )
    model = AutoModelForSequenceClassification.from_pretrained(folder, dtype=torch.float32).eval()

    def score(batch: list[list[str]]) -> None:
        rules, policies = map(list, zip(*batch, strict=True))
        model(**tokenizer(rules, policies, padding=True, return_tensors="pt"))

    score(pairs[:2])
    started = time.perf_counter()
    for first in range(0, len(pairs), BATCH):
        score(pairs[first : first + BATCH])
    print((time.perf_counter() - started) / len(pairs))


if __name__ == "__main__":
    main(sys.argv[1])
