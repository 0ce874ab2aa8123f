"""The App's identity, and the tokens that it and people hold."""

import functools
import secrets
import time
from dataclasses import dataclass

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from .refusals import Refused

AUTOMATIC_EVENTS = {"installation", "installation_repositories"}
CHECK_EVENTS = {"check_run", "check_suite"}


def new_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


# Making a key is slow, so the App that a stand-in starts with reuses one.
shared_key = functools.cache(new_key)


def grants(permissions, name, level):
    levels = [None, "read", "write", "admin"]
    return levels.index(permissions.get(name)) >= levels.index(level)


class App:
    def __init__(self, github, manifest, key):
        self.github, self.id = github, github.next_id()
        self.name = manifest.get("name", "App")
        self.slug = "-".join(self.name.lower().split())
        self.login = f"{self.slug}[bot]"
        self.client_id = f"Iv23{secrets.token_hex(8)}"
        self.manifest = manifest
        self.permissions = {"metadata": "read"} | manifest.get("default_permissions", {})
        self.events = list(manifest.get("default_events", []))
        self.webhook_secret = secrets.token_hex(20)
        self._key = key
        self.private_key = key.private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.TraditionalOpenSSL,
            serialization.NoEncryption(),
        ).decode()

    def receives(self, event):
        if event in CHECK_EVENTS:
            return grants(self.permissions, "checks", "write")
        return event in AUTOMATIC_EVENTS or event in self.events

    def jwt(self, **claims):
        now = int(time.time())
        usual = {"iss": str(self.id), "iat": now - 60, "exp": now + 540}
        return jwt.encode(usual | claims, self._key, "RS256")

    def verify(self, token):
        required = {"require": ["iss", "iat", "exp"]}
        try:
            claims = jwt.decode(token, self._key.public_key(), ["RS256"], options=required)
        except jwt.InvalidTokenError as error:
            raise Refused(401, f"A JSON web token could not be decoded: {error}") from error
        if str(claims["iss"]) not in (str(self.id), self.client_id):
            raise Refused(401, "'Issuer' claim ('iss') does not name this App")
        if claims["exp"] > time.time() + 600:
            raise Refused(401, "'Expiration time' claim ('exp') is too far in the future")

    def facts(self):
        return {
            "id": self.id,
            "slug": self.slug,
            "name": self.name,
            "client_id": self.client_id,
            "owner": self.github.user_facts("app-owner"),
            "html_url": f"{self.github.url}/apps/{self.slug}",
            "permissions": self.permissions,
            "events": self.events,
        }


@dataclass
class Token:
    """What a token may do. A person's token has only a login."""

    login: str
    installation: int | None = None
    permissions: dict | None = None
    repository_ids: list | None = None
    expires: float = float("inf")

    def sees(self, repo):
        if self.installation is None:
            return repo.allows(self.login, "read")
        narrowed_out = self.repository_ids is not None and repo.id not in self.repository_ids
        return repo.installation_id == self.installation and not narrowed_out
