import json
import shutil

import pytest

from bot.cli import doctor_visit
from bot.cli.doctor_formats import FORMATS
from checks.doctor.baseline import BASELINE_PATH
from tests.checks.doctor.visiting import visit
from tests.harness import sample
from tests.harness.product import REAL
from tests.harness.sample import CONFLICTING, PROJECT, plus
from tests.harness.scripted_judge import ScriptedJudge

DAY = "(affirmed 2026-03-01)"


def test_a_finding_can_be_read_and_then_allowed(clone):
    clone.commit(plus(PROJECT, CONFLICTING))
    result = clone.run("doctor")
    assert result.returncode == 0
    for part in (f"{PROJECT}:15: failure conflict", f'Corrections: "{CONFLICTING}"', sample.POLICY):
        assert part in result.stdout
    assert "Context size" in result.stdout
    assert ("Judging" in result.stderr, "Judging" in result.stdout) == (True, False)
    name = result.stdout.split("rulekeeper allow ")[1].split()[0]
    clone.run("allow", name, "--reason", "Typos are no changes.")
    result = clone.run("doctor", "--strict")
    assert (result.returncode, "Rulings hide 1 finding." in result.stdout) == (0, True)


def test_a_baseline_hides_old_findings_from_the_doctor_but_not_from_the_gate(clone):
    base = clone.git("rev-parse", "HEAD")
    clone.write(plus(PROJECT, CONFLICTING))
    assert clone.run("doctor", "--write-baseline", "--strict").returncode == 0
    clone.commit(plus(PROJECT, CONFLICTING, sample.DOUBTFUL))
    result = clone.run("doctor", "--strict", "--format", "json")
    report = json.loads(result.stdout)
    assert [finding["quote"] for finding in report["findings"]] == [sample.DOUBTFUL]
    assert (result.returncode, report["hidden"]["baseline"]) == (1, 1)
    assert "failure conflict" in clone.run("check", "--base", base).stdout


def test_without_a_judge_the_rest_is_reported_and_no_baseline_written(clone):
    clone.write(plus(PROJECT, sample.BREAKS_THE_JUDGE, f"None. {DAY}"))
    result = clone.run("doctor", "--write-baseline")
    assert (result.returncode, "warning placeholder" in result.stdout) == (3, True)
    assert not (clone.path / BASELINE_PATH).exists()


def test_an_interrupted_run_reports_what_it_found(clone, monkeypatch):
    class Impatient(ScriptedJudge):
        def assess(self, rule, broader, peers):
            if rule.path == PROJECT:
                raise KeyboardInterrupt
            return super().assess(rule, broader, peers)

    monkeypatch.setenv("RULEKEEPER_HOME", clone.environment["RULEKEEPER_HOME"])
    monkeypatch.setattr(doctor_visit, "configured_judge", lambda settings: Impatient())
    clone.write(plus(sample.TEAM, CONFLICTING))
    examination = doctor_visit.examine_folder(clone.path, None, use_baseline=True)
    messages = {each.finding.code: each.finding.message for each in examination.diagnoses}
    assert set(messages) == {"conflict", "unchecked"}
    assert "interrupted. 2 of 8 rules were judged." in messages["unchecked"]


def test_fix_needs_neither_git_nor_a_model(clone, tmp_path):
    shutil.rmtree(clone.path / ".git")
    clone.write(plus(PROJECT, f"Ship {DAY}\nearly. {DAY}"))
    arguments = ("doctor", "--fix", "--strict", "--only", "fragment,stale-path")
    result = clone.run(*arguments, command=REAL, RULEKEEPER_MODELS=str(tmp_path / "none"))
    assert (result.returncode, "no git history" in result.stdout) == (0, True)
    assert f"Joined the fragments of a rule at {PROJECT}:15" in result.stderr
    assert clone.read(PROJECT) == plus(PROJECT, f"Ship early. {DAY}")[PROJECT]


def test_an_unknown_code_gets_a_suggestion(clone):
    result = clone.run("doctor", "--only", "audit, stale-paths")
    assert result.returncode == 2
    assert "Did you mean 'stale-path'" in result.stderr


@pytest.mark.parametrize("name", ["text", "json", "github", "sarif"])
def test_each_format_has_section_quote_and_remedy_and_no_credential(name):
    token = "ghp_" + "a1B2" * 9
    rule = f"Sign with {token} and push straight to main."
    manifest = {".github/rulekeeper/sensors/s.yml": f"files: '*'\nforbid: x\nrule: {rule}\n"}
    output = FORMATS[name](visit(plus(PROJECT, rule, rule) | manifest))
    for part in ("Corrections", "Sign with", "Revoke it", "Reword this rule", "budget"):
        assert part in output
    assert token[:10] not in output
