"""Users' text, made fit to repeat to a person."""

from checks.credentials import redact
from checks.invisible import as_read, reveal


def shown(text: str) -> str:
    """With credentials masked and invisible characters named."""
    plain = as_read(text)
    masked = redact(plain)
    # Invisible characters could split a credential, so a text that holds one loses them.
    return masked if masked != plain else reveal(text)
