import pytest

from bot.cli.formats import FORMATS
from tests.checks.gating import found, gate
from tests.harness.sample import CONFLICTING, FILES, PROJECT, plus

# Put together here, so that no scanner takes this file for a leak.
BODY = "q7Rw2LmZ" + "9xKv4TnB" * 4
TOKEN = "ghp" + "_" + BODY[:36]


@pytest.mark.parametrize(
    "text",
    [
        TOKEN,
        "github" + "_pat_" + BODY,
        "AK" + "IA" + BODY[:16].upper(),
        "xox" + "b-1234-" + BODY,
        "sk" + "_live_" + BODY,
        "sk" + "-ant-" + BODY,
        "-----BEGIN " + "PRIVATE KEY-----\n  " + BODY,
        "postgres://shop:" + BODY[:10] + "@db/shop",
        "DB_PASS" + "WORD=" + BODY[:10],
        "the API key is `" + BODY + "`",
        "tok" + "en: " + "0a1b2c3d-" + "4e5f-" * 3 + "0a1b2c3d4e5f",
        TOKEN[:9] + "\u200b" + TOKEN[9:],
    ],
    ids=range(12),
)
def test_a_credential_blocks(text):
    blocking = gate(plus(PROJECT, f"Use {text}")).blocking
    assert [(finding.code, finding.line) for finding in blocking] == [("secret", 15)]


@pytest.mark.parametrize(
    "text",
    [
        "The token is SHA256-hashed before storage.",
        "Each password is argon2id hashed.",
        "The secret is AES-256-GCM encrypted, and the token is base64url text.",
        "Token: RS256-signed, valid for an hour.",
        "Read the secret: projects/shop/secrets/DB1",
        "Set token=$DEPLOY_TOKEN_2 or api_key: SHOP_KEY_V2.",
        "Clone from https://x-access-token:GITHUB_TOKEN@github.com/acme/shop.",
        "Develop against amqp://guest:guest@localhost.",
        "Write postgres://user:<password>@host in documents.",
        "Samples use AK" + "IAIOSFODNN7EXAMPLE and xox" + "b-your-token-here.",
        f"Pin actions to a commit, such as {'0a1b2c3d' * 5}.",
    ],
)
def test_talk_of_credentials_passes(text):
    assert found(plus(PROJECT, text)) == []


@pytest.mark.parametrize(
    "shape",
    [
        f"- {CONFLICTING} Use {{}}.",
        "<!-- {} -->",
        "- Use\u200b {}.",
        "```\n{}\n```",
        "## Testing Posture\n- **Methodology**: {}",
    ],
)
@pytest.mark.parametrize("credential", [TOKEN, "AK" + "IA" + BODY[:16].upper()], ids=["a", "b"])
def test_no_format_echoes_it(shape, credential):
    report = gate({PROJECT: f"{FILES[PROJECT]}\n{shape.format(credential)}\n"})
    assert "secret" in [finding.code for finding in report.blocking]
    for render in FORMATS.values():
        assert BODY[:12].casefold() not in render(report).casefold()


def test_an_old_credential_does_not_block_another_rule():
    base = plus(PROJECT, TOKEN)
    assert found(plus(PROJECT, "Tag.", files=base), base) == []
