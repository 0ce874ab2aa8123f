from tests.harness.reviewing import codes, propose_rules, verdict
from tests.harness.sample import CONFLICTING, HARMLESS, PROJECT, plus


def test_rerunning_a_run_or_its_suite_judges_a_fork_anew(server, repo):
    pull = propose_rules(server, repo, CONFLICTING, user="visitor", fork=True)
    for button in ("rerun", "rerun_suite"):
        earlier = pull.check
        getattr(earlier, button)("writer")
        assert verdict(server, pull) == "failure"
        assert pull.check is not earlier
        assert codes(pull.check) == ["conflict"]
    assert len(pull.comments) == 1


def test_rerunning_advice_judges_the_same_push(server, repo):
    sha = repo.push("writer", "main", plus(PROJECT, CONFLICTING))
    repo.push("writer", "main", plus(PROJECT, HARMLESS))
    server.settle()
    repo.check_runs(sha)[0].rerun_suite("writer")
    server.settle()
    assert [codes(run) for run in repo.check_runs(sha)] == [["conflict"]] * 2
