"""Recognise the sentences of the org.md that AI-DLC ships, which most teams never edit."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from hashlib import sha256
from importlib.resources import files

import yaml

from memory.rule import Layer, Rule, gist

# These long items describe the engine's own workings, and are reworded in most releases.
_ENGINE_NOTES = "**Conversation language — "


class Role(StrEnum):
    REQUIRES = "requires"
    DESCRIBES = "describes"


@dataclass(frozen=True)
class Stock:
    role: Role
    means: tuple[str, ...] | None
    """What the judge reads in the sentence's place, or None to read it as it stands."""


def recognise(rule: Rule, sentence: str) -> Stock | None:
    """None for a sentence that the organisation wrote or edited."""
    if rule.layer is not Layer.ORG:
        return None
    if rule.text.startswith(_ENGINE_NOTES):
        return Stock(Role.DESCRIBES, None)
    return _known().get(fingerprint(sentence))


def fingerprint(sentence: str) -> str:
    return sha256(gist(sentence).encode()).hexdigest()[:12]


@cache
def _known() -> dict[str, Stock]:
    entries = yaml.safe_load(files(__package__).joinpath("stock.yml").read_text(encoding="utf-8"))
    return {
        digest: Stock(Role(entry["role"]), tuple(entry["means"]))
        for entry in entries
        for digest in entry["sentences"]
    }
