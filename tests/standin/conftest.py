import json
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
import yaml

from tests.standin import GitHub


@pytest.fixture
def manifest():
    return yaml.safe_load((Path(__file__).parents[2] / "app.yml").read_text())


@pytest.fixture
def github(tmp_path, manifest):
    with GitHub(tmp_path / "github", manifest) as github:
        yield github
    assert github.faults == []


@pytest.fixture
def repo(github):
    files = {"rules.md": "".join(f"line {n}\n" for n in range(1, 21)), "docs/a.md": "a\n"}
    people = {"alice": "write", "olga": "admin", "tom": "triage"}
    return github.create_repository("acme/shop", files, people)


@pytest.fixture
def send(github):
    def send(method, path, body=None, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        data = body if body is None or isinstance(body, str) else json.dumps(body)
        with closing(HTTPConnection(urlsplit(github.url).netloc)) as connection:
            connection.request(method, path, data, headers)
            response = connection.getresponse()
            text = response.read().decode()
        data = json.loads(text) if "json" in response.getheader("Content-Type", "") else text
        return SimpleNamespace(status=response.status, headers=response.headers, data=data)

    return send


@pytest.fixture
def new_token(github, repo, send):
    path = f"/api/v3/app/installations/{repo.installation_id}/access_tokens"
    return lambda **narrowing: send("POST", path, narrowing, github.app.jwt()).data["token"]


@pytest.fixture
def api(send, new_token):
    """Call REST as the App. A path without a leading slash is inside the repository."""
    usual = new_token()

    def api(method, path, body=None, token=usual):
        path = path if path.startswith("/") else f"/repos/acme/shop/{path}"
        return send(method, f"/api/v3{path}", body, token)

    return api


@pytest.fixture
def faulted(github):
    """Whether a response is a refusal that was also recorded as a fault."""

    def faulted(response, status=422):
        faults, github.faults[:] = list(github.faults), []
        return response.status == status and len(faults) == 1

    return faulted


@pytest.fixture
def report(api):
    def report(sha, conclusion, **more):
        body = {"name": "Rulekeeper", "head_sha": sha, "conclusion": conclusion}
        return api("POST", "check-runs", body | more)

    return report
