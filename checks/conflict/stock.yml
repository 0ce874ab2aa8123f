# The sentences of AI-DLC's stock org.md, in its several releases, each known by its
# `stock.fingerprint`. Many are too terse to be read alone, so the judge reads what they mean,
# in our words, and quotes the original. One with no meaning here asks nothing of a rule.
- role: requires
  sentences: ["2216212078df"]
  means:
    - The branching model is trunk-based development.
- role: requires
  sentences: ["96e8b75a8f86"]
  means:
    - Every change is made on a short-lived feature branch and then merged into main.
    - A feature branch is merged within about two days.
- role: requires
  sentences: ["9b82d59da7f6"]
  means:
    - Long-lived branches are not kept.
- role: requires
  sentences: ["db9fdd695049"]
  means:
    - Bolt worktrees branch from main and merge back into main.
- role: requires
  sentences: ["453cec1272e7"]
  means:
    - There are no long-lived release or environment branches; releases are controlled by tags or
      deployment configuration.
- role: requires
  sentences: ["97d0a7eb6c90"]
  means:
    - A Bolt's branch reaches main by squash merge.
- role: describes
  sentences: ["091beff5de1c"]
  means:
    - A Bolt lands on main as a single commit that bears the Bolt's slug.
- role: describes
  sentences: ["4b5da621e714", "dd8c8414e794", "017201c1419b", "fde3891b3c63", "b845957009e1",
    "d4b2cac9371b", "2a3484da90c1", "9787d86b50a3", "dd105d8848ce", "af32103e06f9",
    "4a79453296a9", "1441b8367e8f", "44202bd6c50b", "afef5cbd5390", "c33d5f559d69",
    "8ff9d581f74d", "c827102619c6", "3758feee45dc", "f9dbc886925d", "5721ba88c4b5",
    "2f87c3bd3edc"]
  means: []
- role: describes
  sentences: ["e252dd5aad5f", "28ba30de4e32"]
  means:
    - If the scope turns the walking skeleton on, the skeleton is built first.
- role: describes
  sentences: ["a7c76a61a067"]
  means:
    - Greenfield work starts with a walking skeleton.
- role: requires
  sentences: ["8a11f679ce05", "78105e264e0d"]
  means:
    - If a walking skeleton is built, a person approves it before the other Bolts start.
- role: describes
  sentences: ["d343e8b4c3cd", "072053fe1a1a", "c70bfe52b15d", "3aa1e1c2ffa1", "25c5aa0dc983",
    "00c92530ab18", "f274ad4e901d", "e10662546877", "ba4bb9bf91e6", "320cad5633cc",
    "f23ce530b924", "bb4b59e43f96", "d3b89914ddd2", "1ca0e1f2a2b8", "7605cdac690c",
    "a9092034eb85", "238570030a18", "d5b45aa8eaf1"]
  means: []
- role: requires
  sentences: ["491d36a677af", "b2442485c3a5"]
  means:
    - Line coverage has a floor of 80%.
    - CI runs the tests before a change is merged.
- role: requires
  sentences: ["392144f6e970", "036c1d659ae0"]
  means:
    - A bug fix or security patch comes with a regression test.
    - The existing tests must keep passing.
- role: describes
  sentences: ["7071f5f2af53"]
  means:
    - In express scope, each requirement has a unit test.
- role: requires
  sentences: ["d0a1cbc337c6"]
  means:
    - Coverage floors and quality targets are never lowered to get a step to pass.
- role: requires
  sentences: ["295f4c6ce34d"]
  means:
    - Every merge is deployed to a staging environment.
- role: requires
  sentences: ["6004d4293330"]
  means:
    - A production deploy needs its own manual approval, unless the team has chosen continuous
      deployment.
- role: requires
  sentences: ["53815f633e07"]
  means:
    - CI runs the linter before a change is merged, and a lint failure blocks the merge.
