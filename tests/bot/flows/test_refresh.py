import random

import pytest

from tests.harness import sample
from tests.harness.sample import HARMLESS, PROJECT, plus
from tests.harness.teaching import audit_rows, section, shards, teach
from tests.standin import Symlink

RIVAL = "Invoices are numbered without gaps."


def make_executable(pull, path):
    repo = pull.repo
    with repo.github.lock:
        entries = repo.storage.entries(pull.head)
        tree = repo.storage.write_tree(entries | {path: ("100755", entries[path][1])})
        repo.move("writer", pull.branch, repo.new_commit("writer", tree, [pull.head], "Set a mode"))


@pytest.mark.slow
def test_ten_learnings_merge_in_any_order(server, repo):
    lessons = [f"Keep ledger {name} in its own schema." for name in "ABCDEFGH"]
    options = [""] * 8 + ["--heading Naming "] * 2
    lessons += ["Call a buyer a customer.", "Write dates with the year first."]
    issue = repo.open_issue("writer", "What we learned")
    for option, lesson in zip(options, lessons, strict=True):
        issue.comment("writer", f"/rulekeeper learn {option}{lesson}")
    server.settle()

    for pull in random.Random(7).sample(repo.pulls, 10):
        pull.merge("owner", "squash" if pull.number % 2 else "merge")
        server.settle()

    text = repo.read(PROJECT)
    for option, lesson in zip(options, lessons, strict=True):
        assert text.count(lesson) == 1
        assert lesson in section(text, "Naming" if option else "Corrections")
    assert text.count("## Naming") == 1
    assert len(shards(repo)) == audit_rows(repo, "RULE_LEARNED") == 10


def test_a_refresh_keeps_what_people_changed(server, new_repo):
    crlf = sample.FILES[PROJECT].replace("\n", "\r\n")
    repo = new_repo({PROJECT: crlf, "old.txt": "Old\n", "notes.txt": "a\nb\nc\nd\ne\n"})
    teach(server, repo)
    [pull] = repo.pulls
    reworded = pull.read(PROJECT).replace("Name migrations", "Name all migrations")
    extras = {"logo.bin": b"\xff\x00", "link": Symlink("README.md"), "old.txt": None}
    pull.push("writer", {PROJECT: reworded, "notes.txt": "A\nb\nc\nd\ne\n", **extras})
    make_executable(pull, "notes.txt")
    before = pull.head
    base = repo.push(
        "owner", "main", {PROJECT: f"{crlf}- {RIVAL}\r\n", "notes.txt": "a\nb\nc\nd\nE\n"}
    )
    server.settle()

    commit = repo.commit(pull.head)
    assert (list(commit.parents), commit.verified) == ([before, base], True)
    assert pull.read(PROJECT) == f"{crlf}- {RIVAL}\r\n{reworded.removeprefix(crlf)}"
    assert pull.read("notes.txt") == "A\nb\nc\nd\nE\n"
    old, new = repo.storage.entries(before), repo.storage.entries(pull.head)
    assert [new.get(path) for path in extras] == [old.get(path) for path in extras]
    assert new["notes.txt"][0] == "100755"
    pull.merge("owner")


@pytest.mark.parametrize(
    ("where", "is_refreshed"),
    [
        ({"branch": "rulekeeper/by-hand#1"}, True),
        ({"branch": "rulekeeper-notes"}, False),
        ({"branch": "rulekeeper/by-hand", "fork": True}, False),
    ],
)
def test_only_our_own_prefix_is_refreshed(server, repo, where, is_refreshed):
    pull = repo.open_pull("writer", plus(PROJECT, HARMLESS), **where)
    before = pull.head
    repo.push("owner", "main", plus(PROJECT, RIVAL))
    server.settle()

    assert (pull.head != before) == pull.mergeable == is_refreshed


def test_a_branch_that_still_merges_is_left_alone(server, repo):
    pull = repo.open_pull("writer", plus(PROJECT, HARMLESS), branch="rulekeeper/by-hand")
    before = pull.head
    repo.push("owner", "main", plus(sample.TEAM, RIVAL))
    server.settle()

    assert pull.head == before


def test_two_rewordings_of_one_rule_are_left_to_a_person(server, repo):
    def priced_in(unit):
        return {PROJECT: sample.FILES[PROJECT].replace("cents", unit)}

    pull = repo.open_pull("writer", priced_in("pence"), branch="rulekeeper/by-hand")
    before = pull.head
    repo.push("owner", "main", priced_in("euros"))
    server.settle()

    assert pull.head == before
    assert "a person must choose" in pull.check.summary


def test_a_push_during_a_refresh_is_not_overwritten(server, github, repo):
    pull = repo.open_pull("writer", plus(PROJECT, HARMLESS), branch="rulekeeper/by-hand")
    github.on_request(
        "POST", f"{repo.full_name}/git/commits$", lambda: pull.push("writer", {"late.txt": "Late"})
    )
    repo.push("owner", "main", plus(PROJECT, RIVAL))
    server.settle()

    pull.merge("owner")
    assert repo.read("late.txt") == "Late"
    assert repo.read(PROJECT) == plus(PROJECT, RIVAL, HARMLESS)[PROJECT]


def test_a_queued_pull_request_is_refreshed_only_once_it_has_left_the_queue(server, repo):
    pull = repo.open_pull("writer", plus(PROJECT, HARMLESS), branch="rulekeeper/by-hand")
    before = pull.head
    # The stand-in's own queue would drop it the moment it conflicts, and GitHub's takes a while.
    pull.record("added_to_merge_queue", "owner")
    repo.push("owner", "main", plus(PROJECT, RIVAL))
    server.settle()
    assert pull.head == before
    assert "merge queue" in pull.check.summary

    pull.record("removed_from_merge_queue", "owner")
    pull.announce("dequeued", "owner", reason="MERGE_CONFLICT")
    server.settle()
    assert pull.mergeable
