"""Keep one inline comment for each sensor finding, and each suggestion, that lies in the diff."""

import asyncio
import logging
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from http import HTTPStatus

from bot.flows.judgement import Judgement
from bot.flows.workspace import Context
from bot.git.merge import Merge
from bot.git.patch import GitPatch
from bot.github import comments, reviews
from bot.github.client import Refused
from bot.github.comments import Comment
from bot.github.reviews import Inline
from bot.messages.markdown import render
from checks.finding import Code, Finding
from webhooks.vocabulary import MARKER_PREFIX

MAX_INLINE_COMMENTS = 50
"""For one pull request at a time. The check annotates the rest."""

_DIFF_CONTEXT = 3
_OURS = re.compile(re.escape(MARKER_PREFIX) + r"finding ([0-9a-f]{64}) -->")

log = logging.getLogger(__name__)


async def keep_inline_review(
    context: Context, judgement: Judgement, merged: Merge, threads: Sequence[Comment]
) -> None:
    wanted = {
        finding.fingerprint: finding
        for finding in judgement.report.findings
        if finding.suggestion is not None or finding.code not in list(Code)
    }
    posted = {
        match[1]: comment
        for comment in threads
        if comment.author == context.bot.login and (match := _OURS.match(comment.body))
    }
    answered = {comment.in_reply_to_id for comment in threads}
    for fingerprint, comment in posted.items():
        if fingerprint not in wanted and comment.id not in answered:
            await reviews.delete_comment(context.api, comment.id)
    room = MAX_INLINE_COMMENTS - len(posted.keys() & wanted.keys())
    new = [finding for fingerprint, finding in wanted.items() if fingerprint not in posted]
    inline = await asyncio.to_thread(_placed, judgement, merged, new, room) if new else []
    if not inline:
        return
    body = render("review", shown=len(inline), elsewhere=len(new) - len(inline))
    body = f"{comments.marker('review')}\n{body}"
    pull = judgement.pull
    try:
        await reviews.post(context.api, pull.number, head=pull.head.sha, body=body, inline=inline)
    except Refused as refusal:
        # GitHub cuts very large diffs short. The verdict must not hang on a comment.
        if refusal.status != HTTPStatus.UNPROCESSABLE_ENTITY:
            raise
        log.warning("The review of #%s was refused. %s", pull.number, refusal)


def _placed(
    judgement: Judgement, merged: Merge, findings: Sequence[Finding], room: int
) -> list[Inline]:
    """One comment outside GitHub's diff would fail the whole review."""
    patch = GitPatch(merged.ancestor, merged.head)
    changed = {finding.path for finding in findings}.intersection(patch.paths)
    deleted = [path for path in patch.paths if merged.head.entry(path) is None]
    origins: Mapping[str, str] = patch.origins([*changed, *deleted])

    @cache
    def in_diff(path: str) -> Collection[int]:
        if path not in changed or path in deleted:
            return ()
        if path in origins:
            return patch.added_lines(origins[path], path, _DIFF_CONTEXT)
        return range(1, len(merged.head.read(path).splitlines()) + 1)

    placed: list[Inline] = []
    for finding in findings:
        last = finding.rule.end_line if finding.rule else finding.line
        span = [merged.line_in(merged.head, finding.path, n) for n in range(finding.line, last + 1)]
        lines = [line for line in span if line and line in in_diff(finding.path)]
        if len(placed) < room and len(lines) == len(span):
            text = render("inline", finding=finding, links=judgement.links)
            marker = comments.marker(f"finding {finding.fingerprint}")
            placed.append(
                Inline(finding.path, lines[0], lines[-1], marker + "\n" + text + _offer(finding))
            )
    return placed


def _offer(finding: Finding) -> str:
    """Verbatim, since it is committed as it stands. An empty block would delete the line."""
    text = finding.suggestion
    if text is None or len(text) > 10_000:
        return ""
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"\n\n{fence}suggestion\n{text + chr(10) if text else ''}{fence}"
