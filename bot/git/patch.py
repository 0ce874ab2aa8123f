"""Which files and lines differ between two trees, as git sees it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from bot.git.store import GitTree
from memory.tree import Kind

_HUNK = re.compile(r"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_MAX_RENAME_CANDIDATES = 2000


@dataclass(frozen=True)
class GitPatch:
    old: GitTree
    new: GitTree

    @cached_property
    def paths(self) -> list[str]:
        return list(self.old.store.differences(self.old.id, self.new.id))

    def blob_ids(self, paths: Collection[str]) -> set[str]:
        entries = (tree.entry(path) for path in paths for tree in (self.old, self.new))
        return {entry.id for entry in entries if entry and entry.kind in (Kind.FILE, Kind.SYMLINK)}

    def load(self, paths: Collection[str]) -> None:
        self.old.store.obtain(self.blob_ids(paths))

    def origins(self, paths: Collection[str]) -> Mapping[str, str]:
        before = {path for path in paths if _is_file(self.old, path)}
        after = {path for path in paths if _is_file(self.new, path)}
        gone, new = before - after, after - before
        return {path: path for path in before & after} | self._renames(gone, new)

    def _renames(self, gone: set[str], new: set[str]) -> dict[str, str]:
        by_content = {self.old.digest(path): path for path in gone}
        exact = {p: by_content[self.new.digest(p)] for p in new if self.new.digest(p) in by_content}
        candidates = sorted((gone - set(exact.values())) | (new - exact.keys()))
        if not gone or new == exact.keys() or len(candidates) > _MAX_RENAME_CANDIDATES:
            return exact
        self.load(candidates)
        fields = self.old.store.run(
            *("--literal-pathspecs", "diff-tree", "-r", "-z", "--name-status", "-M", "-l0"),
            *("--diff-filter=R", self.old.id, self.new.id, "--", *candidates),
        ).split("\0")
        return exact | dict(zip(fields[2::3], fields[1::3], strict=False))

    def added_lines(self, origin: str, path: str, context: int = 0) -> Collection[int]:
        blobs = self.old.digest(origin), self.new.digest(path)
        self.old.store.obtain(blobs)
        # Spelled out, so that a user's own diff settings change nothing.
        plain = ("--no-color", "--no-ext-diff", "--no-textconv", "--text", "--inter-hunk-context=0")
        # A file that only changes its line ends has no new lines, though GitHub shows them all.
        ends = () if context else ("--ignore-cr-at-eol",)
        diff = self.old.store.run(
            "diff", *plain, *ends, "--diff-algorithm=myers", f"--unified={context}", *blobs
        )
        hunks = ((int(start), int(count or 1)) for start, count in _HUNK.findall(diff))
        return {line for start, count in hunks for line in range(start, start + count)}


def _is_file(tree: GitTree, path: str) -> bool:
    entry = tree.entry(path)
    return entry is not None and entry.kind is Kind.FILE
