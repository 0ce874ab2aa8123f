"""The HTTP server, on its own thread so that synchronous tests can use it."""

import asyncio
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from aiohttp import web

from . import registration, rest, smart_http
from .refusals import Refused, Violation


@dataclass
class Call:
    """One request. For REST, `path` leaves out /api/v3."""

    method: str
    path: str
    url: object = field(repr=False)
    headers: object = field(repr=False)
    data: bytes = field(repr=False)
    status: int | None = None

    @property
    def query(self):
        return self.url.query


class Server:
    def __init__(self, github):
        self.github = github

    def start(self):
        # Hooks block their worker, so there are more workers than cores.
        self._workers = ThreadPoolExecutor(32, "stand-in worker")
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="stand-in", daemon=True)
        self._thread.start()
        return self._wait(self._listen())

    def stop(self):
        self._wait(self._runner.cleanup())
        self._workers.shutdown(wait=False, cancel_futures=True)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _wait(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()

    async def _listen(self):
        app = web.Application(client_max_size=100 * 2**20)
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        return f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def _handle(self, request):
        try:
            data = await request.read()
        except ConnectionError:  # tests kill the App at any moment
            return web.Response(status=400)
        call = Call(request.method, request.path, request.url, request.headers, data)
        return await self._loop.run_in_executor(self._workers, self._serve, call)

    def _serve(self, call):
        github = self.github
        if call.path.startswith("/api/v3/"):
            call.path = call.path.removeprefix("/api/v3")
            answer, log = rest.answer, github.requests
        elif smart_http.PATH.fullmatch(call.path):
            answer, log = smart_http.answer, github.fetches
        else:
            answer, log = registration.answer, []
        response = github.interference.around(call, lambda: self._attempt(answer, call))
        call.status = response.status
        log.append(call)
        return response

    def _attempt(self, answer, call):
        try:
            return answer(self.github, call)
        except Refused as refusal:
            if isinstance(refusal, Violation):
                self.github.faults.append(f"{call.method} {call.path}: {refusal}")
            body = {
                "message": refusal.message,
                "documentation_url": "https://docs.github.com/rest",
                "status": str(refusal.status),
            }
            errors = {"errors": refusal.errors} if refusal.errors else {}
            return web.json_response(body | errors, status=refusal.status)
        except Exception:
            self.github.faults.append(f"{call.method} {call.path}: {traceback.format_exc()}")
            return web.json_response({"message": "Server Error"}, status=500)
