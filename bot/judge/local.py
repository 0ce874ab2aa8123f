"""The default judge: small models on this machine's CPU, with no key and no service."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock

from checks.conflict.judge import Assessment, Judge
from memory.rule import Rule


def local_judge(cache: Path, models: Path | None = None) -> Judge:
    """`cache` keeps built graphs and verdicts. `models` is a folder that replaces the hub."""
    return _LocalJudge(cache, models)


class _LocalJudge:
    def __init__(self, cache: Path, models: Path | None) -> None:
        self._cache = cache
        self._models = models
        self._starting = Lock()
        self._judge: Judge | None = None

    def assess(self, rule: Rule, broader: Sequence[Rule], peers: Sequence[Rule]) -> Assessment:
        with self._starting:
            self._judge = self._judge or self._start()
        return self._judge.assess(rule, broader, peers)

    def _start(self) -> Judge:
        # Imported late: these take a second, and most commands judge nothing.
        from bot.judge.inference import Inference
        from checks.conflict.pairwise import PairwiseJudge

        inference = Inference(self._cache, self._models)
        return PairwiseJudge(inference.similarity, inference.read)
