"""Check runs, their limits and their buttons."""

from .clock import action
from .refusals import Refused, Violation, invalid, limit

PASSING = {"success", "neutral", "skipped"}


class CheckRun:
    def __init__(self, repo, fields):
        self.repo, self.github, self.app = repo, repo.github, repo.github.app
        self.id, self.head_sha = self.github.next_id(), fields["head_sha"]
        if self.head_sha not in repo.storage.commits:
            raise Refused(422, f"No commit found for SHA: {self.head_sha}")
        self.html_url = f"{repo.html_url}/runs/{self.id}"
        siblings = repo.check_runs(self.head_sha)
        self.suite_id = siblings[0].suite_id if siblings else self.github.next_id()
        self.status, self.conclusion, self.external_id = "queued", None, ""
        self.title = self.summary = self.text = self.details_url = self.completed_at = None
        self.started_at = self.github.clock.now
        self.annotations, self.actions = [], []
        self._apply(fields)
        repo.runs.append(self)
        self._announce("created", self.app.login)
        if self.conclusion:
            self._announce("completed", self.app.login)

    def __repr__(self):
        return f"<{self.name} {self.conclusion or self.status}: {self.title}>"

    @property
    def passed(self):
        return self.conclusion in PASSING

    def update(self, fields):
        self._apply(fields)
        if "conclusion" in fields:
            self._announce("completed", self.app.login)

    def _apply(self, fields):
        _check_limits(fields)
        output = fields.get("output", {})
        for name in "name", "external_id", "details_url", "started_at", "actions":
            if name in fields:
                setattr(self, name, fields[name])
        for name in "title", "summary", "text":
            if name in output:
                setattr(self, name, output[name])
        self.annotations = self.annotations + output.get("annotations", [])
        if "conclusion" in fields:
            self.conclusion = fields["conclusion"]
            self.completed_at = fields.get("completed_at", self.github.clock.now)
        # A completed run cannot be reopened: GitHub accepts the update and keeps the verdict.
        self.status = "completed" if self.conclusion else fields.get("status", self.status)

    # Anyone may press these, so that tests can reach the App's own check of the sender.

    @action
    def click(self, user, label):
        shown = self.actions if self.status == "completed" else []
        button = next((each for each in shown if each["label"] == label), None)
        if button is None:
            raise Refused(404, f"{self!r} shows no {label!r} button")
        requested = {"identifier": button["identifier"]}
        self._announce("requested_action", user, requested_action=requested)

    @action
    def rerun(self, user):
        self._announce("rerequested", user)

    @action
    def rerun_suite(self, user):
        self.repo.emit("check_suite", "rerequested", user, check_suite=self._suite_facts())

    def _announce(self, what, user, **more):
        self.repo.emit("check_run", what, user, check_run=self.facts(), **more)

    def _suite_facts(self):
        repo, sha = self.repo, self.head_sha
        return {
            "id": self.suite_id,
            "head_sha": sha,
            "head_branch": next((name for name in repo.branches if repo.tip(name) == sha), None),
            "head_commit": repo.commit_facts(sha),
            "status": self.status,
            "app": self.app.facts(),
            "pull_requests": [
                pull.facts()
                for pull in repo.pulls
                if pull.state == "open" and pull.head == sha and pull.source is repo
            ],
        }

    def facts(self):
        suite = self._suite_facts()
        return {
            "id": self.id,
            "name": self.name,
            "head_sha": self.head_sha,
            "external_id": self.external_id,
            "url": f"{self.repo.api_url}/check-runs/{self.id}",
            "html_url": self.html_url,
            "details_url": self.details_url or self.app.facts()["html_url"],
            "status": self.status,
            "conclusion": self.conclusion,
            "started_at": self.started_at,
            "completed_at": self.completed_at,
            "output": {
                "title": self.title,
                "summary": self.summary,
                "text": self.text,
                "annotations_count": len(self.annotations),
            },
            "app": suite["app"],
            "check_suite": suite,
            "pull_requests": suite["pull_requests"],
        }


def _check_limits(fields):
    """The models already limit the actions."""
    if "conclusion" not in fields and (
        fields.get("status") == "completed" or "completed_at" in fields
    ):
        raise invalid("CheckRun", "conclusion is required", kind=Violation)
    reserved = fields.get("status") in ("waiting", "requested", "pending")
    if reserved or fields.get("conclusion") == "stale":
        raise invalid("CheckRun", "only GitHub can set that state", kind=Violation)
    output = fields.get("output", {})
    for name in "summary", "text":
        # Documented in characters, but reported to be enforced in bytes.
        limit("CheckRun", name, output.get(name, "").encode(), 65_535)
    limit("CheckRun", "annotations", output.get("annotations"), 50)
    for each in output.get("annotations", []):
        limit("CheckRun", "annotation title", each.get("title"), 255)
        for name in "message", "raw_details":
            limit("CheckRun", f"annotation {name}", each.get(name, "").encode(), 65_536)
        if not 1 <= each["start_line"] <= each["end_line"]:
            raise invalid("CheckRun", "annotation lines are out of order", kind=Violation)
        if each["start_line"] != each["end_line"] and each.keys() & {"start_column", "end_column"}:
            raise invalid("CheckRun", "columns need a single line", kind=Violation)
