"""`/webhook` and `/healthz`."""

import logging
from dataclasses import dataclass
from typing import Protocol

from aiohttp import web

from webhooks.delivery import MAX_DELIVERY_BYTES, Malformed, Unsigned, verify
from webhooks.jobs import Job
from webhooks.routing import jobs_for

log = logging.getLogger(__name__)


class Jobs(Protocol):
    async def put(self, job: Job) -> None: ...

    async def unfinished(self) -> int: ...


@dataclass
class Routes:
    queue: Jobs
    secret: str | None = None
    """None until the App is registered."""

    def application(self) -> web.Application:
        application = web.Application(client_max_size=MAX_DELIVERY_BYTES)
        application.router.add_post("/webhook", self._webhook)
        application.router.add_get("/healthz", self._health)
        return application

    async def _webhook(self, request: web.Request) -> web.Response:
        if self.secret is None:
            raise web.HTTPServiceUnavailable(text="The App is not registered yet.")
        if (request.content_length or 0) > MAX_DELIVERY_BYTES:
            raise web.HTTPRequestEntityTooLarge(MAX_DELIVERY_BYTES, request.content_length or 0)
        try:
            event = verify(request.headers, await request.read(), secret=self.secret)
            jobs = jobs_for(event)
        except Unsigned as error:
            raise web.HTTPUnauthorized(text=str(error)) from None
        except Malformed as error:
            raise web.HTTPBadRequest(text=str(error)) from None
        for job in jobs:
            await self.queue.put(job)
            log.info("%s: queued for delivery %r", job.key, event.delivery_id)
        return web.json_response({"queued": len(jobs)}, status=202)

    async def _health(self, request: web.Request) -> web.Response:
        jobs = await self.queue.unfinished()
        return web.json_response({"registered": self.secret is not None, "jobs": jobs})
