"""A finding, with what a reader needs to act on it when no diff shows the place."""

from dataclasses import dataclass

from checks.finding import Ailment, Finding, Level, rule_finding
from memory.rule import Rule


@dataclass(frozen=True)
class Diagnosis:
    finding: Finding
    section: str
    quote: str
    remedy: str
    twins: tuple[Finding, ...] = ()
    """The same fault under other ids. Accepting any of them accepts this one."""

    @property
    def aliases(self) -> tuple[Finding, ...]:
        return (self.finding, *self.twins)


def of_rule(code: Ailment, rule: Rule, message: str, remedy: str, *against: str) -> Diagnosis:
    finding = rule_finding(code, Level.WARNING, rule, message, against=against)
    return Diagnosis(finding, rule.heading, rule.text, remedy)


def of_line(
    code: Ailment,
    path: str,
    line: int,
    *,
    quote: str,
    message: str,
    remedy: str,
    section: str = "",
    about: tuple[str, ...] = (),
    level: Level = Level.WARNING,
) -> Diagnosis:
    """The file, section and quote identify it, unless `about` replaces the last two."""
    about = (path, *(about or (section, quote)))
    finding = Finding(code=code, level=level, path=path, line=line, message=message, about=about)
    return Diagnosis(finding, section, quote, remedy)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
