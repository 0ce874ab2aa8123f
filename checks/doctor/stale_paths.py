"""Rules that name a path which is gone. Only history can tell that from an example or a plan."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field

from checks.doctor.diagnosis import Diagnosis, of_rule
from checks.finding import Ailment
from memory.chain import Memory
from memory.errors import FileError
from memory.tree import Tree, follow

_ADDRESS = re.compile(r"://[^\s`)]+")
_CODE = re.compile(r"`([^`*]+)`")
_WORD = re.compile(r"[\w.@+/*-]+", re.ASCII)
# A plain word such as `test` or `main` is more often a command or a branch than a folder.
_PATH_LIKE = re.compile(r"/|\.\w|^[A-Z]\w+file$")


@dataclass(frozen=True)
class Removals:
    commits: Mapping[str, str] = field(default_factory=dict)
    """For each path that is gone, the date and id of the commit that removed it."""
    gap: str | None = None
    """A sentence on why some may be missing."""


History = Callable[[Collection[str]], Removals]
"""Says which of these paths the repository once had."""


def stale_paths(tree: Tree, memory: Memory, history: History) -> tuple[list[Diagnosis], str | None]:
    named = {
        rule: dict.fromkeys(_paths(rule.text)) for rule in memory.passages if not rule.is_aside
    }
    paths = {path for paths in named.values() for path in paths}
    removals = history(sorted(path for path in paths if not _exists(tree, path)))
    diagnoses = [
        of_rule(
            Ailment.STALE_PATH,
            rule,
            f"This rule names {path}, which was moved or deleted on {removals.commits[path]}.",
            "Name the path that replaced it, or remove the rule.",
            path,
        )
        for rule, paths_of_rule in named.items()
        for path in paths_of_rule
        if path in removals.commits
    ]
    return diagnoses, removals.gap


def _paths(text: str) -> Iterator[str]:
    text = _ADDRESS.sub(" ", text)
    for word in (*_CODE.findall(text), *_WORD.findall(text)):
        word = word.lstrip("*").rstrip(".").removesuffix("**")
        if "*" in word:  # a glob names the folder that it starts in
            word = word[: word.rfind("/", 0, word.index("*")) + 1]
        path = word.removeprefix("./").removesuffix("/")
        if _PATH_LIKE.search(word) and {"", ".", ".."}.isdisjoint(path.split("/")):
            yield path


def _exists(tree: Tree, path: str) -> bool:
    try:
        return follow(tree, path).kind is not None
    except FileError:
        return True  # it leads where we cannot look
