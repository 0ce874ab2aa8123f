"""GitHub's "Re-run" names only a commit. Find what was judged there, and judge it again."""

from bot.flows.workspace import Context
from bot.github import check_runs, pulls
from webhooks.jobs import BranchMoved, EvaluateGroup, Rerun


async def rerun(context: Context, job: Rerun) -> None:
    repository, sha = context.repository, job.head_sha
    for pull in await pulls.find(context.api):
        if pull.head.sha == sha:
            await context.evaluate_later(pull.number)
    for run in await check_runs.latest(context.api, sha, app_id=context.bot.app_id):
        match (run.external_id or "").split(":"):
            case ["group", base, branch]:
                await context.enqueue(
                    EvaluateGroup(repository=repository, head_sha=sha, base_sha=base, branch=branch)
                )
            case ["push", before, branch]:
                await context.enqueue(
                    BranchMoved(repository=repository, head_sha=sha, before=before, branch=branch)
                )
