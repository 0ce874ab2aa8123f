"""Try the sensors that a change proposes on the base's history."""

from bot.git.history import history
from bot.git.merge import Merge
from checks.sensors.backtest import BACKTEST_COMMITS, Backtest, backtest, changed_sensors


def backtests(merged: Merge) -> list[Backtest]:
    sensors = changed_sensors(merged.change)
    if not sensors:
        return []
    store = merged.base.store
    past = list(history(store, merged.base_sha, BACKTEST_COMMITS))
    readers = [s.declaration for s in sensors if s.declaration and not s.declaration.changes_with]
    # One batch for all the commits, which would otherwise each fetch their own.
    store.obtain(
        blob
        for commit in past
        for declared in readers
        for blob in commit.merge.patch.blob_ids(declared.globs.among(commit.merge.patch.paths))
    )
    return [backtest(sensor, {c.sha: c.merge.change for c in past}) for sensor in sensors]
