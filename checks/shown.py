"""Users' text, made fit to repeat to a person."""

from checks.credentials import redact
from checks.invisible import as_read, reveal


def shown(text: str) -> str:
    """With credentials masked and invisible characters named."""
    return reveal(masked(text))


def masked(text: str) -> str:
    plain = as_read(text)
    redacted = redact(plain)
    # Invisible characters could split a credential, so a text that holds one loses them.
    return redacted if redacted != plain else text
