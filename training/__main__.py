"""Rebuild both adapters in bot/judge/adapters from training/data.

Each stage is saved in the given folder, and a second run resumes after the last one finished.
"""

import json
import logging
import random
import shutil
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path
from typing import Annotated

import platformdirs
import torch
import typer

from bot.judge.inference import Inference
from bot.judge.models import ADAPTERS
from training import rounds
from training.cases import written_cases
from training.embedder import Embedder
from training.examples import Example, mine
from training.scorer import Scorer

log = logging.getLogger("training")


def main(
    stages: Annotated[Path, typer.Argument(help="Where finished stages are kept.")],
    seed: int = 0,
) -> None:
    logging.basicConfig(format="%(asctime)s %(message)s")
    log.setLevel(logging.INFO)
    torch.set_flush_denormal(True)
    stages.mkdir(parents=True, exist_ok=True)
    cases = written_cases(held_out=False)

    if not (stages / "embedder.npz").exists():
        chance = _seeded(seed)
        embedder = Embedder()
        embedder.fit(rounds.retrieval_lessons(cases, chance), epochs=3, chance=chance)
        embedder.save(stages / "embedder.npz")
    shutil.copyfile(stages / "embedder.npz", ADAPTERS / "embedder.npz")

    similarity = Inference(platformdirs.user_cache_path("rulekeeper"), None).similarity
    mined = [mine(case, similarity) for case in cases]
    _seeded(seed)
    scorer = Scorer()

    def train(
        name: str, examples: Callable[[random.Random], list[Example]], rate: float
    ) -> dict[Example, float]:
        weights, record = stages / f"{name}.npz", stages / f"{name}.json"
        if not record.exists():
            log.info("The %s round", name)
            chance = _seeded(seed)
            losses = scorer.fit(examples(chance), rate=rate, chance=chance)
            scorer.save(weights)
            record.write_text(json.dumps([(astuple(e), loss) for e, loss in losses.items()]))
        scorer.load(weights)
        return {Example(*fields): loss for fields, loss in json.loads(record.read_text())}

    train("first", rounds.first, 5e-4)
    losses = train("second", lambda chance: rounds.second(mined, chance), 4e-4)
    train("third", lambda chance: rounds.third(mined, losses, chance), 2e-4)
    shutil.copyfile(stages / "third.npz", ADAPTERS / "scorer.npz")


def _seeded(seed: int) -> random.Random:
    torch.manual_seed(seed)
    return random.Random(seed)


typer.run(main)
