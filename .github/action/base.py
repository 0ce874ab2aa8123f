"""Find and fetch the commit that a workflow's change is compared with. Its output is `sha`."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any, NoReturn


def git(*arguments: str) -> str | None:
    done = subprocess.run(["git", *arguments], stdout=subprocess.PIPE, text=True, errors="replace")
    return None if done.returncode else done.stdout.strip()


def fail(message: str) -> NoReturn:
    print(f"::error::{message}")
    sys.exit(3)


def commit(name: str) -> str | None:
    return git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")


def fetch(name: str, *options: str) -> bool:
    quietly = ("--quiet", "--no-tags", "--no-recurse-submodules")
    return git("fetch", *quietly, *options, "--", "origin", name) is not None


def is_shallow() -> bool:
    return git("rev-parse", "--is-shallow-repository") == "true"


def obtain(name: str, head: str) -> str:
    """The commit that `name` stands for, with the history that joins it to the head."""
    if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", name):
        # Usually it is a close ancestor, and a little more of the head's history is enough.
        for depth in (1, 100):
            if is_shallow() and not (commit(name) and git("merge-base", name, head) == name):
                fetch(head, f"--deepen={depth}")
        base = commit(name) or (fetch(name) and commit(name))
    else:
        # A full checkout that kept no credentials cannot fetch, and has no need to.
        local = f"origin/{name.removeprefix('refs/heads/')}"
        base = commit("FETCH_HEAD") if fetch(name) else commit(local) or commit(name)
    if not base:
        fail(f"Could not fetch {name!r}. Check out with `fetch-depth: 0`, or set the input `base`.")
    # In a shallow history any other merge base may be missing or too old.
    if git("merge-base", base, head) != base and is_shallow() and not fetch(head, "--unshallow"):
        fail("Could not fetch the history. Check out with `fetch-depth: 0`.")
    if not git("merge-base", base, head):
        fail(f"{name!r} and the checkout have no commit in common. Set the input `base`.")
    return base


def for_pull_request(pull: dict[str, Any], head: str) -> str:
    # GitHub's test merge may stand on a newer commit than the event's `base.sha`.
    header = (git("cat-file", "commit", head) or "").partition("\n\n")[0]
    parents = re.findall(r"^parent (\w+)$", header, re.MULTILINE)
    is_test_merge = parents[1:] == [pull["head"]["sha"]]
    return obtain(parents[0] if is_test_merge else f"refs/heads/{pull['base']['ref']}", head)


def for_push(event: dict[str, Any], head: str) -> str | None:
    default = f"refs/heads/{event['repository']['default_branch']}"
    is_new = not event["before"].strip("0")
    if event["deleted"] or (is_new and event["ref"] == default):
        return None
    if event["ref"] != default and (is_new or event["forced"]):
        return obtain(default, head)
    # What a force-push threw away must not be merged back in.
    return git("merge-base", obtain(event["before"], head), head)


def find_base(head: str) -> str | None:
    if given := os.environ.get("BASE"):
        return obtain(given, head)
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    match os.environ["GITHUB_EVENT_NAME"]:
        case "pull_request":
            return for_pull_request(event["pull_request"], head)
        case "merge_group":
            return obtain(event["merge_group"]["base_sha"], head)
        case "push":
            return for_push(event, head)
        case other:
            fail(f"A {other} event has no base. Set the input `base`.")


if __name__ == "__main__":
    if sha := find_base(commit("HEAD") or fail("Found no repository. Run actions/checkout first.")):
        print(f"Comparing with {sha}.")
        with Path(os.environ["GITHUB_OUTPUT"]).open("a") as outputs:
            print(f"sha={sha}", file=outputs)
    else:
        print("::warning::Nothing was checked: this push starts the history or deletes a branch.")
