"""`rulekeeper check`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from bot.cli.terminal import Repository, complain
from checks.finding import Code
from memory.errors import InputError
from memory.layout import SPACES


def check(
    base: Annotated[str, typer.Option(metavar="REF", help="What the change would merge into.")],
    path: Repository = Path(),
    head: Annotated[
        str | None, typer.Option(metavar="REF", help="The change; by default the working tree.")
    ] = None,
    only: Annotated[
        str | None, typer.Option(metavar="CODE,...", help="Report only these codes.")
    ] = None,
    output_format: Annotated[
        Literal["text", "json", "github", "sarif"], typer.Option("--format")
    ] = "text",
) -> None:
    """Judge a change as the App's check would. Exits 1 if something blocks."""
    from bot.cli.local_gate import finish, judge_locally
    from bot.git.checkout import open_checkout
    from bot.git.merge import merge
    from memory.chain import find_slots

    codes = None if only is None else _codes(only)
    with open_checkout(path) as checkout:
        base_sha = checkout.commit(base)
        merged = merge(checkout, base_sha, checkout.commit(head) if head else checkout.snapshot())
        if not find_slots(merged.change.result, {}):
            complain(f"Found no memory files under {SPACES}/<space>/memory.")
        report = judge_locally(checkout.root, merged.change, codes)
        report = replace(report, findings=list(map(merged.on_head, report.findings)))
    finish(report, output_format)


def _codes(listed: str) -> list[str]:
    from checks.yaml_file import suggestion

    codes = [code.strip() for code in listed.split(",")]
    for code in codes:
        if code not in list(Code):
            raise InputError(
                f"--only: there is no code {code!r}. {suggestion(code, map(str, Code))}"
            )
    return codes
