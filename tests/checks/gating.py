"""Run the gate on a change to the sample files."""

from checks.change import Change
from checks.gate import run_gate
from checks.report import Clearance
from tests.harness.scripted_judge import ScriptedJudge
from tests.memory.files import edited, tree_of


def gate(edit, base=None, *, accepted=(), only=None):
    """`base` is laid over the sample files, and `edit` over that."""
    tree = tree_of(base)
    consent = {finding.fingerprint: Clearance("owner", "approved") for finding in accepted}
    return run_gate(Change(tree, edited(tree, edit)), ScriptedJudge(), consent=consent, only=only)


def found(*arguments, **options):
    return [f"{f.level} {f.code}" for f in gate(*arguments, **options).findings]
