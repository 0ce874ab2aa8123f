"""Paths that this repository once had."""

from collections.abc import Collection, Iterator
from pathlib import Path

from bot.git.store import GitFailed, Store
from checks.doctor.stale_paths import Removals

_NOT_SOUGHT = "so rules that name a deleted path were not looked for."
_SHALLOW = (
    "This clone is shallow, so rules that name a path deleted long ago were missed. "
    "Run `git fetch --unshallow`."
)


def removed_paths(root: Path, paths: Collection[str]) -> Removals:
    """Which of these files and folders, relative to `root`, the history of HEAD has lost."""
    try:
        with Store(root) as store:
            if store.attempt("rev-parse", "--verify", "--quiet", "HEAD")[0]:
                return Removals(gap=f"There is no git history here, {_NOT_SOUGHT}")
            commits = _deletions(store, set(paths))
            for path in _still_meant(store, commits):
                commits.pop(path, None)
            is_shallow = store.run("rev-parse", "--is-shallow-repository") == "true"
    except GitFailed as error:
        return Removals(gap=f"The history could not be read, {_NOT_SOUGHT} {error}")
    return Removals(commits, _SHALLOW if is_shallow else None)


def _deletions(store: Store, paths: set[str]) -> dict[str, str]:
    if not paths:
        return {}
    # Listing every deletion is several times faster than having git match a hundred paths.
    log = store.run(
        *("log", "-z", "--no-show-signature", "--format=/%cs (commit %h)", "--name-only"),
        *("--diff-merges=first-parent", "--diff-filter=D", "--no-renames", "--relative"),
    )
    commits: dict[str, str] = {}
    commit = ""
    for field in (field.lstrip("\n") for field in log.split("\0")):
        if field.startswith("/"):  # no path does
            commit = field[1:]
        else:
            for path in paths.intersection(_with_folders(field)):
                commits.setdefault(path, commit)
    return commits


def _with_folders(file: str) -> Iterator[str]:
    while file:
        yield file
        file = file.rpartition("/")[0]


def _still_meant(store: Store, paths: Collection[str]) -> list[str]:
    """Those that are now ignored, such as `.env`, or that end the path of something tracked."""
    if not paths:
        return []
    tracked = "".join(f"/{file}/\0" for file in store.run("ls-files", "-z").split("\0"))
    asked = "".join(f"./{path}\0./{path}/\0" for path in paths)
    ignored = store.attempt("check-ignore", "-z", "--stdin", stdin=asked)[1].split("\0")
    return [
        path
        for path in paths
        if f"/{path}/" in tracked or f"./{path}" in ignored or f"./{path}/" in ignored
    ]
