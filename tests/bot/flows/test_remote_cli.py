"""`learn` and `promote` from a clone, with the user's own token."""

from hashlib import sha256

import pytest

from tests.harness.sample import HARMLESS, PROJECT, TEAM
from tests.harness.teaching import audit_rows, replies, section, teach


@pytest.fixture
def run(server, github, repo, clone):
    clone.git("remote", "add", "origin", repo.clone_url)

    def run(*arguments, token=None):
        token = github.token_for("writer") if token is None else token
        result = clone.run(*arguments, GITHUB_API_URL=github.api_url, GH_TOKEN=token)
        server.settle()
        assert not token or token not in result.stdout + result.stderr
        return result

    return run


def test_learn_opens_a_pull_request_in_the_users_name(server, repo, clone, run):
    source = f"{repo.html_url}/actions/runs/7"
    result = run("learn", HARMLESS, "--scope", "team", "--heading", "Data", "--source", source)

    [pull] = repo.pulls
    assert (result.returncode, result.stdout) == (0, f"Opened {pull.html_url}\n")
    assert HARMLESS in section(pull.read(TEAM), "Data")
    assert (pull.author, pull.check.conclusion) == ("writer", "success")
    assert "@writer" in pull.body
    assert source in pull.body
    assert clone.git("status", "--porcelain") == ""

    assert run("learn", HARMLESS).stdout == f"Already proposed in {pull.html_url}\n"
    assert replies(teach(server, repo)) == ["This lesson is already proposed in #1."]


def test_a_failed_learn_can_be_repeated(github, repo, run):
    github.fail("POST", f"{repo.full_name}/pulls$")
    failed = run("learn", HARMLESS)
    assert (failed.returncode, repo.pulls) == (3, [])
    assert "502" in failed.stderr

    assert run("learn", HARMLESS).returncode == 0
    [pull] = repo.pulls
    assert pull.read(PROJECT).count(HARMLESS) == 1


@pytest.mark.parametrize(
    ("holder", "explanation"),
    [("", "Set GH_TOKEN"), ("not-a-token", "cannot read"), ("triager", "no write access")],
)
def test_a_token_that_will_not_do_is_explained(github, repo, run, holder, explanation):
    token = github.token_for(holder) if holder in repo.people else holder
    result = run("learn", HARMLESS, token=token)

    assert result.returncode == 2
    assert explanation in result.stderr
    assert repo.branches == ["main"]


def test_promote_opens_one_pull_request(repo, run):
    rule = "Prices are kept in cents."
    prefix = sha256(rule.encode()).hexdigest()[:8]
    result = run("promote", prefix)

    [pull] = repo.pulls
    assert (result.returncode, result.stdout) == (0, f"Opened {pull.html_url}\n")
    assert run("promote", prefix).stdout == f"Already proposed in {pull.html_url}\n"
    pull.merge("owner")
    assert rule in repo.read(TEAM)
    assert rule not in repo.read(PROJECT)
    assert audit_rows(repo, "RULE_PROMOTED") == 1

    again = run("promote", prefix)
    assert again.returncode == 2
    assert "only to team.md" in again.stderr


def test_an_origin_on_another_host_is_not_taken_for_its_namesake(repo, clone, run):
    clone.git("remote", "set-url", "origin", f"git@forge.example:{repo.full_name}.git")
    result = run("learn", HARMLESS)
    assert (result.returncode, repo.pulls) == (2, [])
    assert "forge.example" in result.stderr
