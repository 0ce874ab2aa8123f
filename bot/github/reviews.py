"""Reviews with inline comments."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.github.client import Api


@dataclass(frozen=True)
class Inline:
    path: str
    first_line: int
    last_line: int
    body: str


async def post(api: Api, number: int, *, head: str, body: str, inline: Sequence[Inline]) -> None:
    comments = [
        {"path": each.path, "line": each.last_line, "side": "RIGHT", "body": each.body}
        | (
            {"start_line": each.first_line, "start_side": "RIGHT"}
            if each.first_line < each.last_line
            else {}
        )
        for each in inline
    ]
    # Rulekeeper never approves, and the check is what blocks.
    fields = {"commit_id": head, "event": "COMMENT", "body": body, "comments": comments}
    await api.post("pulls/{n}/reviews", fields, n=number)


async def delete_comment(api: Api, comment: int) -> None:
    await api.delete("pulls/comments/{id}", id=comment)
