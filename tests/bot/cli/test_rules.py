import json

from memory.rule import content_hash
from tests.harness.sample import MEMORY, ORG, PROJECT, TEAM


def listed(clone, *arguments):
    result = clone.run("rules", "--format", "json", *arguments)
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)["rules"]


def test_the_chain_runs_from_org_to_the_chosen_phase(clone):
    phase = f"{MEMORY}/phases/operation.md"
    clone.write(
        {
            phase: "## Alerts\n- Page\n  once. (learned 2026-01-02) <!-- cid:run:c1 -->\n",
            f"{MEMORY}/phases/ideation.md": "- Sketch.\n",
            f"{MEMORY}/notes.md": "- Not loaded.\n",
        }
    )
    rules = listed(clone, "--phase", "operation")
    assert [rule["layer"] for rule in rules] == ["org"] * 3 + ["team"] + ["project"] * 3 + ["phase"]
    assert rules[-1] == {
        "layer": "phase",
        "path": phase,
        "line": 2,
        "heading": "Alerts",
        "text": "Page once.",
        "hash": content_hash("Page once."),
        "learned": "2026-01-02",
        "cid": "run:c1",
    }


def test_the_active_space_is_the_default(clone):
    clone.write({ORG.replace("default", "labs"): "- Try.\n", "aidlc/active-space": "labs\r\n"})
    assert [rule["text"] for rule in listed(clone)] == ["Try."]
    assert clone.run("rules", "--space", "default").stdout.endswith(
        "7 rules in the space default.\n"
    )


def test_a_stray_nested_copy_is_not_mistaken_for_the_memory(clone):
    clone.write({f"aidlc/{PROJECT}": "- Stray.\n"})
    assert {rule["path"] for rule in listed(clone, MEMORY)} == {ORG, TEAM, PROJECT}


def test_credentials_are_masked_in_every_field(clone):
    token = "ghp" + "_" + "q7Rw2LmZ9" * 4
    clone.write({PROJECT: f"## {token}\n- {token[:9]}\u200b{token[9:]} <!-- cid:{token} -->\n"})
    rule = listed(clone)[-1]
    assert [rule["heading"], rule["text"], rule["cid"]] == ["[redacted]"] * 3


def test_an_unreadable_file_is_an_error_and_not_a_shorter_list(clone):
    clone.write({TEAM: b"\n\xff"})
    result = clone.run("rules")
    assert (result.returncode, result.stdout) == (2, "")
    assert result.stderr == f"rulekeeper: {TEAM}:2: This is not UTF-8 text. Save it as UTF-8.\n"
