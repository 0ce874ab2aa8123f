"""A stage's traceability.json accounts for everything upstream, and points at things that exist."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache

from checks.sensors.hit import CouldNotRun, Hit
from checks.sensors.native.subject import Subject, listed, quoted
from checks.sensors.native.trace_table import Row, Table, read_table
from checks.sensors.native.upstream_ids import (
    FR,
    RULE,
    STORIES,
    STORY,
    TRACED_STAGES,
    Untraceable,
    Upstream,
    find_ids,
    leaves,
)
from memory.errors import FileError

_MAX_PATH = 1024
_NEEDS = {"OK": "what covers it", "Deferred": "where it is taken up", "N/A": "the reason"}
_OPEN = {
    "GAP": "is a gap. Cover it, or mark it Deferred or N/A and say why.",
    "ORPHAN": "traces to nothing upstream. Trace it, remove it, or mark it N/A and say why.",
}


def sense(subject: Subject) -> list[Hit]:
    # Later releases keep a plain list of the requirements under the same name.
    if subject.name != "traceability.json" or subject.slug == "requirements-analysis":
        return []
    table = read_table(subject.read(subject.path) or "")
    if isinstance(table, Hit):
        return [table]
    if not table.content.coverage:
        return [Hit(table.line("coverage"), "Nothing is covered. Add a row for each upstream id.")]
    hits = [*_statuses(table), *_unmatched(table)]
    if subject.slug in TRACED_STAGES:
        try:
            hits += _against(Upstream(subject, table.content.upstream_ids), table)
        except Untraceable as error:
            hits.append(Hit(table.line("upstream_ids"), str(error)))
    elif not hits:
        raise CouldNotRun(
            f"The table is consistent, but what {subject.slug} must trace is not known. "
            "Take traceability off that stage's sensors."
        )
    return hits


def _statuses(table: Table) -> Iterator[Hit]:
    for key, rows in (("coverage", table.content.coverage), ("reverse", table.content.reverse)):
        for index, row in enumerate(rows):
            if row.status in _NEEDS and row.target:
                continue
            if row.status in _NEEDS:
                problem = (
                    f'is {row.status} without a target. Give {_NEEDS[row.status]} as "target".'
                )
            else:
                unknown = (
                    f"has the status {quoted(row.status)}. Use OK, GAP, ORPHAN, Deferred or N/A."
                )
                problem = _OPEN.get(row.status, unknown)
            yield Hit(table.line(key, index, "status"), f"{quoted(row.id)} {problem}")


def _unmatched(table: Table) -> Iterator[Hit]:
    declared = {one: index for index, one in enumerate(table.content.upstream_ids)}
    covered = {row.id for row in table.content.coverage}
    if rowless := [one for one in leaves(declared) if one not in covered]:
        line = table.line("upstream_ids", declared[rowless[0]])
        yield Hit(line, f"There is no row for {listed(rowless)}. Add one for each to coverage.")
    for index, row in enumerate(table.content.coverage):
        if row.id not in declared:
            problem = f"{quoted(row.id)} is not in upstream_ids. Add it there, or remove this row."
            yield Hit(table.line("coverage", index, "id"), problem)


def _against(upstream: Upstream, table: Table) -> Iterator[Hit]:
    declared = set(table.content.upstream_ids)
    if missing := [one for one in upstream.owed() if one not in declared]:
        problem = f"This stage must also trace {listed(missing)}."
        yield Hit(table.line("upstream_ids"), f"{problem} Add each here, with a row in coverage.")
    if check := _TARGETS.get(upstream.subject.slug):
        yield from check(upstream, table)


def _targets(table: Table, fault: Callable[[Row], str | None]) -> Iterator[Hit]:
    for index, row in enumerate(table.content.coverage):
        if row.status == "OK" and row.target and (problem := fault(row)):
            yield Hit(table.line("coverage", index, "target"), f"{quoted(row.id)} {problem}")


def _absent(row: Row, pattern: str, known: set[str], file: str) -> str | None:
    if not (targets := find_ids(row.target, pattern)):
        return f"names no id from {file} as its target. Name at least one."
    unknown = [one for one in targets if one not in known]
    return f"points at {listed(unknown)}, not in {file}. Correct the target." if unknown else None


def _stories(upstream: Upstream, table: Table) -> Iterator[Hit]:
    stories = set(upstream.ids(STORIES, STORY))
    return _targets(table, lambda row: _absent(row, STORY, stories, "stories.md"))


def _units(upstream: Upstream, table: Table) -> Iterator[Hit]:
    story_map, file = upstream.story_map, "unit-of-work-story-map.md"
    places = cache(story_map.places)

    def fault(row: Row) -> str | None:
        if not (unit := story_map.unit_named(row.target)):
            return f"points at {quoted(row.target)}, which is not a unit. Name one declared unit."
        # The map is read for AI-DLC's own forms of id only.
        if places(row.id, unit) or not find_ids(row.id, r"(?:N?FR|US)\d++"):
            return None
        return f"is not given to {quoted(row.target)} in {file}. Make the two agree."

    yield from _targets(table, fault)
    reported = {row.id for row in table.content.coverage if row.status in ("OK", "GAP")}
    owed = find_ids(" ".join(upstream.owed()), STORY, FR)
    if unplaced := [one for one in owed if one not in reported and not places(one)]:
        problem = f"No unit builds {listed(unplaced)}. Give each to a unit in {file}."
        yield Hit(table.line("coverage"), problem)


def _rules(upstream: Upstream, table: Table) -> Iterator[Hit]:
    path = upstream.own("functional-design", "rules.md")
    if upstream.units[upstream.subject.unit].kind in ("ui", "packaging") and not upstream.has(path):
        return  # AI-DLC asks no business rules of these kinds
    rules = upstream.ids(path, RULE)
    known = set(rules)
    # An experience decision, UX1.1.1, is met by a component and not by a rule.
    yield from _targets(
        table, lambda row: None if row.id[:2] == "UX" else _absent(row, RULE, known, "rules.md")
    )
    targets = " ".join(row.target for row in table.content.coverage if row.status == "OK")
    explained = {*find_ids(targets, RULE), *(row.id for row in table.content.reverse)}
    if orphans := [rule for rule in rules if rule not in explained]:
        problem = f"Nothing upstream calls for {listed(orphans)} in rules.md."
        line = table.line("reverse" if table.content.reverse else "coverage")
        yield Hit(line, f'{problem} Name each as a target, or explain it under "reverse".')


def _files(upstream: Upstream, table: Table) -> Iterator[Hit]:
    def fault(row: Row) -> str | None:
        path = row.target.replace("\\", "/")
        with suppress(FileError):
            is_relative = len(path) <= _MAX_PATH and not path.startswith("/")
            if is_relative and upstream.subject.has(upstream.subject.root + path):
                return None
        remedy = "Give the path of one file, from the project's root."
        return f"points at {quoted(row.target)}, which is not a file in the repository. {remedy}"

    return _targets(table, fault)


_TARGETS: Mapping[str, Callable[[Upstream, Table], Iterator[Hit]]] = {
    "user-stories": _stories,
    "units-generation": _units,
    "functional-design": _rules,
    "code-generation": _files,
}
