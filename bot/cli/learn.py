"""`rulekeeper learn`"""

import asyncio
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated
from uuid import uuid4

import typer

from bot.cli.terminal import (
    LocalOption,
    RepositoryOption,
    SpaceOption,
    active_space,
    find_root,
    say,
)
from memory.errors import InputError
from memory.learning import Teaching


def learn(
    text: Annotated[str, typer.Argument(help="The rule, as one sentence or paragraph.")],
    heading: Annotated[
        str | None, typer.Option(metavar="NAME", help="By default, picked by the kind of rule.")
    ] = None,
    scope: Annotated[str, typer.Option(metavar="project|team")] = "project",
    space: SpaceOption = None,
    source: Annotated[
        str | None, typer.Option(metavar="URL", help="Where it was learned, for the pull request.")
    ] = None,
    local: LocalOption = False,
    path: RepositoryOption = Path(),
) -> None:
    """Propose a rule as a pull request."""
    if source and not re.fullmatch(r"https?://\S+", source):
        raise InputError("--source takes an address that starts with https://.")
    root = find_root(path)
    teaching = Teaching(text=text, scope=scope, heading=heading, space=space or active_space(root))
    if local:
        _learn_here(root, teaching)
    else:
        asyncio.run(_learn_on_github(root, teaching, source))


def _learn_here(root: Path, teaching: Teaching) -> None:
    from bot.cli.local_gate import apply_if_passing, editing
    from memory import learning

    with editing(root) as tree:
        lesson, known = teaching.lesson_in(tree)
        if known:
            say(f"This is already a rule, at {known.path}:{known.line}.")
            return
        # Each use may end up in a pull request of its own, so each gets its own audit shard.
        rule, edit = learning.learn(tree, lesson, now=datetime.now(UTC), writer=uuid4().hex)
        apply_if_passing(tree, edit)
    say(f"Added {rule.hash[:12]} at {rule.path}:{rule.line}, under {rule.heading}.")


async def _learn_on_github(root: Path, teaching: Teaching, source: str | None) -> None:
    from bot.cli.remote import open_remote
    from bot.flows.learn import Origin, open_learning

    async with open_remote(root) as (workspace, user):
        origin = Origin(teacher=user, request=uuid4().hex, url=source)
        outcome = await open_learning(workspace, teaching, origin)
    if outcome.known:
        say(f"This is already a rule: {outcome.known.url}")
    elif proposed := outcome.proposed:
        say(f"{'Opened' if proposed.is_new else 'Already proposed in'} {proposed.pull.html_url}")
