from contextlib import contextmanager

import pytest

from tests.harness.reviewing import allow, codes, last_reply, propose, propose_rules, verdict
from tests.harness.sample import BREAKS_THE_JUDGE, CONFIG, HARMLESS, PEOPLE, PROJECT, plus


@contextmanager
def outage(github, method, path):
    trap = github.fail(method, path, times=1000)
    yield
    trap.times = 0


def test_a_failed_judge_blocks_until_an_owner_allows_it(server, repo):
    pull = propose_rules(server, repo, BREAKS_THE_JUDGE)
    assert pull.check.conclusion == "action_required"
    assert "The model could not be loaded." in pull.check.summary

    allow(server, pull)
    assert pull.check.conclusion == "success"
    pull.push("writer", plus(PROJECT, BREAKS_THE_JUDGE, HARMLESS))
    assert verdict(server, pull) == "action_required"


@pytest.mark.parametrize(
    ("method", "path", "cause"),
    [("POST", r"\.git/git-upload-pack", "Git failed"), ("GET", "/pulls/1/reviews", "answered 502")],
)
def test_an_outage_blocks_until_an_owner_allows_it(server, github, repo, method, path, cause):
    with outage(github, method, repo.full_name + path):
        pull = propose(server, repo, {CONFIG: "mode: enforce\n"})
        assert pull.check.conclusion == "action_required"
        assert cause in pull.check.summary

        pull.check.click("writer", "Escalate")
        allow(server, pull, "writer")
        assert "owner" in pull.mentions
        assert "Only an owner" in last_reply(pull)
        assert pull.check.conclusion == "action_required"
        allow(server, pull)
        assert pull.check.conclusion == "success"

    pull.check.rerun("writer")
    assert verdict(server, pull) == "failure"


def test_a_broken_configuration_blocks_rules_until_an_admin_approves_its_repair(server, new_repo):
    repo = new_repo({CONFIG: "owners: [steward]\nmood: observe\n"}, PEOPLE | {"steward": "write"})
    assert propose(server, repo, {"README.md": "# A shop\n"}).check.conclusion == "success"
    waiting = propose_rules(server, repo, HARMLESS)
    assert waiting.check.conclusion == "action_required"
    assert "mood" in waiting.check.summary

    repair = repo.open_pull("writer", {CONFIG: "mode: off\n"})
    approval = repair.approve("owner")
    assert verdict(server, repair) == "failure"
    assert codes(repair.check) == ["format"]
    approval.dismiss("owner")
    repair.push("writer", {CONFIG: "owners: [steward]\n"})
    repair.approve("steward")
    assert verdict(server, repair) == "failure"
    repair.approve("owner")
    assert verdict(server, repair) == "success"

    repair.merge("writer")
    assert verdict(server, waiting) == "success"
