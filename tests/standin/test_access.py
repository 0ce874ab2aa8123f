import base64
import json
import re
import time
from urllib.parse import urlencode

import pytest
from yarl import URL

from tests.standin import Refused
from tests.standin.storage import git


def test_only_a_fresh_jwt_from_this_app_is_accepted(github, api):
    app, now = github.app, int(time.time())
    assert api("GET", "/app", token=app.jwt()).data["slug"] == app.slug
    for claims in {"iss": "7"}, {"exp": now - 1}, {"exp": now + 900}, {"iat": now + 90}:
        assert api("GET", "/app", token=app.jwt(**claims)).status == 401
    assert api("GET", "/app", token=app.jwt()[:-8] + "A" * 8).status == 401
    assert api("GET", "/app").status == 401


def test_tokens_expire_and_can_be_narrowed(github, repo, api, new_token, faulted):
    github.create_repository("acme/other")
    assert api("GET", "/repos/acme/other").status == 200
    assert api("GET", "/repos/acme/other", token=new_token(repository_ids=[repo.id])).status == 404
    assert faulted(api("GET", "pulls", token=new_token(permissions={"checks": "read"})), 403)
    github.expire_tokens()
    assert api("GET", "pulls").status == api("GET", "pulls", token=None).status == 401


def test_people_are_held_to_their_roles(github, repo, api, faulted):
    tom = github.token_for("tom")
    assert api("GET", "/user", token=tom).data["login"] == "tom"
    assert faulted(api("GET", "/user"), 403)
    assert api("POST", "git/blobs", {"content": "x"}, token=tom).status == 404
    access = api("GET", "collaborators/tom/permission").data
    assert (access["permission"], access["role_name"]) == ("read", "triage")
    assert [u["login"] for u in api("GET", "collaborators?permission=admin").data] == ["olga"]
    github.team("acme/platform", ["olga"])
    assert api("GET", "/orgs/acme/teams/platform/members").data[0]["login"] == "olga"
    with pytest.raises(Refused):
        repo.push("tom", "main", {"x": "x"})


def test_unknown_routes_and_bad_bodies_are_faults(api, faulted):
    assert faulted(api("GET", "nowhere"), 404)
    for extra in {"colour": "ffffff"}, {"description": None}, {"description": "x" * 101}:
        assert faulted(api("POST", "labels", {"name": "a"} | extra))


def test_git_needs_a_token_and_serves_partial_clones(github, repo, new_token, tmp_path):
    pull = repo.open_pull("eve", {f"{n}.md": f"{n}\n" for n in range(60)}, fork=True)
    clone = tmp_path / "clone"

    def run(token, *args):
        secret = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        return git("-c", f"http.extraHeader=Authorization: Basic {secret}", *args)

    assert git("ls-remote", repo.clone_url).returncode
    assert run("wrong", "ls-remote", repo.clone_url).returncode
    assert {fetch.status for fetch in github.fetches} == {401}
    token = new_token()
    assert run(token, "ls-remote", pull.source.clone_url).returncode
    assert not run(token, "clone", "--bare", "--filter=blob:none", repo.clone_url, clone).returncode
    assert not run(token, "-C", clone, "fetch", "origin", "refs/pull/1/head").returncode
    assert git("-C", clone, "show", f"{pull.head}:7.md").returncode
    blobs = [sha for _, sha in repo.storage.entries(pull.head).values()]
    fetch = ["-c", "fetch.negotiationAlgorithm=noop", "fetch", "origin", *blobs]
    assert not run(token, "-C", clone, *fetch).returncode
    assert any(each.headers.get("Content-Encoding") == "gzip" for each in github.fetches)
    assert git("-C", clone, "show", f"{pull.head}:7.md").stdout == b"7\n"
    assert not git("-C", repo.storage.path, "fsck", "--strict").returncode


def test_a_manifest_becomes_the_current_app_once(github, manifest, send):
    def offer(hook):
        urls = {"url": "https://example.com", "redirect_url": "https://example.com/done"}
        form = {"manifest": json.dumps(manifest | urls | {"hook_attributes": {"url": hook}})}
        return send("POST", "/settings/apps/new?state=s", urlencode(form))

    assert offer("http://127.0.0.1/webhook").status == 422
    draft = re.search(r'value="(\w+)"', offer("https://example.com/webhook").data)[1]
    query = URL(send("POST", "/settings/apps/create", f"draft={draft}").headers["Location"]).query
    old, conversion = github.app, f"/api/v3/app-manifests/{query['code']}/conversions"
    assert query["state"] == "s"
    assert send("POST", conversion).data["pem"] == github.app.private_key != old.private_key
    assert send("POST", conversion).status == 404
    assert send("GET", "/api/v3/app", token=old.jwt()).status == 401


def test_failures_and_hooks_surround_the_effect(github, repo, api):
    github.fail("POST", "/labels$")
    github.fail("POST", "/labels$", status=503, after_effect=True)
    seen = []
    github.on_request("POST", "/labels$", lambda: seen.append(repo.labels), times=2)
    statuses = [api("POST", "labels", {"name": name}).status for name in ("a", "a", "A")]
    assert statuses == [502, 503, 422]
    assert seen == [[], ["a"]]
