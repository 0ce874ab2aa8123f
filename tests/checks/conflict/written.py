"""Rules written as Markdown."""

from textwrap import dedent

from memory.parse import parse
from memory.rule import Layer, Rule


def rules(markdown: str, layer: Layer = Layer.ORG) -> list[Rule]:
    return list(parse(dedent(markdown), path=f"{layer}.md", layer=layer).spans)


def rule(text: str, heading: str = "Corrections") -> Rule:
    return rules(f"## {heading}\n\n- {text}\n", Layer.PROJECT)[0]
