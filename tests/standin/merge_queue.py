"""The merge queue: each pull request is merged onto those ahead of it, and checked there."""

from .clock import action
from .refusals import MergeRefused

QUEUE_BOT = "github-merge-queue[bot]"


class Group:
    def __init__(self, pull, base_sha):
        self.pull, self.repo, self.github = pull, pull.repo, pull.github
        self.base_sha = base_sha
        self.branch = f"gh-readonly-queue/{pull.base}/pr-{pull.number}-{base_sha}"
        tree, parents = pull.merged_tree(base_sha), [base_sha, pull.head]
        self.head_sha = self.repo.new_commit(
            pull.author, tree, parents, pull.merge_message(), verified=True
        )

    @property
    def check(self):
        return self.repo.check(self.head_sha)

    @action
    def merge(self):
        """Land this group, and with it the groups ahead."""
        if self.pull.group is not self:
            raise MergeRefused("The merge group was destroyed.")
        line = self.repo.queue.line(self.pull.base)
        landing = [pull.group for pull in line[: line.index(self.pull) + 1]]
        for group in landing:
            if reason := self.repo.unmet_check(self.pull.base, group.head_sha):
                raise MergeRefused(reason)
        for group in landing:
            group.pull.base_sha, group.pull.merge_commit_sha = group.base_sha, group.head_sha
        self.repo.move(QUEUE_BOT, self.pull.base, self.head_sha)
        return self.head_sha

    def publish(self, user):
        self.repo.move(QUEUE_BOT, self.branch, self.head_sha)
        self._announce("checks_requested", user)

    def destroy(self, user, reason):
        self.pull.group = None
        self._announce("destroyed", user, reason=reason)
        self.repo.move(QUEUE_BOT, self.branch, None)

    def _announce(self, what, user, **more):
        facts = {
            "head_sha": self.head_sha,
            "head_ref": f"refs/heads/{self.branch}",
            "base_sha": self.base_sha,
            "base_ref": f"refs/heads/{self.pull.base}",
            "head_commit": self.repo.commit_facts(self.head_sha),
        }
        self.repo.emit("merge_group", what, user, merge_group=facts, **more)


class MergeQueue:
    def __init__(self, repo):
        self.repo, self._pulls = repo, []

    def line(self, base):
        return [pull for pull in self._pulls if pull.base == base]

    def add(self, user, pull):
        ahead = self.line(pull.base)
        pull.group = Group(pull, ahead[-1].group.head_sha if ahead else self.repo.tip(pull.base))
        self._pulls.append(pull)
        pull.record("added_to_merge_queue", user)
        pull.announce("enqueued", user)
        pull.group.publish(user)
        return pull.group

    def remove(self, user, pull, *, merged=False):
        if pull in self._pulls:
            pull.group.destroy(user, "merged" if merged else "dequeued")
            self._drop(user, pull, "MERGE" if merged else "MANUAL")
            if not merged:
                self.rebuild(user, pull.base)

    def rebuild(self, user, base):
        """Replace each group whose footing has changed."""
        onto = self.repo.tip(base)
        for pull in self.line(base) if onto else []:
            if pull.group.base_sha != onto:
                pull.group.destroy(user, "invalidated")
                try:
                    pull.group = Group(pull, onto)
                except MergeRefused:
                    self._drop(QUEUE_BOT, pull, "MERGE_CONFLICT")
                    continue
                pull.group.publish(user)
            onto = pull.group.head_sha

    def _drop(self, user, pull, reason):
        self._pulls.remove(pull)
        pull.record("removed_from_merge_queue", user)
        pull.announce("dequeued", user, reason=reason)
