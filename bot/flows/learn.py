"""A lesson becomes a pull request."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.flows.proposals import Proposal, Proposed, find_seat, propose
from bot.flows.workspace import Context, Workspace
from bot.git.store import GitTree
from bot.messages.links import Place, place
from bot.messages.markdown import plain_line, render
from checks.credentials import find_credentials
from checks.invisible import as_read
from memory.errors import InputError
from memory.learning import Lesson, Teaching, is_replaced_in_team, learn
from memory.rule import Layer, Rule


@dataclass(frozen=True, kw_only=True)
class Origin:
    teacher: str
    request: str
    url: str | None = None
    issue: int | None = None
    """The form that the pull request closes."""


@dataclass(frozen=True)
class Outcome:
    proposed: Proposed | None = None
    known: Place | None = None
    rule: Rule | None = None
    is_narrower: bool = False
    """The rule is known to the project, and was taught for the team."""


async def open_learning(workspace: Workspace, teaching: Teaching, origin: Origin) -> Outcome:
    # Before the gate, because a commit would keep the credential for good.
    for credential in find_credentials(as_read(f"{teaching.text}\n{teaching.heading}")):
        raise InputError(
            f"The lesson holds what looks like {credential.kind}, so it was not saved. "
            "Revoke it, and say where the credential is stored instead."
        )
    base = workspace.repository.default_branch
    base_sha, tree = await asyncio.to_thread(workspace.fetch_tree, base)
    lesson, known = await asyncio.to_thread(teaching.lesson_in, tree)
    if known:
        where = place(workspace.repository.html_url, base_sha, known.path, known.line)
        is_narrower = lesson.slot.layer.is_broader_than(known.layer)
        return Outcome(known=where, rule=known, is_narrower=is_narrower)
    seat = await find_seat(workspace, f"learn-{lesson.key}", origin.request)
    if seat.taken:
        return Outcome(seat.taken)
    proposal = await asyncio.to_thread(_proposal, tree, lesson, origin, seat.branch)
    return Outcome(await propose(workspace, seat, proposal, base=base, base_sha=base_sha))


async def learn_and_tell(context: Context, teaching: Teaching, origin: Origin) -> str:
    outcome = await open_learning(context, teaching, origin)
    if outcome.proposed:
        await context.evaluate_later(outcome.proposed.pull.number)
    return render("learned", outcome=outcome)


def _proposal(tree: GitTree, lesson: Lesson, origin: Origin, branch: str) -> Proposal:
    rule, edit = learn(tree, lesson, now=datetime.now(UTC), writer=branch)
    title = f"Learn: {plain_line(lesson.text, 65)}"
    trailers = f"Taught-by: {plain_line(origin.teacher, 100)}\n"
    trailers += f"Taught-in: {origin.url}\n" if origin.url else ""
    body = render(
        "learning_pull",
        rule=rule,
        teacher=origin.teacher,
        source=origin.url,
        closes=origin.issue,
        is_at_risk=rule.layer is Layer.TEAM and is_replaced_in_team(rule.heading),
    )
    return Proposal(edit=edit, title=title, body=body, message=f"{title}\n\n{trailers}")
