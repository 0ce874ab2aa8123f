"""The file that a sensor judges, and the record around it."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from checks.sensors.stages import Stage, record_of, stage_of
from checks.shown import shown
from memory.document import BOM
from memory.layout import DEFAULT_SPACE, space_of
from memory.tree import Kind, Tree, follow, read_text

DIARY = "memory.md"
STATE = "aidlc-state.md"

_MAX_QUOTED = 60
_MAX_LISTED = 12


@dataclass(frozen=True)
class Subject:
    tree: Tree
    policy: Tree
    """The base branch, so that a change cannot loosen the template that judges it."""
    path: str
    stages: Mapping[str, Stage]

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def slug(self) -> str:
        return stage_of(self.path) or ""

    @property
    def record(self) -> str:
        return record_of(self.path) or ""

    @property
    def root(self) -> str:
        """What comes before `aidlc/` in the path: nothing, unless the project is in a subfolder."""
        return re.sub(r"(?:aidlc-docs|aidlc/spaces/[^/]+/intents/[^/]+)$", "", self.record)

    @property
    def space(self) -> str:
        return space_of(self.record.removeprefix(self.root)) or DEFAULT_SPACE

    @property
    def folder(self) -> str:
        """The stage's folder, which the file may lie deeper in."""
        above = self.path[: self.path.index(f"/{self.slug}/", len(self.record))]
        return f"{above}/{self.slug}"

    @property
    def unit(self) -> str:
        """Empty unless the stage runs once for each unit of work."""
        return "/".join(self.folder.removeprefix(f"{self.record}/").split("/")[1:-1])

    @property
    def deliverables(self) -> list[str] | None:
        """The paths of the stage's documents, written yet or not. None if the stage is unknown."""
        if not (stage := self.stages.get(self.slug)):
            return None
        paths = (f"{self.folder}/{name}.md" for name in stage.produces + stage.optional_produces)
        return [path for path in paths if not is_scaffolding(path)]

    def read(self, path: str) -> str | None:
        return plain_text(self.tree, path)

    def has(self, path: str) -> bool:
        return follow(self.tree, path).kind is Kind.FILE


def is_scaffolding(path: str) -> bool:
    return path.endswith((f"/{DIARY}", "-questions.md", "-timestamp.md"))


def plain_text(tree: Tree, path: str) -> str | None:
    """Without a BOM or carriage returns, and with its lines numbered as git numbers them."""
    text = read_text(tree, path)
    return text and text.removeprefix(BOM).replace("\r\n", "\n").replace("\r", " ")


def quoted(text: str) -> str:
    # Masked before it is shortened: half a credential would not be recognised.
    line = shown(" ".join(text[: 10 * _MAX_QUOTED].split()))
    return f'"{line}"' if len(line) <= _MAX_QUOTED else f'"{line[:_MAX_QUOTED]}…"'


def listed(names: Collection[str]) -> str:
    first = ", ".join(map(quoted, list(names)[:_MAX_LISTED]))
    return first if len(names) <= _MAX_LISTED else f"{first} and {len(names) - _MAX_LISTED} more"
