import pytest

from checks.conflict.language import is_english, is_studied


@pytest.mark.parametrize(
    ("text", "english", "studied"),
    [
        ("Pin images.", True, True),
        ("Ask José to check the de-duplication in example.com and the café menu.", True, True),
        ("ALWAYS `pnpm install --frozen-lockfile` を使う。", False, True),
        ("main에 직접 푸시하지 않는다.", False, True),
        ("Jeder Merge wird auf Staging ausgerollt.", False, True),
        ("Los secretos se guardan en Vault.", False, True),
        ("Секреты хранятся в Vault.", False, False),
        ("Geheimen worden niet in het logboek gezet.", False, False),
        ("Không được đẩy trực tiếp lên main.", False, False),
    ],
)
def test_languages(text, english, studied):
    assert (is_english(text), is_studied(text)) == (english, studied)
