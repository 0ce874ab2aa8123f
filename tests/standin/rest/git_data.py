"""Routes for blobs, trees, commits and refs."""

import base64

from ..credentials import grants
from ..refusals import Refused, Violation, not_found
from ..storage import TREE
from .routing import REPO, route

WRITE = "contents:write"
KINDS = {TREE: "tree", "160000": "commit"}


@route(
    f"POST {REPO}/git/blobs",
    WRITE,
    takes="ReposOwnerRepoGitBlobsPostBody",
    gives="ShortBlob",
    status=201,
)
def create_blob(request):
    content, encoding = request.body["content"], request.body.get("encoding", "utf-8")
    if encoding not in ("utf-8", "base64"):
        raise Violation(422, "encoding must be utf-8 or base64")
    data = base64.b64decode(content) if encoding == "base64" else content.encode()
    return {"sha": request.repo.storage.write("blob", data)}


@route(
    f"POST {REPO}/git/trees",
    WRITE,
    takes="ReposOwnerRepoGitTreesPostBody",
    gives="GitTree",
    status=201,
)
def create_tree(request):
    storage, base = request.repo.storage, request.body.get("base_tree")
    if base and storage.read(base)[0] not in ("tree", "commit"):
        raise Refused(422, "base_tree is not a valid tree oid")
    if not request.body["tree"]:
        raise Violation(422, "Invalid tree info")
    entries = storage.entries(base) if base else {}
    for item in request.body["tree"]:
        _check_item(item)
        path = item["path"]
        replaced = [each for each in entries if each == path or each.startswith(f"{path}/")]
        if item.get("sha", "") is None and not replaced:
            raise Refused(422, "GitRPC::BadObjectState")
        for each in replaced:
            del entries[each]
        entries |= _entries_for(storage, item)
    sha = storage.write_tree(entries)
    children = [
        {"path": name, "mode": mode.zfill(6), "type": KINDS.get(mode, "blob"), "sha": child}
        for mode, name, child in storage.children(sha)
    ]
    return {"sha": sha, "tree": children}


def _check_item(item):
    if {"", ".", "..", ".git"} & set(item.get("path", "").split("/")):
        raise Violation(422, "tree.path contains a malformed path component")
    if "mode" not in item:
        raise Violation(422, "Must supply a valid tree.mode")
    if ("sha" in item) == ("content" in item):
        raise Violation(422, "Must supply either tree.sha or tree.content, and not both.")


def _entries_for(storage, item):
    path, mode, sha = item["path"], item["mode"].lstrip("0"), item.get("sha")
    if "content" in item:
        return {path: (mode, storage.write("blob", item["content"].encode()))}
    if sha is None:
        return {}
    kind = KINDS.get(mode, "blob")
    if kind != "commit" and storage.read(sha)[0] != kind:
        raise Refused(422, f"tree.sha {sha} is not a valid {kind}")
    if kind == "tree":
        return {f"{path}/{name}": entry for name, entry in storage.entries(sha).items()}
    return {path: (mode, sha)}


@route(
    f"POST {REPO}/git/commits",
    WRITE,
    takes="ReposOwnerRepoGitCommitsPostBody",
    gives="GitCommit",
    status=201,
)
def create_commit(request):
    repo, body = request.repo, request.body
    parents = body.get("parents", [])
    if repo.storage.read(body["tree"])[0] != "tree":
        raise Refused(422, "Tree SHA does not exist")
    if not all(sha in repo.storage.commits for sha in parents):
        raise Refused(422, "Parent SHA does not exist or is not a commit object")
    signed = bool(request.token.installation) and body.keys() <= {"message", "tree", "parents"}
    author = body.get("author", {}).get("name", request.user)
    sha = repo.new_commit(author, body["tree"], parents, body["message"], verified=signed)
    return _commit_facts(repo, sha)


@route(f"GET {REPO}/git/commits/{{sha}}", "contents:read", gives="GitCommit")
def get_commit(request):
    if request.params["sha"] not in request.repo.storage.commits:
        raise not_found()
    return _commit_facts(request.repo, request.params["sha"])


def _commit_facts(repo, sha):
    commit = repo.commit(sha)
    reason = "valid" if commit.verified else "unsigned"
    return repo.commit_facts(sha) | {
        "sha": sha,
        "html_url": f"{repo.html_url}/commit/{sha}",
        "tree": {"sha": commit.tree},
        "parents": [{"sha": parent} for parent in commit.parents],
        "verification": {"verified": commit.verified, "reason": reason},
    }


@route(f"GET {REPO}/git/ref/{{+ref}}", "contents:read", gives="GitRef")
def get_ref(request):
    ref = f"refs/{request.params['ref']}"
    if ref not in request.repo.storage.refs:
        raise not_found()
    return _ref_facts(ref, request.repo.storage.refs[ref])


@route(
    f"POST {REPO}/git/refs",
    WRITE,
    takes="ReposOwnerRepoGitRefsPostBody",
    gives="GitRef",
    status=201,
)
def create_ref(request):
    ref = request.body["ref"]
    if not ref.startswith("refs/") or ref.count("/") < 2:
        raise Violation(422, "Reference name must start with 'refs/' and have two slashes.")
    if ref in request.repo.storage.refs:
        raise Refused(422, "Reference already exists")
    return _write_ref(request, ref, _target(request))


@route(
    f"PATCH {REPO}/git/refs/{{+ref}}",
    WRITE,
    takes="ReposOwnerRepoGitRefsRefPatchBody",
    gives="GitRef",
)
def update_ref(request):
    storage, ref, sha = request.repo.storage, _existing_ref(request), _target(request)
    if not request.body.get("force") and storage.refs[ref] not in storage.history(sha):
        raise Refused(422, "Update is not a fast forward")
    if reason := request.repo.unmet_check(ref.removeprefix("refs/heads/"), sha):
        raise Refused(422, reason)
    return _write_ref(request, ref, sha)


@route(f"DELETE {REPO}/git/refs/{{+ref}}", WRITE)
def delete_ref(request):
    _write_ref(request, _existing_ref(request), None)


def _existing_ref(request):
    ref = f"refs/{request.params['ref']}"
    if ref not in request.repo.storage.refs:
        raise Refused(422, "Reference does not exist")
    return ref


def _target(request):
    repo, token, sha = request.repo, request.token, request.body["sha"]
    if sha not in repo.storage.commits:
        raise Refused(422, "Object does not exist")
    if token.installation and not grants(token.permissions, "workflows", "write"):
        # A workflow may be carried over from another branch, but not written.
        known = [repo.storage.entries(tip) for tip in repo.storage.refs.values()]
        for path, entry in repo.storage.entries(sha).items():
            if path.startswith(".github/workflows/") and all(t.get(path) != entry for t in known):
                raise Refused(403, "Resource not accessible by integration")
    return sha


def _write_ref(request, ref, sha):
    if ref.startswith(("refs/pull/", "refs/heads/gh-readonly-queue/")):
        raise Violation(422, f"{ref} is read-only.")
    if ref.startswith("refs/heads/"):
        request.repo.move(request.user, ref.removeprefix("refs/heads/"), sha)
    else:
        request.repo.storage.set_ref(ref, sha)
    return _ref_facts(ref, sha)


def _ref_facts(ref, sha):
    return {"ref": ref, "object": {"type": "commit", "sha": sha}}
