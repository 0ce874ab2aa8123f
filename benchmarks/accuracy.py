"""How often a judge blocks and warns, on rules whose labels are known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from checks.conflict.judge import Judge
from checks.finding import Level
from training.cases import Case, overlap, read_cases

DATA = Path(__file__).with_name("data")


@dataclass(frozen=True)
class Verdict:
    blocked: bool
    flagged: bool
    """Blocked or warned about."""
    quotes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Share:
    count: int
    of: int

    @property
    def rate(self) -> float:
        return self.count / self.of

    def __str__(self) -> str:
        return f"{self.rate:.1%} ({self.count}/{self.of})" if self.of else "-"


@dataclass(frozen=True)
class Figures:
    conflicts_blocked: Share
    conflicts_flagged: Share
    ok_blocked: Share
    ok_flagged: Share
    right_quote: Share


def development_cases() -> list[Case]:
    return read_cases(DATA / "written.jsonl", DATA)


def verdict(judge: Judge, case: Case) -> Verdict:
    found = judge.assess(case.rule, case.policy, ()).contradictions
    levels = {contradiction.level for contradiction in found}
    return Verdict(
        blocked=Level.FAILURE in levels,
        flagged=bool(levels - {Level.NOTICE}),
        quotes=tuple(contradiction.quote for contradiction in found),
    )


def figures(cases: Sequence[Case], decide: Callable[[Case], Verdict]) -> Figures:
    conflicts = [(case, decide(case)) for case in cases if case.conflicts]
    fine = [decide(case) for case in cases if not case.conflicts]
    quoted = [
        any(overlap(case.quote, quote) for quote in found.quotes)
        for case, found in conflicts
        if found.blocked and case.quote
    ]
    return Figures(
        conflicts_blocked=_share([found.blocked for _, found in conflicts]),
        conflicts_flagged=_share([found.flagged for _, found in conflicts]),
        ok_blocked=_share([found.blocked for found in fine]),
        ok_flagged=_share([found.flagged for found in fine]),
        right_quote=_share(quoted),
    )


def _share(outcomes: Sequence[bool]) -> Share:
    return Share(sum(outcomes), len(outcomes))
