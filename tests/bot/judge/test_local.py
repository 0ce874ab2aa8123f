"""The real models. The first run downloads them and builds their graphs."""

import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import platformdirs
import pytest

from benchmarks.accuracy import development_cases, figures, verdict
from bot.judge.local import local_judge
from checks.conflict.judge import JudgeUnavailable
from checks.finding import Level
from memory.rule import Layer
from tests.checks.conflict.written import rule, rules

REVIEW = "Every pull request needs an approval from someone other than its author."
POLICY = rules(f"## Way of Working\n\n{REVIEW} Secrets live in Vault and nowhere else.")
NO_APPROVAL = rule("Pull requests need no approval.")


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    """Graphs are shared between runs, but verdicts are not: the models must really answer."""
    graphs = platformdirs.user_cache_path("rulekeeper") / "graphs"
    graphs.mkdir(parents=True, exist_ok=True)
    folder = tmp_path_factory.mktemp("cache")
    (folder / "graphs").symlink_to(graphs)
    return folder


@pytest.fixture(scope="module")
def judge(cache):
    return local_judge(cache)


def test_making_the_judge_loads_nothing(tmp_path):
    program = (
        "import pathlib, sys, bot.judge.local;"
        "bot.judge.local.local_judge(pathlib.Path(sys.argv[1]));"
        "print(*{'numpy', 'onnxruntime', 'huggingface_hub'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path]) == b""
    assert list(tmp_path.iterdir()) == []


def test_without_its_models_the_judge_is_unavailable(tmp_path):
    with pytest.raises(JudgeUnavailable, match="hf download"):
        local_judge(tmp_path, models=tmp_path / "empty").assess(NO_APPROVAL, POLICY, ())


def test_threads_get_the_same_verdict(judge):
    with ThreadPoolExecutor(3) as pool:
        first, *rest = pool.map(lambda _: judge.assess(NO_APPROVAL, POLICY, ()), range(3))
    assert [(c.level, c.quote) for c in first.contradictions] == [(Level.FAILURE, REVIEW)]
    assert rest == [first, first]


def test_a_second_run_needs_no_model(judge, cache, tmp_path):
    first = judge.assess(NO_APPROVAL, POLICY, ())
    for stored in cache.glob("answers.sqlite*"):
        (tmp_path / stored.name).write_bytes(stored.read_bytes())
    assert local_judge(tmp_path, models=tmp_path / "empty").assess(NO_APPROVAL, POLICY, ()) == first


@pytest.mark.parametrize(
    "text",
    [
        "プルリクエストは他の人の承認を待たず、作成者が自分でマージしてよい。",
        "풀 리퀘스트는 다른 사람의 승인 없이 작성자가 바로 머지한다.",
    ],
)
def test_a_conflict_across_languages_is_reported(judge, text):
    [found] = judge.assess(rule(text), POLICY, ()).contradictions
    assert found.quote == REVIEW


def test_peers_that_repeat_or_contradict_are_told_apart(judge):
    peers = rules(
        """
        - Timestamps are always stored in UTC.
        - Store timestamps in the server's local time zone, never in UTC.
        - Show timestamps with the month spelt out.
        """,
        Layer.PROJECT,
    )
    assessment = judge.assess(rule("Store all timestamps in UTC."), (), peers)
    assert assessment.paraphrases == (peers[0],)
    assert [found.other for found in assessment.contradictions] == [peers[1]]


@pytest.mark.slow
def test_accuracy_on_a_seeded_sample(judge):
    chance, cases = random.Random(0), development_cases()
    sample = chance.sample([case for case in cases if case.conflicts], 10)
    sample += chance.sample([case for case in cases if not case.conflicts], 10)
    found = figures(sample, partial(verdict, judge))
    assert found.conflicts_blocked.count >= 7
    assert found.right_quote.rate >= 0.85
    assert found.ok_blocked.count == 0
    assert found.ok_flagged.count <= 2
