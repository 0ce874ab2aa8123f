import socket
from urllib.parse import urlsplit

import pytest

from tests.harness import sample
from tests.harness.product import Server
from tests.harness.teaching import assert_learned_once, replies

pytestmark = pytest.mark.slow

COMMAND = f"/rulekeeper learn {sample.HARMLESS}"


@pytest.fixture
def server(own_github, tmp_path):
    with Server(own_github, tmp_path / "home") as server:
        yield server
    assert "Traceback" not in server.log


def test_kill_after_each_write_gives_one_rule_one_pull_request_and_one_reply(server, new_repo):
    writes = (
        "git/trees",
        "git/commits",
        "git/refs",
        "pulls",
        "issues/2/labels",
        "issues/1/comments",
    )
    for write in writes:
        repo = new_repo()
        issue = repo.open_issue("writer", "What we learned")
        server.settle()
        server.github.on_request("POST", f"{repo.full_name}/{write}$", server.kill)
        issue.comment("writer", COMMAND)
        server.process.wait(60)
        server.start()
        server.settle()

        assert_learned_once(repo, issue)


def test_jobs_that_were_waiting_survive_a_kill(server, github, repo):
    def queue_more_and_kill():
        issue.comment("writer", COMMAND)
        github.drain()
        server.kill()

    issue = repo.open_issue("writer", "What we learned")
    server.settle()
    github.on_request("GET", "/issues/1/comments$", queue_more_and_kill)
    issue.comment("writer", "/rulekeeper help")
    server.process.wait(60)
    assert replies(issue) == []
    server.start()
    server.settle()

    assert len(replies(issue)) == 2
    assert "Opened #2 with this rule." in replies(issue)


def test_sigterm_lets_the_running_job_finish_and_loses_none(server, github, repo):
    def has_closed_its_port():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", urlsplit(server.url).port)) != 0

    def terminate():
        github.drain()
        github.webhook_url = None
        server.process.terminate()
        server.wait_for(has_closed_its_port)

    issue = repo.open_issue("writer", "What we learned")
    server.settle()
    github.on_request("POST", "/git/refs$", terminate)
    issue.comment("writer", COMMAND)
    assert server.process.wait(60) == 0
    assert replies(issue) == ["Opened #2 with this rule."]
    server.start()
    server.settle()

    assert_learned_once(repo, issue)


def test_losing_the_database_repeats_no_command(server, github, repo):
    issue = repo.open_issue("writer", "What we learned")
    issue.comment("writer", COMMAND)
    command = next(each for each in github.deliveries if each.event == "issue_comment")
    server.settle()
    server.stop()
    for file in server.home.glob("queue.sqlite*"):
        file.unlink()
    server.start()
    github.redeliver(command)
    server.settle()

    assert_learned_once(repo, issue)
