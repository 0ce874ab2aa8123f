"""Keep proposals mergeable. They all append at one spot, so each merge makes the rest conflict."""

import asyncio

from bot.flows.proposals import BRANCH_PREFIX
from bot.flows.workspace import Context, files_of
from bot.git.merge import Merge
from bot.github import commits
from bot.github.commits import BranchLocked, Commit, File
from bot.github.pulls import Pull


async def refresh(context: Context, pull: Pull, merged: Merge) -> bool:
    """Merge the base into a conflicting proposal. True if its head moved."""
    if not merged.conflicts or pull.is_fork or not pull.head.ref.startswith(BRANCH_PREFIX):
        return False
    if merged.unresolved:
        raise BranchLocked(
            f"the base changed the same lines of {', '.join(merged.unresolved[:3])}, "
            "and a person must choose between them"
        )
    commit = Commit(
        message="Merge the base, keeping both sides' rules",
        parents=[merged.head_sha, merged.base_sha],
        base_tree=merged.base.id,
        files=await asyncio.to_thread(_files, context, merged),
    )
    await commits.onto_pull(context.api, pull, commit)
    return True


def _files(context: Context, merged: Merge) -> dict[str, File]:
    """All in which the result differs from the base, so that nothing a person added is lost."""
    files = {}
    for path, (old, new) in context.mirror.differences(merged.base.id, merged.merged.id).items():
        in_head = merged.head.entry(path)
        if new is None:
            files[path] = File(old.mode if old else "100644")
        elif in_head and in_head.id == new.id:
            files[path] = File(new.mode, existing=new.id)
        else:
            files[path] = File(new.mode, merged.merged.read(path))
    return files | files_of(merged.resolution, merged.head)
