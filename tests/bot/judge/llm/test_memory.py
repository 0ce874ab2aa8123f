"""What is remembered between questions: answers, and outages."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier

import pytest

from bot.judge.llm import judge as assembly
from bot.judge.llm import line
from tests.harness.sample import CONFLICTING, HARMLESS, POLICY
from tests.standin_llm import Raw, answer, conflict


def test_a_rerun_asks_nothing_even_if_lines_moved(new_judge, model, rule, org):
    objection = answer(conflict(2, POLICY), rewording=HARMLESS)
    model.reply = lambda request: objection if request.rule == CONFLICTING else answer()
    new_judge().assess(rule(CONFLICTING), org, [])
    model.requests.clear()
    moved = [replace(other, line=7) for other in org]
    again = new_judge().assess(rule(CONFLICTING, line=9), moved, [])
    assert (again.contradictions[0].other, again.rewording) == (moved[1], HARMLESS)
    assert model.requests == []


def test_another_text_heading_model_or_prompt_is_asked_afresh(
    new_judge, model, rule, org, monkeypatch
):
    new_judge().assess(rule(HARMLESS), org, [])
    new_judge().assess(rule(HARMLESS), org[1:], [])
    new_judge().assess(rule(HARMLESS, heading="Forbidden"), org, [])
    new_judge(RULEKEEPER_JUDGE_MODEL="small-2").assess(rule(HARMLESS), org, [])
    monkeypatch.setattr(assembly, "INSTRUCTIONS", "Reworded.")
    new_judge().assess(rule(HARMLESS), org, [])
    assert len(model.requests) == 5


@pytest.mark.parametrize("failure", [Raw(401), answer(conflict(1, "Invented."))])
def test_a_failure_is_forgotten_after_the_pause(new_judge, model, rule, org, monkeypatch, failure):
    monkeypatch.setattr(line, "PAUSE", 0)
    replies = iter([failure, answer()])
    model.reply = lambda request: next(replies)
    judge = new_judge()
    judges = [judge.assess(rule(HARMLESS), org, []).judge for _ in range(2)]
    assert judges == ["scripted", "openai small-1"]


def test_known_answers_serve_during_an_outage(new_judge, model, rule, org):
    model.reply = lambda request: answer() if request.rule == HARMLESS else Raw(401)
    judge = new_judge()
    judges = [judge.assess(rule(text), org, []).judge for text in (HARMLESS, "Other.", HARMLESS)]
    assert judges == ["openai small-1", "scripted", "openai small-1"]


def test_threads_ask_side_by_side_and_get_their_own_answers(new_judge, model, rule, org):
    texts, together = [f"Rule {letter}." for letter in "abcd"], Barrier(4, timeout=30)

    def reply(request):
        together.wait()
        return answer(conflict(2, POLICY, reason=request.rule))

    model.reply = reply
    judge = new_judge()
    with ThreadPoolExecutor(4) as pool:
        assessments = pool.map(lambda text: judge.assess(rule(text), org, []), texts)
    assert [assessment.contradictions[0].reason for assessment in assessments] == texts
