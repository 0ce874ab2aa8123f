"""The one value that every check reports."""

import json
from dataclasses import dataclass
from enum import StrEnum
from hashlib import sha256

from memory.rule import Rule

ID_LENGTH = 8


class Level(StrEnum):
    FAILURE = "failure"
    WARNING = "warning"
    NOTICE = "notice"

    @property
    def rank(self) -> int:
        """0 is the gravest."""
        return list(Level).index(self)


class Code(StrEnum):
    CONFLICT = "conflict"
    PEER_CONFLICT = "peer-conflict"
    DUPLICATE = "duplicate"
    PROTECTED = "protected"
    FORMAT = "format"
    HIDDEN_TEXT = "hidden-text"
    SECRET = "secret"
    UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Related:
    path: str
    line: int
    quote: str


@dataclass(frozen=True, kw_only=True)
class Finding:
    code: str
    level: Level
    path: str
    line: int
    message: str
    """Plain text of one paragraph."""
    about: tuple[str, ...]
    """What identifies the finding: texts, heading and layer, never a position."""
    related: tuple[Related, ...] = ()
    rule: Rule | None = None

    @property
    def fingerprint(self) -> str:
        """Rulings hold this, because an author could make two short ids collide."""
        return sha256(json.dumps([self.code, *self.about]).encode()).hexdigest()

    @property
    def id(self) -> str:
        return self.fingerprint[:ID_LENGTH]

    @property
    def blocks(self) -> bool:
        return self.level is Level.FAILURE
