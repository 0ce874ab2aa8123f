"""Recognise credentials in text."""

import re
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
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_IN_ADDRESS = re2.compile(r"[a-z]://([^\s/:@]*):([^\s/@]{4,})@")
_ASSIGNED = re2.compile(
    r"(?i)(?:(?:password|passwd|secret|token|api[ _-]?key|access[ _-]?key)[\"'`*]*"
    r"(?:\s*[:=]\s*|\s+is\s+)|bearer\s+)[\"'`*]*([\w+/=!@#%^&~$-]{8,})"
)
# Each call into RE2 is dear, and nearly every text holds nothing.
_ANY = re2.compile("|".join(f"(?:{p.pattern})" for p in (*_KNOWN.values(), _IN_ADDRESS, _ASSIGNED)))
_PLACEHOLDER = re2.compile(
    r"(?i)^[$<{%\[*]|example|changeme|placeholder|your|xxxx|^(?:pass|password|secret|postgres)$"
)
_SAMPLE = re2.compile(r"(?i:xxxxxxxx|example)|^[a-z]+(?:[_-][a-z]{1,14}){2,}$")
_VARIABLE = re2.compile(r"^[A-Z0-9_]+_[A-Z0-9_]+$")
_NAME = re2.compile(r"^/?[a-z0-9]+(?:[/_-][a-z0-9]{1,12})+$|^/?(?:[a-z_-]+/){2,}[\w-]{1,24}$")
_UUID = re2.compile(r"^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
# Rules about credentials name algorithms, whose digits would make them look like values.
_ALGORITHM = re2.compile(
    r"(?i)(?:sha|aes|rsa?|[ehp]s|ed|base|argon|pbkdf|oauth|utf|md|x|pkcs|uuidv?|chacha)-?\d+"
)


@dataclass(frozen=True)
class Credential:
    kind: str
    start: int
    stop: int


def find_credentials(text: str) -> list[Credential]:
    """In order and without overlap."""
    text = _SURROGATE.sub("?", text)  # from a name that is not UTF-8, which RE2 refuses
    found: list[Credential] = []
    for candidate in sorted(_candidates(text), key=lambda c: (c.start, -c.stop)):
        if found and candidate.start < found[-1].stop:
            last = found.pop()
            candidate = Credential(last.kind, last.start, max(last.stop, candidate.stop))
        found.append(candidate)
    return found


def _candidates(text: str) -> Iterator[Credential]:
    if not _ANY.search(text):
        return
    for kind, pattern in _KNOWN.items():
        for match in pattern.finditer(text):
            if not _SAMPLE.search(match.group()):
                yield Credential(kind, *match.span())
    for match in _IN_ADDRESS.finditer(text):
        user, password = match.groups()
        # A password equal to its user is a local service's published default.
        if not (password == user or _PLACEHOLDER.search(password) or _VARIABLE.search(password)):
            yield Credential("a password in an address", *match.span(2))
    for match in _ASSIGNED.finditer(text):
        if _looks_like_a_value(match.group(1)):
            yield Credential("a password or key", *match.span(1))


def _looks_like_a_value(word: str) -> bool:
    """As opposed to an ordinary word, or the name of a variable or a vault path."""
    algorithm = _ALGORITHM.match(word)
    rest = word[algorithm.end() :] if algorithm else word
    is_mixed = any(map(str.isdigit, rest)) and any(map(str.isalpha, word))
    is_name = _VARIABLE.search(word) or (_NAME.search(word) and not _UUID.search(word))
    return is_mixed and not is_name and not _PLACEHOLDER.search(word)


def redact(text: str) -> str:
    found = find_credentials(text)
    starts = [0, *(credential.stop for credential in found)]
    stops = [*(credential.start for credential in found), len(text)]
    return MASK.join(text[start:stop] for start, stop in zip(starts, stops, strict=True))
