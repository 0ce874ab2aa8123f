"""Sensor runs as AI-DLC logs them: two rows for each file, and a detail file for each failure."""

from collections.abc import Callable, Sequence
from datetime import datetime

from checks.sensors.hit import CouldNotRun, Reading
from checks.sensors.run import NO_STAGE, Run
from checks.sensors.stages import record_of
from checks.shown import shown
from memory import audit
from memory.edit import Draft
from memory.layout import SPACES
from memory.tree import Edit, Tree


def log_runs(
    tree: Tree, runs: Sequence[Run], *, space: str, now: datetime, new_id: Callable[[], str]
) -> Edit:
    """Files outside any record are logged for the whole of `space`."""
    draft, writer = Draft(tree), new_id()
    rows: dict[str, list[audit.Row]] = {}
    for run in runs:
        for path, reading in run.readings.items():
            record = record_of(path) or f"{SPACES}/{space}/intents"
            stage, fire = run.stages.get(path, NO_STAGE), new_id()[:8]
            fired = {
                "Fire id": fire,
                "Sensor ID": run.sensor.id,
                "Stage slug": stage,
                "Output path": path,
            }
            if reading == []:
                duration = round(1000 * run.seconds / len(run.readings))
                event, more = "SENSOR_PASSED", {"Duration ms": str(duration)}
            else:
                # AI-DLC logs a sensor that could not run as passed. Here it fails with no findings.
                detail = f"{record}/.aidlc-sensors/{stage}/{run.sensor.id}-{fire}.md"
                draft.write(detail, _detail(run.sensor.id, path, reading))
                count = 0 if isinstance(reading, CouldNotRun) else len(reading)
                event, more = "SENSOR_FAILED", {"Detail path": detail, "Findings count": str(count)}
            pair = [
                audit.Row.at(now, "SENSOR_FIRED", fired),
                audit.Row.at(now, event, fired | more),
            ]
            rows.setdefault(record, []).extend(pair)
    for record, logged in rows.items():
        audit.append_rows(draft, f"{record}/audit/{audit.shard_name(writer)}", logged)
    return draft.edit


def _detail(sensor: str, path: str, reading: Reading) -> str:
    if isinstance(reading, CouldNotRun):
        lines = [f"Could not run. {reading}"]
    else:
        lines = [f"- line {hit.line}: {' '.join(hit.message.split())}" for hit in reading]
    return shown("\n".join([f"# {sensor}: {path}", "", *lines, ""]))
