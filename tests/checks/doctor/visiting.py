"""The doctor on the sample memory, which is healthy, with some files changed."""

from datetime import date

from checks.doctor.examine import examine
from checks.doctor.stale_paths import Removals
from memory.tree import EditedTree
from tests.harness import sample
from tests.harness.scripted_judge import ScriptedJudge

TODAY = date(2026, 6, 15)


def tree_of(files=None):
    files = sample.FILES | (files or {})
    return EditedTree({p: t.encode() if isinstance(t, str) else t for p, t in files.items()})


def visit(files=None, *, judge=None, gone=(), **options):
    def history(paths):
        return Removals({path: "2026-01-02 (commit abc1234)" for path in paths if path in gone})

    judge = judge or ScriptedJudge()
    return examine(tree_of(files), judge, today=TODAY, history=history, **options)


def found(files=None, **options):
    """The code and quote of each finding."""
    return [(each.finding.code, each.quote) for each in visit(files, **options).diagnoses]


def front(path, setting, files=sample.FILES):
    return {path: f"---\n{setting}\n---\n{files[path]}"}
