"""The protocol against a real OpenAI-compatible server. It says nothing of accuracy."""

import os

import pytest

from tests.harness.sample import CONFLICTING

URL = os.environ.get("RULEKEEPER_TEST_LLM_URL")
MODEL = os.environ.get("RULEKEEPER_TEST_LLM_MODEL", "any")

# What a weak model can get wrong although the server keeps it to the schema.
WEAKNESSES = ("quoted a sentence that is not there", "missed the start", "written to steer it")


@pytest.mark.skipif(not URL, reason="RULEKEEPER_TEST_LLM_URL names no server")
def test_a_real_server_takes_the_question_and_answers_in_the_schema(new_judge, rule, org):
    judge = new_judge(
        RULEKEEPER_JUDGE_URL=URL,
        RULEKEEPER_JUDGE_MODEL=MODEL,
        RULEKEEPER_JUDGE_TIMEOUT="120",
        OPENAI_API_KEY="",
    )
    assessment = judge.assess(rule(CONFLICTING), org, [])
    print(assessment)
    assert all(any(cause in caveat for cause in WEAKNESSES) for caveat in assessment.caveats)
