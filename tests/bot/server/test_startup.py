import os
from pathlib import Path
from string import Template

import pytest

from bot.server.credentials import load_credentials
from bot.settings import ServerSettings, from_environment
from memory.errors import InputError
from tests.harness import sample
from tests.harness.product import Server

# As the first release stored it. Later releases must open this, so never edit it.
STORED = Template("""{
  "format": 1,
  "app_id": "1001",
  "private_key": "$key",
  "webhook_secret": "shared with GitHub"
}""")


@pytest.fixture
def key(own_github):
    return own_github.app.private_key


@pytest.fixture
def load(monkeypatch, tmp_path):
    def load(**variables):
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", {"RULEKEEPER_HOME": str(tmp_path), **variables})
            return load_credentials(from_environment(ServerSettings))

    return load


def test_stored_credentials_still_open_and_the_environment_wins(load, tmp_path, key):
    (tmp_path / "credentials.json").write_text(STORED.substitute(key=key.replace("\n", "\\n")))
    stored = load()
    assert (stored.app_id, stored.private_key) == ("1001", key)
    assert stored.webhook_secret == "shared with GitHub"
    assert "GitHub" not in repr(stored)

    (tmp_path / "key.pem").write_text(key)
    given = load(APP_ID="2", PRIVATE_KEY_PATH=str(tmp_path / "key.pem"), WEBHOOK_SECRET="other")
    assert (given.app_id, given.private_key) == ("2", key)


def test_damaged_credentials_are_named(load, tmp_path):
    (tmp_path / "credentials.json").write_text(STORED.template[:40])

    with pytest.raises(InputError, match=r"credentials\.json is damaged"):
        load()


@pytest.mark.parametrize(
    ("change", "explanation"),
    [
        ({"WEBHOOK_SECRET": ""}, "Set WEBHOOK_SECRET too"),
        ({"APP_ID": ""}, "Set APP_ID too"),
        ({"PRIVATE_KEY": "a client secret"}, "not an RSA key"),
        ({"PRIVATE_KEY": "", "PRIVATE_KEY_PATH": "no-such.pem"}, "PRIVATE_KEY_PATH cannot be read"),
        ({"PORT": "eighty"}, "PORT is not valid"),
        ({"GITHUB_API_URL": "github.example"}, "GITHUB_API_URL is not valid"),
    ],
)
def test_a_bad_setting_is_named(load, key, change, explanation):
    with pytest.raises(InputError, match=explanation):
        load(**{"APP_ID": "1", "PRIVATE_KEY": key, "WEBHOOK_SECRET": "secret"} | change)


def test_serve_reads_dot_env_and_keeps_its_home_to_itself(own_github, tmp_path, clone):
    app, home = own_github.app, tmp_path / "home"
    home.mkdir()
    one_line = app.private_key.replace("\n", "\\n")
    (home / ".env").write_text(
        f"\ufeffAPP_ID={app.id}\r\nPRIVATE_KEY={one_line}\r\nWEBHOOK_SECRET={app.webhook_secret}\r\n"
    )
    with Server(own_github, home, registered=False) as server:
        repo = own_github.create_repository("acme/shop")
        server.settle()
        second = clone.run("serve", RULEKEEPER_HOME=str(home), **server.settings)

    assert "learning" in repo.labels
    assert "/setup" not in server.log
    assert second.returncode == 2
    assert "Another server is using" in second.stderr


def test_no_other_command_reads_dot_env(own_github, clone):
    clone.write({".env": f"GH_TOKEN={own_github.token_for('writer')}\n"})
    result = clone.run("learn", sample.HARMLESS, GITHUB_API_URL=own_github.api_url)

    assert "Set GH_TOKEN" in result.stderr


@pytest.mark.parametrize(
    ("url", "remedy"), [("", "queue.sqlite away"), ("hunter2", "DATABASE_URL")]
)
def test_a_database_that_will_not_open_is_one_message(own_github, clone, url, remedy):
    Path(clone.environment["RULEKEEPER_HOME"], "queue.sqlite").write_text("Not a database. " * 99)
    result = clone.run("serve", DATABASE_URL=url, PORT="0", GITHUB_API_URL=own_github.api_url)

    assert result.returncode == 3
    [message] = result.stderr.splitlines()
    assert remedy in message
    assert "hunter2" not in message
