import pytest

from webhooks.vocabulary import asks_for_org, command_text, is_promotion_label


@pytest.mark.parametrize(
    "body",
    [
        "/rulekeeper help",
        "  /Rulekeeper   help \r\n",
        "Thanks.\r\n/rulekeeper\r\nhelp",
        "> What now?\n/rulekeeper help",
        '<img src="shot.png">\n/rulekeeper help',
        "```\n/rulekeeper recheck\n```\n/rulekeeper help",
        "<!-- a note -->\n/rulekeeper help",
    ],
)
def test_a_command_opens_a_line(body):
    assert command_text(body) == "help"


@pytest.mark.parametrize(
    "body",
    [
        "Try /rulekeeper help",
        "/rulekeepers help",
        "`/rulekeeper help`",
        "    /rulekeeper help",
        "> /rulekeeper help",
        "> Quoted\u2028/rulekeeper help",
        "> Quoted\f/rulekeeper help",
        "~~~\n/rulekeeper help",
        "````\n```\n/rulekeeper help\n````",
        "```\n```sh\n/rulekeeper help\n```",
        "- ```\n  /rulekeeper help\n  ```",
        "<!--\n/rulekeeper help\n-->",
    ],
)
def test_talk_about_a_command_is_none(body):
    assert command_text(body) is None


@pytest.mark.parametrize(
    ("name", "is_ours", "is_org"),
    [
        ("PROMOTE-to-Team", True, False),
        ("promote_to  team", True, False),
        ("Promote to organization", True, True),
        ("promote to team lead", False, False),
        ("promote to organic", False, False),
    ],
)
def test_label_spellings(name, is_ours, is_org):
    assert (is_promotion_label(name), asks_for_org(name)) == (is_ours, is_org)
