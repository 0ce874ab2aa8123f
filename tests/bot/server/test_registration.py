"""`/setup` in a real browser."""

import os
import re
import shutil
import stat

import pytest
from playwright.sync_api import sync_playwright

from tests.harness import sample
from tests.harness.product import MANIFEST, Server
from tests.harness.teaching import assert_learned_once, teach

pytestmark = pytest.mark.slow

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
PUBLIC = "https://rules.example.com"


@pytest.fixture
def page():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no chromium on PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=FLAGS)
        yield browser.new_page(viewport={"width": 900, "height": 720})
        browser.close()


@pytest.fixture
def server(own_github, tmp_path):
    with Server(own_github, tmp_path / "home", registered=False) as server:
        yield server
    assert "Traceback" not in server.log


@pytest.fixture
def address(server):
    return server.wait_for(lambda: re.search(r"open (\S+)\n", server.log))[1]


def press(page, name):
    with page.expect_navigation() as navigation:
        page.get_by_role("button", name=name).click()
    return navigation.value.status


def answer(page, url=PUBLIC, organisation="acme"):
    page.get_by_label("Public address").fill(url)
    page.get_by_label("Organisation").fill(organisation)
    page.get_by_label("App name").fill("Acme Rules")
    return press(page, "Continue")


def test_the_manifest_flow_gives_a_working_app(page, server, github, address, new_repo):
    token = address.partition("token=")[2]
    for query in ("", "?token=guess", "?token=é", "?code=1&state=guess", f"?code=1&state={token}"):
        assert page.goto(f"{server.url}/setup{query}").status == 403
        assert token not in page.content()

    page.goto(address)
    for local in ("http://localhost:3000", "http://127.0.0.1", "https://app.localhost"):
        assert answer(page, url=local) == 400
        assert "cannot reach" in page.get_by_role("alert").inner_text()
    assert answer(page, organisation="acme/shop") == 400
    assert answer(page, url=f"{PUBLIC}/webhook") == 200
    press(page, "Register on GitHub")
    assert "/organizations/acme/settings/apps/new" in page.url
    assert press(page, "Create GitHub App") == 200
    assert page.get_by_role("heading").inner_text() == "Acme Rules is registered"
    assert "merge queue" in page.content()

    app = github.app
    assert app.manifest["hook_attributes"]["url"] == f"{PUBLIC}/webhook"
    assert app.permissions == MANIFEST["default_permissions"]
    assert app.events == MANIFEST["default_events"]
    assert stat.S_IMODE((server.home / "credentials.json").stat().st_mode) == 0o600
    for secret in (app.webhook_secret, app.private_key.splitlines()[1]):
        assert secret not in page.content() + server.log
    page.get_by_role("link", name="Install the App").click()
    page.wait_for_url("**/apps/acme-rules/installations/new")
    assert page.goto(address).status == 404

    repo = new_repo()
    assert_learned_once(repo, teach(server, repo))

    server.stop()
    server.start()
    assert page.goto(f"{server.url}/setup?token={token}").status == 404
    pull = repo.open_pull("writer", sample.plus(sample.PROJECT, sample.CONFLICTING))
    server.settle()
    assert pull.check.conclusion == "failure"


def test_a_reload_finishes_what_github_or_the_disk_interrupted(page, server, github, address):
    github.fail("POST", "/conversions$")
    obstacle = server.home / "credentials.tmp"
    obstacle.mkdir()
    page.goto(address)
    answer(page, organisation="")
    press(page, "Register on GitHub")

    assert press(page, "Create GitHub App") == 502
    assert page.reload().status == 500
    assert "could not be stored" in page.get_by_role("alert").inner_text()
    obstacle.rmdir()
    assert page.reload().status == 200
    assert server.health()["registered"]
