"""The durable queue. A job that was acknowledged survives a crash and an upgrade."""

import asyncio
import logging
import sqlite3
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from uuid import uuid4
from weakref import WeakValueDictionary

from dbos import (
    DBOS,
    DBOSConfig,
    DBOSPortableJSONSerializer,
    SetEnqueueOptions,
    SetWorkflowID,
)
from dbos import error as dbos_errors

from webhooks.jobs import Job, read_job

QUEUE = "jobs"
CONCURRENT_JOBS = 8
POLL_SECONDS = 0.25
"""Only a fallback: a new job wakes the queue, and so does one that ends."""
HISTORY = timedelta(days=8)
"""Longer than GitHub redelivers, so that a redelivered command is still known."""

# DBOS runs only the jobs of its own version, so this must never follow the release.
_APPLICATION_VERSION = "1"

log = logging.getLogger(__name__)


def sqlite_url(file: Path) -> str:
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA journal_mode=WAL")  # the file remembers this
    return f"sqlite:///{file}"


class Queue:
    def __init__(self, perform: Callable[[Job], Awaitable[None]]) -> None:
        # One idempotent step, so that a waiting job does not depend on the code that queued it.
        @DBOS.step(name="perform")
        async def step(stored: str) -> None:
            await perform(read_job(stored))

        @DBOS.workflow(name="job")
        async def workflow(stored: str) -> None:
            await step(stored)
            # The lane is free only once DBOS has recorded this return.
            asyncio.get_running_loop().call_later(0.02, _wake)

        self._workflow = workflow
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def running(self, database_url: str) -> AsyncIterator[None]:
        config: DBOSConfig = {
            "name": "rulekeeper",
            "system_database_url": database_url,
            "application_version": _APPLICATION_VERSION,
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "WARNING",
        }
        DBOS(config=config)
        DBOS.launch()
        await DBOS.register_queue_async(
            QUEUE,
            worker_concurrency=CONCURRENT_JOBS,
            partition_concurrency=1,
            polling_interval_sec=POLL_SECONDS,
        )
        pruning = asyncio.create_task(_prune_hourly())
        try:
            yield
        finally:
            pruning.cancel()
            await asyncio.to_thread(DBOS.destroy, workflow_completion_timeout_sec=20)

    async def put(self, job: Job) -> None:
        """Returns once the job, or one that serves for it, is stored."""
        async with self._locks.setdefault(job.key, asyncio.Lock()):
            # From a thread with no context, or DBOS would take it for part of the running job.
            await asyncio.get_running_loop().run_in_executor(None, self._store, job)

    def _store(self, job: Job) -> None:
        name = job.key
        if job.coalesces:
            # One that has started may have read the old state, so only a waiting one will do.
            prefix = f"{job.key}:"
            if DBOS.list_workflows(
                workflow_id_prefix=prefix, status="ENQUEUED", limit=1, load_input=False
            ):
                return
            name = prefix + uuid4().hex
        with SetWorkflowID(name), SetEnqueueOptions(queue_partition_key=job.lane):
            DBOS.enqueue_workflow(QUEUE, self._workflow, job.model_dump_json())
        DBOS.wake_queue(QUEUE)

    async def unfinished(self) -> int:
        waiting = await DBOS.list_workflows_async(
            status=["ENQUEUED", "PENDING"], load_input=False, load_output=False
        )
        return len(waiting)


def _wake() -> None:
    with suppress(dbos_errors.DBOSException):  # the server is stopping
        DBOS.wake_queue(QUEUE)


async def _prune_hourly() -> None:
    while True:
        try:
            while finished := await DBOS.list_workflows_async(
                status=["SUCCESS", "ERROR"],
                end_time=(datetime.now(UTC) - HISTORY).isoformat(),
                limit=500,
                load_input=False,
                load_output=False,
            ):
                await DBOS.delete_workflows_async([job.workflow_id for job in finished])
        except Exception:
            log.exception("Could not prune the queue's history")
        await asyncio.sleep(3600)
