import pytest


def test_lists_are_paged(repo, api):
    for number in range(101):
        repo.label_set.create(str(number))
    assert len(api("GET", "labels").data) == 30
    first, last = api("GET", "labels?per_page=500"), api("GET", "labels?per_page=100&page=2")
    assert (len(first.data), len(last.data)) == (100, 1)
    assert 'page=2>; rel="next"' in first.headers["Link"]
    assert "next" not in last.headers["Link"]


def test_comments_are_limited_and_edits_show(repo, api, faulted):
    repo.open_issue("alice", "t")
    assert faulted(api("POST", "issues/1/comments", {"body": "x" * 65_537}))
    path = f"issues/comments/{api('POST', 'issues/1/comments', {'body': 'a'}).data['id']}"
    edited = api("PATCH", path, {"body": "b"}).data
    assert edited["updated_at"] > edited["created_at"]
    assert [api("DELETE", path).status for _ in range(2)] == [204, 404]
    assert api("PATCH", "issues/1", {"state": "closed"}).data["state"] == "closed"


def test_labels_ignore_case_and_record_who_changed_them(github, repo, api):
    repo.open_pull("alice", {"x": "x"}).label("tom", "To team")
    assert len(api("POST", "issues/1/labels", {"labels": ["to TEAM"]}).data) == 1
    assert [api("DELETE", "issues/1/labels/to%20team").status for _ in range(2)] == [200, 404]
    events = api("GET", "issues/1/events").data
    assert [each["actor"]["login"] for each in events] == ["tom", github.app.login]


@pytest.mark.parametrize(
    ("body", "notified"),
    [
        ("@olga and @acme/platform", ["acme/platform", "olga"]),
        ("<details>@olga</details>", ["olga"]),
        ("`@olga` a@example.com <!-- @tom -->\n```\n@eve\n```", []),
    ],
)
def test_mentions(repo, api, body, notified):
    issue = repo.open_issue("alice", "t", "@somebody")
    api("POST", "issues/1/comments", {"body": body})
    assert issue.mentions == notified
