import pytest
import yaml

from tests.harness.product import ROOT
from tests.harness.sample import HARMLESS, PROJECT, TEAM
from tests.harness.teaching import assert_learned_once, replies, section

FORM = yaml.safe_load((ROOT / "examples/learning.yml").read_text())


def filled(**answers):
    """The issue's body, as GitHub makes it from the form."""
    answers = {"rule": HARMLESS, "scope": "project"} | answers
    return "\n\n".join(
        f"### {field['attributes']['label']}\n\n{answers.get(field['id'], '_No response_')}"
        for field in FORM["body"]
    )


@pytest.fixture
def submit(server, repo):
    def submit(body, user="writer"):
        issue = repo.open_issue(user, FORM["title"], body, FORM["labels"])
        server.settle()
        return issue

    return submit


def test_the_form_opens_one_pull_request_which_closes_it(server, github, repo, submit):
    issue = submit(filled(context="It broke the release."))
    github.redeliver(next(d for d in reversed(github.deliveries) if d.event == "issues"))
    server.settle()

    assert_learned_once(repo, issue)
    assert issue.html_url in repo.pulls[0].body
    repo.pulls[0].merge("owner")
    assert "broke" not in repo.read(PROJECT)
    assert issue.state == "closed"


@pytest.mark.parametrize(
    ("body", "path", "heading"),
    [
        (filled(scope="team", heading="Data").replace("\n", "\r\n"), TEAM, "Data"),
        (filled(context="### Rule\n\nOld.\n\n### Space\n\nLow."), PROJECT, "Corrections"),
        (filled().replace("### Scope", "### Cost\n\nA day.\n\n### Scope"), PROJECT, "Corrections"),
    ],
    ids=["scope and heading", "headings in the context", "a field of the team's own"],
)
def test_each_answer_is_read_from_its_own_field(repo, submit, body, path, heading):
    submit(body)

    assert f"- {HARMLESS} (learned" in section(repo.pulls[0].read(path), heading)


@pytest.mark.parametrize(
    ("answer", "explanation"), [({"scope": "org"}, "project or team"), ({"rule": ""}, "empty")]
)
def test_a_bad_answer_is_explained(repo, submit, answer, explanation):
    [reply] = replies(submit(filled(**answer)))

    assert explanation in reply
    assert repo.branches == ["main"]


def test_a_visitors_form_waits_for_a_writer(server, repo, submit):
    issue = submit(filled(), user="visitor")
    [reply] = replies(issue)
    assert "write access" in reply
    assert (issue.labels, repo.branches) == ([], ["main"])

    issue.label("writer", "learning")
    server.settle()
    assert replies(issue) == [reply, "Opened #2 with this rule."]


def test_setting_the_label_anew_asks_again(server, repo, submit):
    issue = submit(filled())
    repo.pulls[0].close("owner")
    issue.unlabel("writer", "learning")
    issue.label("writer", "learning")
    server.settle()

    assert replies(issue) == ["Opened #2 with this rule.", "Opened #3 with this rule."]


def test_an_ordinary_issue_with_the_label_is_left_alone(repo, submit):
    issue = submit("A reading list.", user="visitor")

    assert (issue.comments, issue.labels, repo.pulls) == ([], ["learning"], [])
