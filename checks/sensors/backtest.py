"""What a proposed sensor would have flagged in the past, so that reviewers see its noise."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from checks.change import Change
from checks.sensors.manifests import Sensor
from checks.sensors.run import run_sensors

BACKTEST_COMMITS = 50


@dataclass(frozen=True)
class Flag:
    commit: str
    path: str
    line: int


@dataclass(frozen=True)
class Backtest:
    sensor: str
    commits: int
    flags: Sequence[Flag]

    @property
    def commits_flagged(self) -> int:
        return len({flag.commit for flag in self.flags})


def changed_sensors(change: Change) -> list[Sensor]:
    if not change.touches_ours:
        return []
    sensors = change.proposed_sensors.usable.values()
    return [s for s in sensors if s.is_declarative and s.manifest in change.versions]


def backtest(sensor: Sensor, past: Mapping[str, Change]) -> Backtest:
    """`past` is by commit. No stage imported the sensor then, so only its glob counts."""
    unstaged = replace(sensor, is_staged=False)
    flags = [
        Flag(commit, path, hit.line)
        for commit, change in past.items()
        for run in run_sensors(change, [unstaged])
        for path, hit in run.hits
    ]
    return Backtest(sensor.id, len(past), flags)
