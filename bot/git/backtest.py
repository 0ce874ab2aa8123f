"""Try the sensors that a change proposes on the base's history."""

from collections.abc import Sequence
from itertools import accumulate

from bot.git.history import Past, history
from bot.git.merge import Merge
from checks.sensors.backtest import BACKTEST_COMMITS, Backtest, backtest, changed_sensors
from checks.sensors.manifests import Sensor

# Anyone can propose sensors from a fork, so what they cost is bounded.
MAX_SENSORS = 20
MAX_FILES = 5000


def backtests(merged: Merge) -> list[Backtest]:
    sensors = changed_sensors(merged.change)[:MAX_SENSORS]
    if not sensors:
        return []
    store = merged.base.store
    past = list(history(store, merged.base_sha, BACKTEST_COMMITS))
    trials = [(sensor, _affordable(sensor, past, MAX_FILES // len(sensors))) for sensor in sensors]
    # One batch for all the commits, which would otherwise each fetch their own.
    store.obtain(
        blob
        for sensor, commits in trials
        for commit in commits
        for blob in commit.merge.patch.blob_ids(_read_by(sensor, commit))
    )
    return [backtest(s, {c.sha: c.merge.change for c in commits}) for s, commits in trials]


def _affordable(sensor: Sensor, past: Sequence[Past], files: int) -> list[Past]:
    totals = accumulate(len(_read_by(sensor, commit)) for commit in past)
    return [commit for commit, total in zip(past, totals, strict=True) if total <= files]


def _read_by(sensor: Sensor, commit: Past) -> list[str]:
    needs_only_names = sensor.declaration and sensor.declaration.changes_with
    return [] if needs_only_names else sensor.among(commit.merge.patch.paths)
