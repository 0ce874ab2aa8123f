import pytest
from hypothesis import given
from hypothesis import strategies as st

from checks.conflict.sentences import pieces, plain, sentences, size

TEXTS = st.text("ab A.。!`()*;,、あ한 ", max_size=300)


@pytest.mark.parametrize(
    "expected",
    [
        ["Use uv.", "Commit the lockfile."],
        ["Pick a formatter, e.g. Black.", "Run it in CI."],
        ["Keep 99.5% of v1.2 in `a. B`.", "Then stop!"],
        ["Ask first (see Q3. It is short).", "pnpm is the package manager."],
        ["**Never skip it.**", "No exceptions"],
        ["直接コミットしない。", "PR を作る。"],
        ["브랜치를 만든다.", "리뷰를 받는다."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(expected):
    assert sentences(" ".join(expected)) == expected


@given(TEXTS)
def test_sentences_are_verbatim_and_lose_nothing(text):
    found = sentences(text)
    assert all(sentence in text for sentence in found)
    assert "".join(found).replace(" ", "") == text.replace(" ", "")


@given(TEXTS, st.integers(3, 60))
def test_pieces_fit_and_lose_nothing(text, limit):
    found = pieces(text, limit)
    assert all(size(piece) <= limit for piece in found)
    assert "".join(found).replace(" ", "") == text.replace(" ", "")


def test_pieces_part_at_clauses_before_words():
    assert pieces("one two; three four five", 17) == ["one two;", "three four five"]


def test_plain_text_keeps_meaningful_asterisks_and_drops_markup():
    text = "**Never** *ever* run `SELECT *` on [８０％](https://example.com) of ta\u200bbles"
    assert plain(text) == "Never ever run SELECT * on 80% of tables"
