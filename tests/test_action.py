"""The action's own steps, run with bash on real repositories. GitHub's actions are left out."""

import json
import re
import shutil
import subprocess
import sys
from itertools import count

import pytest
import yaml

from checks.finding import Code
from tests.bot.programs.installed import installed
from tests.harness import sample
from tests.harness.product import ROOT

pytestmark = pytest.mark.slow

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
ZERO = "0" * 40
# In place of the installed copy: the same program with the scripted judge.
PYTHON = f"""#!/bin/sh
[ "$2 $3" = "-m bot" ] && shift 3 && set -- -m tests.harness.scripted "$@"
exec "{sys.executable}" "$@"
"""


class Job:
    """A runner, with the single commit that actions/checkout fetches."""

    def __init__(self, origin, event_name, event, ref="HEAD", **inputs):
        self.temp, self.workspace = origin.path.with_name("temp"), origin.path.with_name("work")
        self.graphs = self.temp / "rulekeeper/home/cache/graphs"
        python = self.temp / "rulekeeper/venv/bin/python"
        python.parent.mkdir(parents=True)
        python.write_text(PYTHON)
        python.chmod(0o755)
        (self.temp / "event.json").write_text(json.dumps(event))
        self.git = lambda *arguments: origin.git("-C", self.workspace, *arguments)
        origin.git("init", "--quiet", self.workspace)
        self.git("remote", "add", "origin", origin.path.as_uri())
        self.git("fetch", "--quiet", "--depth=1", "origin", ref)
        self.git("checkout", "--quiet", "FETCH_HEAD")
        self.environment = origin.environment | {
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_EVENT_NAME": event_name,
            "GITHUB_EVENT_PATH": str(self.temp / "event.json"),
            "GITHUB_OUTPUT": str(self.temp / "output"),
            "RUNNER_TEMP": str(self.temp),
        }
        self.context = {"runner.temp": str(self.temp)} | {
            f"inputs.{name}": inputs.get(name, declared["default"])
            for name, declared in ACTION["inputs"].items()
        }
        self.statuses, self.log = {}, ""

    def run(self, *only):
        for name, step in STEPS.items():
            if name != "install" and name in (only or STEPS) and self._is_due(step.get("if", "")):
                self.statuses[name] = self._bash(name, step) if "run" in step else 0
        return self

    @property
    def base(self):
        return self.run("base").context.get("steps.base.outputs.sha")

    def _is_due(self, condition):
        terms = re.findall(r"([\w.-]+) ([!=]=) '(\w*)'", condition)
        holds = all((self.context.get(key, "") == text) == (op == "==") for key, op, text in terms)
        return holds and ("!cancelled()" in condition or not any(self.statuses.values()))

    def _bash(self, name, step):
        variables = {
            key: re.sub(r"\$\{\{ (\S+) }}", lambda found: self.context.get(found[1], ""), text)
            for key, text in step.get("env", {}).items()
        }
        (self.temp / "output").write_text("")
        done = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=self.workspace,
            env=self.environment | variables,
            capture_output=True,
            text=True,
        )
        self.log += done.stdout + done.stderr
        for key, text in re.findall("(.+?)=(.*)", (self.temp / "output").read_text()):
            self.context[f"steps.{name}.outputs.{key}"] = text
        return done.returncode


def push(origin, before, branch="main", forced=False, deleted=False, **inputs):
    event = {"ref": f"refs/heads/{branch}", "before": before, "forced": forced, "deleted": deleted}
    return Job(origin, "push", event | {"repository": {"default_branch": "main"}}, **inputs)


@pytest.fixture
def commit(clone):
    numbers = count()
    return lambda: clone.commit({f"file-{next(numbers)}": "text"})


@pytest.fixture
def diverged(clone, commit):
    """`topic`, checked out, and `main` have each moved on from `fork`."""
    fork = commit()
    main = [commit(), commit()][-1]
    clone.git("switch", "--quiet", "--create", "topic", fork)
    topic = [commit(), commit(), commit()][-1]
    event = {"pull_request": {"base": {"ref": "main", "sha": fork}, "head": {"sha": topic}}}
    return fork, main, event


def test_a_test_merge_is_compared_with_the_commit_that_it_stands_on(clone, commit, diverged):
    _, main, event = diverged
    clone.git("switch", "--quiet", "--create", "test-merge", "main")
    clone.git("merge", "--quiet", "--no-edit", "topic")
    clone.git("switch", "--quiet", "main")
    commit()
    job = Job(clone, "pull_request", event, "test-merge")
    assert job.base == main == job.git("merge-base", main, "HEAD")
    assert job.git("rev-parse", "--is-shallow-repository") == "true"


def test_a_checkout_of_the_head_gets_the_history_to_its_base_branch(clone, diverged):
    fork, main, event = diverged
    job = Job(clone, "pull_request", event)
    assert (job.base, job.git("merge-base", main, "HEAD")) == (main, fork)


def test_a_full_checkout_needs_no_fetch(clone, diverged):
    _, main, event = diverged
    job = Job(clone, "pull_request", event)
    job.git("fetch", "--quiet", "--unshallow", "origin")
    job.git("remote", "set-url", "origin", job.temp / "unreachable")
    assert job.base == main


def test_a_merge_group_is_compared_with_its_parent(clone, commit):
    parent, *_ = commit(), commit(), commit(), commit()
    job = Job(clone, "merge_group", {"merge_group": {"base_sha": parent}})
    assert job.base == parent == job.git("merge-base", parent, "HEAD")


