import pytest

NOTE = {"path": "a", "start_line": 1, "end_line": 1, "annotation_level": "notice", "message": "m"}
BUTTON = {"label": "Skip rule", "description": "d", "identifier": "skip"}
OUTPUT = {"title": "t", "summary": "s"}


@pytest.mark.parametrize(
    "fields",
    [
        {"output": OUTPUT | {"annotations": [NOTE] * 51}},
        {"output": OUTPUT | {"annotations": [NOTE | {"title": "x" * 256}]}},
        {"output": OUTPUT | {"annotations": [NOTE | {"end_line": 2, "start_column": 1}]}},
        {"output": OUTPUT | {"summary": "é" * 40_000}},
        {"actions": [BUTTON] * 4},
        {"actions": [BUTTON | {"label": "x" * 21}]},
        {"actions": [BUTTON | {"description": "x" * 41}]},
        {"actions": [BUTTON | {"identifier": "x" * 21}]},
    ],
)
def test_limits(repo, api, report, faulted, fields):
    assert faulted(report(repo.head(), "success", **fields))
    run = report(repo.head(), "success", status="completed").data
    assert faulted(api("PATCH", f"check-runs/{run['id']}", fields))


def test_updates_append_annotations_and_cannot_reopen(repo, api, report):
    output = {"output": OUTPUT | {"annotations": [NOTE] * 50}}
    path = f"check-runs/{report(repo.head(), 'failure', **output).data['id']}"
    assert api("PATCH", path, output | {"status": "completed", "conclusion": "success"}).data
    api("PATCH", path, {"status": "in_progress"})
    run = repo.check("main")
    assert (len(run.annotations), run.status, run.conclusion) == (100, "completed", "success")


def test_listing_gives_the_latest_run_unless_asked_for_all(repo, api, report):
    report(repo.head(), "failure")
    api("POST", "check-runs", {"name": "Rulekeeper", "head_sha": repo.head()})
    path = f"commits/{repo.head()}/check-runs"
    assert [run["status"] for run in api("GET", path).data["check_runs"]] == ["queued"]
    assert api("GET", f"{path}?filter=all").data["total_count"] == 2


@pytest.mark.parametrize(("fork", "listed"), [(False, 1), (True, 0)])
def test_events_name_no_pull_request_for_a_fork(github, repo, report, fork, listed):
    pull = repo.open_pull("alice", {"x": "x"}, fork=fork)
    report(pull.head, "failure", actions=[BUTTON])
    pull.check.click("alice", "Skip rule")
    pull.check.rerun("alice")
    pull.check.rerun_suite("alice")
    assert github.deliveries[-3].payload["requested_action"] == {"identifier": "skip"}
    for delivery in github.deliveries[-3:]:
        assert len(delivery.payload[delivery.event]["pull_requests"]) == listed
