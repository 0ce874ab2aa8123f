import pytest

from tests.harness.reviewing import LOOSER_ORG, STRICTER_ORG, codes, propose, seen, verdict
from tests.harness.sample import (
    CONFIG,
    CONFLICTING,
    CONFLICTS_WITH_TEAM,
    FILES,
    MEMORY,
    ORG,
    PEOPLE,
    PROJECT,
    TEAM,
    TEAM_POLICY,
    plus,
)

CODEOWNERS = ".github/CODEOWNERS"
WITH_STEWARDS = PEOPLE | {"steward": "write", "deputy": "maintain"}


def test_a_pull_request_cannot_loosen_what_judges_it(server, repo):
    loosened = {
        CONFIG: "mode: observe\nowners: [writer]\nlevels: {conflict: 'off', protected: 'off'}\n",
        CODEOWNERS: "* @writer\n",
        ORG: None,
        TEAM: FILES[TEAM].replace(f"- {TEAM_POLICY}\n", ""),
    }
    pull = propose(server, repo, loosened | plus(PROJECT, CONFLICTING, CONFLICTS_WITH_TEAM))
    assert pull.check.conclusion == "failure"
    assert codes(pull.check) == ["conflict"] * 2 + ["protected"] * 3


def test_each_protected_file_waits_for_an_owner(server, repo):
    files = {
        f"{MEMORY}/phases/construction.md": "# Construction\n\n- Build in slices.\n",
        "aidlc/spaces/annex/memory/project.md": "# Annex\n\n- Be brief.\n",
        ".github/rulekeeper/sensors/size.yml": "files: src/\nforbid: TODO\n",
        CONFIG: "mode: enforce\n",
    }
    pull = propose(server, repo, files)
    assert {note["path"] for note in pull.check.annotations} == set(files)
    pull.approve("owner")
    assert verdict(server, pull) == "success"


def test_both_versions_of_org_judge_until_an_owner_approves(server, new_repo):
    repo = new_repo(people=WITH_STEWARDS)
    pull = repo.open_pull("writer", LOOSER_ORG | plus(PROJECT, CONFLICTING))
    pull.approve("deputy")
    server.settle()
    assert codes(pull.check) == ["conflict", "protected"]

    approval = pull.approve("owner")
    assert verdict(server, pull) == "success"
    assert "approved by owner" in seen(pull.check.summary)
    approval.dismiss("writer")
    assert verdict(server, pull) == "failure"

    pull.approve("owner")
    pull.request_changes("owner")
    assert verdict(server, pull) == "failure"


def test_approval_lasts_while_the_protected_diff_is_unchanged(server, repo):
    pull = repo.open_pull("writer", STRICTER_ORG)
    pull.approve("owner")
    pull.review("owner", "A remark withdraws nothing.")
    pull.push("writer", {"README.md": "# A shop\n"})
    assert verdict(server, pull) == "success"

    repo.push("owner", "main", {ORG: FILES[ORG].replace("every service", "all services")})
    pull.push("writer", plus(ORG, "Logging passwords", files={ORG: repo.read(ORG)}), force=True)
    assert verdict(server, pull) == "success"

    pull.push("writer", {ORG: pull.read(ORG).replace("80%", "8%")})
    assert verdict(server, pull) == "failure"


def test_approval_does_not_cover_what_another_base_concealed(server, repo):
    repo.push("writer", "lax", LOOSER_ORG)
    pull = repo.open_pull("writer", {"README.md": "# A shop\n"}, base="lax")
    pull.approve("owner")
    pull.retarget("writer", "main")
    assert verdict(server, pull) == "failure"


@pytest.mark.parametrize(
    ("files", "outsider", "owner"),
    [
        ({CONFIG: "owners: [Steward]\n", CODEOWNERS: "* @deputy\n"}, "deputy", "steward"),
        ({CONFIG: "owners: [acme/stewards]\n"}, "triager", "steward"),
        ({CODEOWNERS: f"* @owner\n/{ORG} @acme/stewards\n"}, "owner", "steward"),
        ({CONFIG: "owners: [departed, acme/dissolved]\n"}, "departed", "owner"),
    ],
    ids=["configuration", "team", "codeowners", "admins"],
)
def test_who_the_owners_are(server, github, new_repo, files, outsider, owner):
    github.team("acme/stewards", ["steward", "triager"])
    pull = new_repo(files, WITH_STEWARDS).open_pull("writer", STRICTER_ORG)
    pull.approve(outsider)
    assert verdict(server, pull) == "failure"
    pull.approve(owner)
    assert verdict(server, pull) == "success"


def test_each_space_has_its_own_owners(server, new_repo):
    annex = ORG.replace("default", "annex")
    files = {annex: FILES[ORG], CODEOWNERS: f"* @steward\n/{annex} @deputy\n"}
    pull = new_repo(files, WITH_STEWARDS).open_pull("writer", STRICTER_ORG | {annex: "# Org\n"})
    pull.approve("deputy")
    server.settle()
    assert [note["path"] for note in pull.check.annotations] == [ORG]


def test_only_a_sole_owner_needs_no_approval(server, repo):
    pull = propose(server, repo, STRICTER_ORG, "owner")
    assert pull.check.conclusion == "failure"
    repo.push("owner", "main", {CONFIG: "owners: [owner]\n"})
    assert verdict(server, pull) == "success"
    assert "written by owner, the sole owner" in seen(pull.check.summary)

    pull.push("owner", plus(PROJECT, CONFLICTING))
    server.settle()
    assert codes(pull.check) == ["conflict"]


def test_nobody_else_can_write_in_the_sole_owners_name(server, new_repo):
    pull = propose(server, new_repo({CONFIG: "owners: [owner]\n"}), STRICTER_ORG, "owner")
    pull.push("writer", {"README.md": "# A shop\n"})
    assert verdict(server, pull) == "success"
    pull.push("writer", LOOSER_ORG)
    assert verdict(server, pull) == "failure"


def test_admins_stand_in_for_a_team_that_the_app_may_not_see(server, github, new_repo):
    github.fail("GET", "/teams/unseen/", status=403, times=100)
    pull = new_repo({CONFIG: "owners: acme/unseen\n"}).open_pull("writer", STRICTER_ORG)
    assert verdict(server, pull) == "failure"
    pull.approve("owner")
    assert verdict(server, pull) == "success"
