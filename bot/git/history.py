"""A branch's recent commits, each as a change of its own."""

from collections.abc import Iterator
from dataclasses import dataclass

from bot.git.merge import Merge, compare
from bot.git.store import Store


@dataclass(frozen=True)
class Past:
    sha: str
    subject: str
    merge: Merge


def history(store: Store, tip: str, limit: int | None = None) -> Iterator[Past]:
    """Newest first. A merge counts as one change, as its pull request did.

    The first commit is left out: it changed nothing, and in a shallow clone it would hold it all.
    """
    count = () if limit is None else (f"--max-count={limit}",)
    listing = store.run(
        "rev-list", "--first-parent", *count, "--no-commit-header", "--format=%H %P%x00%s", tip
    )
    for line in filter(None, listing.split("\n")):
        shas, _, subject = line.partition("\0")
        sha, *parents = shas.split()
        if parents:
            yield Past(sha, subject, compare(store, parents[0], sha))
