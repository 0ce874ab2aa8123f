import pytest

from memory.audit import Row
from memory.rule import content_hash
from tests.checks.doctor.visiting import found, visit
from tests.harness.sample import PROJECT, TEAM, plus

INTENTS = "aidlc/spaces/default/intents"
SHARD = f"{INTENTS}/260301-cart/audit/laptop-0123456789ab.md"
TEXT = "Carts expire after a week."
HASH = content_hash(TEXT)


def line(text=TEXT, cid=f"260301-cart:design:{HASH}", day="2026-03-01"):
    return f"{text} (learned {day}) <!-- cid:{cid} -->"


def row(digest=HASH, day="2026-03-01"):
    fields = {"Stage": "design", "Candidate-ID": "c1", "Heading": "## Corrections"}
    fields |= {"Destination": r"C:\shop\memory\project.md"}
    fields |= {"Content-Hash": digest} if digest else {}
    return str(Row("RULE_LEARNED", f"{day}T09:00:00Z", fields))


def log(*rows, path=SHARD):
    return {path: "# AI-DLC Audit Log\n" + "".join(rows)}


@pytest.mark.parametrize(
    "files",
    [
        plus(PROJECT, line()) | log(row()),
        plus(PROJECT, line("Carts last seven days.")) | log(row()),
        plus(TEAM, line()) | log(row()),
        plus(PROJECT, TEXT) | log(row()),
        plus(PROJECT, line()) | log() | log(row(), path=f"{INTENTS}/audit/other.md"),
        plus(PROJECT, line()) | {SHARD: log(row())[SHARD].replace("\n", "\r\n")},
        plus(PROJECT, line()) | log("filler\n---\n" * 100_000, row()),
        plus(PROJECT, line(cid="design:c1")) | log(row(None)),
        plus(PROJECT, line(cid="260301-cart:design:c1")) | log(row(None)),
        plus(PROJECT, line("Reworded.", f"260301-cart:design:{HASH[:8]}")) | log(row()),
    ],
)
def test_a_line_keeps_its_row(files):
    assert found(files) == []


@pytest.mark.parametrize("cid", [f"260301-cart:design:{HASH}", "design:c1"])
def test_a_line_without_a_row(cid):
    [diagnosis] = visit(plus(PROJECT, line(cid=cid)) | log()).diagnoses
    assert (diagnosis.finding.level, diagnosis.quote) == ("warning", TEXT)


def test_a_row_without_a_line():
    other = str(Row("STAGE_STARTED", "2026-03-01T08:00:00Z", {"Stage": "design"}))
    files = log(other, row())
    [diagnosis] = visit(files).diagnoses
    assert files[SHARD].split("\n")[diagnosis.finding.line - 1] == "**Event**: RULE_LEARNED"
    assert (diagnosis.finding.path, diagnosis.section) == (SHARD, "Corrections")
    assert "learned into project.md" in diagnosis.finding.message
    assert HASH in diagnosis.quote


def test_a_rule_dropped_for_repeating_an_old_id_is_found():
    rows = row(None, "2026-02-01"), row(None)
    [diagnosis] = visit(plus(PROJECT, line(cid="design:c1")) | log(*rows)).diagnoses
    assert (diagnosis.finding.path, diagnosis.finding.line) == (SHARD, 5)


@pytest.mark.parametrize("shards", [{}, log(path=f"{INTENTS}/audit/rulekeeper-0123456789ab.md")])
def test_a_log_that_is_not_committed_is_one_notice(shards):
    lines = line(), line("Tax is rounded last.", "design:c1"), line("Stock is held.", "design:c2")
    [diagnosis] = visit(plus(PROJECT, *lines) | shards).diagnoses
    assert diagnosis.finding.level == "notice"
    assert "3 learned lines" in diagnosis.finding.message


def test_an_unreadable_shard_accuses_no_line():
    [diagnosis] = visit(plus(PROJECT, line()) | {SHARD: b"\xff"}).diagnoses
    assert (diagnosis.finding.path, "UTF-8" in diagnosis.remedy) == (SHARD, True)
