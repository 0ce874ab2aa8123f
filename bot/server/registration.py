"""`/setup`: register the App through GitHub's manifest flow."""

import asyncio
import json
import re
import secrets
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import yaml
from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

from bot.errors import Unavailable
from bot.github.client import Api
from bot.server.credentials import Credentials
from memory.errors import InputError

_PAGES = Environment(
    loader=PackageLoader("bot.server", "pages"), autoescape=True, undefined=StrictUndefined
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "no-referrer",  # the address holds the token
}


def base_manifest() -> dict[str, Any]:
    here = Path(__file__)
    # A wheel carries a copy beside this module; a checkout has only the one at its top.
    file = next(filter(Path.exists, (here.with_name("app.yml"), here.parents[2] / "app.yml")))
    return dict(yaml.safe_load(file.read_text(encoding="utf-8")))


class Registration:
    def __init__(
        self, api: Api, github_url: str, adopt: Callable[[Credentials], Awaitable[None]]
    ) -> None:
        self.token = secrets.token_urlsafe(24)
        self._state = secrets.token_urlsafe(24)
        self._api = api
        self._github_url = github_url
        self._adopt = adopt
        self._app: Any = None
        self._finishing = asyncio.Lock()
        self._is_done = False

    async def page(self, request: web.Request) -> web.Response:
        query = request.query
        if self._is_done:
            raise web.HTTPNotFound
        if "code" in query and _matches(query.get("state", ""), self._state):
            async with self._finishing:
                return await self._finish(query["code"])
        if not _matches(query.get("token", ""), self.token):
            return _page(
                "problem", 403, problem="Open the address that the server printed at start."
            )
        answers = {name: query.get(name, "").strip() for name in ("url", "organisation", "name")}
        if "url" not in query:
            return _page("ask", token=self.token, problem=None, **answers)
        try:
            manifest, action = self._manifest(request, **answers)
        except InputError as problem:
            return _page("ask", 400, token=self.token, problem=problem, **answers)
        return _page("confirm", manifest=manifest, encoded=json.dumps(manifest), action=action)

    def _manifest(
        self, request: web.Request, url: str, organisation: str, name: str
    ) -> tuple[dict[str, Any], str]:
        url = url.rstrip("/").removesuffix("/webhook")
        if not re.fullmatch(r"https?://[\w.-]+(:\d+)?(/[\w./~-]*)?", url):
            raise InputError("Give the server's public address, such as https://rules.example.com.")
        public = urlsplit(url)
        if re.fullmatch(r"(.*\.)?localhost\.?|(127|0)(\.\d+){3}", public.hostname or ""):
            raise InputError("GitHub cannot reach this machine's own address. Give a public one.")
        if not re.fullmatch(r"[\w-]*", organisation, re.ASCII):
            raise InputError("Give the organisation's name as it stands in its GitHub address.")
        # The browser comes back the way it came, which behind a proxy only the public address says.
        here = url if request.host == public.netloc else f"{request.scheme}://{request.host}"
        manifest = base_manifest()
        manifest |= {
            "name": name or manifest["name"],
            "url": url,
            "hook_attributes": {"url": f"{url}/webhook", "active": True},
            "redirect_url": f"{here}/setup",
        }
        owner = f"/organizations/{organisation}" if organisation else ""
        return manifest, f"{self._github_url}{owner}/settings/apps/new?state={self._state}"

    async def _finish(self, code: str) -> web.Response:
        if self._is_done:
            raise web.HTTPNotFound
        try:
            # GitHub hands the key out only once, so it is kept until it has been stored.
            app = self._app = self._app or await self._api.post(
                "/app-manifests/{code}/conversions", code=code
            )
        except Unavailable as error:
            problem = f"{error} Reload to try again; after an hour, start from the printed address."
            return _page("problem", 502, problem=problem)
        credentials = Credentials(
            app_id=str(app["id"]), private_key=app["pem"], webhook_secret=app["webhook_secret"]
        )
        try:
            await self._adopt(credentials)
        except OSError as error:
            problem = (
                f"The App is registered, but its key could not be stored ({error}). "
                "Put that right without stopping the server, then reload."
            )
            return _page("problem", 500, problem=problem)
        self._is_done = True
        return _page("done", name=app["name"], install=f"{app['html_url']}/installations/new")


def _matches(given: str, expected: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), expected.encode())


def _page(template: str, status: int = 200, /, **values: object) -> web.Response:
    text = _PAGES.get_template(f"{template}.html").render(values)
    return web.Response(text=text, status=status, content_type="text/html", headers=_HEADERS)
