"""AI-DLC's audit log: Markdown shards of blocks, which readers combine."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from memory.edit import Draft
from memory.layout import SPACES, Slot
from memory.rule import content_hash
from memory.tree import Tree, names, read_text

_HEADER = "# AI-DLC Audit Log\n"
_HOST = "rulekeeper"
_FIELD = re.compile(r"^\*\*(.+?)\*\*: (.*)$", re.MULTILINE)
_LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")


@dataclass(frozen=True)
class Row:
    event: str
    timestamp: str
    fields: Mapping[str, str]

    @classmethod
    def at(cls, moment: datetime, event: str, fields: Mapping[str, str]) -> "Row":
        return cls(event, f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}", fields)

    def __str__(self) -> str:
        fields = {"Timestamp": self.timestamp, "Event": self.event, **self.fields}
        lines = "".join(f"**{key}**: {_one_line(value)}\n" for key, value in fields.items())
        return f"\n## {self.event.replace('_', ' ').title()}\n{lines}\n---\n"


def _one_line(value: str) -> str:
    return _LINE_BREAK.sub(r"\\n", value)


def destination(slot: Slot) -> str:
    return f"<project-dir>/{slot.path}"


def shard_path(space: str, writer: str) -> str:
    """The shard of one writer, such as a pull request. No two share one, so none conflict."""
    return f"{_folder(space)}/{shard_name(writer)}"


def shard_name(writer: str) -> str:
    return f"{_HOST}-{content_hash(writer)[:12]}.md"


def own_shards(tree: Tree, space: str) -> set[str]:
    """The shards that Rulekeeper wrote."""
    folder = _folder(space)
    return {f"{folder}/{name}" for name in names(tree, folder) if name.startswith(f"{_HOST}-")}


def _folder(space: str) -> str:
    # Where AI-DLC logs what belongs to no intent.
    return f"{SPACES}/{space}/intents/audit"


def read_rows(tree: Tree, shard: str) -> list[Row]:
    text = (read_text(tree, shard) or "").replace("\r\n", "\n")
    blocks = [dict(_FIELD.findall(block)) for block in text.split("\n---\n")]
    return [
        Row(fields.pop("Event"), fields.pop("Timestamp", ""), fields)
        for fields in blocks
        if "Event" in fields
    ]


def append_rows(draft: Draft, shard: str, rows: Sequence[Row]) -> None:
    draft.write(shard, (read_text(draft.tree, shard) or _HEADER) + "".join(map(str, rows)))


def drop_rows(draft: Draft, shard: str, unwanted: Callable[[Row], bool]) -> None:
    """Take back rows of a shard that has not merged yet. An emptied shard is deleted."""
    rows = read_rows(draft.tree, shard)
    kept = [row for row in rows if not unwanted(row)]
    if kept != rows:
        draft.write(shard, _HEADER + "".join(map(str, kept)) if kept else None)
