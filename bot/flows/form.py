"""Learn from the issue form."""

import re
from functools import partial

from bot.flows.learn import Origin, learn_and_tell
from bot.flows.replies import Reply
from bot.flows.workspace import Context
from bot.github import labels, people
from memory.learning import Teaching
from webhooks.jobs import Form

# GitHub turns each field into a third-level heading with the answer below it.
_FIELD = re.compile(r"^### (Rule|Scope|Heading|Space|Context)[ \t]*\r?$", re.MULTILINE)
_BLANK = ("_No response_", "None")


async def learn_from_form(context: Context, job: Form) -> None:
    _, *parts = _FIELD.split(job.body)
    answers = {name: text.strip() for name, text in zip(parts[::2], parts[1::2], strict=True)}
    if "Rule" not in answers:
        return  # an ordinary issue, in a repository that has its own use for the label
    if not await people.can_write(context.api, job.sender):
        await Reply(context, job.number, f"refused form {job.digest}", job.sender).say(
            "Thank you. Only people with write access can propose a rule, so nothing was opened. "
            "One of them can take this up by adding the label `learning` again."
        )
        await labels.remove(context.api, job.number, job.label)
        return
    given = {name: text for name, text in answers.items() if text and text not in _BLANK}
    teaching = Teaching(
        text=given.get("Rule", ""),
        scope=given.get("Scope", "project"),
        heading=given.get("Heading"),
        space=given.get("Space"),
    )
    origin = Origin(teacher=job.sender, request=job.key, url=job.url, issue=job.number)
    reply = Reply(context, job.number, f"reply form {job.digest}", job.sender)
    await reply.after(partial(learn_and_tell, context, teaching, origin))
