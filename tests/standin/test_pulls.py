import pytest

from tests.standin import MergeRefused, Refused


def test_a_pull_request_needs_commits_and_a_free_head(repo, api):
    body = {"title": "t", "head": "topic", "base": "main"}
    assert api("POST", "pulls", body).status == 422
    repo.branch("topic")
    assert "No commits" in api("POST", "pulls", body).data["errors"][0]["message"]
    repo.push("alice", "topic", {"x": "x"})
    assert [api("POST", "pulls", body).status for _ in range(2)] == [201, 422]
    assert len(api("GET", "pulls?head=acme:topic").data) == 1
    assert api("GET", "pulls?head=acme:other").data == []
    repo.delete_branch("alice", "topic")
    assert repo.pull(1).state == "closed"
    assert api("PATCH", "pulls/1", {"state": "open"}).status == 422


def test_base_sha_and_mergeable_lag_behind(repo, api):
    start, _ = repo.head(), repo.open_pull("alice", {"x": "x"})
    repo.push("olga", "main", {"x": "y"})
    first, second = (api("GET", "pulls/1").data for _ in range(2))
    assert (first["base"]["sha"], first["mergeable"], second["mergeable"]) == (start, None, False)


@pytest.mark.parametrize("method", ["merge", "squash"])
def test_merging_needs_the_latest_check_and_no_conflict(repo, api, report, method):
    repo.require_check("Rulekeeper")
    named, quoted = repo.open_issue("tom", "a"), repo.open_issue("tom", "b")
    pull = repo.open_pull("alice", {"x": "x"}, body="Fixes #1, not `fixes #2`")
    rival = repo.open_pull("alice", {"x": "y"})
    report(pull.head, "success")
    report(pull.head, "action_required")
    with pytest.raises(MergeRefused, match="Rulekeeper"):
        pull.merge("alice", method)
    report(pull.head, "neutral")
    sha = pull.merge("alice", method)
    assert (pull.merged, pull.changed_paths, repo.read("x")) == (True, ["x"], "x")
    assert (named.state, quoted.state) == ("closed", "open")
    assert [each["number"] for each in api("GET", f"commits/{sha}/pulls").data] == [pull.number]
    with pytest.raises(MergeRefused, match="conflicts"):
        rival.merge("alice")


def test_the_queue_stacks_groups_and_rebuilds_them(repo, api, report):
    repo.require_check("Rulekeeper")
    pulls = [repo.open_pull("alice", {name: name}) for name in "xyz"]
    for pull in pulls:
        report(pull.head, "success")
    groups = [pull.enqueue("alice") for pull in pulls]
    assert groups[1].base_sha == groups[0].head_sha
    with pytest.raises(MergeRefused, match="expected"):
        groups[0].merge()
    pulls[1].dequeue("alice")
    with pytest.raises(MergeRefused, match="destroyed"):
        groups[2].merge()
    for pull in pulls[0], pulls[2]:
        report(pull.group.head_sha, "success")
    pulls[2].group.merge()
    assert [pull.merged for pull in pulls] == [True, False, True]
    assert [repo.read(name) for name in "xyz"] == ["x", None, "z"]
    assert not any("queue" in branch for branch in repo.branches)
    events = [each["event"] for each in api("GET", "issues/1/events").data]
    assert events == ["added_to_merge_queue", "removed_from_merge_queue", "merged", "closed"]


def test_review_comments_stay_inside_the_diff(repo, api):
    pull = repo.open_pull("alice", {"rules.md": repo.read("rules.md") + "bad\n"})

    def review(*lines):
        body = "```suggestion\ngood\n```"
        comments = [{"path": "rules.md", "line": line, "body": body} for line in lines]
        return api("POST", "pulls/1/reviews", {"event": "COMMENT", "comments": comments})

    assert (review(21, 17).status, pull.reviews) == (422, [])
    assert review(21).status == 200
    comment = pull.review_comments[0]
    assert api("POST", f"pulls/1/comments/{comment.id}/replies", {"body": "b"}).status == 201
    pull.push("alice", {"rules.md": "top\n" + pull.read("rules.md")})
    comment.apply_suggestion("alice")
    assert pull.read("rules.md").endswith("line 20\ngood\n")
    assert [each["line"] for each in api("GET", "pulls/1/comments").data] == [None, None]
    assert [each["state"] for each in api("GET", "pulls/1/reviews").data] == ["COMMENTED"] * 2
    with pytest.raises(Refused, match="your own"):
        pull.approve("alice")
