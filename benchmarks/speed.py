"""How long the local judge takes, and how much memory it needs."""

import json
import os
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.accuracy import development_cases
from bot.judge.download import checkpoint_folder
from bot.judge.inference import Inference
from bot.judge.models import SCORER
from checks.conflict.language import is_english
from checks.conflict.pairwise import PairwiseJudge, worth_reading
from checks.conflict.retrieval import ranked
from checks.conflict.statements import statements
from memory.rule import Rule
from training.cases import written_cases

RULES = 16
PAIRS = 32


def measure(cache: Path, others: Path | None) -> Iterator[tuple[str, str]]:
    cases = [case for case in development_cases() if case.org.name == "fintech.md"]
    rules = [case.rule for case in random.Random(0).sample(cases, RULES)]
    small = cases[0].policy
    yield "Load average before", f"{os.getloadavg()[0]:.1f} on {os.cpu_count()} cores"
    with _without_answers(cache) as inference:
        yield "Loading for English", f"{_seconds(partial(_warm, inference, 'Ship it.')):.1f} s"
        yield (
            "Loading for other languages too",
            (f"{_seconds(partial(_warm, inference, '出荷する。')):.1f} s more"),
        )
        yield from _rules(inference, rules, small)
        pairs = [
            (candidate.window.text, candidate.statement.text)
            for rule in rules
            for ranking in ranked(rule, statements(small), inference.similarity)
            for candidate in worth_reading(ranking)
        ]
        yield "Peak memory", f"{_peak_memory() / 1e9:.2f} GB"
    del inference
    with _without_answers(cache) as inference:
        _warm(inference, "Ship it.")
        yield from _pairs(inference, random.Random(0).sample(pairs, PAIRS), others)
    with _without_answers(cache) as inference:
        _warm(inference, "Ship it.")
        yield from _rules(inference, rules, _grown(small, 400))


def _rules(
    inference: Inference, rules: Sequence[Rule], policy: Sequence[Rule]
) -> Iterator[tuple[str, str]]:
    judge = PairwiseJudge(inference.similarity, inference.read)
    texts = [statement.text for statement in statements(policy)]
    inference.similarity(texts[:1], texts)
    for which in ("A new", "The same"):
        mean = fmean(_seconds(partial(judge.assess, rule, policy, ())) for rule in rules)
        yield f"{which} rule against {len(texts)} statements", f"{mean:.2f} s"


def _pairs(
    inference: Inference, pairs: Sequence[tuple[str, str]], others: Path | None
) -> Iterator[tuple[str, str]]:
    ours = fmean(_seconds(partial(inference.read, *pair)) for pair in pairs)
    yield "One pair", f"{ours * 1000:.0f} ms"
    if others:
        script = Path(__file__).with_name("pytorch_baseline.py")
        command = [others / "bin/python", script, checkpoint_folder(SCORER)]
        theirs = float(subprocess.check_output(command, input=json.dumps(pairs), text=True))
        yield "One pair in PyTorch", f"{theirs * 1000:.0f} ms, {theirs / ours:.1f} times as long"


@contextmanager
def _without_answers(cache: Path) -> Iterator[Inference]:
    """The built graphs, but none of the cached verdicts."""
    (cache / "graphs").mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder:
        Path(folder, "graphs").symlink_to(cache.resolve() / "graphs")
        yield Inference(Path(folder), None)


def _warm(inference: Inference, text: str) -> None:
    inference.similarity([text], [text])
    inference.read(text, text)


def _grown(policy: Sequence[Rule], size: int) -> list[Rule]:
    """The policy, with English rules from other organisations added."""
    more = dict.fromkeys(rule for case in written_cases(held_out=False) for rule in case.policy)
    grown = list(policy)
    for rule in more:
        if all(is_english(s.text) for s in statements([rule])) and len(statements(grown)) < size:
            grown.append(rule)
    return grown


def _seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _peak_memory() -> int:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024
