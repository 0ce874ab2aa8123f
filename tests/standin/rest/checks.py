"""Routes for check runs."""

from ..check_runs import CheckRun
from .routing import REPO, route

CREATE = "ReposOwnerRepoCheckRunsPostBodyOneof"
UPDATE = "ReposOwnerRepoCheckRunsCheckRunIdPatchBodyAnyof"


@route(
    f"POST {REPO}/check-runs",
    "checks:write",
    takes=f"{CREATE}0|{CREATE}1",
    gives="CheckRun",
    status=201,
)
def create_run(request):
    return CheckRun(request.repo, request.body).facts()


@route(
    f"PATCH {REPO}/check-runs/{{id}}",
    "checks:write",
    takes=f"{UPDATE}0|{UPDATE}1",
    gives="CheckRun",
)
def update_run(request):
    run = request.find(request.repo.runs, "id")
    run.update(request.body)
    return run.facts()


@route(f"GET {REPO}/check-runs/{{id}}", "checks:read", gives="CheckRun")
def get_run(request):
    return request.find(request.repo.runs, "id").facts()


@route(
    f"GET {REPO}/commits/{{+ref}}/check-runs",
    "checks:read",
    gives="ReposOwnerRepoCommitsRefCheckRunsGetResponse200",
)
def list_runs(request):
    query, runs = request.query, request.repo.check_runs(request.params["ref"])
    if query.get("filter", "latest") == "latest":
        runs = {run.name: run for run in runs}.values()
    runs = [
        run
        for run in sorted(runs, key=lambda run: -run.id)
        if query.get("check_name", run.name) == run.name
        and query.get("status", run.status) == run.status
        and int(query.get("app_id", run.app.id)) == run.app.id
    ]
    return {"total_count": len(runs), "check_runs": [run.facts() for run in request.page(runs)]}
