"""The browser's half of the manifest flow."""

import html
import ipaddress
import json
import re
import secrets
from dataclasses import dataclass
from urllib.parse import parse_qsl

from aiohttp import web
from yarl import URL

from . import schema
from .refusals import Violation

NEW = re.compile(r"(/organizations/[^/]+)?/settings/apps/new")
CONFIRM = "/settings/apps/create"
FIELDS = {
    "url",
    "name",
    "description",
    "hook_attributes",
    "redirect_url",
    "callback_urls",
    "setup_url",
    "setup_on_update",
    "public",
    "request_oauth_on_install",
    "default_permissions",
    "default_events",
}
NEEDED_FOR_EVENT = {
    "check_run": {"checks"},
    "check_suite": {"checks"},
    "issue_comment": {"issues", "pull_requests"},
    "issues": {"issues"},
    "merge_group": {"merge_queues"},
    "pull_request": {"pull_requests"},
    "pull_request_review": {"pull_requests"},
    "pull_request_review_comment": {"pull_requests"},
    "push": {"contents"},
}


@dataclass
class Registration:
    manifest: dict
    state: str | None
    code: str | None = None


def answer(github, call):
    form = dict(parse_qsl(call.data.decode()))
    if call.method == "POST" and NEW.fullmatch(call.path):
        return _offer(github, form.get("manifest", ""), call.query.get("state"))
    if call.method == "POST" and call.path == CONFIRM:
        return _confirm(github.registrations.get(form.get("draft")))
    if call.path == "/favicon.ico":
        return web.Response(status=204)
    if call.method == "GET" and call.path == f"/apps/{github.app.slug}/installations/new":
        return _page(f"Install {github.app.name}")
    raise Violation(404, "Unknown route")


def _offer(github, text, state):
    try:
        manifest = json.loads(text)
    except ValueError:
        manifest = None
    if problem := next(_problems(manifest), None):
        return _page("Invalid GitHub App configuration", f"<p>{html.escape(problem)}</p>", 422)
    draft = secrets.token_hex(10)
    github.registrations[draft] = Registration(manifest, state)
    return _page(
        f"Register {manifest.get('name', 'an App')}",
        f'<form method="post" action="{CONFIRM}">'
        f'<input type="hidden" name="draft" value="{draft}">'
        "<button>Create GitHub App</button></form>",
    )


def _confirm(registration):
    if registration is None or registration.code:
        return _page("This form has expired", status=404)
    registration.code = secrets.token_hex(20)
    if "redirect_url" not in registration.manifest:
        return _page("Registration successful")
    state = {"state": registration.state} if registration.state else {}
    target = URL(registration.manifest["redirect_url"]).update_query(
        code=registration.code, **state
    )
    return web.Response(status=302, headers={"Location": str(target)})


def _problems(manifest):
    if not isinstance(manifest, dict):
        yield "The manifest is not a JSON object"
        return
    yield from (f'"{key}" is not a permitted key' for key in manifest.keys() - FIELDS)
    if not manifest.get("url"):
        yield '"url" wasn\'t supplied'
    events = manifest.get("default_events", [])
    hook = manifest.get("hook_attributes", {})
    if (events or hook) and not _public(URL(hook.get("url", "")).host):
        yield "Hook url is not supported because it isn't reachable over the public Internet"
    permissions = manifest.get("default_permissions", {})
    for event in events:
        if event in NEEDED_FOR_EVENT and NEEDED_FOR_EVENT[event].isdisjoint(permissions):
            yield f"Default events are not supported by permissions: {event}"
    yield from schema.problems("AppPermissions", permissions)


def _public(host):
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        return bool(host) and host.split(".")[-1] != "localhost"


def _page(title, content="", status=200):
    title = html.escape(title)
    text = f'<!doctype html><html lang="en"><title>{title}</title><h1>{title}</h1>{content}</html>'
    return web.Response(status=status, text=text, content_type="text/html")
