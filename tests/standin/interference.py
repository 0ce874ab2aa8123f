"""Failures and hooks that a test attaches to requests."""

import re
import threading
import traceback
from dataclasses import dataclass
from http.client import responses

from aiohttp import web


@dataclass
class Trap:
    method: str
    pattern: str
    times: int
    after: bool
    effect: object


class Interference:
    def __init__(self, faults):
        self._faults, self._failures, self._hooks = faults, [], []
        self._lock = threading.Lock()

    def fail(self, method, path_regex, status=502, times=1, after_effect=False, headers=None):
        """Answer with an error, instead of the request's effect or after it."""

        def respond():
            message = {"message": responses.get(status, "Error")}
            return web.json_response(message, status=status, headers=headers)

        self._failures.append(trap := Trap(method, path_regex, times, after_effect, respond))
        return trap

    def on_request(self, method, path_regex, callback, after=True, times=1):
        """Call `callback()` before or after the request's effect, while the client waits."""
        self._hooks.append(Trap(method, path_regex, times, after, callback))

    def around(self, call, effect):
        hooks = self._spring(self._hooks, call)
        failure = next(iter(self._spring(self._failures, call, most=1)), None)
        self._run(hook for hook in hooks if not hook.after)
        response = effect() if failure is None or failure.after else None
        self._run(hook for hook in hooks if hook.after)
        return failure.effect() if failure else response

    def _spring(self, traps, call, most=None):
        with self._lock:
            sprung = [
                trap
                for trap in traps
                if trap.times and trap.method == call.method and re.search(trap.pattern, call.path)
            ][:most]
            for trap in sprung:
                trap.times -= 1
            return sprung

    def _run(self, hooks):
        for hook in hooks:
            try:
                hook.effect()
            except Exception:
                self._faults.append(f"a hook failed: {traceback.format_exc()}")
