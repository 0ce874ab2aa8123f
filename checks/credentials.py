"""Recognise credentials in text."""

from collections.abc import Iterator
from dataclasses import dataclass

import re2

MASK = "[redacted]"

_FORMATS = {
    "a private key": r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----[\s>]*[\w+/=:,\s>-]{32,}",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9][\w.-]{28,}[\w-]|github_pat_\w{22,}",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "an AWS access key": r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "a Google API key": r"AIza[\w-]{35}",
    "a Slack token": r"xox[abeoprs]-[\w-]{10,}|hooks\.slack\.com/services/T\w+/B\w+/\w{16,}",
    "a Stripe key": r"\b[rs]k_(?:live|test)_[A-Za-z0-9]{16,}",
    "an API key": r"\bsk-(?:ant-|proj-)[\w-]{20,}|\bsk-[A-Za-z0-9]{32,}|\bSG\.[\w-]{22}\.[\w-]{43}",
    "a package or model hub token": r"\b(?:npm|hf)_[A-Za-z0-9]{30,}|\bpypi-[\w-]{50,}",
    "a signed web token": r"\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}",
}
_KNOWN = {kind: re2.compile(pattern) for kind, pattern in _FORMATS.items()}
_IN_ADDRESS = re2.compile(r"[a-z]://[^\s/:@]*:([^\s/@]{4,})@")
_ASSIGNED = re2.compile(
    r"(?i)(?:(?:password|passwd|secret|token|api[ _-]?key|access[ _-]?key)[\"'`*]*"
    r"(?:\s*[:=]\s*|\s+is\s+)|bearer\s+)[\"'`*]*([\w+/=!@#%^&~$-]{8,})"
)
_PLACEHOLDER = re2.compile(
    r"(?i)^[$<{%\[*]|example|changeme|placeholder|your|xxxx|^(?:pass|password|secret|postgres)$"
)
_NAME = re2.compile(r"^[A-Z0-9_]+_[A-Z0-9_]+$|^/?[a-z0-9]+(?:[/_-][a-z0-9]{1,12})+$")


@dataclass(frozen=True)
class Credential:
    kind: str
    start: int
    stop: int


def find_credentials(text: str) -> list[Credential]:
    """In order and without overlap."""
    found: list[Credential] = []
    for candidate in sorted(_candidates(text), key=lambda c: (c.start, -c.stop)):
        if found and candidate.start < found[-1].stop:
            last = found.pop()
            candidate = Credential(last.kind, last.start, max(last.stop, candidate.stop))
        found.append(candidate)
    return found


def _candidates(text: str) -> Iterator[Credential]:
    for kind, pattern in _KNOWN.items():
        for match in pattern.finditer(text):
            if "xxxxxxxx" not in match.group().casefold():
                yield Credential(kind, *match.span())
    for match in _IN_ADDRESS.finditer(text):
        if not _PLACEHOLDER.search(match.group(1)):
            yield Credential("a password in an address", *match.span(1))
    for match in _ASSIGNED.finditer(text):
        if _looks_like_a_value(match.group(1)):
            yield Credential("a password or key", *match.span(1))


def _looks_like_a_value(word: str) -> bool:
    """As opposed to an ordinary word, or the name of a variable or a vault path."""
    is_mixed = any(map(str.isdigit, word)) and any(map(str.isalpha, word))
    return is_mixed and not _PLACEHOLDER.search(word) and not _NAME.search(word)


def redact(text: str) -> str:
    for credential in reversed(find_credentials(text)):
        text = text[: credential.start] + MASK + text[credential.stop :]
    return text
