"""`/rulekeeper` comments."""

import re
from collections.abc import Awaitable, Callable
from functools import partial

from bot.flows.allow import allow
from bot.flows.learn import Origin, learn_and_tell
from bot.flows.replies import Reply, notice, require_write
from bot.flows.workspace import Context
from bot.github import pulls
from bot.messages.markdown import render
from checks.sensors.learning import SENSOR_OPTIONS, SensorLesson, lesson_from
from checks.yaml_file import suggestion
from memory.errors import InputError
from memory.learning import Teaching
from webhooks.jobs import Command
from webhooks.vocabulary import command_text

_NAMES = ("scope", "heading", "space", *SENSOR_OPTIONS)
_OPTION = rf"""--({"|".join(_NAMES)})(?:=|\s+)(?:["“]([^"”]*)["”]|'([^']*)'|([^\s`]+))"""
_OPTION_BEFORE = re.compile(rf"\A{_OPTION}")
_OPTION_AFTER = re.compile(rf"(?<!\S){_OPTION}\Z")


async def run_command(context: Context, job: Command) -> None:
    verb, arguments = [*job.text.split(maxsplit=1), "", ""][:2]
    handler = _HANDLERS.get(verb.casefold().rstrip(":") or "help")
    act = partial(handler, context, job, arguments) if handler else partial(_unknown, verb)
    await Reply.to_command(context, job).after(act)
    # After the reply, which is the record of an `allow`; and on a retry too.
    if job.on_pull and handler is allow:
        await context.evaluate_later(job.number)


async def _learn(context: Context, job: Command, arguments: str) -> str:
    await require_write(context, job.sender, "propose a rule")
    origin = Origin(teacher=job.sender, request=job.key, url=job.url)
    return await learn_and_tell(context, _teaching(arguments), origin)


def _teaching(arguments: str) -> Teaching | SensorLesson:
    if command_text(arguments) is not None:
        raise InputError("Give each command in a comment of its own. Nothing was changed.")
    options: dict[str, str] = {}
    while match := _OPTION_BEFORE.match(arguments) or _OPTION_AFTER.search(arguments):
        if match[1] in options:
            raise InputError(f"Give `--{match[1]}` only once.")
        options[match[1]] = match[2] or match[3] or match[4] or ""
        arguments = (arguments[: match.start()] + arguments[match.end() :]).strip()
    if arguments.startswith("--"):
        raise InputError(
            f"The options are {', '.join(f'`--{name}`' for name in _NAMES)}, each with a value. "
            "Put a rule that starts with dashes in backticks."
        )
    return lesson_from(arguments, **options)


async def _recheck(context: Context, job: Command, arguments: str) -> str:
    pull = await pulls.get(context.api, job.number) if job.on_pull else None
    if pull is None or not pull.is_open:
        raise InputError("Only an open pull request can be checked.")
    if pull.author != job.sender:
        await require_write(context, job.sender, "recheck someone else's pull request")
    await context.evaluate_later(job.number)
    return notice(job.sender, "Checking again.")


async def _help(context: Context, job: Command, arguments: str) -> str:
    return render("help", problem=None)


async def _unknown(verb: str) -> str:
    return render("help", problem=f"There is no such command. {suggestion(verb, _HANDLERS)}")


_HANDLERS: dict[str, Callable[[Context, Command, str], Awaitable[str]]] = {
    "learn": _learn,
    "allow": allow,
    "recheck": _recheck,
    "help": _help,
}
