"""Routes for pull requests and their reviews."""

from ..refusals import Violation, invalid
from ..reviews import submit
from .issues import update
from .routing import REPO, route

READ, WRITE = "pull_requests:read", "pull_requests:write"
PULL = f"{REPO}/pulls/{{number}}"


def _pull(request):
    return request.find(request.repo.pulls, "number")


@route(f"GET {REPO}/pulls", READ, gives="PullRequestSimple")
def list_pulls(request):
    query = request.query
    head = query.get("head", "")
    pulls = [
        pull
        for pull in request.repo.pulls
        if query.get("state", "open") in ("all", pull.state)
        and query.get("base", pull.base) == pull.base
        # GitHub ignores a head that does not name its owner.
        and (":" not in head or head == f"{pull.source.owner}:{pull.branch}")
    ]
    by_update = query.get("sort") == "updated"
    if by_update:
        pulls.sort(key=lambda pull: pull.updated_at)
    if query.get("direction", "asc" if by_update else "desc") == "desc":
        pulls.reverse()
    return [pull.facts() for pull in request.page(pulls)]


@route(f"GET {PULL}", READ, gives="PullRequest")
def get_pull(request):
    pull = _pull(request)
    mergeable = pull.poll_mergeable()
    ready = "blocked" if pull.repo.unmet_check(pull.base, pull.head) else "clean"
    state = {None: "unknown", False: "dirty", True: ready}[mergeable]
    return pull.facts() | {"mergeable": mergeable, "mergeable_state": state}


@route(
    f"POST {REPO}/pulls",
    WRITE,
    takes="ReposOwnerRepoPullsPostBody",
    gives="PullRequest",
    status=201,
)
def create_pull(request):
    repo, body = request.repo, request.body
    owner, _, branch = body["head"].rpartition(":")
    source = request.github.repositories.get(f"{owner or repo.owner}/{repo.name}".lower())
    text = body.get("title", ""), body.get("body", "")
    draft = body.get("draft", False)
    return repo.propose(request.user, source, branch, body["base"], *text, draft).facts()


@route(f"PATCH {PULL}", WRITE, takes="ReposOwnerRepoPullsPullNumberPatchBody", gives="PullRequest")
def update_pull(request):
    pull = _pull(request)
    update(request, pull, also=["base"])
    if "base" in request.body:
        pull.retarget(request.user, request.body["base"])
    return pull.facts()


@route(f"GET {REPO}/commits/{{+ref}}/pulls", READ, gives="PullRequestSimple")
def list_pulls_for_commit(request):
    repo = request.repo
    sha = repo.head(request.params["ref"])
    landed = sha in repo.storage.history(repo.head())
    pulls = [
        pull
        for pull in repo.pulls
        # Open pull requests from forks are reported to be missing from this list.
        if pull.merged or (pull.state == "open" and pull.source is repo and not landed)
        if sha == pull.merge_commit_sha or any(commit.sha == sha for commit in pull.commits)
    ]
    return [pull.facts() for pull in request.page(pulls)]


@route(f"GET {PULL}/reviews", READ, gives="PullRequestReview")
def list_reviews(request):
    return [review.facts() for review in request.page(_pull(request).reviews)]


@route(
    f"POST {PULL}/reviews",
    WRITE,
    takes="ReposOwnerRepoPullsPullNumberReviewsPostBody",
    gives="PullRequestReview",
)
def create_review(request):
    body = request.body
    if "event" not in body:
        raise Violation(422, "Without an event, the review would be a draft that nobody sees")
    content = body.get("body", ""), body.get("comments", [])
    pull = _pull(request)
    return submit(pull, request.user, body["event"], *content, body.get("commit_id")).facts()


@route(f"DELETE {REPO}/pulls/comments/{{id}}", WRITE)
def delete_review_comment(request):
    comments = (each for pull in request.repo.pulls for each in pull.review_comments)
    request.find(comments, "id").delete(request.user)


@route(f"GET {PULL}/comments", READ, gives="PullRequestReviewComment")
def list_review_comments(request):
    return [comment.facts() for comment in request.page(_pull(request).review_comments)]


@route(
    f"POST {PULL}/comments/{{id}}/replies",
    WRITE,
    takes="ReposOwnerRepoPullsPullNumberCommentsCommentIdRepliesPostBody",
    gives="PullRequestReviewComment",
    status=201,
)
def create_reply(request):
    comment = request.find(_pull(request).review_comments, "id")
    if comment.parent:
        message = "Replies to replies are not supported"
        raise invalid("PullRequestReviewComment", message, kind=Violation)
    return comment.reply(request.user, request.body["body"]).facts()
