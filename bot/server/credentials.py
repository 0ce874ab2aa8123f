"""The App's credentials: from the environment, or as registration stored them."""

import os
from pathlib import Path
from typing import Literal

from gidgethub.apps import get_jwt
from pydantic import BaseModel, Field, ValidationError

from bot.settings import ServerSettings
from memory.errors import InputError


class Credentials(BaseModel, frozen=True):
    format: Literal[1] = 1
    app_id: str
    private_key: str = Field(repr=False)
    webhook_secret: str = Field(min_length=1, repr=False)


def credentials_file(settings: ServerSettings) -> Path:
    return settings.data / "credentials.json"


def load_credentials(settings: ServerSettings) -> Credentials | None:
    credentials = _from_environment(settings) or _from_file(credentials_file(settings))
    if credentials:
        try:
            get_jwt(app_id=credentials.app_id, private_key=credentials.private_key)
        except Exception:  # the libraries beneath raise many kinds
            raise InputError(
                "The private key is not an RSA key in PEM form. Use the file that GitHub gave you."
            ) from None
    return credentials


def store_credentials(file: Path, credentials: Credentials) -> None:
    aside = file.with_suffix(".tmp")
    aside.unlink(missing_ok=True)
    with os.fdopen(os.open(aside, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as stream:
        stream.write(credentials.model_dump_json(indent=2))
        stream.flush()
        os.fsync(stream.fileno())
    aside.replace(file)


def _from_environment(settings: ServerSettings) -> Credentials | None:
    key = settings.private_key.get_secret_value() if settings.private_key else ""
    if not key and settings.private_key_path:
        try:
            key = settings.private_key_path.read_text(errors="replace")
        except OSError as error:
            raise InputError(f"PRIVATE_KEY_PATH cannot be read: {error.strerror}.") from None
    secret = settings.webhook_secret.get_secret_value() if settings.webhook_secret else ""
    if settings.app_id and key and secret:
        # Many hosts keep a variable on one line.
        key = key.replace("\\n", "\n")
        return Credentials(app_id=settings.app_id, private_key=key, webhook_secret=secret)
    given = {
        "APP_ID": settings.app_id,
        "PRIVATE_KEY or PRIVATE_KEY_PATH": key,
        "WEBHOOK_SECRET": secret,
    }
    if any(given.values()):
        missing = " and ".join(name for name, value in given.items() if not value)
        raise InputError(f"Set {missing} too, or set no credentials to register a new App.")
    return None


def _from_file(file: Path) -> Credentials | None:
    try:
        return Credentials.model_validate_json(file.read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        raise InputError(
            f"{file} is damaged. Restore it, or move it away to register anew."
        ) from None
