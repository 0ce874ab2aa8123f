"""What each memory file costs every run of an agent, against its budget."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from checks.config import CONFIG_PATH
from checks.doctor.diagnosis import Diagnosis, of_line
from checks.finding import Ailment
from memory.chain import Memory
from memory.document import Document
from memory.layout import Slot
from memory.rule import Layer
from memory.size import estimate_tokens

# AI-DLC's longest stock org.md, about 3,300 tokens, leaves room for a policy of one's own, and the
# largest project files seen, about 6,500, do not fit. A stock phase file is about 300. A chain that
# fills all four takes under a tenth of a context of 200,000.
DEFAULT_BUDGET = {Layer.ORG: 5000, Layer.TEAM: 5000, Layer.PROJECT: 5000, Layer.PHASE: 2000}


@dataclass(frozen=True)
class Size:
    slot: Slot
    rules: int
    tokens: int
    budget: int


def sizes(memory: Memory, configured: Mapping[Layer, int]) -> list[Size]:
    budget = {**DEFAULT_BUDGET, **configured}
    return [
        Size(slot, len(document.rules), estimate_tokens(document.text), budget[slot.layer])
        for slot, document in memory.documents.items()
    ]


def over_budget(memory: Memory, measured: list[Size]) -> Iterator[Diagnosis]:
    for size in measured:
        if size.tokens > size.budget:
            document = memory.documents[size.slot]
            line, section, quote = _largest_section(document)
            yield of_line(
                Ailment.BUDGET,
                document.path,
                line,
                section=section,
                quote=quote,
                message=f"This file is about {size.tokens:,} tokens, over its budget of "
                f"{size.budget:,}. Its largest section starts here.",
                remedy=f"Merge or remove rules, or raise `budget` in {CONFIG_PATH}.",
                about=(str(size.budget),),
            )


def _largest_section(document: Document) -> tuple[int, str, str]:
    """The line, heading and text of its first rule."""
    tokens: Counter[str] = Counter()
    for rule in document.passages:
        tokens[rule.heading] += estimate_tokens(rule.text)
    first = max(document.passages, key=lambda rule: tokens[rule.heading], default=None)
    return (first.line, first.heading, first.text) if first else (1, "", "")
