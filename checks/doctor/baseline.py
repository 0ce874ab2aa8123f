"""Findings that a team has accepted for now. The gate never reads this file."""

from collections.abc import Collection, Iterable

import yaml
from pydantic import BaseModel

from checks.finding import Finding
from checks.shown import shown
from checks.yaml_file import parse_model
from memory.errors import FileError
from memory.tree import Edit, Tree, read_text, write_text

BASELINE_PATH = ".github/rulekeeper/baseline.yml"

_HEADER = (
    "# Findings that `rulekeeper doctor` does not show. Delete a line to see its finding again.\n"
    "# Written by `rulekeeper doctor --write-baseline`. It has no effect on pull requests.\n"
)


class _Baseline(BaseModel):
    # Unknown keys and codes are ignored, so that a later release's baseline still opens.
    findings: dict[str, dict[str, str]] = {}
    """By code, then by fingerprint. The path is there for readers."""


def _read(tree: Tree) -> dict[str, dict[str, str]]:
    return parse_model(_Baseline, read_text(tree, BASELINE_PATH) or "", BASELINE_PATH).findings


def accepted(tree: Tree) -> set[str]:
    return {fingerprint for entries in _read(tree).values() for fingerprint in entries}


def write_baseline(tree: Tree, findings: Iterable[Finding], examined: Collection[str]) -> Edit:
    """Accept these findings. What was accepted under a code that was not `examined` stays."""
    try:
        codes = {code: entries for code, entries in _read(tree).items() if code not in examined}
    except FileError:
        codes = {}  # writing it afresh is the way out of a merge conflict
    for finding in findings:
        codes.setdefault(str(finding.code), {})[finding.fingerprint] = shown(finding.path)
    text = yaml.safe_dump({"findings": codes}, allow_unicode=True, width=2**16)
    return write_text(tree, BASELINE_PATH, _HEADER + text)
