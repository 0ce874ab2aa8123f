"""What the operator sets in the environment."""

from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from memory.errors import InputError

Loaded = TypeVar("Loaded", bound=BaseSettings)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_ignore_empty=True)

    github_api_url: str = Field("https://api.github.com", pattern="^https?://[^/]")
    gh_token: SecretStr | None = None
    rulekeeper_home: Path | None = None
    rulekeeper_models: Path | None = None

    @field_validator("rulekeeper_home", "rulekeeper_models")
    @classmethod
    def _absolute(cls, path: Path) -> Path | None:
        return path and path.expanduser().absolute()

    @property
    def data(self) -> Path:
        """Credentials and the queue."""
        return self.rulekeeper_home or platformdirs.user_data_path("rulekeeper")

    @property
    def cache(self) -> Path:
        """What can be deleted whenever nothing is running."""
        if self.rulekeeper_home:
            return self.rulekeeper_home / "cache"
        return platformdirs.user_cache_path("rulekeeper")

    @property
    def github_url(self) -> str:
        api = urlsplit(self.github_api_url)
        # Enterprise Server has its API under a path, and every other GitHub on an `api.` host.
        host = api.netloc if api.path.strip("/") else api.netloc.removeprefix("api.")
        return f"{api.scheme}://{host}"

    def mirror_folder(self, repository_id: int) -> Path:
        host = urlsplit(self.github_api_url).netloc.replace(":", "-")
        return self.cache / "mirrors" / host / f"{repository_id}.git"


class ServerSettings(Settings):
    app_id: str | None = None
    private_key: SecretStr | None = None
    private_key_path: Path | None = None
    webhook_secret: SecretStr | None = None
    host: str = "127.0.0.1"
    port: int = Field(3000, ge=0, le=65535)
    database_url: SecretStr | None = None


def from_environment(kind: type[Loaded]) -> Loaded:
    try:
        return kind()
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        name = str(first["loc"][0]).upper() if first["loc"] else "A setting"
        raise InputError(f"{name} is not valid: {first['msg']}.") from None
