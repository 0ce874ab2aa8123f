"""The words on GitHub that are addressed to Rulekeeper."""

import re

LEARNING_LABEL = "learning"
PROMOTE_LABEL = "promote to team"
ESCALATED_LABEL = "escalated"
QUEUE_PREFIX = "gh-readonly-queue/"
MARKER_PREFIX = "<!-- rulekeeper:"
PULL_CHECK_PREFIX = "pull:"

_COMMAND = re.compile(r" {0,3}/rulekeeper(?!\S)", re.IGNORECASE)
_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})")


def label_name(name: str) -> str:
    """A label's name, whatever its case and however its words are joined."""
    return " ".join(re.split(r"[\s_-]+", name.casefold())).strip()


def is_promotion_label(name: str) -> bool:
    return label_name(name) == PROMOTE_LABEL or asks_for_org(name)


def asks_for_org(name: str) -> bool:
    return bool(re.fullmatch("promote to org(ani[sz]ation)?", label_name(name)))


def command_text(body: str) -> str | None:
    """What follows the first `/rulekeeper` that opens a line. Quoted and fenced ones are talk."""
    lines = body.splitlines()
    fence = ""
    for index, line in enumerate(lines):
        if match := _FENCE.match(line):
            fence = "" if fence and match[1].startswith(fence) else fence or match[1]
        elif not fence and (match := _COMMAND.match(line)):
            return "\n".join([line[match.end() :], *lines[index + 1 :]]).strip()
    return None