@pytest.mark.parametrize(("before", "forced"), [(ZERO, False), ("1" * 40, True)])
def test_a_new_or_rewritten_branch_is_compared_with_the_default(clone, diverged, before, forced):
    assert push(clone, before, "topic", forced).base == diverged[1]


def test_a_rewritten_default_branch_is_compared_with_what_it_kept(clone, diverged):
    fork, before, _ = diverged
    clone.git("branch", "--force", "main", "topic")
    assert push(clone, before, forced=True).base == fork


def test_the_input_names_a_base_for_any_event(clone, diverged):
    assert Job(clone, "schedule", {}, base="main").base == diverged[1]


@pytest.mark.parametrize(
    ("start", "said"),
    [
        (lambda origin: Job(origin, "pull_request_target", {}), "event has no base"),
        (lambda origin: push(origin, "1" * 40, forced=True), "Could not fetch"),
        (lambda origin: push(origin, ZERO, base="$(echo main)"), "Could not fetch"),
        (lambda origin: push(origin, ZERO, run="chek"), "must be check, sense or both"),
    ],
)
def test_what_cannot_be_compared_fails(clone, start, said):
    job = start(clone).run()
    assert re.search(f"^::error::.*{said}", job.log, re.MULTILINE)
    assert any(job.statuses.values())
    assert not job.statuses.keys() & {"check", "sense"}


@pytest.mark.parametrize("event", [{"before": ZERO}, {"before": "1" * 40, "deleted": True}])
def test_a_first_push_or_a_deletion_says_that_nothing_was_checked(clone, event):
    job = push(clone, **event).run()
    assert job.statuses == {"python": 0, "base": 0}
    assert "::warning::Nothing was checked" in job.log


def test_a_failing_gate_hides_no_sensor_and_still_saves_the_model(clone):
    sensors = {
        ".github/rulekeeper/sensors/no-print.yml": "files: '*.py'\nforbid: print\n",
        ".github/rulekeeper/sensors/script.yml": (
            "files: '*.py'\nseverity: blocking\ncommand: echo \"$1:1:\" bad; exit 1\n"
        ),
    }
    before = clone.commit(sensors)
    clone.commit(sample.plus(sample.PROJECT, sample.CONFLICTING) | {"a.py": "print()\n"})
    job = push(clone, before)
    (job.graphs / "scorer-1").mkdir(parents=True)
    job.run()
    titles = re.findall(r"^::(\w+) .*title=(\S+)", job.log, re.MULTILINE)
    assert sorted(titles) == [("error", "conflict"), ("error", "script"), ("warning", "no-print")]
    assert [job.statuses[name] for name in ("restore", "check", "save", "sense")] == [0, 1, 0, 1]


def test_a_gate_that_could_not_check_fails(clone):
    before = clone.git("rev-parse", "HEAD")
    clone.commit(sample.plus(sample.PROJECT, sample.BREAKS_THE_JUDGE))
    job = push(clone, before, run="check").run()
    assert job.statuses["check"] == 3
    assert "sense" not in job.statuses


def test_sensors_alone_need_no_gate_and_no_model(clone):
    before = clone.git("rev-parse", "HEAD")
    clone.commit(sample.plus(sample.PROJECT, sample.CONFLICTING))
    assert push(clone, before, run="sense").run().statuses == {"python": 0, "base": 0, "sense": 0}


def test_models_are_saved_only_when_a_new_one_is_whole(clone, commit):
    before, _ = commit(), commit()
    job = push(clone, before).run("base", "models", "restore")
    assert "restore" not in job.statuses

    def key_to_save(*folders):
        for folder in folders:
            (job.graphs / folder).mkdir(parents=True)
        key = job.run("built").context.pop("steps.built.outputs.key", None)
        assert job.statuses["built"] == 0
        return key

    assert key_to_save() is key_to_save("scorer-1.draft") is None
    first = job.context["steps.restore.outputs.cache-matched-key"] = key_to_save("scorer-1")
    assert first.startswith(job.context["steps.models.outputs.prefix"])
    assert key_to_save() is None
    assert key_to_save("multilingual-1") not in (None, first)


def test_the_gate_reports_every_code_of_its_own():
    assert set(re.search(r"--only (\S+)", STEPS["check"]["run"])[1].split(",")) == set(Code) - {
        Code.UNCHECKED
    }


def test_no_expression_is_pasted_into_a_script():
    assert [name for name, step in STEPS.items() if "${{" in step.get("run", "")] == []


def test_actionlint_accepts_the_examples_with_the_local_action(clone):
    actionlint = installed("actionlint")
    shutil.copy(ROOT / "action.yml", clone.path)
    workflows = {}
    for example in (ROOT / "examples/workflows").iterdir():
        workflows[example.name] = text = example.read_text()
        assert "uses: OWNER/rulekeeper@main" in text
        workflows[f"local-{example.name}"] = text.replace("OWNER/rulekeeper@main", "./")
    # It does not look into a composite action's steps, so they pose as a workflow's.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": list(STEPS.values())}
    steps = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}
    workflows["steps.yml"] = yaml.safe_dump(steps)
    clone.write({f".github/workflows/{name}": text for name, text in workflows.items()})
    command = [actionlint, "-shellcheck", actionlint.with_name("shellcheck")]
    done = subprocess.run(command, cwd=clone.path, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
