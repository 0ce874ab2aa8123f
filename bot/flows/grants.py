"""What owners have allowed in comments.

A grant is an owner's `allow` comment together with our reply, which holds the whole fingerprint of
each finding as it stood. Anyone with write access can edit either, so an edited one is void.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from urllib.parse import quote, unquote

from bot.flows.owners import Owners, space_of
from bot.flows.workspace import Context
from bot.github import comments
from bot.github.comments import Comment
from bot.github.discussion import Discussion
from checks.finding import ID_LENGTH, Finding
from checks.rulings import Ruling
from checks.shown import shown
from webhooks.vocabulary import command_text

_IDS = re.compile(rf"(?:`?[0-9a-f]{{{ID_LENGTH}}}`?(?:[\s,:]+|$))*", re.IGNORECASE)
_RECEIPT = re.compile(
    re.escape(comments.marker("reply PLACE")).replace("PLACE", r"\w+ (\d+)")
    + r"\r?\n"
    + re.escape(comments.marker("allowed FINDINGS")).replace("FINDINGS", r"([^>]+)")
)


@dataclass(frozen=True)
class Grant:
    fingerprint: str
    code: str
    by: str
    reason: str
    day: date

    def backs(self, ruling: Ruling) -> bool:
        """The code counts, because it decides whether the ruling can be used again."""
        claim = (ruling.finding, ruling.code, ruling.by, ruling.reason)
        return claim == (self.fingerprint, self.code, self.by, shown(self.reason))


def ids_and_reason(arguments: str) -> tuple[list[str], str]:
    ids = _IDS.match(arguments)
    assert ids is not None  # the pattern also matches nothing
    return re.findall(r"\w+", ids[0].casefold()), " ".join(arguments[ids.end() :].split())


def receipt(findings: Iterable[Finding]) -> str:
    """The line with which our reply to an `allow` starts."""
    # A space is named by a folder, which the author chose.
    entries = (
        f"{finding.fingerprint}:{finding.code}:{quote(space_of(finding), errors='replace')}"
        for finding in findings
    )
    return comments.marker(f"allowed {' '.join(entries)}")


async def grants_on(
    context: Context, number: int, owners: Owners, discussion: Discussion | None = None
) -> list[Grant]:
    discussion = discussion or Discussion(context.api, number)
    grants = []
    for place in (await discussion.conversation(), await discussion.threads()):
        intact = {comment.id: comment for comment in place if not comment.is_edited}
        for reply in intact.values():
            match = _RECEIPT.match(reply.body) if reply.author == context.bot.login else None
            if match and (request := intact.get(int(match[1]))):
                grants += await _granted(request, match[2].split(), owners)
    return grants


async def _granted(request: Comment, entries: Sequence[str], owners: Owners) -> list[Grant]:
    arguments = "".join((command_text(request.body) or "").split(maxsplit=1)[1:])
    _, reason = ids_and_reason(arguments)
    return [
        Grant(fingerprint, code, request.author, reason, request.created_at.date())
        for fingerprint, code, space in (entry.split(":") for entry in entries)
        if reason and await owners.include(request.author, unquote(space))
    ]
