"""What the gate asks of a judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from checks.finding import Level
from memory.rule import Rule


class JudgeUnavailable(Exception):
    """The judge could not answer. The message gives the cause and a remedy."""


@dataclass(frozen=True, kw_only=True)
class Contradiction:
    other: Rule
    quote: str
    """The contradicted sentence, exactly as it stands in `other.text`."""
    level: Level
    """Failure when sure, warning when in doubt, notice when `other` is only a default."""
    reason: str = ""
    """A sentence that explains the verdict, where the judge has one."""


@dataclass(frozen=True, kw_only=True)
class Assessment:
    judge: str
    """Which judge answered."""
    statements: int
    """How many statements of the broader layers the rule was compared with."""
    contradictions: tuple[Contradiction, ...] = ()
    """With broader rules and with peers, surest first."""
    paraphrases: tuple[Rule, ...] = ()
    """Rules that say the same in other words."""
    nearest: tuple[Rule, ...] = ()
    """Up to three rules on the same subject, nearest first."""
    caveats: tuple[str, ...] = ()
    """Sentences on why this verdict deserves less trust than usual."""
    rewording: str | None = None
    """A compliant text for the rule, where the judge can write one."""


class Judge(Protocol):
    """Loads nothing until it is first asked, and may be called from several threads."""

    def assess(self, rule: Rule, broader: Sequence[Rule], peers: Sequence[Rule]) -> Assessment:
        """Compare `rule` with the broader layers and the rest of its own, each in file order."""
        ...
