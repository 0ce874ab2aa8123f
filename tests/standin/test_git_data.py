import pytest


@pytest.fixture
def commit(repo, api):
    def commit(parent, path="new.md", **more):
        entry = {"path": path, "mode": "100644", "type": "blob", "content": "new\r\n"}
        tree = api("POST", "git/trees", {"base_tree": repo.commit(parent).tree, "tree": [entry]})
        body = {"message": "Edit", "tree": tree.data["sha"], "parents": [repo.head(parent)]}
        return api("POST", "git/commits", body | more).data["sha"]

    return commit


def test_only_commits_without_an_author_are_verified(repo, commit):
    assert repo.commit(commit("main")).verified
    assert not repo.commit(commit("main", author={"name": "a", "email": "a@example.com"})).verified
    assert repo.read("new.md", commit("main")) == "new\r\n"


def test_only_a_file_that_exists_can_be_deleted(repo, api):
    def delete(path):
        entry = {"path": path, "mode": "100644", "sha": None}
        return api("POST", "git/trees", {"base_tree": repo.commit().tree, "tree": [entry]})

    assert [each["path"] for each in delete("docs/a.md").data["tree"]] == ["rules.md"]
    assert delete("absent.md").status == 422


def test_refs_refuse_duplicates_and_lost_updates(repo, api, commit):
    create = {"ref": "refs/heads/a/b", "sha": commit("main")}
    assert [api("POST", "git/refs", create).status for _ in range(2)] == [201, 422]
    assert api("POST", "git/refs", create | {"ref": "refs/heads/a"}).status == 422
    stale = commit("a/b", "other.md")
    repo.push("alice", "a/b", {"x": "x"})
    assert api("PATCH", "git/refs/heads/a/b", {"sha": stale, "force": False}).status == 422
    assert api("PATCH", "git/refs/heads/a/b", {"sha": stale, "force": True}).status == 200
    assert api("GET", "git/ref/heads/a/b").data["object"]["sha"] == stale
    assert [api("DELETE", "git/refs/heads/a/b").status for _ in range(2)] == [204, 422]


def test_the_app_cannot_write_everywhere(repo, api, commit):
    queued = repo.open_pull("alice", {"x": "x"}, branch="queued")
    queued.enqueue("alice")
    assert api("PATCH", "git/refs/heads/queued", {"sha": commit("queued")}).status == 422
    repo.open_pull("eve", {"y": "y"}, fork=True)
    assert api("POST", "/repos/eve/shop/git/blobs", {"content": "x"}).status == 404
    workflow = {"ref": "refs/heads/ci", "sha": commit("main", ".github/workflows/ci.yml")}
    assert api("POST", "git/refs", workflow).status == 403
    repo.require_check("Rulekeeper")
    assert api("PATCH", "git/refs/heads/main", {"sha": commit("main")}).status == 422
