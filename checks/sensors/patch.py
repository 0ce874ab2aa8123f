"""What sensors need to know about a change, beyond its two trees."""

from collections.abc import Collection, Mapping, Sequence
from typing import Protocol

from memory.tree import Kind, Tree


class Patch(Protocol):
    @property
    def paths(self) -> Sequence[str]:
        """Every path that is added, changed or deleted."""
        ...

    def load(self, paths: Collection[str]) -> None:
        """A hint that both versions of these files are about to be read."""
        ...

    def origins(self, paths: Collection[str]) -> Mapping[str, str]:
        """Where each was before, following renames among `paths`. New files are left out."""
        ...

    def added_lines(self, origin: str, path: str) -> Collection[int]: ...


class Everything:
    """The patch that would bring these files into being, for sensing a whole tree."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = paths

    def load(self, paths: Collection[str]) -> None:
        """They are all at hand."""

    def origins(self, paths: Collection[str]) -> Mapping[str, str]:
        return {}

    def added_lines(self, origin: str, path: str) -> Collection[int]:
        raise LookupError(f"{path} has no origin")


NO_PATCH = Everything(())


def kind_of(tree: Tree, path: str) -> Kind | None:
    folder, _, name = path.rpartition("/")
    return tree.listing(folder).get(name)
