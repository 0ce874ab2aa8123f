"""The steps and views that tests of the gate share."""

import re
from html import unescape

from tests.harness.sample import FILES, ORG, POLICY, PROJECT, plus
from tests.standin.prose import MARKDOWN

RULINGS = ".github/rulekeeper/rulings"
LOOSER_ORG = {ORG: FILES[ORG].replace(POLICY, "Anyone may push anywhere.")}
STRICTER_ORG = plus(ORG, "Logging passwords")


def propose(server, repo, files, user="writer", **options):
    pull = repo.open_pull(user, files, **options)
    server.settle()
    return pull


def propose_rules(server, repo, *rules, **options):
    return propose(server, repo, plus(PROJECT, *rules), **options)


def verdict(server, subject):
    """The conclusion on a pull request or merge group, once the server has caught up."""
    server.settle()
    return subject.check.conclusion


def findings(check):
    """Each annotation's code and id."""
    return [tuple(note["title"].split()) for note in check.annotations]


def codes(check):
    return sorted(code for code, _ in findings(check))


def allow(server, pull, user="owner", reason="Both can hold."):
    """Allow all that the summary says blocks, as a person would: by copying the ids."""
    ids = re.findall(r"\*\*Blocks\*\* `\S+` `(\w+)`", pull.check.summary)
    assert ids, pull.check.summary
    comment = pull.comment(user, f"/rulekeeper allow {' '.join(ids)} {reason}")
    server.settle()
    return comment


def rulings(repo, ref="main"):
    return [path for path in repo.files(ref) if path.startswith(RULINGS)]


def rule_diffs(pull):
    ours = (comment for comment in pull.comments if comment.author == pull.github.app.login)
    return [comment for comment in ours if "### Rule diff" in comment.body]


def seen(markdown):
    """The words on the rendered page."""
    html = re.sub(r"<!--.*?-->|<[^>]+>", "", MARKDOWN.render(markdown), flags=re.DOTALL)
    return " ".join(unescape(html).split())


def diff_seen(pull):
    [comment] = rule_diffs(pull)
    return seen(comment.body)


def last_reply(pull):
    return seen(pull.comments[-1].body)


def linked_line(repo, url):
    sha, path, line = re.search(r"/blob/(\w+)/(\S+)\?plain=1#L(\d+)", url).groups()
    return repo.read(path, sha).splitlines()[int(line) - 1]


def annotated_lines(pull, note):
    return pull.read(note["path"]).splitlines()[note["start_line"] - 1 : note["end_line"]]
