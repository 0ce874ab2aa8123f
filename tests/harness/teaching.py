"""Teach a lesson as a person would, and read back what came of it."""

from tests.harness import sample


def teach(server, repo, lesson=sample.HARMLESS, user="writer"):
    """Comment on a new issue, and return the issue."""
    issue = repo.open_issue(user, "What we learned")
    issue.comment(user, f"/rulekeeper learn {lesson}")
    server.settle()
    return issue


def replies(issue):
    """What the App answered, without its markers and its diff of rules."""
    ours = (c.body for c in issue.comments if c.author == issue.github.app.login)
    return [body.partition("\n")[2] for body in ours if "rulekeeper:rule-diff" not in body]


def section(text, heading):
    return text.partition(f"## {heading}\n")[2].partition("\n## ")[0]


def line_with(words, text):
    [line] = [line for line in text.splitlines() if words in line]
    return line


def shards(repo, ref="main"):
    return {path: repo.read(path, ref) for path in repo.files(ref) if "/audit/" in path}


def audit_rows(repo, event, ref="main"):
    return sum(text.count(f"**Event**: {event}\n") for text in shards(repo, ref).values())


def assert_learned_once(repo, issue, lesson=sample.HARMLESS):
    [pull] = repo.pulls
    assert pull.read(sample.PROJECT).count(lesson) == 1
    assert audit_rows(repo, "RULE_LEARNED", pull.head) == 1
    assert repo.branches == ["main", pull.branch]
    assert replies(issue) == [f"Opened #{pull.number} with this rule."]
    assert pull.check.conclusion == "success"
