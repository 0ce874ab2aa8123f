"""Put the same cases to two rule linters.

Neither knows of layers, so each gets the org file with the rule appended. Any contradiction that
it reports between the rule and the rest counts as a block, whatever its severity.
"""

import json
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.accuracy import Verdict
from training.cases import Case


def whyrule(environment: Path, case: Case) -> Verdict:
    policy, text = _texts(case)
    report = _report([environment / "bin/whyrule", "check", "--no-user", "--json"], text)
    lines = ["", *text.splitlines()]
    pairs = [
        sorted((finding["line"], int(place.rpartition(":")[2])))
        for finding in report["findings"]
        if finding["rule"].startswith("CONFLICT")
        for place in finding.get("related", ())
    ]
    return _verdict([lines[first] for first, last in pairs if first <= policy.count("\n") < last])


def rule_audit(environment: Path, case: Case) -> Verdict:
    policy, text = _texts(case)
    report = _report([environment / "bin/rule-audit", "--format", "json", "--file"], text)
    pairs = [
        sorted((found[f"rule_{side}_span"]["start"], found[f"rule_{side}_text"]) for side in "ab")
        for found in report["contradictions"]
    ]
    return _verdict([quote for (first, quote), (last, _) in pairs if first < len(policy) <= last])


def _texts(case: Case) -> tuple[str, str]:
    policy = case.org.read_text(encoding="utf-8")
    return policy, f"{policy}\n## {case.rule.heading}\n\n- {case.rule.text}\n"


def _report(command: list[str | Path], text: str) -> Any:
    with TemporaryDirectory() as folder:
        Path(folder, "CLAUDE.md").write_text(text, encoding="utf-8")
        run = subprocess.run([*command, "CLAUDE.md"], cwd=folder, capture_output=True, check=False)
    return json.loads(run.stdout)


def _verdict(quotes: list[str]) -> Verdict:
    return Verdict(blocked=bool(quotes), flagged=bool(quotes), quotes=tuple(quotes))
