"""Acting as the App. Tokens live in memory only."""

import asyncio
import time
from dataclasses import dataclass
from datetime import datetime
from functools import partial

import aiohttp
from gidgethub.apps import get_jwt

from bot.github.client import Api, TokenSource
from webhooks.jobs import Repository

# Git is handed a token when a job starts, and may need it for as long as the job runs.
MIN_TOKEN_SECONDS = 20 * 60
JWT_REUSE_SECONDS = 5 * 60  # of the nine minutes for which it is valid


@dataclass(frozen=True)
class Identity:
    app_id: int
    login: str


class _Jwt:
    """Kept for a while, since loading the key to sign one takes as long as a request."""

    def __init__(self, app_id: str, private_key: str) -> None:
        self._sign = partial(get_jwt, app_id=app_id, private_key=private_key)
        self._token = ""
        self._renewal = 0.0

    async def token(self) -> str:
        if time.time() >= self._renewal:
            self._token = await asyncio.to_thread(self._sign)
            self._renewal = time.time() + JWT_REUSE_SECONDS
        return self._token

    def forget(self) -> None:
        self._renewal = 0.0


class _InstallationToken:
    """Narrowed to one repository, so that no job can reach another."""

    def __init__(self, app: Api, repository: Repository) -> None:
        self._app = app
        self._repository = repository
        self._lock = asyncio.Lock()
        self._token = ""
        self._expires = 0.0

    async def token(self) -> str:
        async with self._lock:
            if self._expires - time.time() < MIN_TOKEN_SECONDS:
                grant = await self._app.post(
                    "/app/installations/{id}/access_tokens",
                    {"repository_ids": [self._repository.id]},
                    id=self._repository.installation,
                )
                self._token = grant["token"]
                self._expires = datetime.fromisoformat(grant["expires_at"]).timestamp()
            return self._token

    def forget(self) -> None:
        self._expires = 0.0


class App:
    def __init__(
        self, session: aiohttp.ClientSession, url: str, *, app_id: str, private_key: str
    ) -> None:
        self._api = Api(session, url, _Jwt(app_id, private_key))
        self._tokens: dict[tuple[int, int], TokenSource] = {}
        self._identity: Identity | None = None

    async def identity(self) -> Identity:
        if self._identity is None:
            app = await self._api.get("/app")
            self._identity = Identity(app["id"], f"{app['slug']}[bot]")
        return self._identity

    def tokens(self, repository: Repository) -> TokenSource:
        key = (repository.installation, repository.id)
        return self._tokens.setdefault(key, _InstallationToken(self._api, repository))
