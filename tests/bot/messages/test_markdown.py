import re
from html import unescape

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markupsafe import Markup

from bot.messages.markdown import plain_line, render
from checks.finding import Code, Finding, Level
from tests.harness.reviewing import seen
from tests.standin.prose import MARKDOWN, live_text

PIECES = [
    *"`*_~|\\[]()<>#&!\n :.$",
    *("``", "```", "\r", "\n\n", "- ", "word", "設定は", "。", "@triager", "#1", "GH-1", "Fixes "),
    *("<!-- rulekeeper:rule-diff -->", "<img src=x>", "&#64;", "www.example.com", "https://a.b/1"),
]
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1).map("".join).filter(str.strip)


def as_value(text):
    return render("skipped", sender="writer", rules=[{"text": text}], is_closed=False)


def as_prose(text):
    return render("notice", to="writer", text=text)


@pytest.mark.parametrize("message", [as_value, as_prose])
@given(text=TEXTS)
def test_text_adds_no_markup_mention_or_link(message, text):
    markdown = message(text)
    assert set(re.findall(r"<([^/>]+)>", MARKDOWN.render(markdown))) <= {"p", "ul", "li", "code"}
    live = live_text(markdown).replace("@writer", "", 1)
    assert not re.search(r"@|#\d|gh-\d|www\.|://|\$", live, re.IGNORECASE)


@given(TEXTS)
@example("本番環境では**必ず**「`--dry-run`」を使う。")
def test_a_value_reads_as_it_was_written(text):
    [code] = re.findall("<code>(.*)</code>", MARKDOWN.render(as_value(text)))
    assert unescape(code).replace("\u2060", "") == " ".join(text.split())


def test_no_fence_is_longer_than_github_accepts():
    assert max(map(len, re.findall("`+", as_value("`" * 200 + " @triager")))) <= 80


@pytest.mark.parametrize("reference", ["#1", "acme/shop#1", "GH-1", "https://a.b/c/d/issues/1"])
def test_closing_words_stay_harmless_when_copied_into_a_commit(reference):
    assert "Fixes" not in as_value(f"Fixes {reference}")
    assert "Fixes" not in plain_line(f"Fixes {reference}", 72)


def test_a_long_text_is_cut_and_says_so():
    assert seen(as_value("x" * 5000)).endswith("x… (800 more characters)")


def test_a_receipt_counts_towards_the_size_of_its_reply():
    finding = Finding(
        code=Code.FORMAT, level=Level.FAILURE, path="p" * 610, line=1, message="", about=()
    )
    receipt = Markup(f"<!-- {'f' * 8000} -->")
    reply = render("allowed", receipt=receipt, sender="owner", findings=[finding] * 100)
    assert reply.startswith(receipt)
    assert len(reply.encode()) <= 65_536
