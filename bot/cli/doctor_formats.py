"""An examination as text, JSON, GitHub workflow commands or SARIF."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from bot.cli import formats
from checks.doctor.baseline import BASELINE_PATH
from checks.doctor.diagnosis import Diagnosis, count
from checks.doctor.examine import FIX, Examination
from checks.finding import Level
from checks.report import Report
from checks.shown import shown

_LONG_QUOTE = 240
_SHORT_QUOTE = 50


def as_text(examination: Examination) -> str:
    alike: dict[object, list[Diagnosis]] = defaultdict(list)
    for each in examination.diagnoses:
        finding = each.finding
        alike[finding.path, finding.message, finding.related, each.remedy].append(each)
    blocks = [
        *(_one(group[0]) if len(group) == 1 else _several(group) for group in alike.values()),
        _sizes(examination),
        _coverage(examination),
        [*(f"Note: {note}" for note in _notes(examination)), *_summary(examination)],
    ]
    return "\n\n".join(filter(None, ("\n".join(map(shown, block)) for block in blocks)))


def _one(diagnosis: Diagnosis) -> Iterator[str]:
    finding = diagnosis.finding
    yield f"{finding.path}:{finding.line}: {finding.level} {finding.code} [{finding.id}]"
    yield f"  {finding.message}"
    if diagnosis.quote:
        yield f"  {_quoted(diagnosis, _LONG_QUOTE)}"
    for other in finding.related:
        name = other.path.rpartition("/memory/")[2]
        yield f'  {name}:{other.line} says: "{_cut(other.quote, _LONG_QUOTE)}"'
    yield f"  Remedy: {diagnosis.remedy}"


def _several(group: Sequence[Diagnosis]) -> Iterator[str]:
    finding = group[0].finding
    yield f"{finding.path}: {finding.level} {finding.code}, {len(group)} times"
    yield f"  {finding.message}"
    for each in group:
        yield f"    line {each.finding.line} [{each.finding.id}] {_quoted(each, _SHORT_QUOTE)}"
    yield f"  Remedy: {group[0].remedy}"


def _quoted(diagnosis: Diagnosis, limit: int) -> str:
    section = f"{diagnosis.section}: " if diagnosis.section else ""
    return f'{section}"{_cut(diagnosis.quote, limit)}"'


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit].rstrip()}…"


def _sizes(examination: Examination) -> Iterator[str]:
    space = None
    for size in examination.sizes:
        if size.slot.space != space:
            space = size.slot.space
            yield f"{f'Context size, space {space}':<32} rules  ~tokens  budget"
        over = "  over" * (size.tokens > size.budget)
        yield f"  {size.slot.name:<30}{size.rules:>6,}{size.tokens:>9,}{size.budget:>8,}{over}"


def _coverage(examination: Examination) -> Iterator[str]:
    coverage = examination.coverage
    if coverage is None or not examination.sizes:
        return
    if not coverage.pairs:
        yield "Sensors: no rule is paired with one that runs."
    else:
        yield "Sensors that enforce rules"
    for pair in coverage.pairs:
        what = f'"{_cut(shown(pair.rule.text), _SHORT_QUOTE)}"' if pair.rule else "the whole file"
        yield f"  {pair.sensor}: {what} ({pair.path}:{pair.line})"
    yield from (f"  none, by choice: {path}" for path in coverage.feedforward_only)


def _notes(examination: Examination) -> list[str]:
    caveats = Report(assessments=examination.assessments).caveats
    return [shown(note) for note in (*examination.notes, *caveats)]


def _summary(examination: Examination) -> Iterator[str]:
    rules = count(sum(size.rules for size in examination.sizes), "rule")
    judge = Report(assessments=examination.assessments).judge
    judged = f"judge: {judge}" if examination.assessments else "no judge ran"
    levels = Counter(diagnosis.finding.level for diagnosis in examination.diagnoses)
    found = ", ".join(count(levels[level], level) for level in Level if levels[level]) or "nothing"
    yield f"Read {rules} in {count(len(examination.sizes), 'file')} ({judged}). Found {found}."
    if fixable := sum(diagnosis.remedy == FIX for diagnosis in examination.diagnoses):
        yield f"`rulekeeper doctor --fix` repairs {fixable} of these."
    if examination.allowed:
        yield f"Rulings hide {count(examination.allowed, 'finding')}."
    if examination.baselined:
        yield f"{BASELINE_PATH} hides {count(examination.baselined, 'finding')}."


def as_json(examination: Examination) -> str:
    findings = [diagnosis.finding for diagnosis in examination.diagnoses]
    values = json.loads(formats.as_json(Report(findings, assessments=examination.assessments)))
    for listed, each in zip(values["findings"], examination.diagnoses, strict=True):
        listed |= {"section": each.section, "quote": each.quote, "remedy": each.remedy}
    values["compared"]["notes"] = _notes(examination)
    values["hidden"] = {"rulings": examination.allowed, "baseline": examination.baselined}
    values["context"] = [
        {"space": s.slot.space, "layer": s.slot.layer, "path": s.slot.path}
        | {"rules": s.rules, "tokens": s.tokens, "budget": s.budget}
        for s in examination.sizes
    ]
    values["coverage"] = [
        {"sensor": p.sensor, "path": p.path, "line": p.line, "quote": p.rule and shown(p.rule.text)}
        for p in (examination.coverage.pairs if examination.coverage else ())
    ]
    return json.dumps(values, indent=2)


def _annotated(examination: Examination) -> Report:
    """Annotations have room only for a message, so it takes the quote and the remedy."""
    findings = []
    for each in examination.diagnoses:
        parts = (each.finding.message, each.quote and _quoted(each, _LONG_QUOTE), each.remedy)
        findings.append(replace(each.finding, message="\n".join(filter(None, parts))))
    return Report(findings, assessments=examination.assessments)


def as_workflow_commands(examination: Examination) -> str:
    gate = formats.as_workflow_commands(_annotated(examination)).split("\n")
    notes = (f"Note: {' '.join(note.split())}" for note in examination.notes)
    rest = (*_sizes(examination), *_coverage(examination), *notes, *_summary(examination))
    return "\n".join([*(line for line in gate if line.startswith("::")), *map(shown, rest)])


def as_sarif(examination: Examination) -> str:
    values = json.loads(formats.as_sarif(_annotated(examination)))
    ours = json.loads(as_json(examination))
    extras = {key: ours[key] for key in ("hidden", "context", "coverage")}
    values["runs"][0]["properties"] = ours["compared"] | extras
    return json.dumps(values, indent=2)


FORMATS: dict[str, Callable[[Examination], str]] = {
    "text": as_text,
    "json": as_json,
    "github": as_workflow_commands,
    "sarif": as_sarif,
}
