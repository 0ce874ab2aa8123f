import asyncio

from aiohttp import web
from gidgethub.sansio import Event


async def test_deliveries_wait_for_a_url_and_are_signed(github, repo, aiohttp_server):
    received = []

    async def receive(request):
        body, secret = await request.read(), github.app.webhook_secret
        received.append(Event.from_http(request.headers, body, secret=secret))
        return web.Response(status=202)

    app = web.Application()
    app.router.add_post("/webhook", receive)
    server = await aiohttp_server(app)
    github.drain()
    assert [each.status for each in github.deliveries] == [None]
    github.webhook_url = str(server.make_url("/webhook"))
    github.redeliver(github.deliveries[0])
    await asyncio.to_thread(github.drain)
    assert [each.status for each in github.deliveries] == [202, 202]
    assert [each.delivery_id for each in received] == [github.deliveries[0].guid] * 2


def test_only_subscribed_events_are_sent(github, repo, api):
    github.app.events.remove("issues")
    repo.open_issue("alice", "t")
    api("POST", "issues/1/comments", {"body": "b"})
    assert [each.event for each in github.deliveries] == ["installation", "issue_comment"]
    sender = github.deliveries[-1].payload["sender"]
    assert (sender["login"], sender["type"]) == ("rulekeeper[bot]", "Bot")


def test_payloads_fit_the_schema(github, repo):
    repo.branch("release")
    pull = repo.open_pull("eve", {"x": "x\n"}, fork=True)
    for issue in repo.open_issue("alice", "t", labels=["a"]), pull:
        comment = issue.comment("alice", "a")
        comment.edit("olga", "b")
        comment.delete("alice")
        issue.label("tom", "b")
        issue.unlabel("tom", "b")
        issue.edit("olga", body="new")
        issue.close("olga")
        issue.reopen("olga")
    pull.approve("olga").dismiss("alice")
    comment = pull.comment_on_line("alice", "x", 1, "a")
    pull.push("eve", {"x": "y\n"}, force=True)
    comment.edit("alice", "b")
    comment.delete("alice")
    pull.retarget("eve", "release")
    assert github.deliveries[-1].payload["changes"]["base"]["ref"] == {"from": "main"}
    assert github.faults == []
