"""Reviews, and comments on lines of a diff."""

import difflib
import re

from .clock import action
from .issues import Comment
from .refusals import Refused, Violation, limit, require_body

STATES = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}
SUGGESTION = re.compile(r"^(`{3,})suggestion[ \t]*\n(.*?)^\1`*[ \t]*$", re.MULTILINE | re.DOTALL)


def submit(pull, user, event, body, comments=(), commit_id=None):
    """Post a review. One bad comment refuses all of it."""
    with pull.github.lock:
        pull.github.clock.tick()
        limit("PullRequestReview", "body", body, 65_536)
        if event != "COMMENT" and user == pull.author:
            raise _unprocessable("Can not approve or request changes on your own pull request")
        if event != "APPROVE" and not body and not comments:
            raise _unprocessable("A body is required", Violation)
        if commit_id and commit_id not in pull.repo.storage.commits:
            raise _unprocessable("The commitOID is not part of the pull request")
        review = Review(pull, user, STATES[event], body, commit_id or pull.head)
        for each in comments:
            require_body("PullRequestReviewComment", each["body"])
            _require_in_diff(pull, review.commit_id, each)
        review.publish([ReviewComment(review, each["body"], each) for each in comments])
        return review


def _require_in_diff(pull, sha, place):
    if "line" not in place:
        raise _unprocessable("Send `line`: `position` is closing down", Violation)
    line, start = place["line"], place.get("start_line")
    if start is not None and start >= line:
        raise _unprocessable("The start line must precede the end line", Violation)
    side = place.get("side", "RIGHT")
    hunks = pull.repo.storage.hunks(pull.fork_point(sha), sha, place["path"])
    if not any(line in hunk[side] and (start or line) in hunk[side] for hunk in hunks):
        raise _unprocessable(
            "Line could not be resolved" if hunks else "Path could not be resolved"
        )


def _unprocessable(message, kind=Refused):
    # Unlike most routes, this one lists its errors as plain strings.
    return kind(422, "Unprocessable Entity", [message])


class Review:
    def __init__(self, pull, author, state, body, commit_id):
        self.pull, self.repo, self.github = pull, pull.repo, pull.github
        self.id, self.submitted_at = self.github.next_id(), self.github.clock.now
        self.author, self.state, self.body, self.commit_id = author, state, body, commit_id
        self.html_url = f"{pull.html_url}#pullrequestreview-{self.id}"
        self.comments = []

    def __repr__(self):
        return f"<{self.author} {self.state}: {self.body!r}>"

    def publish(self, comments):
        self.comments = comments
        self.pull.reviews.append(self)
        self.pull.review_comments += comments
        self._announce("submitted", self.author)
        for comment in comments:
            comment.announce("created", self.author)

    @action
    def dismiss(self, user):
        self.repo.require(user, "write")
        if self.state not in ("APPROVED", "CHANGES_REQUESTED"):
            raise _unprocessable(f"Can not dismiss a {self.state.lower()} pull request review")
        self.state = "DISMISSED"
        self._announce("dismissed", user)

    def _announce(self, what, user):
        # Webhooks spell the state in lower case, and REST in upper.
        review = self.facts() | {"state": self.state.lower(), "body": self.body or None}
        pull = self.pull.facts()
        self.repo.emit("pull_request_review", what, user, review=review, pull_request=pull)

    def facts(self):
        return self.repo.authorship(self.author) | {
            "id": self.id,
            "body": self.body,
            "state": self.state,
            "commit_id": self.commit_id,
            "html_url": self.html_url,
            "submitted_at": self.submitted_at,
        }


class ReviewComment(Comment):
    def __init__(self, review, body, place, parent=None):
        super().__init__(review.pull, review.author, body)
        self.pull, self.review, self.parent, self._place = review.pull, review, parent, place
        self.path, self.side = place["path"], place.get("side", "RIGHT")
        self.original_line, self.original_start_line = place["line"], place.get("start_line")
        self.commit_id = parent.commit_id if parent else review.commit_id

    @property
    def html_url(self):
        return f"{self.pull.html_url}#discussion_r{self.id}"

    @property
    def replies(self):
        return [each for each in self.pull.review_comments if each.parent is self]

    @property
    def line(self):
        """Where the comment is at the head, or None once its lines have changed."""
        if self.side == "LEFT" or self.commit_id == self.pull.head:
            return self.original_line
        first, last = self.original_start_line or self.original_line, self.original_line
        matcher = difflib.SequenceMatcher(
            None, self._lines(self.commit_id), self._lines(self.pull.head), autojunk=False
        )
        for old, new, size in matcher.get_matching_blocks():
            if old < first and last <= old + size:
                return last + new - old
        return None

    @property
    def start_line(self):
        line, start = self.line, self.original_start_line
        return line and start and line - (self.original_line - start)

    @action
    def reply(self, user, body):
        # GitHub wraps each reply in a review of its own.
        review = Review(self.pull, user, "COMMENTED", "", self.pull.head)
        review.publish([ReviewComment(review, body, self._place, self.parent or self)])
        return review.comments[0]

    @action
    def apply_suggestion(self, user):
        source, head = self.pull.source, self.pull.head
        source.require(user, "write")
        suggestion = SUGGESTION.search(self.body)
        if not suggestion or self.line is None or self.pull.state != "open":
            raise Refused(422, "There is no suggestion here, or it is outdated.")
        lines = self._lines(head)
        ending = "\r\n" if lines[self.line - 1].endswith("\r\n") else "\n"
        lines[(self.start_line or self.line) - 1 : self.line] = suggestion[2].replace("\n", ending)
        tree = source.storage.edit_tree(head, {self.path: "".join(lines)})
        sha = source.new_commit(user, tree, [head], f"Update {self.path}", verified=True)
        source.move(user, self.pull.branch, sha)
        return sha

    def _lines(self, sha):
        return re.findall(r"[^\n]*\n|[^\n]+", self.repo.read(self.path, sha) or "")

    def _remove(self):
        self.pull.review_comments.remove(self)

    def announce(self, what, user, **more):
        facts = {"comment": self.facts(), "pull_request": self.pull.facts()}
        self.repo.emit("pull_request_review_comment", what, user, **facts, **more)

    def facts(self):
        line = self.line
        own = {
            "url": f"{self.repo.api_url}/pulls/comments/{self.id}",
            "pull_request_url": f"{self.repo.api_url}/pulls/{self.pull.number}",
            "pull_request_review_id": self.review.id,
            "path": self.path,
            "side": self.side,
            "line": line,
            "start_line": self.start_line,
            "original_line": self.original_line,
            "original_start_line": self.original_start_line,
            "commit_id": self.pull.head if line else self.commit_id,
            "original_commit_id": self.commit_id,
            "subject_type": "line",
        }
        return super().facts() | own | ({"in_reply_to_id": self.parent.id} if self.parent else {})
